// Reductions and scans inside your own kernel, with one item from each thread or an array of them. All threads of the
// block must call them. They suit blocks of any size and shape, with threads counted along x, then y, then z; need no
// storage from you; and may follow each other with no barrier in between. Each is a barrier itself. They are faster if
// they are told the number of threads, as in BlockSum<256>(x).
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/grid_reduce.cuh>
#include <cask/detail/kernels/block/own_sort.cuh>
#include <cask/order.hpp>

namespace cask {
inline namespace CASK_LAYOUT {

/// Where a kernel's GridReduce goes. The host's GridReduce makes one, to be passed to the kernel by value.
template <class T>
class GridResult {
 public:
  using Item = T;

  GridResult(const detail::GridScratch& scratch, T* out) : scratch_(scratch), out_(out) {}

 private:
  friend detail::Access;

  detail::GridScratch scratch_;
  T* out_;
};

}  // namespace CASK_LAYOUT

inline namespace CASK_BUILD {

/// Gives every thread the block's items, folded in order. `op` must be associative, and need not commute.
template <class T, class Op>
CASK_DEVICE T BlockReduce(T item, Op op) {
  return detail::reduce_in_group<detail::AnyBlock>(&item, op);
}

/// Gives every thread the block's sum.
template <class T>
CASK_DEVICE T BlockSum(T item) {
  return detail::reduce_in_group<detail::AnyBlock>(&item, Plus{});
}

/// Gives each thread the fold of the items through its own, and in `*total`, if given, that of all.
template <class T, class Op>
CASK_DEVICE T BlockInclusiveScan(T item, Op op, T* total = nullptr) {
  return detail::scanned_in_group<detail::AnyBlock>(item, op, detail::None{}, total);
}

/// Gives each thread the fold of `init` and the items before its own. `*total` leaves `init` out.
template <class T, class Op, class Init>
CASK_DEVICE T BlockExclusiveScan(T item, Op op, Init init, T* total = nullptr) {
  return detail::scanned_in_group<detail::AnyBlock>(item, op, init, total);
}

template <class T>
CASK_DEVICE T BlockInclusiveSum(T item, T* total = nullptr) {
  return detail::scanned_in_group<detail::AnyBlock>(item, Plus{}, detail::None{}, total);
}

template <class T>
CASK_DEVICE T BlockExclusiveSum(T item, T* total = nullptr) {
  return detail::scanned_in_group<detail::AnyBlock>(item, Plus{}, T{}, total);
}

// The same for a block of exactly `Threads`.

template <int Threads, class T, class Op>
CASK_DEVICE T BlockReduce(T item, Op op) {
  return detail::reduce_in_group<detail::block_of_t<Threads>>(&item, op);
}

template <int Threads, class T>
CASK_DEVICE T BlockSum(T item) {
  return detail::reduce_in_group<detail::block_of_t<Threads>>(&item, Plus{});
}

template <int Threads, class T, class Op>
CASK_DEVICE T BlockInclusiveScan(T item, Op op, T* total = nullptr) {
  return detail::scanned_in_group<detail::block_of_t<Threads>>(item, op, detail::None{}, total);
}

template <int Threads, class T, class Op, class Init>
CASK_DEVICE T BlockExclusiveScan(T item, Op op, Init init, T* total = nullptr) {
  return detail::scanned_in_group<detail::block_of_t<Threads>>(item, op, init, total);
}

template <int Threads, class T>
CASK_DEVICE T BlockInclusiveSum(T item, T* total = nullptr) {
  return detail::scanned_in_group<detail::block_of_t<Threads>>(item, Plus{}, detail::None{}, total);
}

template <int Threads, class T>
CASK_DEVICE T BlockExclusiveSum(T item, T* total = nullptr) {
  return detail::scanned_in_group<detail::block_of_t<Threads>>(item, Plus{}, T{}, total);
}

// The same for `N` neighbouring items from each thread. The scans replace them by their results.

template <int Threads = 0, class T, int N, class Op>
CASK_DEVICE std::remove_const_t<T> BlockReduce(T (&items)[N], Op op) {
  return detail::reduce_in_group<detail::block_of_t<Threads>, N>(items, op);
}

template <int Threads = 0, class T, int N>
CASK_DEVICE std::remove_const_t<T> BlockSum(T (&items)[N]) {
  return detail::reduce_in_group<detail::block_of_t<Threads>, N>(items, Plus{});
}

template <int Threads = 0, class T, int N, class Op>
CASK_DEVICE void BlockInclusiveScan(T (&items)[N], Op op, T* total = nullptr) {
  detail::scan_in_group<detail::block_of_t<Threads>, N>(items, op, detail::None{}, total);
}

template <int Threads = 0, class T, int N, class Op, class Init>
CASK_DEVICE void BlockExclusiveScan(T (&items)[N], Op op, Init init, T* total = nullptr) {
  detail::scan_in_group<detail::block_of_t<Threads>, N>(items, op, init, total);
}

template <int Threads = 0, class T, int N>
CASK_DEVICE void BlockInclusiveSum(T (&items)[N], T* total = nullptr) {
  detail::scan_in_group<detail::block_of_t<Threads>, N>(items, Plus{}, detail::None{}, total);
}

template <int Threads = 0, class T, int N>
CASK_DEVICE void BlockExclusiveSum(T (&items)[N], T* total = nullptr) {
  detail::scan_in_group<detail::block_of_t<Threads>, N>(items, Plus{}, T{}, total);
}

/// Sorts the keys of a block of exactly `Threads` along x, stably: thread t ends with those from rank t * N on. `order`
/// is as in RadixSort, or a comparison.
template <int Threads, class Key, int N, class Ordering = Order, std::enable_if_t<std::is_class_v<Ordering>, int> = 0>
CASK_DEVICE void BlockSort(Key (&keys)[N], const Ordering& order = Order(detail::Ordering{})) {
  detail::sort_own_block<Threads, N>(keys, static_cast<detail::None*>(nullptr), order);
}

/// BlockSort that moves a value with each key.
template <int Threads, class Key, class Value, int N, class Ordering = Order>
CASK_DEVICE void BlockSort(Key (&keys)[N], Value (&values)[N], const Ordering& order = Order(detail::Ordering{})) {
  detail::sort_own_block<Threads, N>(keys, values, order);
}

/// Folds one item from every thread of the grid, in order, into `result`. All of them must call it, once a launch.
/// The result is written by the time the kernel ends, with the same bits for the same grid.
template <class T, class Op = Plus>
CASK_DEVICE void GridReduce(const GridResult<T>& result, const typename GridResult<T>::Item& item, Op op = {}) {
  detail::reduce_grid(detail::Access::scratch_of(result), detail::Access::out_of(result), item, op);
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

#include <cask/detail/base/restore_macros.hpp>
