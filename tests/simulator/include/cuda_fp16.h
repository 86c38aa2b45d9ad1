// IEEE half precision, as far as conversions go.
#pragma once

#include <cmath>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
struct __half {
  __half() = default;
#if !defined(__CUDA_NO_HALF_CONVERSIONS__)
  __half(float value);
  operator float() const;
#endif

  std::uint16_t bits;
};

inline __half __float2half(float value) {
  __half half;
  half.bits = std::signbit(value) ? 0x8000 : 0;
  const float size = std::fabs(value);
  if (std::isnan(value)) {
    half.bits |= 0x7e00;
  } else if (size >= 65520) {
    half.bits |= 0x7c00;
  } else {
    const int exponent = size < 0x1p-14F ? -14 : std::ilogb(size);
    half.bits |= (exponent + 14) * 1024 + static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  }
  return half;
}

inline float __half2float(__half half) {
  const int exponent = half.bits >> 10 & 31, fraction = half.bits & 1023;
  float size = std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : fraction + 1024), exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return half.bits >= 0x8000 ? -size : size;
}

#if !defined(__CUDA_NO_HALF_CONVERSIONS__)
inline __half::__half(float value) : __half(__float2half(value)) {}
inline __half::operator float() const { return __half2float(*this); }
#endif
// NOLINTEND(bugprone-reserved-identifier)
