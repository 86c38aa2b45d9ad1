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
  struct Bounds {
    Code least, inverted_greatest;
    unsigned least_low, inverted_greatest_low;

    CASK_DEVICE static Bounds none() { return {~Code{0}, ~Code{0}, ~0U, ~0U}; }
    CASK_DEVICE void add(Code code) {
      least = smaller(least, code);
      inverted_greatest = smaller<Code>(inverted_greatest, ~code);
      if constexpr (sizeof(Code) == 8) {
        least_low = smaller(least_low, static_cast<unsigned>(code));
        inverted_greatest_low = smaller(inverted_greatest_low, ~static_cast<unsigned>(code));
      }
    }
    [[nodiscard]] CASK_DEVICE Bounds of_warp() const {
      if constexpr (sizeof(Code) == 8) {
        return {warp_least(least), warp_least(inverted_greatest), warp_least(least_low),
                warp_least(inverted_greatest_low)};
      } else {
        return {warp_least(least), warp_least(inverted_greatest), 0, 0};
      }
    }
  };

  CASK_DEVICE explicit CodeOffsets(const Bounds& bounds) : gap_(~(~bounds.inverted_greatest_low - bounds.least_low)) {
    least_ = (*this)(bounds.least);
    const Word range = (*this)(~bounds.inverted_greatest);
    bits_ = range >> 32 != 0 ? 64 - __clz(static_cast<int>(range >> 32)) : 32 - __clz(static_cast<int>(range));
  }

  CASK_DEVICE Code operator()(Code code) const {
    if constexpr (sizeof(Code) == 8) code -= (code >> 32) * gap_;
    return code - least_;
  }

  [[nodiscard]] CASK_DEVICE int bits() const { return bits_; }

 private:
  unsigned gap_;
  Code least_ = 0;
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
    typename Slots::Counters counters;  // and later the slots of the descents
    // The words, keys and values. A launch with a smaller capacity takes only part of it.
    alignas(16) unsigned char items[threads * rows * item_bytes];
  };

  CASK_DEVICE WindowSort(const Order& order, int capacity, Shared& shared)
      : order_(order),
        shared_(shared),
        words_(reinterpret_cast<unsigned*>(shared.items)),
        keys_(reinterpret_cast<Key*>(words_ + capacity)),
        values_(reinterpret_cast<Value*>(keys_ + capacity)) {}

  /// Room that is free until sort().
  [[nodiscard]] CASK_DEVICE RunMap run_map() const {
    return {shared_.counters.words[0], reinterpret_cast<int*>(words_)};
  }

  /// Starts to fetch the item for one of this thread's places, padding included.
  CASK_DEVICE void load(int place, const KeysAndValues<Key, Value>& from, int index) const {
    detail::copy_to_shared(keys_ + place, from.keys + index);
    if constexpr (has_values) detail::copy_to_shared(values_ + place, from.values + index);
  }

  /// Padding must repeat an item. A barrier must pass before the next load.
  CASK_DEVICE void sort(const Window& window, const KeysAndValues<Key, Value>& to, bool wants_keys) const {
    const Offsets offsets = measure(window);
    bool by_votes = false;
    for (int wanted = round_bits;; wanted = wanted == round_bits ? 36 : 64) {
      const int ignored = larger(offsets.bits() - wanted, 0);
      if (thread_index() == 0) shared_.descents = 0;
      unsigned words[rows];
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) words[row] = window.place(row);
      for (int first = ignored; first < offsets.bits(); first += round_bits)
        sort_round(window, offsets, first, by_votes, words);
      const unsigned descending_rows = write(window, words, to, wants_keys, offsets.bits() > 0);
      if (by_votes || __syncthreads_count(descending_rows != 0) == 0) return;
      if (mend_ties(window, offsets, ignored, descending_rows, to, wants_keys)) return;
      by_votes = ignored == 0;
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE Offsets measure(const Window& window) const {
    auto bounds = Offsets::Bounds::none();
    await_copies();
    window.each_row([&](int row) CASK_INLINE { bounds.add(order_.code(keys_[window.place(row)])); });
    bounds = bounds.of_warp();
    if (lane_index() == 0) shared_.bounds[warp_index()] = bounds;
    __syncthreads();
    return Offsets(shared_.bounds[lane_index() % warps].of_warp());
  }

  /// Sorts by the bits from `first` on, in up to three passes. Padding gets the greatest digits, and so stays last.
  CASK_DEVICE void sort_round(const Window& window, const Offsets& offsets, int first, bool by_votes,
                              unsigned (&words)[rows]) const {
    const int bits = smaller(offsets.bits() - first, round_bits), passes = divide_up(bits, Slots::most_bits),
              width = divide_up(bits, passes);
    const unsigned mask = (1U << width) - 1;
    unsigned digits[rows] = {};
    window.each_row([&](int row) CASK_INLINE {
      const unsigned place = words[row] & place_mask;
      const unsigned field =
          window.holds(row) ? static_cast<unsigned>(offsets(order_.code(keys_[place])) >> first) : ~0U;
      digits[row] = field & mask;
      words[row] = field >> width << place_bits | place;
    });
    CASK_NO_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      Slots::find(window, digits, 1 << width, by_votes, shared_.counters, shared_.warp_totals);
      window.each_row([&](int row) CASK_INLINE { words_[digits[row]] = words[row]; });
      __syncthreads();
      const int shift = place_bits + smaller(pass, 1) * width;
      window.each_row([&](int row) CASK_INLINE {
        words[row] = words_[window.place(row)];
        digits[row] = words[row] >> shift & mask;
      });
    }
  }

  [[nodiscard]] CASK_DEVICE Entry entry_of(unsigned word) const {
    return order_.entry(keys_[word & place_mask], word & place_mask);
  }

  CASK_DEVICE void write_item(const KeysAndValues<Key, Value>& to, bool wants_keys, int slot, unsigned place) const {
    if (wants_keys) to.keys[slot] = keys_[place];
    if constexpr (has_values) to.values[slot] = values_[place];
  }

  /// Returns a bit for each row in which this lane's item belongs before its neighbour, or is padding.
  [[nodiscard]] CASK_DEVICE unsigned write(const Window& window, const unsigned (&words)[rows],
                                           const KeysAndValues<Key, Value>& to, bool wants_keys, bool has_moved) const {
    Entry last =
        has_moved && window.batches > 0 && window.first > 0 ? entry_of(words_[window.first - 1]) : Entry::of(0, 0);
    unsigned descending_rows = 0;
    Key* const own_keys = to.keys + window.place(0);
    [[maybe_unused]] Value* const own_values = has_values ? to.values + window.place(0) : nullptr;
    window.each_batch([&](int first) CASK_INLINE {
      Key keys[Window::batch];
      [[maybe_unused]] Array<Value, Window::batch> values;
      CASK_UNROLL
      for (int i = 0; i < Window::batch; ++i) {
        keys[i] = keys_[words[first + i] & place_mask];
        if constexpr (has_values) values[i] = values_[words[first + i] & place_mask];
      }
      CASK_UNROLL
      for (int i = 0; i < Window::batch; ++i) {
        const int row = first + i;
        const Entry entry = order_.entry(keys[i], words[row] & place_mask);
        const Entry before = detail::shuffle_from(detail::either(lane_index() == warp_size - 1, last, entry),
                                                  (lane_index() + warp_size - 1) % warp_size);
        last = entry;
        if (!window.holds(row)) continue;
        if ((entry < before) | (static_cast<int>(entry.position) >= window.items)) descending_rows |= 1U << row;
        if (wants_keys) own_keys[row * warp_size] = keys[i];
        if constexpr (has_values) own_values[row * warp_size] = values[i];
      }
    });
    return descending_rows;
  }

  /// A warp writes the run of ties around each descent again. Returns false if they are too many or too long, or if a
  /// descent is no tie at all.
  [[nodiscard]] CASK_DEVICE bool mend_ties(const Window& window, const Offsets& offsets, int ignored,
                                           unsigned descending_rows, const KeysAndValues<Key, Value>& to,
                                           bool wants_keys) const {
    constexpr int middle = warp_size / 2, most_descents = threads;
    unsigned* const descents = shared_.counters.words[0];
    for (; descending_rows != 0; descending_rows &= descending_rows - 1)
      descents[smaller(atomicAdd(&shared_.descents, 1), most_descents)] = window.place(lowest_bit(descending_rows));
    __syncthreads();
    const int count = shared_.descents;
    bool failed = count > most_descents;
    for (int i = warp_index(); i < count && !failed; i += warps) {
      const int origin = static_cast<int>(descents[i]) - middle, slot = origin + lane_index();
      const Entry entry = entry_of(words_[clamped(slot, 0, window.items - 1)]);
      const Code top = offsets(entry.code()) >> ignored;
      const bool is_item = slot >= 0 && slot < window.items && static_cast<int>(entry.position) < window.items;
      const unsigned run = ballot((top == detail::shuffle_from(top, middle)) & is_item);
      failed = (run >> (middle - 1) & 3U) != 3 || (run & 0x80000001U) != 0;
      int target = origin + first_lane(run);
      for (unsigned lanes = failed ? 0 : run; lanes != 0; lanes &= lanes - 1)
        target += detail::shuffle_from(entry, first_lane(lanes)) < entry ? 1 : 0;
      if (!failed && (run >> lane_index() & 1U) != 0) write_item(to, wants_keys, target, entry.position);
    }
    return __syncthreads_count(failed) == 0;
  }

  const Order& order_;
  Shared& shared_;
  unsigned* words_;
  Key* keys_;
  Value* values_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
