// For each of a span of consecutive integers, how many entries of a rising table are no greater. Warps take equal
// stretches of these needles, so the cost hardly depends on how the entries are spread. A problem has
//   size(), operator[](k)           its table
//   needles(size)
//   put(needle, entries, size)
#pragma once

#include <cask/detail/simt/search.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Problem>
struct RisingSearchKernel {
  static constexpr int threads = 256, blocks_per_multiprocessor = 4, warps = threads / warp_size;
  static constexpr int rows = 8, warp_items = rows * warp_size, tile_items = warps * warp_items;
  using Shared = None;

  Problem problem;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared&) const {
    const Index size = detail::shuffle_from(problem.size(), 0);
    const Span needles = detail::shuffle_from(problem.needles(size), 0);
    const Span share = shifts.share(divide_up<Index>(needles.end - needles.begin, tile_items));
    const Index stretch = (share.end - share.begin) * warp_items;
    const Index begin = needles.begin + share.begin * tile_items + warp_index() * stretch,
                end = smaller(begin + stretch, needles.end);
    if (begin >= end) return;

    LaneSearch<> first{0, size};
    while (!first.done()) first.narrow(first.probe([&](Index k) { return problem[k] <= begin; }));
    Index low = first.low;
    for (Index origin = begin; origin < end; origin += warp_items) {
      const int last = static_cast<int>(smaller<Index>(end - origin, warp_items)) - 1;
      const auto passes = [&](Index count, int place) {
        return count <= size && problem[count - 1] <= origin + smaller(place, last);
      };

      // One trip to memory tells how many halvings these needles need: none, where no entry falls among them.
      int steps = first_lane(ballot(!passes(low + (Index{1} << lane_index()), last)));
      if (steps == warp_size)
        steps += first_lane(ballot(lane_index() > 28 || !passes(low + (Index{1} << (warp_size + lane_index())), last)));
      Index counts[rows];
      CASK_UNROLL
      for (Index& count : counts) count = low;
      CASK_NO_UNROLL
      for (Index step = Index{1} << steps >> 1; step > 0; step /= 2) {
        CASK_UNROLL
        for (int row = 0; row < rows; ++row)
          counts[row] += passes(counts[row] + step, row * warp_size + lane_index()) ? step : 0;
      }
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        if (row * warp_size + lane_index() <= last)
          problem.put(origin + row * warp_size + lane_index(), counts[row], size);
      }
      low = detail::shuffle_from(counts[rows - 1], warp_size - 1);
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
