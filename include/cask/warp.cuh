// Reductions and scans inside your own kernel, over each `Width` neighbouring lanes of a warp. All lanes of such a
// group must make the call; the warp's other groups need not.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/kernels/block/own_block.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// Gives every thread the group's items, folded in order. `op` must be associative, and need not commute.
template <int Width = 32, class T, class Op>
CASK_DEVICE T WarpReduce(T item, Op op) {
  return detail::reduce_in_group<detail::LaneGroup<Width>>(&item, op);
}

/// Gives every thread the group's sum.
template <int Width = 32, class T>
CASK_DEVICE T WarpSum(T item) {
  return detail::reduce_in_group<detail::LaneGroup<Width>>(&item, Plus{});
}

/// Gives each thread the fold of the items through its own, and in `*total`, if given, that of all.
template <int Width = 32, class T, class Op>
CASK_DEVICE T WarpInclusiveScan(T item, Op op, T* total = nullptr) {
  return detail::scanned_in_group<detail::LaneGroup<Width>>(item, op, detail::None{}, total);
}

/// Gives each thread the fold of `init` and the items before its own. `*total` leaves `init` out.
template <int Width = 32, class T, class Op, class Init>
CASK_DEVICE T WarpExclusiveScan(T item, Op op, Init init, T* total = nullptr) {
  return detail::scanned_in_group<detail::LaneGroup<Width>>(item, op, init, total);
}

template <int Width = 32, class T>
CASK_DEVICE T WarpInclusiveSum(T item, T* total = nullptr) {
  return detail::scanned_in_group<detail::LaneGroup<Width>>(item, Plus{}, detail::None{}, total);
}

template <int Width = 32, class T>
CASK_DEVICE T WarpExclusiveSum(T item, T* total = nullptr) {
  return detail::scanned_in_group<detail::LaneGroup<Width>>(item, Plus{}, T{}, total);
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
