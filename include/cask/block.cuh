// Reductions and scans inside your own kernel, with one item from each thread. All threads of the block must call them.
// They suit blocks of any size and shape, with threads counted along x, then y, then z; need no storage from you; and
// may follow each other with no barrier in between. Each is a barrier itself.
#pragma once

#include <cask/core.hpp>
#include <cask/detail/block/grid_reduce.cuh>

namespace cask {
inline namespace v1 {

/// Where a kernel's GridReduce goes. The host's GridReduce makes one, to be passed to the kernel by value.
template <class T>
class GridResult {
 public:
  using Item = T;

  GridResult(const detail::GridScratch& scratch, T* out) : scratch_(scratch), out_(out) {}

 private:
  friend CASK_DEVICE const detail::GridScratch& scratch_of(const GridResult& result) { return result.scratch_; }
  friend CASK_DEVICE T* out_of(const GridResult& result) { return result.out_; }

  detail::GridScratch scratch_;
  T* out_;
};

}  // namespace v1

inline namespace CASK_BUILD {

/// Gives every thread the block's items, folded in order. `op` must be associative, and need not commute.
template <class T, class Op>
CASK_DEVICE T BlockReduce(T item, Op op) {
  return detail::reduce_own_block(item, op);
}

/// Gives every thread the block's sum.
template <class T>
CASK_DEVICE T BlockSum(T item) {
  return detail::reduce_own_block(item, Plus{});
}

/// Gives each thread the fold of the items through its own, and in `*total`, if given, that of all.
template <class T, class Op>
CASK_DEVICE T BlockInclusiveScan(T item, Op op, T* total = nullptr) {
  return detail::scan_own_block(item, op, detail::None{}, total);
}

/// Gives each thread the fold of `init` and the items before its own. `*total` leaves `init` out.
template <class T, class Op, class Init>
CASK_DEVICE T BlockExclusiveScan(T item, Op op, Init init, T* total = nullptr) {
  return detail::scan_own_block(item, op, init, total);
}

template <class T>
CASK_DEVICE T BlockInclusiveSum(T item, T* total = nullptr) {
  return detail::scan_own_block(item, Plus{}, detail::None{}, total);
}

template <class T>
CASK_DEVICE T BlockExclusiveSum(T item, T* total = nullptr) {
  return detail::scan_own_block(item, Plus{}, T{}, total);
}

/// Folds one item from every thread of the grid, in order, into `result`. All of them must call it, once a launch.
/// The result is written by the time the kernel ends, with the same bits for the same grid.
template <class T, class Op = Plus>
CASK_DEVICE void GridReduce(const GridResult<T>& result, const typename GridResult<T>::Item& item, Op op = {}) {
  detail::reduce_grid(scratch_of(result), out_of(result), item, op);
}

/// Lends scratch to a kernel of at most `blocks` blocks that ends in GridReduce. `out` is a pointer or a HostResult.
///
///     cask::GridReduce(d_out, blocks, [&](cask::GridResult<float> result) {
///       kernel<<<blocks, threads, 0, stream>>>(d_in, n, result);
///     }, stream);
///
/// `launch` must use the stream in `options`, and `result` is void once it returns. It may return a cudaError_t.
template <class Out, class Launch, class T = detail::item_t<Out>, std::enable_if_t<!detail::is_none<T>, int> = 0>
cudaError_t GridReduce(Out out, Count blocks, Launch&& launch, const Options& options = {}) {
  constexpr bool fits = std::is_same_v<detail::single_output_t<Out>, T*>;
  static_assert(fits, "cask: the output of GridReduce must be a pointer to non-const device memory, or a HostResult");
  if constexpr (fits) {
    const auto lend = [&](const detail::GridScratch& scratch, T* result) {
      return launch(GridResult<T>(scratch, result));
    };
    return detail::launch_grid_reduce(out, blocks, lend, options);
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask
