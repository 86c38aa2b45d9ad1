// Each block counts in shared memory and adds its counts to the device's. Where the bins do not fit there, it keeps
// those that it meets first, which the common ones are among, and counts the rest in place.
#pragma once

#include <cask/detail/simt/counters.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/tuning/histogram.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class BinOf, class Item>
using table_t = typename BinOf::template Table<Item>;

template <class BinOf, class Item, bool = compiles<table_t, BinOf, Item>>
struct TableOf {
  using type = None;
};
template <class BinOf, class Item>
struct TableOf<BinOf, Item, true> {
  using type = table_t<BinOf, Item>;
};

/// `BinOf` gives an item's bin, or any number from `bins` up for one that is left out. It may have a `Table` for shared
/// memory, which it is then asked to fill(), and gets with each item.
template <class In, class BinOf, class Counter>
struct HistogramKernel {
  using Item = item_t<In>;
  using Tuning = HistogramTuning<sizeof(Item), !std::is_pointer_v<In>>;
  using Table = typename TableOf<BinOf, widened_t<Item>>::type;
  static constexpr int threads = Tuning::threads, blocks_per_multiprocessor = 1;
  static constexpr bool reads_vectors =
      std::is_pointer_v<In> && !std::is_volatile_v<std::remove_pointer_t<In>> && alignof(Item) == sizeof(Item);
  static constexpr int width = reads_vectors ? items_within(16, sizeof(Item)) : 1;
  static constexpr int tile_items = threads * width;
  using Counters = SharedCounters<threads>;

  struct Shared {
    Table table;
    alignas(16) unsigned counters[Tuning::most_counters + 4];  // a launch takes only as many as it needs
  };
  static constexpr std::size_t bytes_before_counters = divide_up<std::size_t>(sizeof(Table), 16) * 16;

  In in;
  BinOf bin_of;
  Extent count;
  Counter* totals;
  Index bins;
  int copies;        // of each counter in shared memory; 0 where the bins do not fit
  bool clears;       // whether the totals are yet to be cleared
  Control* control;  // where several blocks must agree on who does that
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    if constexpr (!is_none<Table>) bin_of.fill(shared.table, threads);
    if (copies == 0) return count_with_cache(shared);

    // Items that are left out go to one more bin, which is faster than a branch.
    const auto spare = static_cast<unsigned>(bins);
    const Counters counters(shared.counters, static_cast<int>(spare + 1), copies);
    const bool meets = control != nullptr && warp_index() == threads / warp_size - 1;
    if (meets) clear_if_first();
    visit_bins(shared.table, [&](std::uint64_t bin) {
      counters.add(static_cast<int>(bin >> 32 != 0 ? spare : smaller(static_cast<unsigned>(bin), spare)));
    });
    if (meets && lane_index() == 0) await_clear();
    __syncthreads();
    CASK_NO_UNROLL
    for (int bin = thread_index(); bin < bins; bin += threads) {
      const unsigned sum = counters.total(bin);
      if (clears && control == nullptr) {
        totals[bin] = sum;
      } else if (sum != 0) {
        atomicAdd(totals + bin, Counter{sum});
      }
    }
  }

 private:
  // A launch for the clearing would take as long as a small histogram. It falls to the first block that starts, since
  // the others may only wait for one that has. Both counters come round to 0 with the last block.
  CASK_DEVICE void clear_if_first() const {
    if (ballot(lane_index() == 0 && atomicInc(control->arrivals, gridDim.x - 1) == 0) == 0) return;
    CASK_NO_UNROLL
    for (int bin = lane_index(); bin < bins; bin += warp_size) totals[bin] = 0;
    __syncwarp(all_lanes);
    if (lane_index() == 0) store_release(cleared(), 1);
  }
  CASK_DEVICE void await_clear() const {
    while (load_acquire(cleared()) == 0) back_off();
    atomicInc(cleared(), gridDim.x);
  }
  [[nodiscard]] CASK_DEVICE unsigned* cleared() const { return control->arrivals + warp_size; }

  CASK_DEVICE void count_with_cache(Shared& shared) const {
    constexpr int places = Tuning::cached_bins;
    const Counters counters(shared.counters, 2 * places, 1);
    unsigned* const owners = shared.counters + places;  // a bin plus 1, or 0
    visit_bins(shared.table, [&](std::uint64_t bin) {
      if (bin >= static_cast<std::uint64_t>(bins)) return;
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

  /// Order is free, so the vectors start where the array is aligned, and the few items around them are read singly.
  template <class Visit>
  CASK_DEVICE void visit_bins([[maybe_unused]] const Table& table, Visit visit) const {
    const auto visit_item = [&](const Item& item) CASK_INLINE {
      if constexpr (is_none<Table>) {
        visit(bin_of(detail::convert<widened_t<Item>>(item)));
      } else {
        visit(bin_of(detail::convert<widened_t<Item>>(item), table));
      }
    };

    const Index n = read_count(count);
    Index front = 0;
    if constexpr (reads_vectors)
      front = smaller<Index>(n, (0 - reinterpret_cast<std::uintptr_t>(in)) % 16 / sizeof(Item));
    const auto vectors = static_cast<Index>(static_cast<Word>(n - front) / width);
    if (reads_vectors && blockIdx.x == 0 && warp_index() == threads / warp_size - 2) {
      const Index index = lane_index() < front ? lane_index() : vectors * width + lane_index();
      if (index < n) visit_item(detail::read(in, index));
    }

    constexpr int batch = reads_vectors ? Tuning::batch : 2 * Tuning::batch;
    const Sweep own = shifts.sweep(divide_up<Index>(vectors, threads));
    const Index end = smaller(vectors, own.end * threads), step = own.step * threads;
    CASK_NO_UNROLL
    for (Index first = own.first * threads + thread_index(); first < end; first += batch * step) {
      Fragment<Item, Chunk<1, width>> items[batch];
      CASK_UNROLL
      for (int i = 0; i < batch; ++i) {
        const Index vector = first + i * step < end ? first + i * step : first;
        if constexpr (reads_vectors) {
          items[i].template load_from<16, Reuse::none>(in + front + vector * width);
        } else {
          Array<Item, 1> item;
          item.set(0, detail::read(in, vector));
          items[i].set_row(0, item);
        }
      }
      const auto visit_vector = [&](int i) CASK_INLINE {
        CASK_UNROLL
        for (int j = 0; j < width; ++j) visit_item(items[i](0, j));
      };
      if constexpr (BinOf::cost <= sizeof(Item)) {  // memory is the limit, and a rolled loop keeps the loads together
        CASK_NO_UNROLL
        for (int i = 0; i < batch && first + i * step < end; ++i) {
          visit_vector(0);
          CASK_UNROLL
          for (int j = 1; j < batch; ++j) items[j - 1] = items[j];
        }
      } else {
        CASK_UNROLL
        for (int i = 0; i < batch; ++i) {
          if (first + i * step >= end) break;
          visit_vector(i);
        }
      }
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
