#pragma once

#include <cask/detail/kernels/reduce/kernel.cuh>
#include <cask/detail/runtime/steps.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Folds a whole array. Like each step that is a template of its `steps`, it serves calls from a kernel too.
CASK_EITHER_SIDE
template <class AnySteps, class In, class Fold>
CASK_HOST_DEVICE void reduce(AnySteps& steps, const In& in, const Fold& fold, const Extent& n) {
  using Kernel = ReduceKernel<In, Fold>;
  using Tuning = typename Kernel::Tuning;
  const Index tiles = divide_up<Index>(n.capacity, Tuning::tile_items);
  if (tiles <= steps.thresholds().reduce_alone_tiles) return steps.launch(Kernel{in, fold, n, nullptr, nullptr}, 1);

  Load load{tiles, Tuning::tile_items * sizeof(item_t<In>)};
  load.most_blocks = smaller<Index>(2 * tiles, Tuning::most_blocks);
  load.shift_length = Tuning::shift_length;
  auto* const partials = steps.template take<typename Fold::Value>(load.most_blocks);
  steps.launch_in_shifts(Kernel{in, fold, n, steps.control(), partials}, load);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
