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

    /// A sample as a splitter, marked if a neighbour in its list has the same key.
    [[nodiscard]] CASK_DEVICE Entry splitter(int number) const {
      Entry entry = lists[number];
      const auto before = lists[larger(number - 1, 0)].code(), after = lists[smaller(number + 1, samples - 1)].code();
      if (entry.code() == before || entry.code() == after) entry.position |= splits_tile;
      return entry;
    }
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
    // A first short look spares other input most of the reads.
    const int second = index * stretch + thread_index() + 1;
    bool in_order = __syncthreads_count(second < end &&
                                        columns.order.precedes(columns.keys[second], columns.keys[second - 1])) == 0;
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
  bool picks;  // the splitters too, which it can if each group has one list
  CopyIfSorted<Order, Value> copy;

  CASK_DEVICE void operator()(Shared& shared) const {
    const int block = static_cast<int>(blockIdx.x);
    if (block >= list_blocks) return copy.template run<threads>(block - list_blocks, sample.n());
    const Division division = sample.level_number == 0 ? sample.shape.division(0, sample.n()) : plan->divisions[1];
    for (int index = block; index < division.groups * division.lists; index += list_blocks) {
      const int group = index / division.lists, first = index % division.lists * division.list_items;
      const auto own = sample.of(group, division);
      if (first >= own.samples) continue;
      const int count = smaller(division.list_items, own.samples - first);
      draw(group, (static_cast<Word>(own.items) << 32) / own.samples, first, count, shared);
      const auto sorted = Sort::sort(sample.order, count, shared, [&](int i) CASK_INLINE { return shared.entries[i]; });
      CASK_UNROLL
      for (int i = 0; i < Sort::items_per_thread; ++i) {
        if (sorted.ranks[i] >= 0) own.lists[first + sorted.ranks[i]] = sorted.entries[i];
      }
      __syncthreads();
      for (int bucket = thread_index(); picks && bucket < division.buckets; bucket += threads)
        sample.level.splitters[group * division.buckets + bucket] = own.splitter(bucket * count / division.buckets);
    }
  }

 private:
  /// Takes `count` samples, one from each stretch of `step` / 2^32 items. A thread's trips to memory go together.
  CASK_DEVICE void draw(int group, Word step, int first, int count, Shared& shared) const {
    constexpr int each = Sort::items_per_thread;
    const unsigned seed = noise();
    int positions[each], sources[each] = {};
    CASK_UNROLL
    for (int i = 0; i < each; ++i) {
      const int number = first + smaller(Sort::slot(i), count - 1);
      const auto from = static_cast<unsigned>(number * step >> 32),
                 to = static_cast<unsigned>((number + 1) * step >> 32);
      positions[i] = static_cast<int>(from + __umulhi(scrambled(number + seed), to - from));
    }
    if (sample.level_number != 0) {
      const int tiles = plan->whole.tiles;
      const Run* const own = runs + Index{group} * (tiles + 1);
      CASK_NO_UNROLL
      for (int distance = 1 << log2_of(tiles); distance > 0; distance /= 2) {
        CASK_UNROLL
        for (int i = 0; i < each; ++i)
          sources[i] += own[smaller(sources[i] + distance, tiles)].place <= positions[i] ? distance : 0;
      }
      CASK_UNROLL
      for (int& source : sources) source = own[source].shift;
    }
    typename Order::Key drawn[each];
    CASK_UNROLL
    for (int i = 0; i < each; ++i) drawn[i] = keys[positions[i] + sources[i]];
    CASK_UNROLL
    for (int i = 0; i < each; ++i) shared.entries[Sort::slot(i)] = sample.order.entry(drawn[i], positions[i]);
  }
};

/// A block ranks a few rows of 32 neighbouring samples, with a warp for each list and each `at_once` rows. The last
/// block of the first level writes the plan instead.
template <class Order>
struct PickSplittersKernel {
  using Entry = typename Order::Entry;
  using Code = typename Order::Code;
  static constexpr int warps = BucketTuning::most_lists, threads = warps * warp_size, blocks_per_multiprocessor = 3;
  static constexpr int at_once = 4, warp_samples = at_once * warp_size;
  using Shared = Array<int, warps * warp_samples>;

  BucketSample<Order> sample;
  BucketPlan* plan;
  const int* is_sorted;
  int stretches;

  CASK_HOST_DEVICE static int samples_each(const Division& division) { return warps / division.lists * warp_samples; }
  CASK_HOST_DEVICE static int blocks_each(const Division& division) {
    return divide_up(division.lists * division.list_items, samples_each(division));
  }

  CASK_DEVICE void operator()(Shared& shared) const {
    const int blocks = static_cast<int>(gridDim.x) - (sample.level_number == 0 ? 1 : 0);
    if (static_cast<int>(blockIdx.x) == blocks) return write_plan();
    const Division division = sample.level_number == 0 ? sample.shape.division(0, sample.n()) : plan->divisions[1];
    if (division.groups == 0) return;
    const int each = blocks_each(division), taken = samples_each(division);
    for (int index = static_cast<int>(blockIdx.x); index < division.groups * each; index += blocks) {
      const auto own = sample.of(index / each, division);
      const int origin = index % each * taken, list = warp_index() * warp_samples / taken;
      if (origin >= own.samples) continue;
      if (list < division.lists)
        rank_in_list(own, origin + warp_index() * warp_samples % taken, list, division.list_items,
                     shared.items + warp_index() * warp_samples);
      __syncthreads();
      for (int i = thread_index(); i < smaller(taken, own.samples - origin); i += threads) {
        int rank = 0;
        for (int other = 0; other < division.lists; ++other) rank += shared[other * taken + i];
        Entry* const splitters = sample.level.splitters + index / each * division.buckets;
        for (int bucket = divide_up(rank * division.buckets, own.samples);
             bucket * own.samples < (rank + 1) * division.buckets; ++bucket)
          splitters[bucket] = own.splitter(origin + i);
      }
      __syncthreads();
    }
  }

 private:
  /// How many of a list come before each of the warp's samples, which start at `first`. An earlier list has earlier
  /// positions, so it wins a tie.
  CASK_DEVICE static void rank_in_list(const typename BucketSample<Order>::OfGroup& own, int first, int list,
                                       int list_items, int* ranks) {
    const int begin = smaller(list * list_items, own.samples), length = smaller(list_items, own.samples - begin);
    const auto code_at = [&](int number) { return own.lists[clamped(number, 0, own.samples - 1)].code(); };
    // The lanes hold the ends of 32 equal parts, which saves the first five trips to memory.
    const int shift = larger(log2_of(2 * list_items - 1) - 5, 0);
    const Code end_of_part = code_at(begin + ((lane_index() + 1) << shift) - 1);
    Code codes[at_once];
    int counts[at_once] = {};
    CASK_UNROLL
    for (int i = 0; i < at_once; ++i) codes[i] = code_at(first + i * warp_size + lane_index());
    const auto advance = [&](int i, int step, Code other) {
      const bool is_later = first + i * warp_size + lane_index() >= begin;
      counts[i] += ((counts[i] + step <= length) & (is_later ? other <= codes[i] : other < codes[i])) ? step : 0;
    };
    CASK_NO_UNROLL
    for (int parts = warp_size / 2; parts > 0; parts /= 2) {
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i)
        advance(i, parts << shift, detail::shuffle_from(end_of_part, (counts[i] >> shift) + parts - 1));
    }
    CASK_NO_UNROLL
    for (int steps = 1 << shift; steps > 0; steps /= 2) {
      const int step = larger(steps / 2, 1);  // one more of 1, so that the count can reach the length
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) advance(i, step, code_at(begin + counts[i] + step - 1));
    }
    CASK_UNROLL
    for (int i = 0; i < at_once; ++i) {
      const int place = first + i * warp_size + lane_index() - begin;
      ranks[i * warp_size + lane_index()] = place >= 0 && place < length ? place : counts[i];
    }
  }

  CASK_DEVICE void write_plan() const {
    bool needs_sort = stretches == 0;
    for (int i = thread_index(); i < stretches; i += threads) needs_sort |= is_sorted[i] == 0;
    needs_sort = __syncthreads_count(needs_sort) != 0;
    if (thread_index() != 0) return;
    const BucketShape& shape = sample.shape;
    const int n = sample.n();
    const Division second = shape.division(1, n);
    *plan =
        needs_sort
            ? BucketPlan{shape.whole(n), {shape.division(0, n), second}, shape.first_second_tile(second.groups, n), 0}
            : BucketPlan{};
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
