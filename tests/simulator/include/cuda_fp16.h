// IEEE half precision, as far as conversions go.
#pragma once

#include <cmath>
#include <cstdint>

struct __half {  // NOLINT(bugprone-reserved-identifier)
  __half() = default;

  __half(float value) : bits(std::signbit(value) ? 0x8000 : 0) {
    const float size = std::fabs(value);
    if (std::isnan(value)) {
      bits |= 0x7e00;
    } else if (size >= 65520) {
      bits |= 0x7c00;
    } else {
      const int exponent = size < 0x1p-14F ? -14 : std::ilogb(size);
      bits |= (exponent + 14) * 1024 + static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
    }
  }

  operator float() const {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : fraction + 1024), exponent - 25);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return bits >= 0x8000 ? -size : size;
  }

  std::uint16_t bits;
};
