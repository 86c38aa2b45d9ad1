// How a grid shares out work that would keep its blocks on the GPU for long.
//
// A kernel of higher priority gets in only when a block ends. Short blocks would allow that, but each pays for its
// start and its end. So a long job runs in a few shifts of blocks, and the shares of the first shift rise evenly from
// almost nothing: from then on, some block is always about to end. The shares of the last shift fall to match.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The units from `first` to `end`, `step` apart.
struct Sweep {
  Index first, end, step;
};

struct Shifts {
  unsigned blocks = ~0U;  // in one shift: as many as the device holds. A longer grid has a whole number of shifts
  Index brief = 0;        // so many units of work are left to one shift, whatever the grid

  [[nodiscard]] CASK_DEVICE bool staggers(Index units) const { return gridDim.x > blocks && units > brief; }

  /// How many blocks get work.
  [[nodiscard]] CASK_DEVICE unsigned working(Index units) const {
    return staggers(units) ? gridDim.x : smaller(gridDim.x, blocks);
  }

  /// A block's units, side by side. They follow those of the block before.
  [[nodiscard]] CASK_DEVICE Span share(Index units, unsigned block = blockIdx.x) const {
    if (staggers(units)) return {staggered_start(block, units), staggered_start(block + 1, units)};
    const unsigned sharers = working(units);
    if (block >= sharers) return {units, units};
    return {units * block / sharers, units * (block + 1) / sharers};
  }

  /// This block's units, where order is free: one shift passes over them together.
  [[nodiscard]] CASK_DEVICE Sweep sweep(Index units) const {
    if (!staggers(units)) return {blockIdx.x, blockIdx.x < blocks ? units : 0, working(units)};
    const Span own = share(units);
    return {own.begin, own.end, 1};
  }

  /// The most tickets that this block should take, where tickets hand out the units. The last shift takes all that is
  /// left.
  [[nodiscard]] CASK_DEVICE unsigned quota(Index units) const {
    if (!staggers(units)) return blockIdx.x >= smaller<Index>(blocks, units) ? 0 : units <= working(units) ? 1 : ~0U;
    if (blockIdx.x >= gridDim.x - blocks) return ~0U;
    const Span own = share(units);
    return static_cast<unsigned>(larger<Index>(own.end - own.begin, 1));
  }

 private:
  /// A full share weighs `blocks`. Those of the first shift weigh 1, 2, 3 and so on, and those of the last the reverse.
  [[nodiscard]] CASK_DEVICE Index staggered_start(Index block, Index units) const {
    const Index shift = blocks, left = gridDim.x - block, all = shift * (gridDim.x - shift);
    const Index weight = block <= shift  ? block * (block + 1) / 2
                         : left <= shift ? all - left * (left - 1) / 2
                                         : shift * (shift + 1) / 2 + (block - shift) * shift;
    return units * weight / all;
  }
};

/// The blocks to launch, and what they need in order to find their shares.
struct Grid {
  Index blocks;
  Shifts shifts;
};

/// Work for a grid: up to `units` pieces, each of which takes as long as moving `unit_bytes`.
struct Load {
  Index units;
  std::size_t unit_bytes;
  bool bounded = true;          // if not, `units` is no more than a limit of the types
  Index most_blocks = 1 << 18;  // for which the kernel has scratch
  int shift_length = 8;         // in brief loads. Blocks that are cheap to start may take shorter shifts
};

/// At most `resident` blocks run at once, on that many `multiprocessors`.
CASK_HOST_DEVICE Grid grid_for(const Load& load, Index resident, Index multiprocessors) {
  constexpr Index brief_bytes = 2 << 20;  // for one multiprocessor: about 60 microseconds of traffic
  resident = clamped<Index>(resident, 1, load.most_blocks / 2);
  const Index most_shifts = smaller<Index>(load.most_blocks / resident, 256);
  const Index brief = larger(multiprocessors * brief_bytes / static_cast<Index>(load.unit_bytes), resident);
  if (load.units <= brief) return {smaller(load.units, resident), {static_cast<unsigned>(resident), brief}};
  const Index full_shifts = load.bounded ? divide_up(load.units, brief * load.shift_length) : 1;
  return {resident * smaller(full_shifts + 1, most_shifts), {static_cast<unsigned>(resident), brief}};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
