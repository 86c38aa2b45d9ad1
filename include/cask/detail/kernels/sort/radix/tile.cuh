// One tile's part in one stable pass of the radix sort. It counts its keys by digit, groups them in shared memory,
// looks back over the tiles of its piece to learn where each group goes, and writes them.
//
// A key gets its slot from one atomic addition to its warp's counter. That is stable if lanes which meet at a counter
// are served in order, as they are on today's GPUs. CUDA does not promise it, so the order is checked as the tile is
// written, and a tile that fails is moved again with slots found by votes.
#pragma once

#include <cask/detail/kernels/sort/radix/task.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Columns>
class RadixTileMover {
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;
  using Code = typename Columns::Order::Code;
  using Task = RadixTask<Columns>;
  using Origin = unsigned short;  // an item's place in the tile as it was read
  static constexpr bool has_values = Columns::has_values;

 public:
  using Tuning = RadixTuning<sizeof(Key), has_values ? sizeof(Value) : 0>;
  static constexpr int threads = Tuning::threads, warps = threads / warp_size, rows = Tuning::rows;
  static constexpr int warp_items = rows * warp_size, most_items = warps * warp_items;

  struct Shared {
    // Each lane has a spare counter, which saves a branch at each atomic.
    alignas(16) unsigned counters[warps][digit_values + warp_size];
    Index targets[digit_values];  // of a digit's items, less their slot
    Index wide_totals[warps];
    unsigned warp_totals[warps];
    // The keys and the origins by slot, and the values by origin. A launch with shorter tiles takes only part of it.
    alignas(16) unsigned char staged[most_items * Tuning::item_bytes];
  };

  CASK_DEVICE RadixTileMover(const Columns& columns, const RadixPlan<Key>& plan, const Task& task, Shared& shared)
      : columns_(columns), plan_(plan), task_(task), shared_(shared) {}

  /// Calls `once_written()` before its last barrier.
  template <class OnceWritten>
  CASK_DEVICE void run(OnceWritten once_written) const {
    if (task_.copies) {
      with_targets([&](auto... targets) CASK_INLINE { return copy_to(targets...); });
      __syncthreads();
      once_written();
      __syncthreads();
      return;
    }
    for (bool again = false;; again = true) {
      const bool has_specials = group(again);
      await_copies();
      __syncthreads();
      const bool simple = task_.tile.items == most_items && !has_specials && !task_.to_outputs && !needs_votes(again) &&
                          rotation() == 0;
      const bool in_order = simple ? write_whole_tile() : write_any_tile();
      if (!again) once_written();
      if (__syncthreads_count(!in_order) == 0 || again) return;
    }
  }

 private:
  /// Each warp holds a stretch of the tile, as rows of 32 items.
  CASK_DEVICE static int origin_of(int row) { return warp_index() * warp_items + row * warp_size + lane_index(); }

  [[nodiscard]] CASK_DEVICE int rotation() const { return Columns::Order::is_floating ? 0 : task_.rotation; }
  [[nodiscard]] CASK_DEVICE Key* staged_keys() const { return reinterpret_cast<Key*>(shared_.staged); }
  [[nodiscard]] CASK_DEVICE Origin* origins() const {
    return reinterpret_cast<Origin*>(staged_keys() + plan_.tile_items);
  }
  [[nodiscard]] CASK_DEVICE Value* staged_values() const {
    return reinterpret_cast<Value*>(origins() + plan_.tile_items);
  }
  [[nodiscard]] CASK_DEVICE unsigned* own_counters() const { return shared_.counters[warp_index()]; }

  [[nodiscard]] CASK_DEVICE unsigned* counter_if(bool counts, unsigned digit) const {
    return own_counters() + (counts ? digit : digit_values + lane_index());
  }

  CASK_DEVICE void put(unsigned slot, Key key, [[maybe_unused]] int row) const {
    staged_keys()[slot] = key;
    if constexpr (has_values) origins()[slot] = static_cast<Origin>(origin_of(row));
  }

  /// Keys alone are checked by their codes, which is enough only if no two keys share one.
  [[nodiscard]] CASK_DEVICE bool needs_votes(bool again) const {
    return again || (!has_values && columns_.order.mask != Columns::Order::all_bits);
  }

  /// Stages the tile by digit and, unless it is moved `again`, finds its targets. Returns whether it has a special key.
  [[nodiscard]] CASK_DEVICE bool group(bool again) const {
    Array<Key, rows> keys;
    load(keys);
    if constexpr (Tuning::stages_values) stage_values();
    if (const int distance = rotation(); distance != 0) {
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) keys[row] = rotated(keys[row], distance);
    }
    bool special = false;
    const auto digit = task_.digit;
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      special |= digit.order.is_special(keys[row]);
      keys[row] = digit.hold(keys[row]);
    }
    if constexpr (Columns::Order::is_floating) special = ballot(special) != 0;
    count_in_warp(keys, warp_is_full() && !special);
    const unsigned commonest = commonest_digit();
    const bool has_specials = __syncthreads_count(special) != 0;

    const unsigned run = start_counters(again);
    if (needs_votes(again) || (special && !has_values)) {
      stage_by_votes();
    } else if (!warp_is_full() || special || commonest / digit_values > warp_items * 3 / 8) {
      stage_around(commonest % digit_values, keys);
    } else {
      stage_by_atomics(keys);
    }
    if (!again) find_targets(run >> 16, run & 0xffffU);
    return has_specials;
  }

  [[nodiscard]] CASK_DEVICE bool warp_is_full() const { return task_.tile.items >= (warp_index() + 1) * warp_items; }

  /// Calls `visit(row, held)` for each row. A full warp gets code of its own.
  template <class Visit>
  CASK_DEVICE void each_row(Visit visit) const {
    const int own_items = task_.tile.items - origin_of(0);
    if (warp_is_full()) {
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) visit(row, true);
    } else {
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) visit(row, row * warp_size < own_items);
    }
  }

  CASK_DEVICE void load(Array<Key, rows>& keys) const {
    const Key* const source = detail::in_device_memory(task_.from.keys) + task_.first() + origin_of(0);
    each_row([&](int row, bool held) { keys[row] = held ? source[row * warp_size] : Key{0}; });
  }

  CASK_DEVICE void stage_values() const {
    Value* const staged = staged_values() + origin_of(0);
    if constexpr (std::is_integral_v<Value>) {
      if (task_.from.values == nullptr) {
        const Index first = task_.tile.origin + origin_of(0);
        return each_row([&](int row, bool held) {
          if (held) staged[row * warp_size] = static_cast<Value>(first + row * warp_size);
        });
      }
    }
    const Value* const source = detail::in_device_memory(task_.from.values) + task_.first() + origin_of(0);
    if (warp_is_full() && reinterpret_cast<std::uintptr_t>(source - lane_index()) % sizeof(Sixteen) == 0) {
      constexpr int vectors = warp_items * sizeof(Value) / sizeof(Sixteen);
      const auto* const from = reinterpret_cast<const Sixteen*>(source - lane_index()) + lane_index();
      auto* const to = reinterpret_cast<Sixteen*>(staged - lane_index()) + lane_index();
      CASK_UNROLL
      for (int i = 0; i < vectors; i += warp_size) {
        if (i + lane_index() < vectors) detail::copy_to_shared(to + i, from + i);
      }
      return;
    }
    each_row([&](int row, bool held) {
      if (held) detail::copy_to_shared(staged + row * warp_size, source + row * warp_size);
    });
  }

  CASK_DEVICE void count_in_warp(const Array<Key, rows>& keys, bool plain) const {
    const int own_items = task_.tile.items - origin_of(0);
    const unsigned zeros[4] = {};
    store_words<16, Reuse::likely>(own_counters() + 4 * lane_index(), zeros);
    store_words<16, Reuse::likely>(own_counters() + 4 * (warp_size + lane_index()), zeros);
    __syncwarp(all_lanes);
    const auto digit = task_.digit;
    if (plain) {
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) atomicAdd(own_counters() + digit.template of<true>(keys[row]), 1U);
    } else {
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        atomicAdd(counter_if(row * warp_size < own_items, digit.template of<false>(keys[row])), 1U);
      }
    }
    __syncwarp(all_lanes);
  }

  /// The commonest digit among this warp's keys, with its count in the high bits.
  [[nodiscard]] CASK_DEVICE unsigned commonest_digit() const {
    unsigned most = 0;
    CASK_UNROLL
    for (int row = 0; row < digit_values / warp_size; ++row)
      most = larger(most, own_counters()[row * warp_size + lane_index()] * digit_values + row * warp_size);
    return ~warp_least(~(most + lane_index()));
  }

  /// Turns each counter into the first slot of its items. Returns, for the digit that this thread stands for, its
  /// first slot above its count. Ends with a barrier.
  [[nodiscard]] CASK_DEVICE unsigned start_counters(bool again) const {
    const int digit = thread_index();
    unsigned count = 0;
    if (digit < digit_values) {
      CASK_UNROLL
      for (int warp = 0; warp < warps; ++warp) count += shared_.counters[warp][digit];
      if (!again && task_.tile.origin > 0) plan_.states.publish(task_.index, task_.turn, false, count);
    }
    const Scanned<unsigned> lanes = detail::warp_scan(Addition<unsigned>{}, count);
    const unsigned start =
        detail::scan_warp_totals<digit_values / warp_size>(Addition<unsigned>{}, lanes.total, shared_.warp_totals)
            .before +
        lanes.before;
    if (digit < digit_values) {
      unsigned next = start;
      CASK_UNROLL
      for (int warp = 0; warp < warps; ++warp) {
        const unsigned own = shared_.counters[warp][digit];
        shared_.counters[warp][digit] = next;
        next += own;
      }
    }
    __syncthreads();
    return start << 16 | count;
  }

  CASK_DEVICE void stage_by_atomics(const Array<Key, rows>& keys) const {
    constexpr int at_once = 4;
    const auto digit = task_.digit;
    CASK_UNROLL
    for (int first = 0; first < rows; first += at_once) {
      unsigned slots[at_once];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (first + i < rows) slots[i] = atomicAdd(own_counters() + digit.template of<true>(keys[first + i]), 1U);
      }
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (first + i < rows) put(slots[i], keys[first + i], first + i);
      }
    }
  }

  /// Lanes that meet at a counter take turns, so the keys with the digit `common` get their slots by a vote.
  CASK_DEVICE void stage_around(unsigned common, const Array<Key, rows>& keys) const {
    const int own_items = task_.tile.items - origin_of(0);
    const auto digit_of = task_.digit;
    unsigned next_common = own_counters()[common];
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      const bool held = row * warp_size < own_items;
      const unsigned digit = digit_of.template of<false>(keys[row]), peers = ballot(held && digit == common);
      const unsigned taken = atomicAdd(counter_if(held && digit != common, digit), 1U);
      const unsigned slot = digit == common ? next_common + __popc(peers & lanes_below(lane_index())) : taken;
      next_common += __popc(peers);
      if (held) put(slot, keys[row], row);
    }
  }

  /// Stable on any GPU. It reads the keys again, so that it can be a short loop.
  CASK_DEVICE void stage_by_votes() const {
    constexpr int at_once = 4;
    const Key* const source = detail::in_device_memory(task_.from.keys) + task_.first() + origin_of(0);
    const auto digit_of = task_.digit;
    const int own_items = smaller(task_.tile.items - origin_of(0), warp_items - lane_index());
    CASK_NO_UNROLL
    for (int first = 0; first < rows; first += at_once) {
      Key keys[at_once];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i)
        keys[i] = (first + i) * warp_size < own_items ? rotated(source[(first + i) * warp_size], rotation()) : Key{0};
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const bool held = (first + i) * warp_size < own_items;
        const unsigned slot =
            rank_by_votes(own_counters(), byte_of(digit_of.order.code(keys[i]), digit_of.index), ballot(held));
        // The bound matters only where segments overlap, and so change each other's keys between the two reads.
        if (held) put(smaller<unsigned>(slot, task_.tile.items - 1), digit_of.hold(keys[i]), first + i);
      }
    }
  }

  /// A piece's first tile starts from the counts; any other from what the tiles before it have published.
  CASK_DEVICE void find_targets(unsigned start, unsigned count) const {
    const bool has_digit = thread_index() < digit_values;
    Index before = 0;
    if (task_.tile.origin == 0) {
      const bool counted = has_digit && task_.digit.index < PieceCounts<Key>::digits;
      const auto total =
          static_cast<Index>(counted ? plan_.counts[task_.tile.number].counts[task_.digit.index][thread_index()] : 0);
      before = detail::block_scan<warps>(Addition<Index>{}, total, shared_.wide_totals).before;
    } else if (has_digit) {
      before = plan_.states.template sum_before<Tuning::states_at_once>(task_.index, task_.tile.piece.first_tile,
                                                                        task_.turn);
    }
    if (!has_digit) return;
    plan_.states.publish(task_.index, task_.turn, true, before + count);
    // The clamp, too, matters only where segments overlap.
    shared_.targets[thread_index()] = smaller(before, task_.tile.piece.length - count) - start;
  }

  /// Whether the items in two neighbouring slots are in the order that a stable pass gives.
  [[nodiscard]] CASK_DEVICE bool follows([[maybe_unused]] int slot, [[maybe_unused]] int before, Code code,
                                         Code previous, Code checked_bits) const {
    if constexpr (has_values) {
      return (((code ^ previous) & checked_bits) != 0) | (origins()[before] <= origins()[slot]);
    } else {
      return (previous & checked_bits) <= (code & checked_bits);
    }
  }

  [[nodiscard]] CASK_DEVICE Value value_at(int slot) const {
    if constexpr (Tuning::stages_values) {
      return staged_values()[origins()[slot]];
    } else {
      return task_.from.values[task_.first() + origins()[slot]];
    }
  }

  // Both return whether this thread found its slots in order.

  [[nodiscard]] CASK_DEVICE bool write_whole_tile() const {
    const Index first = task_.tile.piece.begin + thread_index();
    const bool wants_keys = !has_values || task_.to.keys != nullptr;
    Key* const keys =
        detail::in_device_memory(wants_keys ? task_.to.keys + first : reinterpret_cast<Key*>(plan_.states.words));
    [[maybe_unused]] Value* const values = has_values ? detail::in_device_memory(task_.to.values + first) : nullptr;
    const Code checked_bits = task_.checked_bits;
    const auto digit = task_.digit;
    bool in_order = true;
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      const int slot = row * threads + thread_index();
      const Key key = staged_keys()[slot];
      const Code code = digit.template code<true>(key);
      const Index target = shared_.targets[byte_of(code, digit.index)] + row * threads;
      if (row > 0 || slot > 0)
        in_order &= follows(slot, slot - 1, code, digit.template code<true>(staged_keys()[slot - 1]), checked_bits);
      if constexpr (has_values) values[target] = value_at(slot);
      if (wants_keys) keys[target] = digit.key_of(key);
    }
    return in_order;
  }

  [[nodiscard]] CASK_DEVICE bool write_any_tile() const {
    return with_targets([&](auto... targets) CASK_INLINE { return write_through(targets...); });
  }

  /// Calls `body(out_keys, wants_keys, out_values, first, wanted)`: the first `wanted` ranks go to the places from
  /// `first`.
  template <class Body>
  CASK_DEVICE auto with_targets(Body body) const {
    const Piece& piece = task_.tile.piece;
    if (task_.to_outputs) {
      return body(columns_.out_keys, columns_.wants_keys, columns_.out_values, columns_.first_slot(piece),
                  columns_.slots(piece));
    }
    return body(task_.to.keys, task_.to.keys != nullptr, task_.to.values, piece.begin, piece.length);
  }

  template <class OutKeys, class OutValues>
  CASK_DEVICE void copy_to(OutKeys out_keys, bool wants_keys, [[maybe_unused]] OutValues out_values, Index first,
                           Index wanted) const {
    // More at once would make the whole kernel spill registers.
    constexpr int at_once = sizeof(Value) > 8 ? 1 : has_values && sizeof(Key) + sizeof(Value) > 8 ? 4 : 8;
    const Piece piece = task_.tile.piece;
    const Index origin = task_.tile.origin;
    const int items = static_cast<int>(smaller<Index>(task_.tile.items, wanted - origin));
    CASK_NO_UNROLL
    for (int next = thread_index(); next < items; next += at_once * threads) {
      Key keys[at_once];
      [[maybe_unused]] Array<Value, at_once> values;
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const Index position = origin + smaller(next + i * threads, items - 1);
        keys[i] = columns_.keys[piece.begin + position];
        if constexpr (has_values) values[i] = columns_.value(piece, position);
      }
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (next + i * threads >= items) continue;
        if (wants_keys) detail::write(out_keys, first + origin + next + i * threads, keys[i]);
        if constexpr (has_values) detail::write(out_values, first + origin + next + i * threads, values[i]);
      }
    }
  }

  template <class OutKeys, class OutValues>
  [[nodiscard]] CASK_DEVICE bool write_through(OutKeys out_keys, bool wants_keys, [[maybe_unused]] OutValues out_values,
                                               Index first, Index wanted) const {
    constexpr int at_once = sizeof(Value) <= 8 ? 4 : 1;
    const Code checked_bits = task_.checked_bits;
    const auto digit = task_.digit;
    const int items = task_.tile.items;
    bool in_order = true;
    CASK_NO_UNROLL
    for (int next = thread_index(); next < items; next += at_once * threads) {
      Key keys[at_once];
      [[maybe_unused]] Array<Value, at_once> values;
      Index ranks[at_once];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const int slot = smaller(next + i * threads, items - 1), before = larger(slot - 1, 0);
        keys[i] = staged_keys()[slot];
        const Code code = digit.template code<false>(keys[i]);
        ranks[i] = shared_.targets[byte_of(code, digit.index)] + slot;
        in_order &= follows(slot, before, code, digit.template code<false>(staged_keys()[before]), checked_bits);
        if constexpr (has_values) values[i] = value_at(slot);
      }
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (next + i * threads >= items || static_cast<Word>(ranks[i]) >= static_cast<Word>(wanted)) continue;
        if (wants_keys)
          detail::write(out_keys, first + ranks[i], rotated(digit.key_of(keys[i]), 8 * int{sizeof(Key)} - rotation()));
        if constexpr (has_values) detail::write(out_values, first + ranks[i], values[i]);
      }
    }
    return in_order;
  }

  const Columns& columns_;
  const RadixPlan<Key>& plan_;
  const Task& task_;
  Shared& shared_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
