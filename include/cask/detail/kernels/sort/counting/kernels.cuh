// A counting pass: a stable move by one digit of up to 10 bits, with no look-back. Each block counts one tile of the
// keys, and the counts of all then tell it where its own go. A pass has
//   Key, Value, threads
//   with_keys(body)             calls `body(key_at)`
//   digit(key)                  `left_out` drops the item
//   values                      null for each item's index
//   holds_keys()                whether put() needs more of a key than its digit
//   moves()                     false if only the starts are wanted
//   note_start(digit, start)    also for the digit after the last
//   put(target, key, value)
#pragma once

#include <cask/detail/kernels/sort/bucket/slots.cuh>
#include <cask/detail/kernels/sort/columns.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A block has one tile, so that neighbouring runs are written at about the same time and meet in the L2 cache.
struct CountedTiles {
  static constexpr int team = 8;  // of digits, whose counts fill a sector

  Extent count;  // below 2^31
  int tiles, tile_items, digits;
  bool are_summed;  // then a tile has the counts of those before it, and one more tile the totals
  unsigned* counts;

  [[nodiscard]] CASK_DEVICE unsigned& count_of(int tile, int digit) const {
    return counts[Index{digit & -team} * (tiles + 1) + tile * team + (digit & (team - 1))];
  }

  [[nodiscard]] CASK_DEVICE unsigned origin() const { return blockIdx.x * tile_items; }
  [[nodiscard]] CASK_DEVICE int items(Index n) const {
    return static_cast<int>(clamped<Index>(n - origin(), 0, tile_items));
  }

  /// Finds where the first item of tile `own` goes, for `Each` digits a thread. Returns how many items all tiles keep.
  template <int Threads, int Each>
  CASK_DEVICE unsigned find_targets(int own, unsigned (&targets)[Each], unsigned* warp_totals) const {
    struct alignas(4 * Each) Counts {
      unsigned of[Each];
    };
    const int first = thread_index() * Each;
    const auto counts_in = [&](int tile) { return reinterpret_cast<const Counts&>(count_of(tile, first)); };
    Counts before{}, totals{};
    if (are_summed && first < digits) {
      before = counts_in(own);
      totals = counts_in(tiles);
    } else if (first < digits) {
      CASK_UNROLL_BY(8)
      for (int tile = 0; tile < tiles; ++tile) {
        const Counts more = counts_in(tile);
        CASK_UNROLL
        for (int i = 0; i < Each; ++i) {
          totals.of[i] += more.of[i];
          before.of[i] += tile < own ? more.of[i] : 0;
        }
      }
    }
    unsigned sum = 0;
    CASK_UNROLL
    for (int i = 0; i < Each; ++i) {
      targets[i] = sum + before.of[i];
      sum += totals.of[i];
    }
    const Scanned<unsigned> all = detail::block_scan<Threads / warp_size>(Addition<unsigned>{}, sum, warp_totals);
    CASK_UNROLL
    for (unsigned& target : targets) target += all.before;
    return all.total;
  }

  /// Places past the last item repeat it, so that no load waits behind a branch.
  template <class Pass>
  CASK_DEVICE void load(const Pass& pass, int items, int first, int step,
                        typename Pass::Key (&keys)[CountingTuning::rows]) const {
    if (items == 0) return;
    pass.with_keys([&](const auto& key_at) CASK_INLINE {
      CASK_UNROLL
      for (int i = 0; i < CountingTuning::rows; ++i)
        keys[i] = key_at(Index{origin() + smaller(first + i * step, items - 1)});
    });
  }
};

template <class Pass>
struct CountDigitsKernel {
  static constexpr int threads = Pass::threads, blocks_per_multiprocessor = 3;
  using Shared = Array<unsigned, left_out + 1>;

  Pass pass;
  CountedTiles tiles;

  CASK_DEVICE void operator()(Shared& shared) const {
    const int items = tiles.items(read_count(tiles.count)), left = items - thread_index();
    typename Pass::Key keys[CountingTuning::rows] = {};
    tiles.load(pass, items, thread_index(), threads, keys);
    CASK_NO_UNROLL
    for (int digit = thread_index(); digit < tiles.digits; digit += threads) shared[digit] = 0;
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < CountingTuning::rows; ++i)
      atomicAdd(shared.items + (i * threads < left ? pass.digit(keys[i]) : left_out), 1U);
    __syncthreads();
    CASK_NO_UNROLL
    for (int digit = thread_index(); digit < tiles.digits; digit += threads)
      tiles.count_of(static_cast<int>(blockIdx.x), digit) = shared[digit];
  }
};

/// For more tiles than each block could add up by itself. A block takes a team of digits, and a thread one of them in a
/// stretch of the tiles.
template <int Threads>
struct SumCountsKernel {
  static constexpr int threads = Threads, blocks_per_multiprocessor = 1, team = CountedTiles::team, at_once = 8;
  using Shared = Array<unsigned, threads / warp_size * team>;

  CountedTiles tiles;

  CASK_DEVICE void operator()(Shared& shared) const {
    const int member = thread_index() % team, digit = static_cast<int>(blockIdx.x) * team + member;
    const int stretch = tiles.tiles / (threads / team) + 1, first = thread_index() / team * stretch,
              end = smaller(first + stretch, tiles.tiles + 1);
    const auto read = [&](int origin, unsigned* counts) CASK_INLINE {
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i)
        counts[i] = origin + i < smaller(end, tiles.tiles) ? tiles.count_of(origin + i, digit) : 0;
    };
    unsigned counts[at_once] = {}, own = 0;
    for (int origin = first; origin < end; origin += at_once) {
      read(origin, counts);
      CASK_UNROLL
      for (const unsigned count : counts) own += count;
    }
    unsigned through = own;
    for (int distance = team; distance < warp_size; distance *= 2)
      through = add_from_below(through, distance, lane_index());
    if (lane_index() >= warp_size - team) shared[warp_index() * team + member] = through;
    __syncthreads();
    unsigned done = through - own;
    for (int warp = 0; warp < warp_index(); ++warp) done += shared[warp * team + member];
    for (int origin = first; origin < end; origin += at_once) {
      if (stretch > at_once) read(origin, counts);
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (origin + i < end) tiles.count_of(origin + i, digit) = done;
        done += counts[i];
      }
    }
  }
};

/// The outputs must not be the inputs.
template <class Pass>
struct PlaceDigitsKernel {
  using Key = typename Pass::Key;
  using Value = typename Pass::Value;
  static constexpr bool has_values = !is_none<Value>;
  static constexpr int threads = Pass::threads, blocks_per_multiprocessor = 2, rows = CountingTuning::rows,
                       most_items = threads * rows;
  static constexpr int item_bytes = sizeof(Key) + (has_values ? sizeof(Value) : 0);
  using Tile = Deal<threads, rows>;
  using Slots = DigitSlots<Tile>;

  struct Shared {
    union {
      typename Slots::Counters counters;
      unsigned grouped[most_items];  // a digit above a place in the tile
    };
    unsigned shifts[left_out];  // from the slots of a digit's items to their targets
    unsigned warp_totals[threads / warp_size];
    int kept;
    // The keys and the values by place. A launch with shorter tiles takes only part of it.
    alignas(16) unsigned char items[most_items * item_bytes];
  };

  static std::size_t shared_bytes(int tile_items) {
    return sizeof(Shared) - std::size_t{item_bytes} * (most_items - tile_items);
  }

  Pass pass;
  CountedTiles tiles;

  CASK_DEVICE void operator()(Shared& shared) const {
    auto items = static_cast<unsigned>(pass.moves() ? tiles.items(read_count_for_block(tiles.count, &shared)) : 0);
    if (items == 0 && blockIdx.x != 0) return;
    for (bool by_votes = false;; by_votes = true) {
      forget_origin(items);  // or the first round would keep its addresses for the second
      const unsigned counted = group(Tile(static_cast<int>(items)), by_votes, shared);
      if (ballot(__syncthreads_count(!write(counted, shared)) != 0) == 0 || by_votes) return;
    }
  }

 private:
  CASK_DEVICE static Key* held_keys(Shared& shared) { return reinterpret_cast<Key*>(shared.items); }
  [[nodiscard]] CASK_DEVICE Value* held_values(Shared& shared) const {
    return reinterpret_cast<Value*>(held_keys(shared) + tiles.tile_items);
  }

  CASK_DEVICE void note_starts(const unsigned (&starts)[Slots::digits_each], unsigned end) const {
    CASK_UNROLL
    for (int i = 0; i < Slots::digits_each; ++i) {
      const int digit = thread_index() * Slots::digits_each + i;
      if (digit < tiles.digits) pass.note_start(digit, starts[i]);
    }
    if (thread_index() == 0) pass.note_start(tiles.digits, end);
  }

  /// Brings the tile into shared memory, and lists its places by digit. Returns how many items all tiles keep,
  /// after a barrier.
  CASK_DEVICE unsigned group(const Tile& deal, bool by_votes, Shared& shared) const {
    const Index first = Index{tiles.origin()} + deal.place(0);
    Key keys[rows] = {};
    tiles.load(pass, deal.batches > 0 ? deal.items : 0, deal.place(0), warp_size, keys);
    if constexpr (has_values) {
      Value* const held = held_values(shared) + deal.place(0);
      if (pass.values != nullptr) {
        CASK_UNROLL
        for (int row = 0; row < rows; ++row) {
          if (deal.has(row)) detail::copy_to_shared(held + row * warp_size, pass.values + first + row * warp_size);
        }
      }
    }
    Slots::clear(tiles.digits, shared.counters);
    unsigned targets[Slots::digits_each];
    const unsigned counted = tiles.find_targets<threads>(static_cast<int>(blockIdx.x), targets, shared.warp_totals);
    if (blockIdx.x == 0) note_starts(targets, counted);
    unsigned slots[rows] = {}, digits[rows / 2] = {};
    deal.each_row([&](int row) CASK_INLINE {
      if (pass.holds_keys()) held_keys(shared)[deal.place(row)] = keys[row];
      slots[row] = deal.holds(row) ? pass.digit(keys[row]) : left_out;
      digits[row / 2] |= slots[row] << (row % 2 * 16);
    });
    const auto starts = Slots::find(deal, slots, tiles.digits, by_votes, shared.counters, shared.warp_totals);
    CASK_UNROLL
    for (int i = 0; i < Slots::digits_each; ++i)
      shared.shifts[thread_index() * Slots::digits_each + i] = targets[i] - starts.slots[i];
    if (thread_index() == threads - 1) shared.kept = static_cast<int>(starts.slots[Slots::digits_each]);
    __syncthreads();
    deal.each_row([&](int row) CASK_INLINE {
      const unsigned digit = digits[row / 2] >> (row % 2 * 16) & 0xffffU;
      if (digit != left_out) shared.grouped[slots[row]] = digit << 16 | deal.place(row);
    });
    await_copies();
    __syncthreads();
    return counted;
  }

  /// Returns whether this thread found its slots in order.
  [[nodiscard]] CASK_DEVICE bool write(unsigned counted, Shared& shared) const {
    constexpr int at_once = 4;
    const int kept = shared.kept;
    bool in_order = true;
    CASK_NO_UNROLL
    for (int first = thread_index(); first < kept; first += at_once * threads) {
      unsigned targets[at_once];
      Key keys[at_once] = {};
      Array<Value, at_once> values;
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const int slot = smaller(first + i * threads, kept - 1);
        const unsigned word = shared.grouped[slot], place = word & 0xffffU;
        in_order &= shared.grouped[larger(slot - 1, 0)] <= word;
        targets[i] = shared.shifts[word >> 16] + slot;
        if (pass.holds_keys()) keys[i] = held_keys(shared)[place];
        if constexpr (std::is_integral_v<Value>) {
          values[i] = pass.values == nullptr ? static_cast<Value>(tiles.origin() + place) : held_values(shared)[place];
        } else if constexpr (has_values) {
          values[i] = held_values(shared)[place];
        }
      }
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        // Keys that have changed since they were counted would run past the end.
        if (first + i * threads < kept && targets[i] < counted) pass.put(targets[i], keys[i], values[i]);
      }
    }
    return in_order;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
