// A slot for each distinct integer, so that a histogram can count them. Keys that span no more than the table are their
// own slots. Others are hashed, with linear probing, unless a survey finds them too many or the table proves too small.
#pragma once

#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

CASK_DEVICE Word hash_of_code(Word code) {
  code = (code ^ code >> 32) * 0x9e3779b97f4a7c15;
  return (code ^ code >> 29) * 0xbf58476d1ce4e5b9;
}

/// The range of the keys' codes, and a HyperLogLog sketch of their number. Zero at first.
struct KeySurvey {
  static constexpr int sketch_bits = 8, registers = 1 << sketch_bits;

  Word inverted_least, greatest;
  unsigned ranks[registers];  // 1 more than the most leading zeros of any hash
  unsigned too_many;
};

template <class Order>
struct KeyTable {
  using Key = typename Order::Key;
  using Owner = unsigned_t<larger<std::size_t>(sizeof(Key), 4)>;
  using Atomic = std::conditional_t<sizeof(Owner) == 8, Word, unsigned>;
  static constexpr int most_probes = 128;  // which the first key needs when about four fifths of the slots are taken
  static constexpr unsigned no_slot = ~0U;

  Order order;
  KeySurvey* survey;
  Atomic* owners;  // of hashed slots: 1 more than the key's code, or 0. The code for which that is 0 has slot 0
  int bits;

  [[nodiscard]] CASK_HOST_DEVICE Index slots() const { return Index{1} << bits; }
  [[nodiscard]] CASK_HOST_DEVICE Index most_hashed_keys() const { return slots() / 8 * 5; }
  [[nodiscard]] CASK_DEVICE Word least() const { return ~survey->inverted_least; }
  [[nodiscard]] CASK_DEVICE bool is_direct() const { return (survey->greatest - least()) >> bits == 0; }

  /// Returns the key's slot, which it takes if it is new; no_slot if there is no room.
  CASK_DEVICE unsigned operator()(Key key) const {
    const Word code = order.code(key);
    if (is_direct()) return static_cast<unsigned>(smaller<Word>(code - least(), no_slot));
    const auto owner = static_cast<Atomic>(code + 1);
    if (owner == 0) return 0;
    auto slot = static_cast<unsigned>(hash_of_code(code) >> (64 - bits));
    for (int probe = 0; probe < most_probes; ++probe, slot = (slot + 1) & ((1U << bits) - 1)) {
      if (slot == 0) continue;
      // A cached value serves: a slot changes only once, and the exchange corrects a stale 0.
      Atomic found = owners[slot];
      if (found == 0) found = atomicCAS(owners + slot, Atomic{0}, owner);
      if (found == 0 || found == owner) return slot;
      if (probe % 16 == 15 && *static_cast<volatile unsigned*>(&survey->too_many) != 0) return no_slot;
    }
    *static_cast<volatile unsigned*>(&survey->too_many) = 1;
    return no_slot;
  }

  [[nodiscard]] CASK_DEVICE Key key_at(Index slot) const {
    const Word code = is_direct() ? least() + static_cast<Word>(slot) : static_cast<Atomic>(owners[slot] - 1);
    return order.plain_key(static_cast<typename Order::Code>(code));
  }
};

template <class Table>
struct SurveyKeysKernel {
  using Key = typename Table::Key;
  using Code = typename Table::Owner;
  using Layout = Chunk<4, items_within(16, larger<std::size_t>(sizeof(Key), 4))>;
  static constexpr int threads = KeySurvey::registers, blocks_per_multiprocessor = 4, warps = threads / warp_size;
  static constexpr int tile_items = warps * Layout::items;

  struct Shared {
    unsigned ranks[threads];
    Word totals[warps];
  };

  const Key* keys;
  Extent count;
  Table table;
  Control* control;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    KeySurvey& survey = *table.survey;
    shared.ranks[thread_index()] = 0;
    __syncthreads();
    read_keys(shared);
    __syncthreads();
    volatile unsigned& rank = survey.ranks[thread_index()];
    if (shared.ranks[thread_index()] > rank) atomicMax(survey.ranks + thread_index(), shared.ranks[thread_index()]);
    __syncthreads();
    if (!is_last_block(control, gridDim.x)) return;
    const Word sum = detail::block_reduce<warps>(Addition<Word>{}, Word{1} << (33 - rank), shared.totals);
    const float estimate = 0.72F * threads * threads * 0x1p33F / static_cast<float>(sum);
    if (thread_index() == 0 && !table.is_direct() && estimate > static_cast<float>(table.most_hashed_keys()))
      survey.too_many = 1;
  }

 private:
  CASK_DEVICE void read_keys(Shared& shared) const {
    const Index all = read_count(count);
    const Sweep own = shifts.sweep(divide_up<Index>(all, tile_items));
    Code least = highest_number<Code>, greatest = 0;
    CASK_NO_UNROLL
    for (Index origin = own.first * tile_items + warp_index() * Layout::items;
         origin < smaller(all, own.end * tile_items); origin += own.step * tile_items) {
      const Layout chunk = Layout::within({0, all}, origin);
      Fragment<Key, Layout> items;
      items.load(keys, chunk);
      CASK_UNROLL
      for (int i = 0; i < Layout::rows * Layout::width; ++i) {
        if (!chunk.holds(Layout::place(i / Layout::width, i % Layout::width))) continue;
        const Code code = table.order.code(items(i / Layout::width, i % Layout::width));
        least = smaller(least, code);
        greatest = larger(greatest, code);
        const auto hash = static_cast<unsigned>(hash_of_code(code) >> 32);
        const unsigned rank = __clz(static_cast<int>(hash << KeySurvey::sketch_bits)) + 1;
        unsigned* const known = shared.ranks + (hash >> (32 - KeySurvey::sketch_bits));
        if (rank > *static_cast<volatile unsigned*>(known)) atomicMax(known, rank);
      }
    }
    raise(&table.survey->inverted_least, ~Word{warp_least(least)});
    raise(&table.survey->greatest, static_cast<Code>(~warp_least(static_cast<Code>(~greatest))));
  }

  CASK_DEVICE static void raise(Word* most, Word word) {
    if (lane_index() == 0 && word > load_relaxed(most)) atomicMax(most, word);
  }
};

template <class Table>
struct ClearKeyTable {
  Table table;

  [[nodiscard]] CASK_DEVICE bool load(Index) const { return !table.is_direct() && table.survey->too_many == 0; }
  CASK_DEVICE void store(Index slot, bool is_used) const {
    if (is_used) table.owners[slot] = 0;
  }
};

template <class Table>
struct NoteSlot {
  struct Found {
    typename Table::Key key;
    bool is_wanted;
  };

  Table table;
  const typename Table::Key* keys;
  unsigned* slots;

  [[nodiscard]] CASK_DEVICE Found load(Index i) const {
    const bool is_wanted = table.survey->too_many == 0;
    return {keys[is_wanted ? i : 0], is_wanted};
  }
  CASK_DEVICE void store(Index i, const Found& found) const {
    const unsigned slot = found.is_wanted ? table(found.key) : Table::no_slot;
    store_words<4, Reuse::none>(slots + i, &slot);
  }
};

template <class Table>
struct KeyOfSlot {
  Table table;

  CASK_DEVICE typename Table::Key operator()(Index slot) const { return table.key_at(slot); }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
