#pragma once

#include <cask/detail/config.hpp>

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
  CASK_HOST_DEVICE constexpr explicit Order(detail::Ordering ordering) : ordering_(ordering) {}

  /// Orders integer keys by bits [begin, end) alone; for signed keys, by those of the key with its sign bit flipped.
  /// An empty range copies the keys in order.
  [[nodiscard]] CASK_HOST_DEVICE constexpr Order bits(int begin, int end) const {
    return Order({ordering_.descending, false, begin, end});
  }

 private:
  friend CASK_HOST_DEVICE constexpr detail::Ordering ordering_of(const Order& order) { return order.ordering_; }

  detail::Ordering ordering_;
};

#if defined(__CUDA_ARCH__)
#define CASK_CONSTANT static __device__ constexpr
#else
#define CASK_CONSTANT inline constexpr
#endif

CASK_CONSTANT Order ascending{detail::Ordering{false}};
CASK_CONSTANT Order descending{detail::Ordering{true}};

}  // namespace v1
}  // namespace cask
