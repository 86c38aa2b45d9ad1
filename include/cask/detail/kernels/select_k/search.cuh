// Finds the item at a rank of a row's stable sort, without sorting the row: a radix select that starts from a sample.
//
// The search keeps an interval of the order that holds the rank. Each pass over the row counts the items below it, and
// either makes a histogram of those within, whose bin with the rank is the next interval, or, once they are few enough,
// collects them in a shortlist. The sample often allows that in the first pass, and if it misleads, it only costs more
// passes.
#pragma once

#include <cask/detail/kernels/select_k/screen.cuh>
#include <cask/detail/kernels/select_k/shortlist.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The items from (low, first) through (high, last), by code and then by position.
template <class Code>
struct Interval {
  Code low, high;
  Index first, last;
  bool collects;  // the next pass expects to have room for them

  /// Bins divide the codes, or once there is only one, the positions.
  [[nodiscard]] CASK_DEVICE int shift() const {
    return bin_shift(low != high ? high - low : larger<Index>(last - first, 0));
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

/// What a pass finds, besides its histogram or its entries.
struct Tally {
  Word below, picked;
  Word inverted_next;  // the least code past the interval
  Word greatest;       // of some codes, among which are those of all NaNs
};

/// The ranks in a sample between which the wanted one lies, for all but one row in 15,000.
struct Bracket {
  int samples, lower, upper;
  bool fits;  // a shortlist has room for the items between them

  /// Takes the smallest sample whose bracket will fit. The number of samples before the rank is binomial.
  CASK_HOST_DEVICE static Bracket around(Index rank, Index length, bool from_least, int capacity) {
    const auto items = static_cast<float>(length), share = static_cast<float>(rank) / items;
    for (int samples = 512;; samples *= 2) {
      const float mean = share * static_cast<float>(samples), margin = 4 * sqrtf(larger(mean * (1 - share), 0.0F)) + 3;
      const int lower = from_least ? -1 : larger(static_cast<int>(mean - margin) - 1, -1),
                upper = static_cast<int>(mean + margin);
      const auto between = static_cast<float>(upper - lower);
      const bool fits = (between + 3.5F * sqrtf(between)) * items < static_cast<float>(capacity * samples);
      if (fits || 2 * samples > (from_least ? capacity : 2048)) return {samples, lower, upper, fits};
    }
  }
};

/// A row, seen from the aligned address at or before its start, where its chunks start.
template <class Key>
struct AlignedRow {
  static constexpr int width = items_within(16, sizeof(Key));
  using Layout = Chunk<items_within(64, sizeof(Key)) / width, width>;

  Span all;
  const Key* keys;

  CASK_DEVICE AlignedRow(const Key* row, Index length)
      : all{static_cast<Index>(reinterpret_cast<std::uintptr_t>(row) / sizeof(Key) % width), 0}, keys(row - all.begin) {
    all.end = all.begin + length;
  }

  [[nodiscard]] CASK_DEVICE Index position(Index index) const { return index - all.begin; }
};

/// For each chunk of a row, a code that none of its keys is below. With a low rank, few chunks need a second read.
template <class Code>
struct Floors {
  Code* codes = nullptr;
  bool are_known = false;  // else the pass notes them
};

/// The rounds of a row that one block reads: every `step`-th. So a stretch that needs a close look is spread over
/// blocks.
struct Rounds {
  int first = 0, step = 1;
};

template <class Key>
struct Query {
  const Key* keys;
  Index length, rank;
  bool from_least;          // all items before the rank are collected too: they are a top-k
  bool wants_next = false;  // the code after the rank's
};

/// Without `Neighbours`, a tally has only its counts. With them it is right only for an ascending order.
template <class Order, bool Neighbours, bool Small = false>
class RankSearch {
  using Key = typename Order::Key;
  using Code = typename Order::Code;
  using Entry = typename Order::Entry;
  using Layout = typename AlignedRow<Key>::Layout;
  using Look = Screen<Order, Layout>;

 public:
  using List = Shortlist<Order, Small>;
  using Range = Interval<Code>;
  static constexpr int threads = List::threads, capacity = List::capacity, round_items = List::warps * Layout::items;
  /// The sample's, those that narrow the codes and then 44 bits of position, and the one that collects.
  static constexpr int most_passes = 1 + divide_up<int>(8 * sizeof(Code), rank_bin_bits) + 4 + 1;

  struct Shared {
    typename List::Shared list;
    Word sums[List::warps];
    Tally tally;
    unsigned picked;
    Range range;
  };

  CASK_DEVICE RankSearch(const Order& order, const Query<Key>& query, Shared& shared)
      : order_(order), query_(query), shared_(shared) {}

  /// The first interval. A row that fits is left in the shortlist, with its tally. A barrier must pass before this.
  [[nodiscard]] CASK_DEVICE Range start(unsigned seed) const {
    Range range{0, static_cast<Code>(Order::all_bits), 0, query_.length - 1, query_.length <= capacity};
    if (query_.length > highest_number<int>) return range;
    const int length = static_cast<int>(query_.length);
    Bracket bracket{length, 0, 0, false};
    if (!range.collects) bracket = Bracket::around(query_.rank, length, query_.from_least, capacity);
    if (thread_index() == 0) shared_.tally = {0, static_cast<Word>(length), 0, 0};
    List::fill(shared_.list, bracket.samples, [&](int i) CASK_INLINE {
      const unsigned position = range.collects ? i : sample_position(i, bracket.samples, length, seed);
      return order_.entry(query_.keys[position], position);
    });
    if (range.collects) return range;

    const List sample(shared_.list, bracket.samples, length - 1);
    range.collects = bracket.fits;
    CASK_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int rank = side == 0 ? bracket.lower : bracket.upper;
      if (rank < 0 || rank >= bracket.samples) continue;
      const auto stretch = sample.around(rank, 1 + (bracket.upper - bracket.lower) / 8);
      if (side == 0) {
        range.low = stretch.front().code();
        range.first = smaller<Index>(stretch.front().position, length);
      } else {
        range.high = stretch.back().code();
        range.last = smaller<Index>(stretch.back().position, length - 1);
      }
    }
    // Bins that reached down to the least code would be coarse, so they stop well past the least that is likely.
    if (bracket.lower < 0 && !range.collects) {
      const Code spread = range.high - sample.least();
      range.low = spread < sample.least() / 16 ? sample.least() - 16 * spread : 0;
    }
    return range;
  }

  /// The rest of the search. Returns the last interval.
  [[nodiscard]] CASK_DEVICE Range settle(const Range& first) const {
    Range range = first;
    static_cast<void>(settle(range, {}, [] { return true; }));
    return range;
  }

  /// The first pass may cover only a `part` of the row. Then `join()` adds what others found, or tells the block to
  /// stop.
  template <class Join>
  [[nodiscard]] CASK_DEVICE bool settle(Range& range, Rounds part, Join join) const {
    if (query_.length <= capacity) return true;
    CASK_NO_UNROLL
    for (int passes = 1;; ++passes) {
      pass(range, part);
      if (passes == 1 && !join()) return false;
      const Tally tally = shared_.tally;
      if (is_settled(range, tally) || passes == most_passes) return true;
      range = narrowed(range, tally, shared_.list.lists.histogram);
      part = {};
    }
  }

  /// Leaves the tally of `rounds`, and its histogram or entries, in shared memory. Starts and ends with a barrier.
  /// With `floors` they are at most 32, and the tally has only its counts.
  CASK_DEVICE void pass(const Range& range, Rounds rounds, Floors<Code> floors = {}) const {
    __syncthreads();
    if (!range.collects) List::clear_histogram(shared_.list);
    if (thread_index() == 0) shared_.picked = 0;
    __syncthreads();

    const Own own = read(range, rounds, floors);
    const Word below = (Word{warp_add(own.below >> 16)} << 16) + warp_add(own.below & 0xffffU);
    if (lane_index() == 0) shared_.sums[warp_index()] = below;
    if constexpr (Neighbours) {
      const Code next = warp_least(own.next), greatest = ~warp_least(static_cast<Code>(~own.greatest));
      if (lane_index() == 0) {
        shared_.list.least[warp_index()] = next;
        shared_.list.greatest[warp_index()] = greatest;
      }
    }
    __syncthreads();
    if (warp_index() == 0) {
      const int warp = lane_index() % List::warps;
      Tally tally{detail::warp_reduce<List::warps>(Addition<Word>{}, shared_.sums[warp]), shared_.picked, 0, 0};
      if constexpr (Neighbours) {
        tally.inverted_next = ~Word{warp_least(shared_.list.least[warp])};
        tally.greatest = static_cast<Code>(~warp_least(static_cast<Code>(~shared_.list.greatest[warp])));
      }
      if (lane_index() == 0) shared_.tally = tally;
    }
    __syncthreads();
  }

  [[nodiscard]] CASK_DEVICE bool is_settled(const Range& range, const Tally& tally) const {
    return range.collects && tally.picked <= capacity && query_.rank - tally.below < tally.picked;
  }

  /// The next interval, from a pass's results.
  template <class Count>
  [[nodiscard]] CASK_DEVICE Range narrowed(Range range, const Tally& tally, const Count* histogram) const {
    const auto rank = static_cast<Word>(query_.rank);
    if (rank < tally.below) return {0, range.low, 0, range.first - 1, false};
    Word within = tally.picked;
    if (!range.collects) {
      const auto place = static_cast<Count>(smaller<Word>(rank - tally.below, highest_number<Count>));
      within = detail::find_bin<threads>(histogram, place, reinterpret_cast<Count*>(shared_.sums),
                                         [&](int bin, Count before, Count count) {
                                           shared_.range = next_of(range, bin, tally.below + before, count);
                                         });
      __syncthreads();
    }
    if (rank - tally.below >= within)
      return {range.high, static_cast<Code>(Order::all_bits), range.last + 1, query_.length - 1, false};
    if (!range.collects) return shared_.range;
    range.collects = false;
    return range;
  }

  /// From which the entries' positions count.
  [[nodiscard]] CASK_DEVICE Index base_of(const Range& range) const {
    return query_.length <= highest_number<unsigned> ? 0 : range.first;
  }

 private:
  /// A thread's part of a tally.
  struct Own {
    unsigned below;
    Code next, greatest;
  };

  [[nodiscard]] CASK_DEVICE Range next_of(const Range& range, int bin, Word before, Word count) const {
    Range next = range.bin(bin, query_.length);
    // Entries have 32 bits for a position.
    next.collects = (query_.from_least ? before : 0) + count <= capacity &&
                    (query_.length <= highest_number<unsigned> ||
                     (next.low == next.high && next.last - next.first <= highest_number<unsigned>));
    if (next.collects && query_.from_least) {
      next.low = 0;
      next.first = 0;
    }
    return next;
  }

  /// The screen deals with most keys. The others are placed exactly, one at a time.
  [[nodiscard]] CASK_DEVICE Own read(const Range& range, Rounds rounds, Floors<Code> floors) const {
    const AlignedRow<Key> row(query_.keys, query_.length);
    const auto chunk_at = [&](Index position) {
      return static_cast<int>((position + row.all.begin) >> log2_of(Layout::items));
    };
    const int first_whole = row.all.begin == 0 ? 0 : 1, end_whole = chunk_at(query_.length),
              last = chunk_at(query_.length - 1);
    const int low_chunk = chunk_at(range.first), high_chunk = chunk_at(range.last), step = rounds.step * List::warps;
    // Keys that equal a bound are outside, in the chunks before the low one and after the high one.
    const auto low = Look::lower(order_, range.low, false), early_low = Look::lower(order_, range.low, true),
               high = Look::upper(order_, range.high, false), late_high = Look::upper(order_, range.high, true);
    const auto shift = static_cast<unsigned>(range.shift());
    const Code between = larger<Code>(range.high - range.low, 1) - 1;

    int chunk = rounds.first * List::warps + warp_index();
    unsigned skipped = 0;
    if (floors.codes != nullptr && floors.are_known) {
      const Index own = chunk + Index{lane_index()} * step;
      const Code floor = own <= last ? floors.codes[own] : 0;
      skipped = ballot(floor > range.high || (floor == range.high && own > high_chunk));
    }
    Own own{0, ~Code{0}, 0};
    CASK_NO_UNROLL
    for (; chunk <= last; chunk += step, skipped >>= 1) {
      if (skipped % 2 != 0) continue;
      const Index origin = Index{chunk} * Layout::items;
      Fragment<Key, Layout> keys;
      unsigned held = (1U << Layout::rows * Layout::width) - 1;
      if (chunk >= first_whole && chunk < end_whole) {
        keys.load_vectors(row.keys, Layout::whole(origin));
      } else {
        const Layout part = Layout::within(row.all, origin);
        keys.load_singly(row.keys, part);
        CASK_UNROLL
        for (int i = 0; i < Layout::rows * Layout::width; ++i)
          held ^= part.holds(Layout::place(0) + static_cast<int>(Look::offset_of(i))) ? 0 : 1U << i;
      }
      const Look look(order_, keys);
      const unsigned below = look.template beyond<false>(chunk < low_chunk ? early_low : low) & held,
                     above = look.template beyond<true>(chunk > high_chunk ? late_high : high) & held;
      own.below += __popc(below);
      if (Neighbours && query_.wants_next && range.collects) own.next = smaller(own.next, look.least_of(above));

      Code floor = below != 0 ? 0 : range.high;
      const Index own_position = row.position(origin + Layout::place(0));
      CASK_NO_UNROLL
      for (unsigned unsure = held & ~(below | above); unsure != 0;) {
        const unsigned i = log2_of(unsure), offset = Look::offset_of(i);
        unsure ^= 1U << i;
        const Code code = order_.code(look.key_of(i));
        floor = smaller(floor, code);
        auto bin = static_cast<unsigned>((code - range.low) >> shift % (8 * sizeof(Code)));
        if (static_cast<Code>(code - range.low - 1) >= between) {
          if (!is_within(range, code, own_position + offset, own)) continue;
          if (range.low == range.high) bin = static_cast<unsigned>((own_position + offset - range.first) >> shift);
        }
        if (!range.collects) {
          atomicAdd(shared_.list.lists.histogram + bin % rank_bins, 1U);
        } else if (const unsigned slot = atomicInc(&shared_.picked, ~1U); slot < capacity) {
          shared_.list.lists.entries[static_cast<int>(slot)] =
              Entry::of(code, static_cast<unsigned>(own_position - base_of(range)) + offset);
        }
      }
      if (floors.codes == nullptr || floors.are_known) continue;
      if (const Code least = warp_least(floor); lane_index() == 0) floors.codes[chunk] = least;
    }
    return own;
  }

  /// If it is not, the item is tallied.
  CASK_DEVICE static bool is_within(const Range& range, Code code, Index position, Own& own) {
    if constexpr (Neighbours) own.greatest = larger(own.greatest, code);
    if (code > range.high || (code == range.high && position > range.last)) {
      if constexpr (Neighbours) own.next = smaller(own.next, code);
      return false;
    }
    const bool is_below = code < range.low || (code == range.low && position < range.first);
    own.below += is_below ? 1 : 0;
    return !is_below;
  }

  const Order& order_;
  Query<Key> query_;
  Shared& shared_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
