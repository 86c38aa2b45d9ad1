// A reduction in one launch: each block writes a partial total, and the last to arrive folds them in order.
// The grouping depends on the grid alone and there are no float atomics, so the bits repeat.
#pragma once

#include <cask/detail/kernels/reduce/warp_fold.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/tuning/reduce.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Fold>
struct ReduceKernel {
  using Item = item_t<In>;
  using Tuning = ReduceTuning<sizeof(Item), sizeof(typename Fold::Value)>;
  static constexpr int threads = Tuning::threads;
  static constexpr int blocks_per_multiprocessor = Tuning::blocks_per_multiprocessor;
  static constexpr int warps = threads / warp_size;
  using Shared = Array<typename Fold::Value, warps>;

  In in;
  Fold fold;
  Extent count;
  Control* control;  // these two are null in a grid of one block
  void* partials;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    detail::with_settled<Item>(fold, [&](const auto& settled) { run(settled, &shared); });
  }

  template <class Settled>
  CASK_DEVICE void run(const Settled& settled, void* shared) const {
    using Monoid = typename Settled::Monoid;
    using Value = typename Settled::Value;
    static_assert(sizeof(Value) <= sizeof(typename Fold::Value), "cask: the accumulator may be at most 64 bits wide");
    auto* const warp_totals = static_cast<Value*>(shared);
    const Index n = read_count_for_warp(count);
    const int blocks = static_cast<int>(gridDim.x);

    // The last block goes round again, with the blocks' totals, through code that it has fetched already.
    Value total = read_share(settled, n);
    CASK_NO_UNROLL
    for (bool has_all = blocks == 1, in_lanes = is_order_free<Monoid>;; has_all = in_lanes = true) {
      if (in_lanes) total = detail::join_lanes(settled.monoid, total);
      if (lane_index() == 0) warp_totals[warp_index()] = total;
      __syncthreads();
      if (warp_index() == 0) total = detail::join_lanes<warps>(settled.monoid, warp_totals[lane_index() % warps]);
      if (has_all) break;

      auto* const block_totals = static_cast<Value*>(partials);
      if (thread_index() == 0) block_totals[blockIdx.x] = total;
      if (!is_last_block(control, gridDim.x)) return;
      const int each = divide_up(blocks, threads), first = thread_index() * each;
      total = Monoid::identity();
      CASK_NO_UNROLL
      for (int i = first; i < smaller(first + each, blocks); ++i)
        total = detail::join_shares(settled.monoid, total, block_totals[i]);
    }
    // Every block has read the count by now, so the output may be where it was.
    if (thread_index() == 0) settled.finish(0, total, {0, n});
  }

  /// This lane's total. Where order is free the grid sweeps the input together; otherwise each warp takes one stretch.
  template <class Settled>
  CASK_DEVICE typename Settled::Value read_share(const Settled& settled, Index n) const {
    WarpFold<Item, Settled, Tuning::items_per_thread> sum(settled);
    using Layout = typename decltype(sum)::Layout;
    const Index tiles = divide_up<Index>(n, Tuning::tile_items);

    Index origin = 0, step = Layout::items, end = 0;
    if constexpr (is_order_free<typename Settled::Monoid>) {
      const Sweep own = shifts.sweep(tiles);
      origin = own.first * Tuning::tile_items + warp_index() * Layout::items;
      step = own.step * Tuning::tile_items;
      end = smaller(n, own.end * Tuning::tile_items);
    } else {
      const Span own = shifts.share(tiles);
      const Index stretch = (own.end - own.begin) * Layout::items;
      origin = own.begin * Tuning::tile_items + warp_index() * stretch;
      end = smaller(n, origin + stretch);
    }
    CASK_NO_UNROLL
    for (; origin + Layout::items <= end; origin += step) sum.add(in, Layout::whole(origin));
    if (origin < end) sum.add(in, Layout::within({0, end}, origin));
    return sum.share();
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
