// A scatter of few items, in one launch and without scratch. Each block owns some of the outputs, and reads all ids to
// list its items. Only the outputs and planes that those reach get tallies, in shared memory, and as many outputs at a
// time as fit there.
#pragma once

#include <cask/detail/kernels/scatter/words.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Deals stretches of neighbouring outputs to the blocks, in rows that each have another order, so that ids with a
/// stride do not all go to one.
struct OutputOwners {
  int block_bits, stretch_bits;

  [[nodiscard]] CASK_DEVICE bool owns(unsigned output) const {
    return ((output ^ output >> block_bits) & (gridDim.x - 1) << stretch_bits) == blockIdx.x << stretch_bits;
  }
  /// Among its block's outputs.
  [[nodiscard]] CASK_DEVICE unsigned place_of(unsigned output) const {
    return output >> (stretch_bits + block_bits) << stretch_bits | (output & ((1U << stretch_bits) - 1));
  }
  [[nodiscard]] CASK_DEVICE unsigned output_at(unsigned place) const {
    const unsigned row = place >> stretch_bits;
    return (row << block_bits | ((row ^ blockIdx.x) & (gridDim.x - 1))) << stretch_bits |
           (place & ((1U << stretch_bits) - 1));
  }
};

template <class In, class Ids, class Out, class Tally>
struct OwnedScatterKernel {
  using Counter = typename Tally::Counter;
  using Item = typename Tally::Item;
  using Layout = Chunk<sizeof(item_t<Ids>) <= 4 ? 8 : 4, 4>;
  static constexpr int threads = with_callers_code(1024), blocks_per_multiprocessor = 1, warps = threads / warp_size;
  static constexpr int most_items = 64 * threads;  // a thread has a bit for each
  static constexpr int marks_each = 4, most_places = 32 * marks_each * threads;

  struct Shared {
    alignas(16) unsigned marks[marks_each * threads];  // a bit for each place that has items
    alignas(16) unsigned marks_before[marks_each * threads + 1];
    unsigned warp_totals[warps];
    Reach reach;
    alignas(
        8) unsigned short list[96 << 10];  // the block's items, and then the tallies. A launch may leave out the end
  };

  In in;
  Ids ids;
  Out out;
  Extent count;
  Tally tally;
  unsigned outputs;
  OutputOwners owners;
  unsigned places;
  int list_bytes;  // with room for all items, and for all planes of one output

  static Index bytes_for(Index items, Index slots, const Tally& tally) {
    return 2 * (items + 3) + slots * static_cast<Index>(tally.planes * sizeof(Counter) + sizeof(unsigned));
  }
  static Index room_in(Index shared_bytes) {
    return smaller<Index>(shared_bytes, sizeof(Shared)) - static_cast<Index>(offsetof(Shared, list));
  }

  CASK_DEVICE void operator()(Shared& shared) const {
    const auto n = static_cast<int>(read_count_for_block(count, &shared));
    const int stretch = ((n >> owners.block_bits) + 128) & -128;
    if (const int first = static_cast<int>(blockIdx.x) * stretch; thread_index() == threads - 1 && first < n) {
      detail::prefetch_items(ids, first, smaller(n - first, stretch));
      detail::prefetch_items(in, first, smaller(n - first, stretch));
    }
    const int listed = list_items(n, shared);
    const int marked = mark_places(listed, shared);

    const Tallies<Tally> tallies{tally, nullptr, 0, &shared.reach};
    const auto empty = tally.result([](int) { return Counter{0}; }, {0, 0});
    for (unsigned place = thread_index(); place < places; place += threads) {
      const unsigned output = owners.output_at(place);
      if (output < outputs && (shared.marks[place / 32] >> place % 32 & 1U) == 0)
        detail::write(out, Index{output}, empty);
    }
    const int planes = larger(tallies.planes().count(), 0), front = (listed + 3) & -4;
    const int room = (list_bytes - 2 * front) / static_cast<int>(planes * sizeof(Counter) + sizeof(unsigned));
    CASK_NO_UNROLL
    for (int first = 0; first < marked; first += room) {
      const int slots = smaller(marked - first, room);
      fold(listed, first, slots, tallies, {reinterpret_cast<unsigned*>(shared.list + front), planes * slots}, shared);
    }
  }

 private:
  static constexpr unsigned none = ~0U;

  /// Returns their number. Some whose ids are out of range may be among them.
  CASK_DEVICE int list_items(int n, Shared& shared) const {
    constexpr int each = Layout::rows * 4;
    Word own = 0;
    CASK_NO_UNROLL
    for (int first = warp_index() * Layout::items, bit = 0; first < n; first += warps * Layout::items, bit += each) {
      const Layout chunk = Layout::within({0, n}, first);
      Fragment<item_t<Ids>, Layout> given;
      given.load(ids, chunk);
      unsigned found = 0;
      CASK_UNROLL
      for (int i = 0; i < each; ++i)
        found |= owners.owns(static_cast<unsigned>(detail::convert<Index>(given(i / 4, i % 4)))) ? 1U << i : 0;
      const int left = larger(chunk.end - Layout::place(0), 0);
      const int held = smaller(left / Layout::row_items * 4 + smaller(left % Layout::row_items, 4), each);
      own |= (found & ((Word{1} << held) - 1)) << bit;
    }
    const unsigned zeros[marks_each] = {};
    store_words<16, Reuse::likely>(shared.marks + marks_each * thread_index(), zeros);
    if (thread_index() == 0) shared.reach = {};
    const auto found =
        static_cast<unsigned>(__popc(static_cast<unsigned>(own)) + __popc(static_cast<unsigned>(own >> 32)));
    const Scanned<unsigned> list = detail::block_scan<warps>(Addition<unsigned>{}, found, shared.warp_totals);
    CASK_NO_UNROLL
    for (unsigned next = list.before; ballot(own != 0) != 0; ++next) {
      if (own == 0) continue;
      const int bit = log2_of(own);
      own ^= Word{1} << bit;
      shared.list[next] = static_cast<unsigned short>((bit / each * warps + warp_index()) * Layout::items +
                                                      Layout::place(bit % each / 4, bit % 4));
    }
    __syncthreads();
    return static_cast<int>(list.total);
  }

  /// Whole warps call `visit(output, item)`, with none for an output that is out of range.
  template <class Visit>
  CASK_DEVICE void each_listed(int listed, const Shared& shared, Visit visit) const {
    const auto id_at = [&](int i) { return detail::read(ids, Index{shared.list[smaller(i, listed - 1)]}); };
    const auto item_at = [&](int i) { return detail::read(in, Index{shared.list[smaller(i, listed - 1)]}); };
    if (warp_index() * warp_size >= listed) return;
    item_t<Ids> next_id = id_at(thread_index());
    item_t<In> next_item = item_at(thread_index());
    CASK_NO_UNROLL
    for (int i = thread_index(); i - lane_index() < listed; i += threads) {
      const auto id = static_cast<Word>(detail::convert<Index>(next_id));
      const auto item = detail::convert<Item>(next_item);
      next_id = id_at(i + threads);
      next_item = item_at(i + threads);
      visit(i < listed && id < outputs ? static_cast<unsigned>(id) : none, item);
    }
  }

  /// Also finds the reach. Returns how many places have items.
  CASK_DEVICE int mark_places(int listed, Shared& shared) const {
    Planes reached{tally.planes, 0};
    each_listed(listed, shared, [&](unsigned output, Item item) CASK_INLINE {
      if (output == none) return;
      const unsigned place = owners.place_of(output), bit = 1U << place % 32;
      if ((*static_cast<volatile unsigned*>(shared.marks + place / 32) & bit) == 0)
        atomicOr(shared.marks + place / 32, bit);
      CASK_UNROLL
      for (int part = 0; part < Tally::parts; ++part) {
        if (const auto term = tally.term(item, part); term.word != 0) reached = reached.with(term.plane);
      }
    });
    if constexpr (Tally::has_planes) {
      const unsigned first = warp_least(static_cast<unsigned>(reached.first)),
                     end = ~warp_least(~static_cast<unsigned>(reached.end));
      if (lane_index() == 0 && end != 0) {
        atomicMax(&shared.reach.from_last, tally.planes - first);
        atomicMax(&shared.reach.end, end);
      }
    }
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < marks_each; ++i)
      shared.marks_before[marks_each * thread_index() + i] = __popc(shared.marks[marks_each * thread_index() + i]);
    return static_cast<int>(scan_counters<threads, marks_each>(shared.marks_before, shared.warp_totals));
  }

  /// For `slots` of the marked places, from the `first` on.
  CASK_DEVICE void fold(int listed, int first, int slots, const Tallies<Tally>& tallies, BlockWords<Tally> words,
                        Shared& shared) const {
    unsigned* const slot_outputs = words.end();  // each plus 1
    for (unsigned* word = words.low + thread_index(); word < slot_outputs + slots; word += threads) *word = 0;
    __syncthreads();
    // Only an item that has changed falls outside the reach.
    const auto spill = [&](unsigned line, Counter word) {
      if (line < static_cast<unsigned>(words.line_count) && word != 0) words.take(line, word);
    };
    Favourite<Tally, decltype(spill)> favourite(spill);
    const int first_plane = tallies.planes().first;
    each_listed(listed, shared, [&](unsigned output, Item item) CASK_INLINE {
      unsigned slot = none;
      if (output != none) {
        const unsigned place = owners.place_of(output);
        slot = shared.marks_before[place / 32] - first +
               __popc(shared.marks[place / 32] & lanes_below(static_cast<int>(place % 32)));
      }
      const bool counts = slot < static_cast<unsigned>(slots);
      if (counts && *static_cast<volatile unsigned*>(slot_outputs + slot) == 0)
        atomicMax(slot_outputs + slot, output + 1);
      CASK_UNROLL
      for (int part = 0; part < Tally::parts; ++part) {
        const auto term = tally.term(item, part);
        const unsigned line = counts && term.word != 0 ? (term.plane - first_plane) * slots + slot : no_slot;
        if (part == 0) favourite.review(line);
        favourite.take(line, term.word);
      }
    });
    favourite.flush();
    __syncthreads();
    CASK_NO_UNROLL
    for (int slot = thread_index(); slot - lane_index() < slots; slot += threads) {
      if (slot >= slots || slot_outputs[slot] == 0) continue;
      detail::write(out, Index{slot_outputs[slot] - 1},
                    tallies.result_of([&](int i) { return word_at(words, i * slots + slot); }));
    }
    __syncthreads();
  }

  /// An infinite sum looks at planes on either side of the reach.
  CASK_DEVICE static Counter word_at(const BlockWords<Tally>& words, int line) {
    return static_cast<unsigned>(line) < static_cast<unsigned>(words.line_count) ? words[line] : 0;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
