// The first item for which a predicate holds. Warps sweep the input together, and stop once they are past a find.
#pragma once

#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Predicate, class OutIndex>
struct FindKernel {
  using Item = item_t<In>;
  static constexpr int threads = 256, blocks_per_multiprocessor = 4, width = items_within(16, sizeof(Item));
  using Layout = Chunk<sizeof(Item) <= 16 ? 4 : 1, width>;
  static constexpr int tile_items = threads / warp_size * Layout::items;
  using Shared = None;

  In in;
  Predicate predicate;
  OutIndex out_index;
  Extent count;
  Control* control;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared&) const {
    Word* const inverted_first = &control->agreed_tiles;  // 0 between calls, which is -1
    const Index n = read_count_for_warp(count);
    const Sweep sweep = shifts.sweep(divide_up<Index>(n, tile_items));
    Predicate test = predicate;
    for (Index tile = sweep.first; tile < sweep.end; tile += sweep.step) {
      const Layout chunk = Layout::within({0, n}, tile * tile_items + warp_index() * Layout::items);
      const Word known = ~load_relaxed(inverted_first);
      Fragment<Item, Layout> items;
      items.load(in, chunk);
      unsigned first = Layout::items;
      detail::with_bounds(chunk, [&](auto held) CASK_INLINE {
        CASK_UNROLL
        for (int i = Layout::rows * width - 1; i >= 0; --i) {
          Item item = items(i / width, i % width);
          if (held(i / width, i % width) && static_cast<bool>(test(item))) first = Layout::place(i / width, i % width);
        }
      });
      if (ballot(known < static_cast<Word>(chunk.origin)) != 0) break;
      first = warp_least(first);
      if (first == Layout::items) continue;
      if (lane_index() == 0) atomicMax(inverted_first, ~static_cast<Word>(chunk.origin + first));
      break;
    }
    __syncthreads();
    if (thread_index() == 0 && arrive(control->arrivals, gridDim.x))
      detail::write(out_index, 0, static_cast<Index>(~atomicExch(inverted_first, Word{0})));
  }
};

/// 1 for an item for which the predicate holds.
template <class Predicate>
struct OneIf {
  Predicate predicate;

  template <class Item>
  CASK_DEVICE unsigned operator()(Item& item) {
    return static_cast<bool>(predicate(item)) ? 1 : 0;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
