// The stable sort of the items that a block has brought into shared memory. They stay where they are, and radix passes
// order one word for each: some bits of its key above its place.
//
// The keys of a bucket lie close together, so the top 27 bits of their distance from the least nearly always tell them
// apart. The result is checked as it is written. Warps put short runs of ties right; if there are more, the block
// sorts again by more bits.
#pragma once

#include <cask/detail/kernels/sort/bucket/slots.cuh>
#include <cask/detail/kernels/sort/columns.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Maps the codes of a window to small numbers in the same order. The gaps that the low words of 64-bit codes leave
/// between their high words are cut out, as for keys that are a tile's number above a depth.
template <class Code>
class CodeOffsets {
 public:
  static constexpr int words = sizeof(Code) / 4;

  /// Of each word of the codes by itself.
  struct Bounds {
    unsigned least[words], greatest[words];

    CASK_DEVICE static Bounds none() {
      Bounds bounds{};
      for (unsigned& word : bounds.least) word = ~0U;
      return bounds;
    }
    CASK_DEVICE void add(Code code) {
      CASK_UNROLL
      for (int i = 0; i < words; ++i) {
        least[i] = smaller(least[i], static_cast<unsigned>(code >> 32 * i));
        greatest[i] = larger(greatest[i], static_cast<unsigned>(code >> 32 * i));
      }
    }
    [[nodiscard]] CASK_DEVICE Bounds of_warp() const {
      Bounds all{};
      CASK_UNROLL
      for (int i = 0; i < words; ++i) {
        all.least[i] = warp_least(least[i]);
        all.greatest[i] = ~warp_least(~greatest[i]);
      }
      return all;
    }
  };

  CASK_DEVICE explicit CodeOffsets(const Bounds& bounds)
      : least_low_(bounds.least[0]),
        least_high_(bounds.least[words - 1]),
        lows_(bounds.greatest[0] - least_low_ + 1),
        all_lows_(lows_ == 0 ? ~0U : 0) {
    const Word range = (*this)(static_cast<Code>(Word{bounds.greatest[words - 1]} << 32 | bounds.greatest[0]));
    bits_ = range >> 32 != 0 ? 64 - __clz(static_cast<int>(range >> 32)) : 32 - __clz(static_cast<int>(range));
  }

  CASK_DEVICE Code operator()(Code code) const {
    const unsigned low = static_cast<unsigned>(code) - least_low_;
    if constexpr (words == 1) {
      return low;
    } else {
      const unsigned high = static_cast<unsigned>(code >> 32) - least_high_;
      return Word{high} * lows_ + (Word{high & all_lows_} << 32 | low);
    }
  }

  [[nodiscard]] CASK_DEVICE int bits() const { return bits_; }

 private:
  unsigned least_low_, least_high_;
  unsigned lows_, all_lows_;  // how many low words a high one has room for; if that is 2^32, 0 and all ones
  int bits_ = 0;
};

template <class Order, class Value>
class WindowSort {
  using Key = typename Order::Key;
  using Code = typename Order::Code;
  using Entry = typename Order::Entry;
  using Offsets = CodeOffsets<Code>;
  static constexpr bool has_values = !is_none<Value>;
  static constexpr int place_bits = 14, round_bits = 27;  // a word holds two of a round's three digits
  static constexpr unsigned place_mask = (1U << place_bits) - 1;

 public:
  static constexpr int item_bytes = sizeof(Key) + (has_values ? sizeof(Value) : 0) + sizeof(unsigned);
  using Tuning = WindowTuning<item_bytes>;
  static constexpr int threads = Tuning::threads, warps = threads / warp_size, rows = Tuning::rows;
  using Window = Deal<threads, rows>;
  using Slots = DigitSlots<Window>;

  struct Shared {
    typename Offsets::Bounds bounds[warps];
    unsigned warp_totals[warps];
    int descents;
    typename Slots::Counters counters;  // before that the heads of the runs, and later the slots of the descents
    // The words, keys and values. A launch with a smaller capacity takes only part of it.
    alignas(16) unsigned char items[threads * rows * item_bytes];
  };

  CASK_DEVICE WindowSort(const Order& order, int capacity, Shared& shared)
      : order_(order),
        shared_(shared),
        words_(shared_address(shared.items)),
        keys_(shared_address(shared.items + capacity * sizeof(unsigned))),
        values_(shared_address(shared.items + capacity * (sizeof(unsigned) + sizeof(Key)))) {}

  /// Room that is free until sort().
  [[nodiscard]] CASK_DEVICE RunMap run_map() const {
    return {shared_.counters.words[0], reinterpret_cast<int*>(shared_.items)};
  }

  /// Fetches the items of the run_map(), and calls `meanwhile()`. The values may still be on their way when it ends,
  /// with a barrier.
  template <class Meanwhile>
  CASK_DEVICE Offsets load(const Window& window, const KeysAndValues<Key, Value>& from, Meanwhile meanwhile) const {
    Key keys[rows] = {};
    Key* const own_keys = &key(window.place(0));
    [[maybe_unused]] Value* const own_values = &value(window.place(0));
    run_map().each_source(window, [&](int row, unsigned source) CASK_INLINE {
      keys[row] = from.keys[source];
      if constexpr (has_values) detail::copy_to_shared(own_values + row * warp_size, from.values + source);
    });
    meanwhile();
    auto bounds = Offsets::Bounds::none();
    window.each_row([&](int row) CASK_INLINE {
      own_keys[row * warp_size] = keys[row];
      bounds.add(order_.code(keys[row]));
    });
    bounds = bounds.of_warp();
    if (lane_index() == 0) shared_.bounds[warp_index()] = bounds;
    __syncthreads();
    return Offsets(shared_.bounds[lane_index() % warps].of_warp());
  }

  /// Keys that are evenly spread need a pass less. Returns whether the first try was enough. A barrier must pass before
  /// the next load.
  CASK_DEVICE bool sort(const Window& window, const Offsets& offsets, const KeysAndValues<Key, Value>& to,
                        bool wants_keys, bool seems_even) const {
    const bool has_moved = offsets.bits() > 0;
    bool by_votes = false;
    const int first_try = seems_even ? 2 * Slots::most_bits : round_bits;
    for (int wanted = first_try;; wanted = wanted < round_bits ? round_bits : wanted == round_bits ? 36 : 64) {
      const int ignored = larger(offsets.bits() - wanted, 0);
      if (thread_index() == 0) shared_.descents = 0;
      unsigned words[rows];
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) words[row] = window.place(row);
      for (int first = ignored; first < offsets.bits(); first += round_bits)
        sort_round(window, offsets, first, by_votes, words);
      await_copies();  // of the thread's own values, if there was no pass
      const unsigned descending_rows = write(window, words, to, wants_keys, has_moved);
      const int spare_slot = window.items + thread_index();
      const bool is_lost = has_moved && spare_slot < window.padded_items() && place_in(word(spare_slot)) < window.items;
      if (by_votes || !any_in_block(descending_rows != 0 || is_lost)) return wanted == first_try;
      if (mend_ties(window, offsets, ignored, descending_rows, is_lost, to, wants_keys)) return wanted == first_try;
      by_votes = ignored == 0;
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE unsigned& word(int slot) const { return in_shared<unsigned>(words_, slot); }
  [[nodiscard]] CASK_DEVICE Key& key(int place) const { return in_shared<Key>(keys_, place); }
  [[nodiscard]] CASK_DEVICE Value& value(int place) const { return in_shared<Value>(values_, place); }
  CASK_DEVICE static int place_in(unsigned word) { return static_cast<int>(word & place_mask); }

  /// The ballot tells the compiler that lanes agree.
  CASK_DEVICE static bool any_in_block(bool vote) { return ballot(__syncthreads_count(vote) != 0) != 0; }

  /// Sorts by the bits from `first` on, in up to three passes. Padding gets the greatest digits, and so stays last.
  CASK_DEVICE void sort_round(const Window& window, const Offsets& offsets, int first, bool by_votes,
                              unsigned (&words)[rows]) const {
    const int bits = smaller(offsets.bits() - first, round_bits);
    const int passes = bits > 2 * Slots::most_bits ? 3 : bits > Slots::most_bits ? 2 : 1;
    const int width = passes == 3 ? (bits + 2) / 3 : (bits + passes - 1) >> (passes - 1);
    const unsigned mask = (1U << width) - 1;
    Slots::clear(1 << width, shared_.counters);
    unsigned digits[rows] = {};
    window.each_row([&](int row) CASK_INLINE {
      const int place = place_in(words[row]);
      auto field = static_cast<unsigned>(offsets(order_.code(key(place))) >> first);
      forget_origin(field);  // or each row would wait for its own key
      if (!window.holds(row)) field = ~0U;
      digits[row] = field & mask;
      words[row] = (field >> width << place_bits) + place;
    });
    const unsigned* const own_words = &word(window.place(0));
    CASK_NO_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      __syncthreads();
      Slots::find(window, digits, 1 << width, by_votes, shared_.counters, shared_.warp_totals);
      window.each_row([&](int row) CASK_INLINE { word(digits[row]) = words[row]; });
      if (pass + 1 == passes) await_copies();
      __syncthreads();
      if (pass + 1 < passes) Slots::clear(1 << width, shared_.counters);
      const int shift = place_bits + smaller(pass, 1) * width;
      window.each_row([&](int row) CASK_INLINE {
        words[row] = own_words[row * warp_size];
        digits[row] = words[row] >> shift & mask;
      });
    }
  }

  [[nodiscard]] CASK_DEVICE Entry entry_of(unsigned word) const {
    return order_.entry(key(place_in(word)), place_in(word));
  }

  CASK_DEVICE void write_item(const KeysAndValues<Key, Value>& to, bool wants_keys, int slot, int place) const {
    if (wants_keys) to.keys[slot] = key(place);
    if constexpr (has_values) to.values[slot] = value(place);
  }

  /// Returns a bit for each row in which this lane's item belongs before its neighbour.
  [[nodiscard]] CASK_DEVICE unsigned write(const Window& window, const unsigned (&words)[rows],
                                           const KeysAndValues<Key, Value>& to, bool wants_keys, bool has_moved) const {
    Entry last =
        has_moved && window.batches > 0 && window.first > 0 ? entry_of(word(window.first - 1)) : Entry::of(0, 0);
    unsigned descending_rows = 0;
    const int held_rows = clamped((window.items - window.place(0) + warp_size - 1) / warp_size, 0, rows);
    const int key_rows = wants_keys ? held_rows : 0;
    Key* const own_keys = to.keys + window.place(0);
    [[maybe_unused]] Value* const own_values = has_values ? to.values + window.place(0) : nullptr;
    window.each_batch([&](int first) CASK_INLINE {
      Key keys[Window::batch];
      [[maybe_unused]] Array<Value, Window::batch> values;
      CASK_UNROLL
      for (int i = 0; i < Window::batch; ++i) {
        keys[i] = key(place_in(words[first + i]));
        if constexpr (has_values) values[i] = value(place_in(words[first + i]));
      }
      CASK_UNROLL
      for (int i = 0; i < Window::batch; ++i) {
        const int row = first + i;
        const Entry entry = order_.entry(keys[i], place_in(words[row]));
        const Entry before = detail::shuffle_from(detail::either(lane_index() == warp_size - 1, last, entry),
                                                  (lane_index() + warp_size - 1) % warp_size);
        last = entry;
        if (entry < before) descending_rows |= 1U << row;
      }
      CASK_UNROLL
      for (int i = 0; i < Window::batch; ++i) {
        if (first + i < key_rows) own_keys[(first + i) * warp_size] = keys[i];
        if constexpr (has_values) {
          if (first + i < held_rows) own_values[(first + i) * warp_size] = values[i];
        }
      }
    });
    return descending_rows & static_cast<unsigned>((Word{1} << held_rows) - 1);
  }

  /// A warp writes the run of ties around each descent again. Returns false if they are too many or too long, or if a
  /// descent is no tie at all.
  [[nodiscard]] CASK_DEVICE bool mend_ties(const Window& window, const Offsets& offsets, int ignored,
                                           unsigned descending_rows, bool is_lost, const KeysAndValues<Key, Value>& to,
                                           bool wants_keys) const {
    constexpr int middle = warp_size / 2, most_descents = threads;
    unsigned* const descents = shared_.counters.words[0];
    for (; descending_rows != 0; descending_rows &= descending_rows - 1)
      descents[smaller(atomicAdd(&shared_.descents, 1), most_descents)] = window.place(lowest_bit(descending_rows));
    __syncthreads();
    const int count = shared_.descents;
    bool failed = count > most_descents;
    for (int i = detail::shuffle_from(warp_index(), 0); i < count && !failed; i += warps) {
      const int origin = static_cast<int>(descents[i]) - middle, slot = origin + lane_index();
      const Entry entry = entry_of(word(clamped(slot, 0, window.items - 1)));
      const Code top = offsets(entry.code()) >> ignored;
      const bool is_item = slot >= 0 && slot < window.items && static_cast<int>(entry.position) < window.items;
      const unsigned run = ballot((top == detail::shuffle_from(top, middle)) & is_item);
      failed = (run >> (middle - 1) & 3U) != 3 || (run & 0x80000001U) != 0;
      int target = origin + first_lane(run);
      for (unsigned lanes = failed ? 0 : run; lanes != 0; lanes &= lanes - 1)
        target += detail::shuffle_from(entry, first_lane(lanes)) < entry ? 1 : 0;
      if (!failed && (run >> lane_index() & 1U) != 0) write_item(to, wants_keys, target, entry.position);
    }
    return !any_in_block(failed || is_lost);
  }

  const Order& order_;
  Shared& shared_;
  unsigned words_, keys_, values_;  // addresses
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
