// Finds the item at a rank of a row's stable sort, without sorting the row: a radix select that starts from a sample.
//
// The search keeps an interval of the order that holds the rank. Each pass over the row counts the items below it and
// makes a histogram of those within, whose bin with the rank is the next interval. Once few enough are left they are
// collected and sorted. The sample usually allows that in the first pass, and if it misleads, it only costs more
// passes.
#pragma once

#include <cask/detail/kernels/sort/block/block_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Calls `visit(key, position)` for this thread's keys in `span`, which starts at a multiple of 512.
template <int Threads, class Key>
struct RowReader {
  static constexpr int width = items_within(16, sizeof(Key)), items_each = 16, round_items = Threads * items_each;
  using Layout = Chunk<items_each / width, width>;

  template <class Visit>
  CASK_DEVICE static void each(const Key* keys, Span span, Visit visit) {
    CASK_NO_UNROLL
    for (Index origin = span.begin + warp_index() * Layout::items; origin < span.end; origin += round_items) {
      const Layout chunk = Layout::within(span, origin);
      Fragment<Key, Layout> own;
      own.load(keys, chunk);
      detail::with_bounds(chunk, [&](auto held) CASK_INLINE {
        CASK_UNROLL
        for (int i = 0; i < items_each; ++i) {
          if (held(i / width, i % width))
            visit(own(i / width, i % width), origin + Layout::place(i / width, i % width));
        }
      });
    }
  }

  /// Where item `i` of `thread` lies in a span that starts at 0.
  CASK_DEVICE static Index position(int thread, Index i) {
    const auto own = static_cast<int>(i % items_each);
    return i / items_each * round_items + thread / warp_size * Layout::items + own / width * Layout::row_items +
           thread % warp_size * width + own % width;
  }
};

/// The items from (low, first) through (high, last), by code and then by position.
template <class Code>
struct Interval {
  static constexpr int bin_bits = 11, bins = 1 << bin_bits;

  Code low, high;
  Index first, last;
  bool collects;  // the next pass expects to have room for them

  /// Bins divide the codes, or once there is only one, the positions.
  [[nodiscard]] CASK_DEVICE int shift() const {
    const Word range = low != high ? high - low : larger<Index>(last - first, 0);
    const int bits = range >> 32 != 0 ? 64 - __clz(static_cast<int>(range >> 32)) : 32 - __clz(static_cast<int>(range));
    return larger(bits - bin_bits, 0);
  }

  [[nodiscard]] CASK_DEVICE Interval bin(int number, Index length) const {
    const Word start = static_cast<Word>(number) << shift(), end = start + ((Word{1} << shift()) - 1);
    if (low == high)
      return {low, high, first + static_cast<Index>(start), smaller(last, first + static_cast<Index>(end)), false};
    const bool is_last = end >= high - low;
    return {static_cast<Code>(low + start), is_last ? high : static_cast<Code>(low + end), number == 0 ? first : 0,
            is_last ? last : length - 1, false};
  }
};

/// What a pass finds, besides its histogram.
struct Tally {
  Word below, picked;
  Word inverted_next, greatest;  // the least code past the interval, and the greatest of all
};

/// With `FromLeast`, the items below the interval are collected too: they are a top-k.
template <class Order, bool FromLeast>
class RankSearch {
  using Key = typename Order::Key;
  using Code = typename Order::Code;
  using Entry = typename Order::Entry;
  using Shape = SelectShape<sizeof(Code)>;

 public:
  using Sort = BlockSort<Order, Shape::threads, Shape::items>;
  using Range = Interval<Code>;
  static constexpr int threads = Shape::threads, capacity = Shape::capacity, bins = Range::bins,
                       bins_each = bins / threads;
  /// The sample's, those that narrow the codes and then 44 bits of position, and the one that collects.
  static constexpr int most_passes = 1 + divide_up<int>(8 * sizeof(Code), Range::bin_bits) + 4 + 1;

  struct Shared {
    typename Sort::Shared sort;  // a pass has its histogram in `starts`, and collects in `entries`
    Word sums[threads / warp_size];
    Tally tally;
    unsigned picked;
    Range range;
  };
  static_assert(sizeof(Sort::Shared::starts) >= bins * sizeof(unsigned));

  CASK_DEVICE RankSearch(const Order& order, const Key* keys, Index length, Index rank, Shared& shared)
      : order_(order), keys_(keys), length_(length), rank_(rank), shared_(shared) {}

  /// The whole search, by this block alone. A barrier must pass before it.
  [[nodiscard]] CASK_DEVICE Range settle() const {
    Range range = start();
    for (int passes = 1;; ++passes) {
      pass(range, {0, length_});
      if (is_settled(range, shared_.tally) || passes == most_passes) return range;
      range = narrowed(range, shared_.tally.below, [&](int bin) { return shared_.sort.starts[bin]; });
    }
  }

  [[nodiscard]] CASK_DEVICE Range start() const {
    Range range{0, static_cast<Code>(Order::all_bits), 0, length_ - 1, length_ <= capacity};
    if (range.collects || length_ > highest_number<int>) return range;

    const int samples = length_ < 32 << 10 ? 512 : 2048, length = static_cast<int>(length_);
    const auto own = Sort::sort(order_, samples, shared_.sort, [&](int i) CASK_INLINE {
      const unsigned position = sample_position(i, samples, length, noise());
      return order_.entry(keys_[position], position);
    });
    // The number of samples before the rank is binomial. This is wrong for about one row in a thousand.
    const float share = static_cast<float>(rank_) / static_cast<float>(length),
                mean = share * static_cast<float>(samples);
    const float margin = 3.2F * sqrtf(larger(mean * (1 - share), 0.0F)) + 3;
    const int lower = static_cast<int>(mean - margin) - 1, upper = static_cast<int>(mean + margin);
    range.collects = (upper - (FromLeast ? 0 : larger(lower, 0))) * length_ < Index{capacity} * samples;
    if (thread_index() == 0) shared_.range = range;
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < Sort::items_per_thread; ++i) {
      if (own.ranks[i] == lower && lower >= 0) {
        shared_.range.low = own.entries[i].code();
        shared_.range.first = own.entries[i].position;
      } else if (own.ranks[i] == upper) {
        shared_.range.high = own.entries[i].code();
        shared_.range.last = own.entries[i].position;
      }
    }
    __syncthreads();
    return shared_.range;
  }

  /// Leaves the tally, the histogram and the entries of `span` in shared memory. Starts and ends with a barrier.
  CASK_DEVICE void pass(const Range& range, Span span) const {
    __syncthreads();
    const unsigned zeros[bins_each] = {};
    store_words<4 * bins_each, Reuse::likely>(shared_.sort.starts + bins_each * thread_index(), zeros);
    if (thread_index() == 0) {
      shared_.tally = {};
      shared_.picked = 0;
    }
    __syncthreads();

    const int shift = range.shift();
    const Index base = base_of(range);
    unsigned below = 0;
    Code next = ~Code{0}, greatest = 0;
    RowReader<threads, Key>::each(keys_, span, [&](Key key, Index position) CASK_INLINE {
      const Code code = order_.code(key);
      if constexpr (!FromLeast) greatest = larger(greatest, code);
      if (code > range.high || (code == range.high && position > range.last)) {
        if constexpr (!FromLeast) next = smaller(next, code);
        return;
      }
      const bool is_below = code < range.low || (code == range.low && position < range.first);
      if (is_below) {
        ++below;
      } else {
        const Word offset = range.low != range.high ? code - range.low : position - range.first;
        atomicAdd(shared_.sort.starts + (offset >> shift) % bins, 1U);
      }
      if (!range.collects || (is_below && !FromLeast)) return;
      const unsigned place = atomicAdd(&shared_.picked, 1U);
      if (place < capacity) shared_.sort.entries[place] = Entry::of(code, static_cast<unsigned>(position - base));
    });

    const Word warp_below = detail::warp_reduce(Addition<Word>{}, Word{below});
    if (lane_index() == 0) atomicAdd(&shared_.tally.below, warp_below);
    if constexpr (!FromLeast) {
      const Code least = warp_least(next), most = ~warp_least(static_cast<Code>(~greatest));
      if (lane_index() == 0) {
        atomicMax(&shared_.tally.inverted_next, ~Word{least});
        atomicMax(&shared_.tally.greatest, Word{most});
      }
    }
    __syncthreads();
    if (thread_index() == 0) shared_.tally.picked = shared_.picked;
    __syncthreads();
  }

  /// The place of the rank among the collected entries.
  [[nodiscard]] CASK_DEVICE Word place_in(const Tally& tally) const { return rank_ - (FromLeast ? 0 : tally.below); }

  [[nodiscard]] CASK_DEVICE bool is_settled(const Range& range, const Tally& tally) const {
    return range.collects && tally.picked <= capacity && place_in(tally) < tally.picked;
  }

  /// The next interval, from a pass's results.
  template <class CountOf>
  [[nodiscard]] CASK_DEVICE Range narrowed(const Range& range, Word below, CountOf count_of) const {
    const auto rank = static_cast<Word>(rank_);
    Word counts[bins_each], sum = 0;
    CASK_UNROLL
    for (int i = 0; i < bins_each; ++i) sum += counts[i] = count_of(bins_each * thread_index() + i);
    const Scanned<Word> sums = detail::block_scan<threads / warp_size>(Addition<Word>{}, sum, shared_.sums);
    if (rank < below) return {0, range.low, 0, range.first - 1, false};
    if (rank >= below + sums.total)
      return {range.high, static_cast<Code>(Order::all_bits), range.last + 1, length_ - 1, false};
    Word before = below + sums.before;
    CASK_UNROLL
    for (int i = 0; i < bins_each; before += counts[i++]) {
      if (rank - before >= counts[i]) continue;
      Range next = range.bin(bins_each * thread_index() + i, length_);
      // Entries have 32 bits for a position.
      next.collects = (FromLeast ? before : 0) + counts[i] <= capacity &&
                      (length_ <= highest_number<unsigned> ||
                       (next.low == next.high && next.last - next.first <= highest_number<unsigned>));
      shared_.range = next;
    }
    __syncthreads();
    return shared_.range;
  }

  /// From which the entries' positions count.
  [[nodiscard]] CASK_DEVICE Index base_of(const Range& range) const {
    return length_ <= highest_number<unsigned> ? 0 : range.first;
  }

  [[nodiscard]] CASK_DEVICE typename Sort::Own sort_collected(const Tally& tally) const {
    return Sort::sort(order_, static_cast<int>(smaller<Word>(tally.picked, capacity)), shared_.sort,
                      [&](int slot) { return shared_.sort.entries[slot]; });
  }

 private:
  const Order& order_;
  const Key* keys_;
  Index length_, rank_;
  Shared& shared_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
