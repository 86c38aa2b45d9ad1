// A block gathers one bucket's run from every tile, sorts it, and writes it to its place in the result.
//
// By chance about one bucket in several thousand does not fit. It is sorted in windows, which are then merged where
// they lie, by rotations. That needs no scratch, and takes n log^2 n steps for any length.
#pragma once

#include <cask/detail/kernels/sort/bucket/plan.cuh>
#include <cask/detail/kernels/sort/bucket/window.cuh>
#include <cask/detail/simt/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Order, class Value>
struct FinishBucketsKernel {
  using Key = typename Order::Key;
  using Items = KeysAndValues<Key, Value>;
  using Sort = WindowSort<Order, Value>;
  static constexpr int threads = Sort::threads, warps = Sort::warps, blocks_per_multiprocessor = 2;
  static constexpr int most_items = threads * Sort::rows;
  static constexpr bool may_save_pass = sizeof(Key) > 4;  // narrower keys in many buckets need only two anyway

  struct Shared {
    Word sums[warps];
    bool seems_even;
    typename Sort::Shared sort;
  };

  static std::size_t shared_bytes(int capacity) {
    return sizeof(Shared) - std::size_t{Sort::item_bytes} * (most_items - capacity);
  }

  Order order;
  Items from, to;
  bool wants_keys;
  BucketPlan* plan;
  BucketLevel<typename Order::Entry> level;
  int level_number, capacity, many_buckets;
  Waves waves;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Division division = plan->divisions[level_number];
    const Sweep sweep = waves.sweep(division.groups * division.buckets);
    const Sort sort(order, capacity, shared.sort);
    for (auto index = static_cast<int>(sweep.first); index < sweep.end; index += static_cast<int>(sweep.step)) {
      // Among many buckets, each is taken for evenly spread while hardly any before it has turned out not to be.
      const bool guesses = may_save_pass && division.groups * division.buckets >= many_buckets && thread_index() == 0;
      const Word misses = guesses ? load_relaxed(&plan->misses) : ~Word{0};
      // All windows go through one copy of the sort: first from the tiles, and after each merge from the result.
      Stretch bucket{0, 1};
      for (int origin = 0, merged = 0; origin < bucket.size;) {
        LaterRuns ahead{};
        sort.run_map().clear(capacity);
        if (merged == 0) {
          bucket = map_runs(index, division, origin, sort.run_map(), ahead, shared);
        } else {
          if (thread_index() == 0) sort.run_map().add(0, capacity, bucket.first + origin, capacity);
          __syncthreads();
        }
        if (bucket.size == 0) break;
        if (thread_index() == 0) shared.seems_even = misses <= static_cast<Word>(index / 64);
        const typename Sort::Window window(smaller(bucket.size - origin, capacity));
        const Items target = at(bucket.first + origin);
        const Items source{merged == 0 ? from.keys : to.keys, merged == 0 ? from.values : to.values};
        const auto bounds = sort.load(window, source, [&]() CASK_INLINE { read_ahead(ahead); });
        const bool seems_even = may_save_pass && shared.seems_even;
        const bool is_hit = sort.sort(window, bounds, target, wants_keys || bucket.size > capacity, seems_even);
        if (seems_even && !is_hit && thread_index() == 0) atomicAdd(&plan->misses, Word{1});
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

  /// As they were read, so that nothing waits for them before they are used.
  struct LaterRuns {
    int origin, start, end;
  };

  [[nodiscard]] CASK_DEVICE Items at(int index) const {
    return {to.keys + index, is_none<Value> ? nullptr : to.values + index};
  }

  /// Maps the window at `origin`. The runs' lengths add up to the bucket's size, and their starts to its place in the
  /// result. Ends with a barrier, if there are any.
  CASK_DEVICE Stretch map_runs(int index, const Division& division, int origin, const RunMap& map, LaterRuns& ahead,
                               Shared& shared) const {
    constexpr int at_once = 2;
    const int buckets = division.buckets;
    const auto number = static_cast<int>(static_cast<unsigned>(index) / buckets);
    const Group group = level.groups[number];
    if (level_number > 0) ahead = later_runs(index + waves.blocks, division);
    Stretch bucket{group.first, 0};
    for (int first = 0; first < group.tiles; first += at_once * threads) {
      const RunsInTiles<at_once> own(level, index - number * buckets, group, first + at_once * thread_index());
      const int through = detail::scan_through(Addition<int>{}, own.items, lane_index(), warp_size);
      const unsigned items_before = warp_add(own.items_before);
      if (lane_index() == warp_size - 1)
        shared.sums[warp_index()] = Word{items_before} << 32 | static_cast<unsigned>(through);
      __syncthreads();
      const Word both = lane_index() < warps ? shared.sums[lane_index()] : 0;
      const auto items = static_cast<unsigned>(both);
      const auto in_earlier_warps = static_cast<int>(warp_add(lane_index() < warp_index() ? items : 0));
      own.each(bucket.size + in_earlier_warps + through - own.items - origin,
               [&](int, const Run& run, int length) { map.add(run.place, length, run.shift, capacity); });
      bucket.first += static_cast<int>(warp_add(static_cast<unsigned>(both >> 32)));
      bucket.size += static_cast<int>(warp_add(items));
      __syncthreads();
    }
    return bucket;
  }

  /// Runs are short, and memory is faster in long pieces. So eight blocks share the tiles of eight later buckets.
  [[nodiscard]] CASK_DEVICE LaterRuns later_runs(int index, const Division& division) const {
    const auto number = static_cast<int>(static_cast<unsigned>(index) / division.buckets);
    const Group group = level.groups[smaller(number, division.groups - 1)];
    const int bucket = index - number * division.buckets,
              tile = (bucket & 7) + 8 * (lane_index() * warps + warp_index());
    const bool exists = number < division.groups && tile < group.tiles;
    const auto start_of = [&](int which) { return exists ? level.start(group.first_tile + tile, which) : 0; };
    return {exists ? group.first + tile * group.tile_items : 0, start_of(bucket & -8),
            start_of(smaller((bucket & -8) + 8, division.buckets))};
  }

  CASK_DEVICE void read_ahead(const LaterRuns& runs) const {
    if (runs.start == runs.end) return;
    detail::prefetch_items(from.keys, runs.origin + runs.start, runs.end - runs.start);
    if constexpr (!is_none<Value>) detail::prefetch_items(from.values, runs.origin + runs.start, runs.end - runs.start);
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
