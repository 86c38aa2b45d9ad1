#pragma once

#include <cask/detail/base/config.hpp>

namespace cask {
inline namespace CASK_LAYOUT {

/// Declares a type of yours to be one of the built-in numbers, with the same size, alignment and bits. Every call then
/// takes it where it takes that number.
///
///     template <>
///     struct cask::NumberTraits<c10::Half> {
///       using type = __half;
///     };
template <class T>
struct NumberTraits {
  using type = T;
};

}  // namespace CASK_LAYOUT
}  // namespace cask
