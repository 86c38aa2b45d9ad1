// Each block counts in shared memory and adds its counts to the device's. Bins that do not fit there are counted in
// place.
#pragma once

#include <cask/detail/simt/chunk.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// `BinOf` gives an item's bin, or any number from `bins` up for one that is left out.
template <class In, class BinOf, class Counter>
struct HistogramKernel {
  using Item = item_t<In>;
  using Layout = Chunk<4, items_within(16, sizeof(Item))>;
  static constexpr int threads = 1024, blocks_per_multiprocessor = 1, warps = threads / warp_size;
  static constexpr int tile_items = warps * Layout::items;
  static constexpr int most_counters = 56 << 10;
  using Shared = Array<unsigned, most_counters>;  // a launch takes only as many as it needs

  In in;
  BinOf bin_of;
  Extent count;
  Counter* totals;  // zero
  Index bins;
  int copies;  // of each counter in shared memory, so that lanes seldom meet in a bank; 0 for none at all

  CASK_DEVICE void operator()(Shared& shared) const {
    unsigned* const counters = shared.items;
    if (copies == 0) return visit_bins([&](std::uint64_t bin) { atomicAdd(totals + bin, Counter{1}); });

    for (int i = thread_index(); i < bins * copies; i += threads) counters[i] = 0;
    __syncthreads();
    unsigned* const own = counters + (lane_index() & (copies - 1));
    visit_bins([&](std::uint64_t bin) { atomicAdd(own + static_cast<int>(bin) * copies, 1U); });
    __syncthreads();
    for (int bin = thread_index(); bin < bins; bin += threads) {
      unsigned sum = 0;
      for (int copy = 0; copy < copies; ++copy) sum += counters[bin * copies + ((copy + bin) & (copies - 1))];
      if (sum != 0) atomicAdd(totals + bin, Counter{sum});
    }
  }

 private:
  template <class Visit>
  CASK_DEVICE void visit_bins(Visit visit) const {
    const Index n = read_count(count), step = Index{gridDim.x} * tile_items;
    CASK_NO_UNROLL
    for (Index origin = (Index{blockIdx.x} * warps + warp_index()) * Layout::items; origin < n; origin += step) {
      const Layout chunk = Layout::within({0, n}, origin);
      Fragment<Item, Layout> items;
      items.load(in, chunk);
      if (lane_index() == 0 && origin + step + Layout::items <= n) prefetch_items(in, origin + step, Layout::items);
      with_bounds(chunk, [&](auto held) {
        CASK_UNROLL
        for (int i = 0; i < Layout::rows * Layout::width; ++i) {
          if (!held(i / Layout::width, i % Layout::width)) continue;
          const std::uint64_t bin = bin_of(items(i / Layout::width, i % Layout::width));
          if (bin < static_cast<std::uint64_t>(bins)) visit(bin);
        }
      });
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
