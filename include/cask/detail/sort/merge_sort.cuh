// A merge sort of any length. Blocks sort tiles, and each pass then merges each two neighbouring runs into one.
#pragma once

#include <cask/detail/simt/search.cuh>
#include <cask/detail/sort/block_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Gives `own` the entries of ranks `first` and on in the merge of the runs [begin, middle) and [middle, end).
template <class Order, class Entry, int N>
CASK_DEVICE void merge_runs(const Order& order, const Entry* entries, int begin, int middle, int end, int first,
                            Array<Entry, N>& own) {
  if (first >= end) return;
  int left = first_failing(larger(begin, first - (end - middle)), smaller(middle, first),
                           [&](int i) { return order.less(entries[i], entries[middle + first - 1 - i]); });
  int right = middle + first - left;
  Entry from_left = entries[smaller(left, end - 1)], from_right = entries[smaller(right, end - 1)];
  CASK_UNROLL
  for (int i = 0; i < N; ++i) {
    const bool takes_right = right < end && (left >= middle || order.less(from_right, from_left));
    own[i] = either(takes_right, from_right, from_left);
    left += takes_right ? 0 : 1;
    right += takes_right ? 1 : 0;
    const Entry next = entries[smaller(takes_right ? right : left, end - 1)];
    from_left = either(takes_right, from_left, next);
    from_right = either(takes_right, next, from_right);
  }
}

/// `run` is a multiple of the tile. The outputs must not be the inputs.
template <class Columns>
struct MergePassKernel {
  using Entry = typename Columns::Entry;
  static constexpr int threads = 256, blocks_per_multiprocessor = 4, items_per_thread = 8;
  static constexpr int tile_items = threads * items_per_thread;

  struct Shared {
    Array<Entry, tile_items> entries;
    Index from_left[2];  // how many items before the tile, and before its end, come from the left run
  };

  Columns columns;
  Extent count;
  Index run;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index n = read_count(count);
    for (Index origin = Index{blockIdx.x} * tile_items; origin < n; origin += Index{gridDim.x} * tile_items) {
      const Index begin = origin & -(2 * run), middle = smaller(begin + run, n), end = smaller(begin + 2 * run, n);
      const int items = static_cast<int>(smaller<Index>(tile_items, n - origin));
      if (warp_index() < 2) {
        const Index taken = split(begin, middle, end, origin - begin + Index{warp_index()} * items);
        if (lane_index() == 0) shared.from_left[warp_index()] = taken;
      }
      __syncthreads();
      // The clamp matters only if the caller's `less` is no order.
      const Index left = begin + shared.from_left[0], right = middle + (origin - left);
      const int left_items = static_cast<int>(clamped<Index>(shared.from_left[1] - shared.from_left[0],
                                                             larger<Index>(items - (end - right), 0),
                                                             smaller<Index>(items, middle - left)));
      merge_tile({origin, items, 0, 0}, left_items, shared,
                 [&](int slot) { return slot < left_items ? left + slot : right + (slot - left_items); });
    }
  }

 private:
  /// How many of the merge's first `rank` items come from the left run.
  [[nodiscard]] CASK_DEVICE Index split(Index begin, Index middle, Index end, Index rank) const {
    const auto& order = columns.order;
    WarpSearch search{larger<Index>(rank - (end - middle), 0), smaller(rank, middle - begin)};
    while (!search.done()) {
      search.narrow(search.probe([&](Index i) {
        return order.less(order.entry(columns.keys[begin + i], 0), order.entry(columns.keys[middle + rank - 1 - i], 1));
      }));
    }
    return search.low;
  }

  template <class Source>
  CASK_DEVICE void merge_tile(const Piece& tile, int left_items, Shared& shared, Source source) const {
    const int items = static_cast<int>(tile.length), first = thread_index() * items_per_thread;
    CASK_UNROLL
    for (int slot = thread_index(); slot < tile_items; slot += threads) {
      if (slot < items) shared.entries[slot] = columns.order.entry(columns.keys[source(slot)], slot);
    }
    __syncthreads();
    Array<Entry, items_per_thread> own;
    merge_runs(columns.order, shared.entries.items, 0, left_items, items, first, own);
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < items_per_thread; ++i) {
      if (first + i < items) shared.entries[first + i] = own[i];
    }
    __syncthreads();
    for (int slot = thread_index(); slot < items; slot += threads) {
      const Entry entry = shared.entries[slot];
      const Index from = source(static_cast<int>(entry.position));
      write(columns.out_keys, tile.begin + slot, columns.order.key_of(entry, columns.keys + from));
      if constexpr (Columns::has_values) write(columns.out_values, tile.begin + slot, columns.values[from]);
    }
  }
};

/// For more than one tile. `rests[0]` may be the outputs; `launch(kernel, blocks)` enqueues.
CASK_EITHER_SIDE
template <class Order, class Value, class OutKeys, class OutValues, class Launch>
CASK_HOST_DEVICE void sort_by_merging(const Columns<Order, Value, OutKeys, OutValues>& columns, const Extent& items,
                                      const Rest<typename Order::Key, Value> (&rests)[2], Launch launch) {
  using Plain = Columns<Order, Value>;
  using Last = Columns<Order, Value, OutKeys, OutValues>;
  using First = PieceSortKernel<Plain, 256, 8>;
  const Index tiles = divide_up<Index>(items.capacity, First::capacity), blocks = smaller<Index>(tiles, 1 << 20);
  int passes = 0;
  while (Index{1} << passes < tiles) ++passes;

  const Order& order = columns.order;
  launch(First{{order, columns.keys, columns.values, rests[passes % 2].keys, rests[passes % 2].values},
               {items, 1, First::capacity}},
         blocks);
  Index run = First::capacity;
  for (; passes > 1; --passes, run *= 2) {
    const auto &from = rests[passes % 2], &to = rests[1 - passes % 2];
    launch(MergePassKernel<Plain>{{order, from.keys, from.values, to.keys, to.values}, items, run}, blocks);
  }
  launch(
      MergePassKernel<Last>{{order, rests[1].keys, rests[1].values, columns.out_keys, columns.out_values}, items, run},
      blocks);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
