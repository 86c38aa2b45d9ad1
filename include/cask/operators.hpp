// Operators for Reduce, the scans and ReduceByKey. On numbers the engines know them, and run them as fast as Sum.
#pragma once

#include <cask/detail/traits.hpp>

namespace cask {
inline namespace v1 {

/// a + b. Signed integers wrap.
struct Plus {
  template <class T>
  CASK_HOST_DEVICE T operator()(const T& a, const T& b) const {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      using Unsigned = std::make_unsigned_t<T>;
      return static_cast<T>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
    } else {
      return static_cast<T>(a + b);
    }
  }
};

/// The smaller of two items, or NaN if either is.
struct Minimum {
  /// Whether `later` replaces `earlier`: the first of equals stays, and so does the first NaN.
  template <class T>
  CASK_HOST_DEVICE static bool prefers(const T& later, const T& earlier) {
    if constexpr (std::is_floating_point_v<T>) {
      return !(later >= earlier) && earlier == earlier;
    } else {
      return static_cast<bool>(later < earlier);
    }
  }

  template <class T>
  CASK_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return prefers(b, a) ? b : a;
  }
};

/// The larger of two items, or NaN if either is.
struct Maximum {
  template <class T>
  CASK_HOST_DEVICE static bool prefers(const T& later, const T& earlier) {
    if constexpr (std::is_floating_point_v<T>) {
      return !(later <= earlier) && earlier == earlier;
    } else {
      return static_cast<bool>(earlier < later);
    }
  }

  template <class T>
  CASK_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return prefers(b, a) ? b : a;
  }
};

}  // namespace v1
}  // namespace cask
