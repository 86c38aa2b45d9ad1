// Running sums of a whole array under invariant().
#pragma once

#include <cask/detail/kernels/tree/whole_scan.cuh>
#include <cask/detail/steps/each.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T, class In, class Out>
void sum_up_whole_in_tree(Steps& steps, const In& in, const Out& out, const Extent& count, bool inclusive) {
  using Kernel = TreeScanKernel<In, Numeric<T, Plus>, Out>;
  const Extent n = frozen(steps, count);
  const Index tiles = divide_up<Index>(n.capacity, Kernel::tile_items);
  TileStates<T> states{nullptr, 0, 31};  // any tile's total may be read by the last, so they form no ring
  if (tiles > 1) {
    const Buffer state = steps.state(states.bytes_for(tiles, states.ring_bits));
    states.control = static_cast<Control*>(state.pointer);
    states.capacity = static_cast<unsigned>((state.bytes - sizeof(Control)) / sizeof(Word));
  }
  // Reading ahead would only evict the rest of an input that the cache may well hold.
  const Index ahead = steps.thresholds().scan_ahead_bytes / 2 / Index{Kernel::tile_items * sizeof(item_t<In>)};
  steps.launch(Kernel{in, {}, out, inclusive, n, states, tiles > 32 * ahead ? static_cast<int>(ahead) : 0}, tiles);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
