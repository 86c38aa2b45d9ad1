// Each block counts in shared memory and adds its counts to the device's. Where the bins do not fit there, it keeps
// those that it meets first, which the common ones are among, and counts the rest in place.
#pragma once

#include <cask/detail/simt/counters.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/tuning/histogram.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// `BinOf` gives an item's bin, or any number from `bins` up for one that is left out.
template <class In, class BinOf, class Counter>
struct HistogramKernel {
  using Item = item_t<In>;
  using Tuning = HistogramTuning<sizeof(Item), !std::is_pointer_v<In>>;
  using Layout = typename Tuning::Layout;
  static constexpr int threads = Tuning::threads, blocks_per_multiprocessor = 1, warps = threads / warp_size;
  static constexpr int tile_items = warps * Layout::items;
  using Counters = SharedCounters<threads>;
  using Shared = Array<unsigned, Tuning::most_counters>;  // a launch takes only as many as it needs

  In in;
  BinOf bin_of;
  Extent count;
  Counter* totals;  // zero, unless the block is alone
  Index bins;
  int copies;  // of each counter in shared memory; 0 where the bins do not fit
  bool alone;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    if (copies == 0) return count_with_cache(shared);

    const Counters counters(shared.items, static_cast<int>(bins), copies);
    visit_bins([&](std::uint64_t bin) { counters.add(static_cast<int>(bin)); });
    __syncthreads();
    for (int bin = thread_index(); bin < bins; bin += threads) {
      const unsigned sum = counters.total(bin);
      if (alone) {
        totals[bin] = sum;
      } else if (sum != 0) {
        atomicAdd(totals + bin, Counter{sum});
      }
    }
  }

 private:
  CASK_DEVICE void count_with_cache(Shared& shared) const {
    constexpr int places = Tuning::cached_bins;
    const Counters counters(shared.items, 2 * places, 1);
    unsigned* const owners = shared.items + places;  // a bin plus 1, or 0
    visit_bins([&](std::uint64_t bin) {
      const auto tag = static_cast<unsigned>(bin + 1);
      const int place = cache_line_of(tag, places);
      if (bin < highest_number<unsigned> && claims_line(owners + place, tag)) {
        counters.add(place);
      } else {
        atomicAdd(totals + bin, Counter{1});
      }
    });
    __syncthreads();
    for (int place = thread_index(); place < places; place += threads) {
      if (owners[place] != 0) atomicAdd(totals + (owners[place] - 1), Counter{counters.total(place)});
    }
  }

  template <class Visit>
  CASK_DEVICE void visit_bins(Visit visit) const {
    const Index all = read_count(count);
    const Sweep own = shifts.sweep(divide_up<Index>(all, tile_items));
    const Index n = smaller(all, own.end * tile_items), step = own.step * tile_items;
    CASK_NO_UNROLL
    for (Index origin = own.first * tile_items + warp_index() * Layout::items; origin < n; origin += step) {
      const Layout chunk = Layout::within({0, n}, origin);
      Fragment<Item, Layout> items;
      items.load(in, chunk);
      detail::with_bounds(chunk, [&](auto held) CASK_INLINE {
        CASK_UNROLL
        for (int i = 0; i < Layout::rows * Layout::width; ++i) {
          if (!held(i / Layout::width, i % Layout::width)) continue;
          const std::uint64_t bin =
              bin_of(detail::convert<widened_t<Item>>(items(i / Layout::width, i % Layout::width)));
          if (bin < static_cast<std::uint64_t>(bins)) visit(bin);
        }
      });
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
