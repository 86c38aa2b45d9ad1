// Operators for Reduce, the scans and ReduceByKey. On numbers the engines know them, and run them as fast as Sum.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/detail/base/traits.hpp>

namespace cask {
inline namespace CASK_LAYOUT {

/// a + b. Signed integers wrap.
struct Plus {
  template <class T>
  CASK_HOST_DEVICE T operator()(const T& a, const T& b) const {
    if constexpr (detail::is_wide_integer<T>) {
      return static_cast<T>(static_cast<__uint128_t>(a) + static_cast<__uint128_t>(b));
    } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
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

/// `op`, with the promise that its operands may swap, which makes reductions faster. The plus, minimum and maximum of
/// the standard library, CCCL and Thrust need none on numbers.
template <class Op>
struct Commutative {
  CASK_EITHER_SIDE
  CASK_HOST_DEVICE explicit Commutative(Op wrapped) : op(wrapped) {}

  Op op;
};

}  // namespace CASK_LAYOUT
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
