// The block operations as a caller's kernel needs them: in a block of any shape, with storage of their own.
#pragma once

#include <cask/detail/requirements.hpp>
#include <cask/detail/simt/block.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The caller's operator, where no place is ever empty and so no identity is needed.
template <class T, class Op>
struct Unpadded {
  using Value = T;
  static constexpr bool commutative = false;

  mutable Op op;

  CASK_DEVICE T operator()(T earlier, T later) const { return convert<T>(op(earlier, later)); }
};

template <class T, class Op>
CASK_DEVICE auto block_operator(Op op) {
  static_assert(is_plain<T>, "cask: items must be trivially copyable");
  if constexpr (is_number<T> && is_own_operator<Op>) {
    return Numeric<widened_t<T>, Op>{op};
  } else {
    return Unpadded<T, Op>{op};
  }
}

CASK_DEVICE unsigned own_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
CASK_DEVICE unsigned own_threads() { return blockDim.x * blockDim.y * blockDim.z; }

/// Each operator has its own: calls that use it in different ways could not follow each other without a barrier.
template <class Monoid>
struct WarpTotals {
  Array<typename Monoid::Value, warp_size> places;
};

/// Calls `body(block, totals)`. Blocks of whole warps get code of their own.
template <class Monoid, class Body>
CASK_DEVICE auto in_own_block(const Monoid&, Body body) {
  auto* const totals = static_shared<WarpTotals<Monoid>>().places.items;
  if (own_threads() % warp_size == 0) return body(Block<true>{own_rank(), own_threads()}, totals);
  return body(Block<false>{own_rank(), own_threads()}, totals);
}

/// `init` is None in an inclusive scan.
template <class T, class Op, class Init>
CASK_DEVICE T scan_own_block(const T& item, Op op, [[maybe_unused]] const Init& init, T* total) {
  const auto monoid = block_operator<T>(op);
  using Value = typename decltype(monoid)::Value;
  Scanned<Value> own = in_own_block(monoid, [&](auto block, Value* totals) {
    return block.template scan<is_none<Init>>(monoid, convert<Value>(item), totals);
  });
  if constexpr (!is_none<Init>) {
    own.before = own_rank() == 0 ? convert<Value>(init) : monoid(convert<Value>(init), own.before);
  }
  if (total != nullptr) *total = convert<T>(own.total);
  return convert<T>(own.before);
}

template <class T, class Op>
CASK_DEVICE T reduce_own_block(const T& item, Op op) {
  const auto monoid = block_operator<T>(op);
  using Value = typename decltype(monoid)::Value;
  return convert<T>(in_own_block(
      monoid, [&](auto block, Value* totals) { return block.reduce(monoid, convert<Value>(item), totals); }));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
