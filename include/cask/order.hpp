#pragma once

namespace cask {
namespace detail {
inline namespace v1 {

struct Ordering {
  bool descending = false;
  bool whole_key = true;
  int begin_bit = 0;
  int end_bit = 0;
};

}  // namespace v1
}  // namespace detail

inline namespace v1 {

/// The direction of a sort: `cask::ascending` or `cask::descending`.
class Order {
 public:
  constexpr explicit Order(detail::Ordering ordering) : ordering_(ordering) {}

  /// Orders integer keys by bits [begin, end) alone; for signed keys, by those of the key with its sign bit flipped.
  /// An empty range copies the keys in order.
  [[nodiscard]] constexpr Order bits(int begin, int end) const {
    return Order({ordering_.descending, false, begin, end});
  }

 private:
  friend constexpr detail::Ordering ordering_of(const Order& order) { return order.ordering_; }

  detail::Ordering ordering_;
};

inline constexpr Order ascending{detail::Ordering{false}};
inline constexpr Order descending{detail::Ordering{true}};

}  // namespace v1
}  // namespace cask
