// One stable pass of the radix sort, from the lowest digit up. A tile ranks its keys, groups them in shared memory,
// looks back over the tiles of its piece to learn where each group goes, and writes them.
#pragma once

#include <cask/detail/sort/radix_plan.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <std::size_t KeyBytes, std::size_t ValueBytes>
struct RadixTuning {
  static constexpr bool groups_values = ValueBytes > 0 && ValueBytes <= 8;  // larger ones fill sectors by themselves
  static constexpr std::size_t widest = larger(KeyBytes, groups_values ? ValueBytes : 0);
  static constexpr int threads = 512, blocks_per_multiprocessor = 2;
  static constexpr int rows = widest == 8 ? 10 : ValueBytes > 0 ? 14 : 16;
  static constexpr int states_at_once = 4;
};

template <class Columns>
struct RadixPassKernel {
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;
  using Tuning = RadixTuning<sizeof(Key), Columns::has_values ? sizeof(Value) : 0>;
  static constexpr int threads = Tuning::threads, blocks_per_multiprocessor = Tuning::blocks_per_multiprocessor;
  static constexpr int rows = Tuning::rows;
  using Ranks = DigitRanks<threads, rows>;
  static constexpr int tile_items = Ranks::tile_items;

  /// What a tile does in this pass.
  struct Task {
    RadixTile tile;
    Index index;
    bool moves;       // false if its piece skips this digit
    bool is_first;    // it reads the inputs
    int passes_left;  // after this one

    [[nodiscard]] CASK_DEVICE Index first() const { return tile.piece.begin + tile.origin; }
  };

  struct Shared {
    union {
      Key keys[tile_items];
      Array<Value, Tuning::groups_values ? tile_items : 1> values;
      unsigned short places[Columns::has_values ? tile_items : 1];  // of values that stay where they are
    };
    unsigned char digits[Columns::has_values ? tile_items : 1];
    typename Ranks::Shared ranks;
    Index targets[digit_values];  // of a digit's items, less their rank in the tile
    Index warp_totals[threads / warp_size];
    Task task;
  };

  Columns columns;
  RadixPlan<Key> plan;
  Rest<Key, Value> rests[2];  // by the parity of the passes left
  Word* tickets;              // one for each digit, from zero
  int digit;
  unsigned launched_digits;  // a bit for each
  bool in_place;             // then the first pass must not be the one that writes rests[0], or the outputs

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index tiles = plan.tiles();
    if (tiles == 0 || (plan.pieces.size() == 1 && !task_for(0).moves)) return;
    for (;; __syncthreads()) {
      // No sooner: the tiles after a ticket wait for whoever holds it.
      if (thread_index() == 0) shared.task = next_task(tiles);
      __syncthreads();
      if (shared.task.index >= tiles) return;
      if (shared.task.moves) move_tile(shared.task, shared);
    }
  }

 private:
  static constexpr int tag_shift = 56;  // a state is its pass, whether it is a prefix, and a count

  [[nodiscard]] CASK_DEVICE Task task_for(Index index) const {
    Task task{plan.tile(index), index, false, false, 0};
    if (task.tile.items <= 0) return task;
    const PieceCounts<Key>& counts = plan.counts[task.tile.number];
    const Word varying = counts.ones & counts.zeros;
    unsigned active = 0;
    CASK_UNROLL
    for (int i = 0; i < PieceCounts<Key>::digits; ++i)
      active |= (varying >> (i * digit_bits)) % digit_values != 0 ? 1U << i : 0;
    if (active == 0) active = 1U << first_lane(launched_digits);
    if (in_place && __popc(active) % 2 != 0) active |= 1U << first_lane(launched_digits & ~active);
    task.moves = (active >> digit & 1U) != 0;
    task.is_first = (active & lanes_below(digit)) == 0;
    task.passes_left = __popc(active >> digit >> 1);
    return task;
  }

  [[nodiscard]] CASK_DEVICE Task next_task(Index tiles) const {
    const auto index = static_cast<Index>(atomicAdd(tickets + digit, Word{1}));
    if (index >= tiles) return {{}, index, false, false, 0};
    return task_for(index);
  }

  [[nodiscard]] CASK_DEVICE Rest<Key, Value> rest(int passes_left) const {
    return either(passes_left % 2 == 0, rests[0], rests[1]);
  }

  [[nodiscard]] CASK_DEVICE Rest<const Key, const Value> source_of(const Task& task) const {
    if (task.is_first) return {columns.keys, columns.values};
    const Rest<Key, Value> last = rest(task.passes_left + 1);
    return {last.keys, last.values};
  }

  [[nodiscard]] CASK_DEVICE unsigned digit_of(Key key) const {
    return static_cast<unsigned>(columns.order.code(key) >> (digit * digit_bits)) % digit_values;
  }

  /// Reads this thread's item of each row. A full tile gets code of its own.
  template <class T>
  CASK_DEVICE static void load(Array<T, rows>& own, const T* tile, int items) {
    const T* const source = in_device_memory(tile) + Ranks::place(0);
    if (items == tile_items) {
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) own[row] = source[row * warp_size];
    } else {
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) own[row] = Ranks::place(row) < items ? source[row * warp_size] : blank<T>();
    }
  }

  CASK_DEVICE void move_tile(const Task& task, Shared& shared) const {
    const int items = task.tile.items;
    Array<Key, rows> keys;
    load(keys, source_of(task).keys + task.first(), items);
    // Padding has the last digit and comes last, so its ranks follow all real ones.
    const int own_items = items - Ranks::place(0);
    const auto own_digit = [&](int row) {
      return row * warp_size < own_items ? digit_of(keys[row]) : digit_values - 1;
    };
    Ranks ranks(shared.ranks, own_digit, [](int) { return all_lanes; });
    const unsigned count = ranks.own_count();
    const unsigned real_count = count - (thread_index() == digit_values - 1 ? tile_items - items : 0);
    if (thread_index() < digit_values && task.tile.origin > 0) publish(task, false, real_count);
    const unsigned start =
        block_scan<threads / warp_size>(Addition<unsigned>{}, count, shared.ranks.warp_totals).before;
    ranks.start_at(start);
    __syncthreads();
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) ranks.settle(row);
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      shared.keys[ranks.rank(row)] = keys[row];
      if constexpr (Columns::has_values) shared.digits[ranks.rank(row)] = static_cast<unsigned char>(ranks.digit(row));
    }

    [[maybe_unused]] Array<Value, Tuning::groups_values ? rows : 1> values;
    if constexpr (Tuning::groups_values) load_values(values, task);
    find_targets(task, real_count, start, shared);
    __syncthreads();

    write_grouped(task, columns.out_keys, rest(task.passes_left).keys, [&](int slot, Key* key) {
      *key = shared.keys[slot];
      return shared.targets[digit_of(*key)] + slot;
    });
    if constexpr (Columns::has_values) {
      __syncthreads();
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        if constexpr (Tuning::groups_values) {
          shared.values[ranks.rank(row)] = values[row];
        } else {
          shared.places[ranks.rank(row)] = static_cast<unsigned short>(Ranks::place(row));
        }
      }
      __syncthreads();
      write_grouped(task, columns.out_values, rest(task.passes_left).values, [&](int slot, Value* value) {
        if constexpr (Tuning::groups_values) {
          *value = shared.values[slot];
        } else {
          *value = source_of(task).values[task.first() + shared.places[slot]];
        }
        return shared.targets[shared.digits[slot]] + slot;
      });
    }
  }

  CASK_DEVICE void load_values(Array<Value, rows>& own, const Task& task) const {
    if constexpr (std::is_integral_v<Value>) {
      if (source_of(task).values == nullptr) {
        CASK_UNROLL
        for (int row = 0; row < rows; ++row) own[row] = static_cast<Value>(task.tile.origin + Ranks::place(row));
        return;
      }
    }
    load(own, source_of(task).values + task.first(), task.tile.items);
  }

  /// `fetch(slot, &item)` gives each item of the grouped tile and its rank in the piece. The last pass writes to `out`.
  template <class Out, class T, class Fetch>
  CASK_DEVICE void write_grouped(const Task& task, const Out& out, T* resting, Fetch fetch) const {
    const int items = task.tile.items;
    bool plain = task.passes_left != 0;
    if constexpr (std::is_same_v<Out, T*>) plain = plain || out == resting;
    if (plain) {
      T* const target = in_device_memory(resting + task.tile.piece.begin);
      CASK_UNROLL_BY(4)
      for (int slot = thread_index(); slot < items; slot += threads) {
        Array<T, 1> item;
        const Index rank = fetch(slot, item.items);
        target[rank] = item[0];
      }
      return;
    }
    const Index first = columns.first_slot(task.tile.piece);
    Index wanted = columns.slots(task.tile.piece);
    if constexpr (std::is_pointer_v<Out>) wanted = out == nullptr ? 0 : wanted;
    CASK_NO_UNROLL
    for (int slot = thread_index(); slot < items; slot += threads) {
      Array<T, 1> item;
      const Index rank = fetch(slot, item.items);
      if (rank < wanted) write(out, first + rank, item[0]);
    }
  }

  CASK_DEVICE void publish(const Task& task, bool is_prefix, Word count) const {
    const Word tag = Word{2} * (digit + 1) + (is_prefix ? 1 : 0);
    store_relaxed(plan.states + task.index * digit_values + thread_index(), tag << tag_shift | count);
  }

  /// A piece's first tile starts from the counts; any other from what the tiles before it have published.
  CASK_DEVICE void find_targets(const Task& task, unsigned count, unsigned start, Shared& shared) const {
    const bool has_digit = thread_index() < digit_values;
    Index before = 0;
    if (task.tile.origin == 0) {
      const bool counted = has_digit && digit < PieceCounts<Key>::digits;
      const auto total = static_cast<Index>(counted ? plan.counts[task.tile.number].counts[digit][thread_index()] : 0);
      before = block_scan<threads / warp_size>(Addition<Index>{}, total, shared.warp_totals).before;
    } else if (has_digit) {
      before = sum_before(task);
    }
    if (!has_digit) return;
    publish(task, true, before + count);
    // The clamp matters only where segments overlap, and so change each other's keys.
    shared.targets[thread_index()] = smaller(before, task.tile.piece.length - count) - start;
  }

  [[nodiscard]] CASK_DEVICE Index sum_before(const Task& task) const {
    constexpr int at_once = Tuning::states_at_once;
    Word* const own = plan.states + task.index * digit_values + thread_index();
    const int reach = static_cast<int>(smaller<Index>(task.index - task.tile.piece.first_tile, 1 << 20));
    Word sum = 0;
    for (int back = 1;;) {
      Word states[at_once];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) states[i] = load_relaxed(own - smaller(back + i, reach) * digit_values);
      CASK_UNROLL
      for (const Word state : states) {
        if (static_cast<int>(state >> (tag_shift + 1)) != digit + 1) {
          back_off();
          break;
        }
        sum += state % (Word{1} << tag_shift);
        if ((state >> tag_shift) % 2 != 0) return static_cast<Index>(sum);
        ++back;
      }
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
