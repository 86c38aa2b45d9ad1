// Where each integer begins among rising keys. Few buckets are each searched for. Otherwise warps take equal shares of
// the merge path of keys and buckets, count their keys in a window of buckets, and sum the counts.
#pragma once

#include <cask/detail/simt/search.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/tuning/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Keys, class OutOffsets>
struct BucketStartsKernel {
  using Key = item_t<Keys>;
  using Tuning = BucketStartsTuning;
  using Batch = Chunk<sizeof(Key) <= 4 ? 4 : 2, 4>;  // of keys
  using Window = Chunk<4, 4>;                        // of offsets
  static constexpr int threads = 256, blocks_per_multiprocessor = 4, warps = threads / warp_size;
  static constexpr int lanes = Tuning::search_lanes;

  struct Shared {
    Sixteen counts[warps][Window::rows][warp_size];
  };

  Keys keys;
  Extent count;
  Index offsets;
  OutOffsets out_offsets;
  Shifts shifts{};

  CASK_HOST_DEVICE static bool searches(Index n, Index offsets) {
    return offsets <= Tuning::few_buckets || offsets <= n / Tuning::keys_worth_a_search;
  }

  /// A block's units of work.
  CASK_HOST_DEVICE static Index units(Index n, Index offsets) {
    if (!searches(n, offsets)) return divide_up<Index>(n + offsets, warps * Window::items);
    return divide_up<Index>(offsets <= Tuning::few_buckets ? offsets * lanes : offsets, threads);
  }

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index n = read_count_for_warp(count);
    const Span share = shifts.share(units(n, offsets));
    if (searches(n, offsets)) {
      for (Index unit = share.begin; unit < share.end; ++unit) search_for(unit * threads + thread_index(), n);
      return;
    }

    // Each half of the warp finds one end of its stretch. All search the whole array, so that even among keys that do
    // not rise, no two warps read the same ones and none gets more buckets than its stretch is long.
    const Index stretch = (share.end - share.begin) * Window::items;
    if (stretch == 0) return;
    const Index diagonal =
        smaller(share.begin * warps * Window::items + (warp_index() + lane_index() / 16) * stretch, n + offsets);
    LaneSearch<16> search{0, n};
    while (ballot(!search.done()) != 0) search.narrow(search.probe([&](Index k) { return k + after(k) < diagonal; }));
    const Index bucket = clamped<Index>(diagonal - search.low, 0, offsets);
    walk({detail::shuffle_from(search.low, 0), detail::shuffle_from(search.low, 16)},
         {detail::shuffle_from(bucket, 0), detail::shuffle_from(bucket, 16)}, shared.counts[warp_index()]);
  }

 private:
  using Bits = unsigned_t<larger<std::size_t>(sizeof(number_t<Key>), 4)>;
  using Number = std::conditional_t<std::is_signed_v<number_t<Key>>, std::make_signed_t<Bits>, Bits>;
  using Counts = Sixteen[Window::rows][warp_size];

  /// The key within [-1, offsets), in no more bits than it needs. The offset after that is the first to count it.
  [[nodiscard]] CASK_DEVICE Number bucket_of(const Key& key) const {
    const auto most = static_cast<Number>(smaller<Word>(offsets - 1, highest_number<Number>));
    return clamped<Number>(detail::convert<Number>(key), std::is_signed_v<Number> ? -1 : 0, most);
  }
  [[nodiscard]] CASK_DEVICE Index after(Index k) const {
    return static_cast<Index>(bucket_of(detail::read(keys, k))) + 1;
  }

  /// Few buckets get several lanes each, which saves trips to memory.
  CASK_DEVICE void search_for(Index thread, Index n) const {
    const bool are_few = offsets <= Tuning::few_buckets;
    const Index bucket = are_few ? thread / lanes : thread;
    const auto is_before = [&](Index k) { return after(k) <= bucket; };
    LaneSearch<lanes> search{0, bucket < offsets ? n : 0};
    while (are_few && ballot(!search.done()) != 0) search.narrow(search.probe(is_before));
    if (bucket < offsets && (!are_few || thread % lanes == 0))
      detail::write(out_offsets, bucket, detail::first_failing(search.low, search.high, is_before));
  }

  CASK_DEVICE void walk(Span own, Span buckets, Counts& counts) const {
    if (buckets.begin >= buckets.end) return;
    CASK_UNROLL
    for (int row = 0; row < Window::rows; ++row) counts[row][lane_index()] = {};
    __syncwarp(all_lanes);

    const Index origin = first_origin(buckets);
    const int end = static_cast<int>(buckets.end - origin);
    int window = 0;
    Index passed = own.begin;
    for (Index first = first_origin(own); window < end; first += Batch::items) {
      const Batch batch = Batch::within(own, first);
      if (lane_index() == 0 && first + 2 * Batch::items <= own.end)
        detail::prefetch_items(keys, first + Batch::items, Batch::items);
      Fragment<Key, Batch> loaded;
      loaded.template load<Reuse::none>(keys, batch);
      constexpr int each = Batch::rows * Batch::width;
      int places[each];
      detail::with_bounds(batch, [&](auto held) {
        CASK_UNROLL
        for (int i = 0; i < each; ++i) {
          const int row = i / Batch::width, column = i % Batch::width;
          // If the keys rise, this fits. If not, they are counted at any place or none.
          const auto place = static_cast<unsigned>(bucket_of(loaded(row, column))) + static_cast<unsigned>(1 - origin);
          places[i] = held(row, column) ? static_cast<int>(place) : -1;
        }
      });
      const int last = first + Batch::items >= own.end ? highest_number<int> : places[each - 1];
      for (; window < end; window += Window::items) {
        CASK_UNROLL
        for (const int place : places) {
          const unsigned slot = static_cast<unsigned>(place) - window;
          if (slot < Window::items) atomicAdd(reinterpret_cast<unsigned*>(counts) + slot, 1U);
        }
        if (ballot(last >= window + Window::items) == 0) break;
        passed = write_window(Window::within(buckets, origin + window), passed, counts);
      }
    }
  }

  /// Leaves the counts zero, and returns the number of keys through the window.
  CASK_DEVICE Index write_window(const Window& window, Index passed, Counts& counts) const {
    using Offset = output_t<OutOffsets, Index>;
    __syncwarp(all_lanes);
    Fragment<Offset, Window> starts;
    CASK_UNROLL
    for (int row = 0; row < Window::rows; ++row) {
      Sixteen own = counts[row][lane_index()];
      counts[row][lane_index()] = {};
      CASK_UNROLL
      for (int i = 1; i < Window::width; ++i) own.words[i] += own.words[i - 1];
      const unsigned through = detail::scan_through(Addition<unsigned>{}, own.words[3], lane_index(), warp_size);
      Array<Offset, Window::width> items;
      CASK_UNROLL
      for (int i = 0; i < Window::width; ++i)
        items.set(i, detail::convert<Offset>(passed + (through - own.words[3] + own.words[i])));
      starts.set_row(row, items);
      starts.store_row(row, out_offsets, window);
      passed += detail::shuffle_from(through, warp_size - 1);
    }
    __syncwarp(all_lanes);
    return passed;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
