#pragma once

#include <cask/detail/kernels/chain/kernel.cuh>
#include <cask/detail/runtime/steps.cuh>
#include <cask/detail/tuning/thresholds.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// What the host knows of a pass's items, which start at 0 unless their number is open.
struct ChainSize {
  Index most_items = 0;
  bool open = false;   // the device settles the number
  int ring_bits = 16;  // past this many tiles, states are used again

  CASK_HOST_DEVICE static ChainSize of(const Extent& n) { return {n.capacity, n.device_bytes != 0}; }
  CASK_HOST_DEVICE static ChainSize unknown() { return {largest_index, true}; }

  [[nodiscard]] CASK_HOST_DEVICE bool is_bounded() const { return most_items != largest_index; }
};

template <class Tuning>
using chunk_for_t = decltype(Tuning::chunk_for(0));

/// A small input is done sooner in short chunks, if the pass has any. But one tile alone needs no look-back.
template <class Kernel, class Tuning>
CASK_HOST_DEVICE int chunk_items_for([[maybe_unused]] ChainSize size) {
  if constexpr (compiles<chunk_for_t, Tuning>) {
    const Index chunks =
        Kernel::warps * (size.most_items <= Kernel::tile_items ? 1 : ChainTuning::wanted_tiles(size.most_items));
    if (!size.open && size.most_items < chunks * Kernel::Layout::items)
      return Tuning::chunk_for(static_cast<int>(larger<Index>(divide_up(size.most_items, chunks), 1)));
  }
  return Kernel::Layout::items;
}

CASK_EITHER_SIDE
template <class States, class AnySteps>
CASK_HOST_DEVICE States take_states(AnySteps& steps, Index tiles, int ring_bits) {
  const Buffer state = steps.state(States::bytes_for(tiles, ring_bits));
  return {static_cast<Control*>(state.pointer), static_cast<unsigned>((state.bytes - sizeof(Control)) / sizeof(Word)),
          ring_bits};
}

/// Runs one pass with a look-back: a scan, a select, or a fold of runs.
CASK_EITHER_SIDE
template <class AnySteps, class Pass>
CASK_HOST_DEVICE void chain(AnySteps& steps, const Pass& pass, ChainSize size) {
  using Kernel = ChainKernel<Pass>;
  using Tuning = typename Pass::Tuning;
  const int chunk_items = chunk_items_for<Kernel, Tuning>(size);
  const Index tiles = larger<Index>(divide_up<Index>(size.most_items, Kernel::warps * chunk_items), 1);
  typename Kernel::States states{nullptr, 0, size.ring_bits};
  if (tiles > 1) {
    // Fewer items may come in more tiles, and a measured workspace must serve them too.
    const Index most_tiles = larger<Index>(tiles, ChainTuning::wanted_tiles(size.most_items));
    states = take_states<typename Kernel::States>(steps, most_tiles, size.ring_bits);
  }
  const bool looping = (size.open && tiles > 1) || tiles > highest_number<int>;
  const auto tiles_ahead =
      static_cast<int>(Tuning::ahead_bytes(steps.thresholds()) / (Kernel::tile_items * Tuning::input_bytes));
  const Kernel kernel{pass, states, looping, tiles_ahead, chunk_items};
  if (!looping) return steps.launch(kernel, tiles);
  steps.launch_in_shifts(kernel, {tiles, Kernel::tile_items * Tuning::moved_bytes, size.is_bounded()});
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
