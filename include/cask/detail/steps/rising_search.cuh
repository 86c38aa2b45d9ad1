#pragma once

#include <cask/detail/kernels/search/rising.cuh>
#include <cask/detail/runtime/steps.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// `most_needles` is largest_index if only the device knows.
template <class Problem>
void search_rising(Steps& steps, const Problem& problem, Index most_needles) {
  using Kernel = RisingSearchKernel<Problem>;
  steps.launch_in_shifts(Kernel{problem}, {divide_up<Index>(most_needles, Kernel::tile_items), Kernel::tile_items * 16,
                                           most_needles != largest_index});
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
