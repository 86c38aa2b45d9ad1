// The splitters of the bucket sort. Blocks sort a group's sample in a few lists, and each sample then adds up its ranks
// in all of them. Its places come from the clock, so no input can be made to fit them, and a graph's replays differ
// too.
#pragma once

#include <cask/detail/kernels/sort/block/block_sort.cuh>
#include <cask/detail/kernels/sort/bucket/plan.cuh>
#include <cask/detail/simt/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The sample of each group at one level.
template <class Order>
struct BucketSample {
  using Entry = typename Order::Entry;

  Order order;
  BucketShape shape;
  Extent count;
  int level_number;
  BucketLevel<Entry> level;

  struct OfGroup {
    int items, samples;
    Entry* lists;
  };

  [[nodiscard]] CASK_DEVICE int n() const { return static_cast<int>(read_count(count)); }

  [[nodiscard]] CASK_DEVICE OfGroup of(int group, const Division& division) const {
    const int items = level_number == 0 ? n() : level.groups[group].size, room = division.lists * division.list_items;
    return {items, smaller(room, items), level.samples + Index{group} * room};
  }
};

/// Copies a stretch of the input to the output for as long as it is in order, and tells whether all of it was.
template <class Order, class Value>
struct CopyIfSorted {
  Columns<Order, Value> columns;
  int stretch = 0, stretches = 0;
  int* is_sorted = nullptr;  // for each

  template <int Threads>
  CASK_DEVICE void run(int index, int n) const {
    constexpr int at_once = 8;
    const int end = static_cast<int>(smaller(Index{index + 1} * stretch, Index{n}));
    bool in_order = true;
    for (int origin = index * stretch; origin < end && in_order; origin += at_once * Threads) {
      const int first = origin + thread_index();
      typename Order::Key keys[at_once];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const int at = smaller(first + i * Threads, end - 1);
        keys[i] = columns.keys[at];
        in_order &= !columns.order.precedes(keys[i], columns.keys[larger(at - 1, 0)]);
      }
      in_order = __syncthreads_count(!in_order) == 0;
      if (!in_order) break;
      [[maybe_unused]] Array<Value, at_once> values;
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if constexpr (!is_none<Value>) values[i] = columns.value({}, smaller(first + i * Threads, end - 1));
      }
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (first + i * Threads >= end) continue;
        if (columns.wants_keys) columns.out_keys[first + i * Threads] = keys[i];
        if constexpr (!is_none<Value>) columns.out_values[first + i * Threads] = values[i];
      }
    }
    if (thread_index() == 0) is_sorted[index] = in_order ? 1 : 0;
  }
};

/// The first blocks sort the lists. The look for sorted input shares their launch, and on other input ends at once.
template <class Order, class Value>
struct SortSampleKernel {
  using Sort = BlockSort<Order, BucketTuning::List::threads, BucketTuning::List::items>;
  using Shared = typename Sort::Shared;
  static constexpr int threads = BucketTuning::List::threads, blocks_per_multiprocessor = 2;

  BucketSample<Order> sample;
  const typename Order::Key* keys;
  const BucketPlan* plan;  // these two are for the second level
  const Run* runs;
  int list_blocks;
  CopyIfSorted<Order, Value> copy;

  CASK_DEVICE void operator()(Shared& shared) const {
    const int block = static_cast<int>(blockIdx.x);
    if (block >= list_blocks) return copy.template run<threads>(block - list_blocks, sample.n());
    const Division division = sample.level_number == 0 ? sample.shape.division(0, sample.n()) : plan->divisions[1];
    for (int index = block; index < division.groups * division.lists; index += list_blocks) {
      const int group = index / division.lists, first = index % division.lists * division.list_items;
      const auto own = sample.of(group, division);
      if (first >= own.samples) continue;
      const Word step = (static_cast<Word>(own.items) << 32) / own.samples;
      const auto sorted =
          Sort::sort(sample.order, smaller(division.list_items, own.samples - first), shared, [&](int i) CASK_INLINE {
            const auto from = static_cast<unsigned>((first + i) * step >> 32),
                       to = static_cast<unsigned>((first + i + 1) * step >> 32);
            const unsigned position = from + __umulhi(scrambled(first + i + noise()), to - from);
            return sample.order.entry(keys[source_of(group, static_cast<int>(position))], position);
          });
      CASK_UNROLL
      for (int i = 0; i < Sort::items_per_thread; ++i) {
        if (sorted.ranks[i] >= 0) own.lists[first + sorted.ranks[i]] = sorted.entries[i];
      }
      __syncthreads();
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE int source_of(int group, int position) const {
    if (sample.level_number == 0) return position;
    const int tiles = plan->whole.tiles;
    const Run* const own = runs + Index{group} * (tiles + 1);
    return position + own[detail::first_failing(1, tiles, [&](int i) { return own[i].place <= position; }) - 1].shift;
  }
};

/// A block ranks a few rows of 32 neighbouring samples, with a warp for each row and list.
template <class Order>
struct PickSplittersKernel {
  using Entry = typename Order::Entry;
  static constexpr int warps = BucketTuning::most_lists, threads = warps * warp_size, blocks_per_multiprocessor = 3;
  using Shared = Array<int, threads>;

  BucketSample<Order> sample;
  BucketPlan* plan;
  const int* is_sorted;
  int stretches;

  CASK_HOST_DEVICE static int samples_each(const Division& division) { return warps / division.lists * warp_size; }
  CASK_HOST_DEVICE static int blocks_each(const Division& division) {
    return divide_up(division.lists * division.list_items, samples_each(division));
  }

  CASK_DEVICE void operator()(Shared& shared) const {
    if (sample.level_number == 0 && blockIdx.x == 0) write_plan();
    const Division division = sample.level_number == 0 ? sample.shape.division(0, sample.n()) : plan->divisions[1];
    if (division.groups == 0) return;
    const int each = blocks_each(division), taken = samples_each(division), length = division.list_items;
    for (int index = static_cast<int>(blockIdx.x); index < division.groups * each;
         index += static_cast<int>(gridDim.x)) {
      const auto own = sample.of(index / each, division);
      const int number = index % each * taken + thread_index() % taken, list = thread_index() / taken;
      Entry entry = blank<Entry>();
      if (number < own.samples && list < division.lists) {
        entry = own.lists[number];
        const Entry* const other = own.lists + list * length;
        shared[thread_index()] = list == number / length
                                     ? number % length
                                     : detail::first_failing(0, smaller(length, own.samples - list * length),
                                                             [&](int i) { return other[i] < entry; });
      }
      __syncthreads();
      if (number < own.samples && list == 0) {
        int rank = 0;
        for (int i = 0; i < division.lists; ++i) rank += shared[i * taken + thread_index()];
        Entry* const splitters = sample.level.splitters + index / each * division.buckets;
        for (int bucket = divide_up(rank * division.buckets, own.samples);
             bucket * own.samples < (rank + 1) * division.buckets; ++bucket)
          splitters[bucket] = entry;
      }
      __syncthreads();
    }
  }

 private:
  CASK_DEVICE void write_plan() const {
    bool needs_sort = stretches == 0;
    for (int i = thread_index(); i < stretches; i += threads) needs_sort |= is_sorted[i] == 0;
    needs_sort = __syncthreads_count(needs_sort) != 0;
    if (thread_index() != 0) return;
    const BucketShape& shape = sample.shape;
    const int n = sample.n();
    const Division second = shape.division(1, n);
    *plan = needs_sort
                ? BucketPlan{shape.whole(n), {shape.division(0, n), second}, shape.first_second_tile(second.groups, n)}
                : BucketPlan{};
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
