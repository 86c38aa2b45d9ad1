// A reduction in one launch: each block writes a partial total, and the last to arrive folds them in order.
// The grouping depends on the grid alone and there are no float atomics, so the bits repeat.
#pragma once

#include <cask/detail/reduce/warp_fold.cuh>
#include <cask/detail/runtime/launch.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <std::size_t ItemBytes, std::size_t ValueBytes>
struct ReduceTuning {
  static constexpr int threads = ValueBytes <= 32 ? 512 : 128;
  static constexpr int blocks_per_multiprocessor = ValueBytes <= 8 ? 3 : 2;
  static constexpr int items_per_thread = items_within(64, ItemBytes) * (ItemBytes < 4 ? 2 : 1);
  static constexpr int tile_items = threads * items_per_thread;
  static constexpr int single_block_tiles = 2;  // up to here, meeting other blocks costs more than they save
  static constexpr int most_blocks = 1024;
};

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

  CASK_DEVICE void operator()(Shared& shared) const {
    with_settled<Item>(fold, [&](const auto& settled) { run(settled, &shared); });
  }

  template <class Settled>
  CASK_DEVICE void run(const Settled& settled, void* shared) const {
    using Value = typename Settled::Value;
    static_assert(sizeof(Value) <= sizeof(typename Fold::Value), "cask: the accumulator may be at most 64 bits wide");
    auto* const warp_totals = static_cast<Value*>(shared);
    const Index n = read_count(count);
    const int blocks = static_cast<int>(gridDim.x);

    Value total = reduce_warp_totals<warps>(settled.monoid, read_share(settled, n), warp_totals);
    if (blocks > 1) {
      auto* const block_totals = static_cast<Value*>(partials);
      if (thread_index() == 0) block_totals[blockIdx.x] = total;
      if (!is_last_block(control, gridDim.x)) return;

      const int each = divide_up(blocks, threads), first = thread_index() * each;
      total = Settled::Monoid::identity();
      CASK_NO_UNROLL
      for (int i = first; i < smaller(first + each, blocks); ++i) total = settled.monoid(total, block_totals[i]);
      total = block_reduce<warps>(settled.monoid, total, warp_totals);
    }
    // Every block has read the count by now, so the output may be where it was.
    if (thread_index() == 0) settled.finish(0, total, {0, n});
  }

  /// This warp's total. Where order is free the grid sweeps the input together; otherwise each warp takes one stretch.
  template <class Settled>
  CASK_DEVICE typename Settled::Value read_share(const Settled& settled, Index n) const {
    WarpFold<Item, Settled, Tuning::items_per_thread> sum(settled);
    using Layout = typename decltype(sum)::Layout;
    const Index warp = Index{blockIdx.x} * warps + warp_index(), all_warps = Index{gridDim.x} * warps;

    Index origin = warp * Layout::items, step = all_warps * Layout::items, end = n;
    if constexpr (!Settled::Monoid::commutative) {
      const Index stretch = divide_up(n, step) * Layout::items;
      origin = warp * stretch;
      step = Layout::items;
      end = smaller(n, origin + stretch);
    }
    CASK_NO_UNROLL
    for (; origin + Layout::items <= end; origin += step) sum.add(in, Layout::whole(origin));
    if (origin < end) sum.add(in, Layout::within({0, end}, origin));
    return sum.total();
  }
};

CASK_EITHER_SIDE
template <class Call, class In, class Fold>
CASK_HOST_DEVICE cudaError_t run_reduction(Call& call, const In& in, const Fold& fold, const Extent& n) {
  using Kernel = ReduceKernel<In, Fold>;
  using Tuning = typename Kernel::Tuning;
  const Index tiles = smaller<Index>(divide_up<Index>(n.capacity, Tuning::tile_items), Tuning::most_blocks);
  const bool alone = tiles <= Tuning::single_block_tiles;

  if (call.begin(alone ? ScratchSize{} : ScratchSize{sizeof(Control), tiles * sizeof(typename Fold::Value)})) {
    auto* const control = static_cast<Control*>(call.scratch().state.pointer);
    launch(call, Kernel{in, fold, n, control, call.scratch().data},
           alone ? 1 : smaller(tiles, full_grid<Kernel>(call)));
  }
  return call.finish();
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
