// A block gathers one bucket's run from every tile, sorts it, and writes it to its place in the result.
//
// By chance about one bucket in several thousand does not fit. It is sorted in windows, which are then merged where
// they lie, by rotations. That needs no scratch, and takes n log^2 n steps for any length.
#pragma once

#include <cask/detail/kernels/sort/bucket/plan.cuh>
#include <cask/detail/kernels/sort/bucket/window.cuh>
#include <cask/detail/simt/search.cuh>
#include <cask/detail/simt/shifts.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Order, class Value>
struct FinishBucketsKernel {
  using Key = typename Order::Key;
  using Items = KeysAndValues<Key, Value>;
  using Sort = WindowSort<Order, Value>;
  static constexpr int threads = Sort::threads, warps = Sort::warps, blocks_per_multiprocessor = 2;
  static constexpr int most_items = threads * Sort::rows;

  struct Shared {
    Word sums[warps];
    typename Sort::Shared sort;
  };

  static std::size_t shared_bytes(int capacity) {
    return sizeof(Shared) - std::size_t{Sort::item_bytes} * (most_items - capacity);
  }

  Order order;
  Items from, to;
  bool wants_keys;
  const BucketPlan* plan;
  BucketLevel<typename Order::Entry> level;
  int level_number, capacity;
  int buckets_ahead;  // that the L2 cache reads; 0 for none
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const Division division = plan->divisions[level_number];
    const Sweep sweep = shifts.sweep(division.groups * division.buckets);
    const Sort sort(order, capacity, shared.sort);
    for (auto index = static_cast<int>(sweep.first); index < sweep.end; index += static_cast<int>(sweep.step)) {
      // All windows go through one copy of the sort: first from the tiles, and after each merge from the result.
      Stretch bucket{0, 1};
      for (int origin = 0, merged = 0; origin < bucket.size;) {
        if (merged == 0) bucket = map_runs(index, division.buckets, origin, sort.run_map(), shared);
        if (bucket.size == 0) break;
        const typename Sort::Window window(smaller(bucket.size - origin, capacity));
        const Items target = at(bucket.first + origin);
        if (merged == 0) {
          sort.run_map().each_source(
              window, [&](int row, int source) CASK_INLINE { sort.load(window.place(row), from, source); });
          if (origin == 0 && buckets_ahead > 0) read_ahead(index + buckets_ahead, division);
        } else {
          CASK_NO_UNROLL
          for (int row = 0; row < window.batches * window.batch; ++row)
            sort.load(window.place(row), target, smaller(window.place(row), window.items - 1));
        }
        sort.sort(window, target, wants_keys || bucket.size > capacity);
        __syncthreads();
        origin += capacity;
        if (origin < bucket.size || larger(merged, capacity) >= bucket.size) continue;
        merged = 2 * larger(merged, capacity);
        deal_to_windows(bucket, merged, shared);
        origin = 0;
      }
    }
  }

 private:
  struct Stretch {
    int first, size;
  };

  [[nodiscard]] CASK_DEVICE Items at(int index) const {
    return {to.keys + index, is_none<Value> ? nullptr : to.values + index};
  }

  /// Maps the window at `origin`. The runs' lengths add up to the bucket's size, and their starts to its place in the
  /// result. Ends with a barrier.
  CASK_DEVICE Stretch map_runs(int index, int buckets, int origin, const RunMap& map, Shared& shared) const {
    constexpr int at_once = 3;
    const Group group = level.groups[index / buckets];
    Stretch bucket{group.first, 0};
    map.clear(capacity);
    for (int first = 0; first < group.tiles; first += at_once * threads) {
      const RunsInTiles<at_once> own(level, index % buckets, group, first + at_once * thread_index());
      const Scanned<int> lanes = detail::warp_scan(Addition<int>{}, own.items);
      const Word both = Word{warp_add(own.items_before)} << 32 | static_cast<unsigned>(lanes.total);
      const Scanned<Word> sums = detail::scan_warp_totals<warps>(Addition<Word>{}, both, shared.sums);
      own.each(bucket.size + static_cast<int>(sums.before & ~0U) + lanes.before - origin,
               [&](int, const Run& run, int length) { map.add(run.place, length, run.shift, capacity); });
      bucket.first += static_cast<int>(sums.total >> 32);
      bucket.size += static_cast<int>(sums.total & ~0U);
      __syncthreads();
    }
    return bucket;
  }

  /// Runs are short, and memory is faster in long pieces. So eight blocks share the tiles of eight later buckets.
  CASK_DEVICE void read_ahead(int index, const Division& division) const {
    if (index >= division.groups * division.buckets) return;
    const Group group = level.groups[index / division.buckets];
    const int bucket = index % division.buckets, tile = bucket % 8 + 8 * (lane_index() * warps + warp_index());
    if (tile >= group.tiles) return;
    const int start = level.start(group.first_tile + tile, bucket & -8);
    const int items = level.start(group.first_tile + tile, smaller((bucket & -8) + 8, division.buckets)) - start;
    const int first = group.first + tile * group.tile_items + start;
    detail::prefetch_items(from.keys, first, items);
    if constexpr (!is_none<Value>) detail::prefetch_items(from.values, first, items);
  }

  /// Each stretch of `length` is two sorted runs. Brings every item into the window in which their merge has it.
  CASK_DEVICE void deal_to_windows(const Stretch& bucket, int length, Shared& shared) const {
    for (int half = length / 2; half >= capacity; half /= 2) {
      for (int first = 0; first < bucket.size - half; first += 2 * half)
        halve(at(bucket.first + first), half, smaller(2 * half, bucket.size - first), shared);
    }
  }

  /// Brings the `half` least of two sorted runs to the front, which leaves two sorted runs on either side.
  CASK_DEVICE void halve(const Items& items, int half, int length, Shared& shared) const {
    unsigned descent = length;
    CASK_UNROLL_BY(4)
    for (int i = 1 + thread_index(); i < length; i += threads) {
      if (order.precedes(items.keys[i], items.keys[i - 1])) descent = smaller<unsigned>(descent, i);
    }
    const auto middle = static_cast<int>(
        detail::reduce_warp_totals<warps>(Numeric<Word, Minimum>{}, Word{warp_least(descent)}, shared.sums));
    const int left = detail::first_failing(larger(half - (length - middle), 0), smaller(middle, half), [&](int i) {
      return !order.precedes(items.keys[middle + half - 1 - i], items.keys[i]);
    });
    const int end = middle + half - left;
    __syncthreads();
    CASK_NO_UNROLL
    for (int step = 0; step < 3; ++step) {  // three reversals make a rotation
      const int low = step == 1 ? middle : left, high = step == 0 ? middle : end;
      for (int i = thread_index(); i < (high - low) / 2 && left < middle && middle < end; i += threads) {
        swap_items(items.keys, low + i, high - 1 - i);
        if constexpr (!is_none<Value>) swap_items(items.values, low + i, high - 1 - i);
      }
      __syncthreads();
    }
  }

  template <class T>
  CASK_DEVICE static void swap_items(T* items, int a, int b) {
    const T first = items[a];
    items[a] = items[b];
    items[b] = first;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
