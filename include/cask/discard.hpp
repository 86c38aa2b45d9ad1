#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/detail/base/config.hpp>
#include <cstddef>
#include <iterator>

namespace cask {
inline namespace CASK_LAYOUT {

/// The type of `cask::discard`: an output iterator that takes anything, and keeps nothing.
struct Discard {
  using value_type = Discard;
  using reference = Discard;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  CASK_HOST_DEVICE Discard operator+(std::ptrdiff_t) const { return {}; }
  CASK_HOST_DEVICE Discard operator*() const { return {}; }

  template <class T>
  CASK_HOST_DEVICE void operator=(const T&) const {}  // NOLINT(misc-unconventional-assign-operator)
};

/// Stands for an output that is not wanted, in a call with several. The work for it is skipped.
CASK_CONSTANT Discard discard{};

}  // namespace CASK_LAYOUT
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
