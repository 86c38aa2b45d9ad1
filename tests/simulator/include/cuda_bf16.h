// The upper half of a float, as far as conversions go.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
struct __nv_bfloat16 {
  __nv_bfloat16() = default;
#if !defined(__CUDA_NO_BFLOAT16_CONVERSIONS__)
  __nv_bfloat16(float value);
  operator float() const;
#endif

  std::uint16_t bits;
};

inline __nv_bfloat16 __float2bfloat16(float value) {
  std::uint32_t wide = 0;
  std::memcpy(&wide, &value, sizeof wide);
  __nv_bfloat16 narrow;
  narrow.bits = static_cast<std::uint16_t>(std::isnan(value) ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16);
  return narrow;
}

inline float __bfloat162float(__nv_bfloat16 narrow) {
  const std::uint32_t wide = static_cast<std::uint32_t>(narrow.bits) << 16;
  float value = 0;
  std::memcpy(&value, &wide, sizeof value);
  return value;
}

#if !defined(__CUDA_NO_BFLOAT16_CONVERSIONS__)
inline __nv_bfloat16::__nv_bfloat16(float value) : __nv_bfloat16(__float2bfloat16(value)) {}
inline __nv_bfloat16::operator float() const { return __bfloat162float(*this); }
#endif
// NOLINTEND(bugprone-reserved-identifier)
