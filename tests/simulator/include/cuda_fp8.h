// The 8-bit floats, which cask only sorts, and so needs only the bits of.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
struct __nv_fp8_e4m3 {
  unsigned char __x;
};

struct __nv_fp8_e5m2 {
  unsigned char __x;
};
// NOLINTEND(bugprone-reserved-identifier)
