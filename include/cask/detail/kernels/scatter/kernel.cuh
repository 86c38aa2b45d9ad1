// Items go into their outputs' tallies. Each block keeps words of its own in shared memory: all of them if they fit,
// and else those that it meets first, which the common ones are among.
#pragma once

#include <cask/detail/kernels/scatter/words.cuh>
#include <cask/detail/simt/counters.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Ids, class Tally>
struct ScatterKernel {
  using Counter = typename Tally::Counter;
  static constexpr int threads = std::is_pointer_v<In> && std::is_pointer_v<Ids> ? 1024 : with_callers_code(1024);
  static constexpr int blocks_per_multiprocessor = 1, warps = threads / warp_size;
  static constexpr int most_bytes = 192 << 10, cached_line_bytes = sizeof(Counter) + sizeof(unsigned);
  using Layout = Chunk<sizeof(typename Tally::Item) <= 4 ? 2 : 1, 4>;
  using Shared = Array<Word, most_bytes / sizeof(Word)>;  // the line_count' words, and in a cache then their owners

  In in;
  Ids ids;
  Extent count;
  Tallies<Tally> tallies;
  int line_count;
  int tile_items;  // fewer than the warps could take, if that gives more multiprocessors a share
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index all = read_count_for_block(count, &shared);
    if (all == 0) return;
    const BlockWords<Tally> words{reinterpret_cast<unsigned*>(shared.items), line_count};
    unsigned* const owners = words.end();  // a slot plus 1, or 0
    const bool all_fit = tallies.size() <= line_count;
    for (unsigned* word = words.low + thread_index(); word < owners + (all_fit ? 0 : line_count); word += threads)
      *word = 0;
    __syncthreads();
    take_items(all, [&](unsigned slot, Counter word) {
      if (slot == no_slot) return;
      const unsigned line = all_fit ? slot : cache_line_of(slot + 1, line_count);
      if (all_fit || claims_line(owners + line, slot + 1)) return words.take(line, word);
      tallies.take(slot, word);
    });
    __syncthreads();
    for (int line = thread_index(); line < line_count; line += threads) {
      if (words[line] != 0) tallies.take(all_fit ? line : owners[line] - 1, words[line]);
    }
  }

 private:
  template <class Spill>
  CASK_DEVICE void take_items(Index all, Spill spill) const {
    if (warp_index() * Layout::items >= tile_items) return;
    const Sweep own = shifts.sweep(divide_up<Index>(all, tile_items));
    Favourite<Tally, Spill> favourite(spill);
    const bool is_vast = tallies.size() > no_slot;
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
        const auto output = static_cast<Word>(detail::convert<Index>(outputs(row, place)));
        const auto term =
            tallies.tally.term(detail::convert<typename Tally::Item>(items(row, place)), i % Tally::parts);
        const bool counts =
            chunk.holds(Layout::place(row, place)) && output < static_cast<Word>(tallies.outputs) && term.word != 0;
        if (is_vast) {
          if (counts) tallies.take(term.plane * tallies.outputs + static_cast<Index>(output), term.word);
          continue;
        }
        const unsigned slot = counts ? static_cast<unsigned>(term.plane * tallies.outputs + output) : no_slot;
        if (i == 0) favourite.review(slot);
        favourite.take(slot, term.word);
      }
    }
    favourite.flush();
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
