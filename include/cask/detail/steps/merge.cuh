#pragma once

#include <cask/detail/kernels/sort/merge/two_runs.cuh>
#include <cask/detail/runtime/steps.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct MergePlan {
  Index tiles;
  Split<Index>* splits;  // null if the blocks all run at once, so that they wait for their own searches only once
};

/// Serves any number of merges of up to `items` in all.
CASK_EITHER_SIDE
template <class Runs, class Sink, class AnySteps>
CASK_HOST_DEVICE MergePlan plan_merges(AnySteps& steps, Index items) {
  using Kernel = MergeRunsKernel<Runs, Sink>;
  const Index tiles = divide_up<Index>(items, Kernel::Tile::items);
  const bool is_one_wave = tiles <= Index{steps.multiprocessors()} * Kernel::blocks_per_multiprocessor;
  return {tiles, steps.template take<Split<Index>>(is_one_wave ? 0 : tiles + 1)};
}

CASK_EITHER_SIDE
template <class AnySteps, class Runs, class Sink>
CASK_HOST_DEVICE void merge_runs(AnySteps& steps, const MergePlan& plan, const Runs& runs, const Sink& sink) {
  using Kernel = MergeRunsKernel<Runs, Sink>;
  using Splitter = SplitRunsKernel<Runs, Kernel::Tile::items>;
  if (plan.splits != nullptr) steps.launch(Splitter{runs, plan.tiles, plan.splits}, Splitter::blocks(plan.tiles));
  steps.launch(Kernel{runs, sink, plan.splits}, plan.tiles);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
