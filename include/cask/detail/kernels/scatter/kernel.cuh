// Items go into their outputs' tallies. Each block keeps words of its own in shared memory: all of them if they fit,
// and else those that it meets first, which the common ones are among.
#pragma once

#include <cask/detail/kernels/scatter/tallies.cuh>
#include <cask/detail/simt/counters.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// In device memory, as [plane][output].
template <class Tally>
struct Tallies {
  Tally tally;
  Word* words;
  Index outputs;

  [[nodiscard]] CASK_HOST_DEVICE Index size() const { return tally.planes * outputs; }

  CASK_DEVICE auto result(Index output) const {
    const auto word = [&](int plane) { return words[plane * outputs + output]; };
    [[maybe_unused]] int first = tally.planes, end = 0;
    CASK_UNROLL_BY(8)
    for (int plane = 0; plane < tally.planes; ++plane) {
      if (word(plane) == 0) continue;
      first = smaller(first, plane);
      end = plane + 1;
    }
    return tally.result(word, {first, end});
  }
};

template <class In, class Ids, class Tally>
struct ScatterKernel {
  static constexpr int threads = std::is_pointer_v<In> && std::is_pointer_v<Ids> ? 1024 : with_callers_code(1024);
  static constexpr int blocks_per_multiprocessor = 1, most_line_bits = 14, line_bytes = 12;
  using Layout = Chunk<sizeof(typename Tally::Item) <= 4 ? 2 : 1, 4>;
  static constexpr int tile_items = threads / warp_size * Layout::items;
  using Shared = Array<Word, (line_bytes << most_line_bits) / sizeof(Word)>;  // the lines' words, and then their owners

  In in;
  Ids ids;
  Extent count;
  Tallies<Tally> tallies;
  int line_bits;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    for (int line = thread_index(); line < 1 << line_bits; line += threads) {
      shared[line] = 0;
      owners(shared)[line] = 0;
    }
    __syncthreads();
    take_items(shared);
    __syncthreads();
    for (int line = thread_index(); line < 1 << line_bits; line += threads) {
      if (shared[line] != 0) put(tallies.words + (all_fit() ? line : owners(shared)[line] - 1), shared[line]);
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE bool all_fit() const { return tallies.size() <= 1 << line_bits; }

  /// A slot plus 1, or 0.
  CASK_DEVICE unsigned* owners(Shared& shared) const {
    return reinterpret_cast<unsigned*>(shared.items + (1 << line_bits));
  }

  CASK_DEVICE void take_items(Shared& shared) const {
    const Index all = detail::shuffle_from(read_count(count), 0);
    const Sweep own = shifts.sweep(divide_up<Index>(all, tile_items));
    // Lanes that meet at one word take turns, so a slot that many of them have is kept in registers.
    Index favourite = -1;
    Word kept = 0;
    CASK_NO_UNROLL
    for (Index origin = own.first * tile_items + warp_index() * Layout::items;
         origin < smaller(all, own.end * tile_items); origin += own.step * tile_items) {
      const Layout chunk = Layout::within({0, all}, origin);
      Fragment<item_t<In>, Layout> items;
      Fragment<item_t<Ids>, Layout> outputs;
      items.template load<Reuse::none>(in, chunk);
      outputs.template load<Reuse::none>(ids, chunk);
      CASK_UNROLL
      for (int i = 0; i < Layout::rows * 4 * Tally::parts; ++i) {
        const int row = i / Tally::parts / 4, place = i / Tally::parts % 4;
        const auto output = detail::convert<Index>(outputs(row, place));
        const Term term =
            tallies.tally.term(detail::convert<typename Tally::Item>(items(row, place)), i % Tally::parts);
        const bool counts =
            chunk.holds(Layout::place(row, place)) && output >= 0 && output < tallies.outputs && term.word != 0;
        const Index slot = counts ? term.plane * tallies.outputs + output : -2;
        if (i == 0 && __popc(ballot(slot == favourite)) < 4) {
          if (kept != 0) take(shared, favourite, kept);
          favourite = larger<Index>(detail::shuffle_from(slot, 0), -1);
          kept = 0;
        }
        if (slot == favourite) {
          kept = Tally::adds ? kept + term.word : larger(kept, term.word);
        } else if (counts) {
          take(shared, slot, term.word);
        }
      }
    }
    if (kept != 0) take(shared, favourite, kept);
  }

  CASK_DEVICE void take(Shared& shared, Index slot, Word word) const {
    auto line = static_cast<int>(slot);
    if (!all_fit()) {
      if (slot >= highest_number<unsigned>) return put(tallies.words + slot, word);
      const auto tag = static_cast<unsigned>(slot + 1);
      line = cache_line_of(tag, 1 << line_bits);
      if (!claims_line(owners(shared) + line, tag)) return put(tallies.words + slot, word);
    }
    if constexpr (Tally::adds) {  // in halves, since only those additions are native here
      auto* const halves = reinterpret_cast<unsigned*>(shared.items + line);
      const auto high = static_cast<unsigned>((word + atomicAdd(halves, static_cast<unsigned>(word))) >> 32);
      if (high != 0) atomicAdd(halves + 1, high);
    } else if (word > *static_cast<volatile Word*>(shared.items + line)) {
      atomicMax(shared.items + line, word);
    }
  }

  CASK_DEVICE static void put(Word* total, Word word) {
    if constexpr (Tally::adds) {
      atomicAdd(total, word);
    } else {
      atomicMax(total, word);
    }
  }
};

template <class Tally, class Out>
struct WriteTally {
  Tallies<Tally> tallies;
  Out out;

  CASK_DEVICE void operator()(Index output) const { detail::write(out, output, tallies.result(output)); }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
