#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/detail/base/config.hpp>

namespace cask {
namespace detail {
inline namespace CASK_LAYOUT {

struct Ordering {
  bool descending = false;
  bool whole_key = true;
  bool any_order = false;  // of a top-k's result
  int begin_bit = 0;
  int end_bit = 0;
};

static_assert(sizeof(Ordering) == 12, CASK_LAYOUT_CHANGED);

}  // namespace CASK_LAYOUT
}  // namespace detail

inline namespace CASK_LAYOUT {

/// The direction of a sort: `cask::ascending` or `cask::descending`.
class Order {
 public:
  CASK_HOST_DEVICE constexpr explicit Order(detail::Ordering ordering) : ordering_(ordering) {}

  /// Orders integer keys by bits [begin, end) alone; for signed keys, by those of the key with its sign bit flipped.
  /// An empty range copies the keys in order.
  [[nodiscard]] CASK_HOST_DEVICE constexpr Order bits(int begin, int end) const {
    return Order({ordering_.descending, false, ordering_.any_order, begin, end});
  }

  /// Lets a top-k write its items in any order.
  [[nodiscard]] CASK_HOST_DEVICE constexpr Order unsorted() const {
    return Order({ordering_.descending, ordering_.whole_key, true, ordering_.begin_bit, ordering_.end_bit});
  }

 private:
  friend CASK_HOST_DEVICE constexpr detail::Ordering ordering_of(const Order& order) { return order.ordering_; }

  detail::Ordering ordering_;
};

CASK_CONSTANT Order ascending{detail::Ordering{false}};
CASK_CONSTANT Order descending{detail::Ordering{true}};

}  // namespace CASK_LAYOUT
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
