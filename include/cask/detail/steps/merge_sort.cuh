#pragma once

#include <cask/detail/kernels/sort/merge/kernels.cuh>
#include <cask/detail/runtime/steps.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The passes go to and fro between two `buffers`, of which the first may be the outputs.
CASK_EITHER_SIDE
template <class AnySteps, class Order, class Value, class OutKeys, class OutValues>
CASK_HOST_DEVICE void merge_sort(AnySteps& steps, const Columns<Order, Value, OutKeys, OutValues>& columns,
                                 const Extent& n, const KeysAndValues<typename Order::Key, Value> (&buffers)[2]) {
  using Plain = Columns<Order, Value>;
  using Last = Columns<Order, Value, OutKeys, OutValues>;
  using Tile = MergeTile<Order, Plain::has_values>;
  using Split = SplitRunsKernel<Order, Tile::items, Tile::Tuning::search_lanes>;
  constexpr Index first_run = SortTilesKernel<Plain>::joined;
  const Index tiles = divide_up<Index>(n.capacity, Tile::items);
  auto* const splits = steps.template take<Index>(tiles);
  int passes = 1;
  while (first_run << passes < tiles) ++passes;

  const Order& order = columns.order;
  const auto& first = buffers[passes % 2];
  steps.launch(SortTilesKernel<Plain>{{order, columns.keys, columns.values, first.keys, first.values}, n},
               divide_up(tiles, first_run));
  for (Index run = first_run; passes > 0; --passes, run *= 2) {
    const auto &from = buffers[passes % 2], &to = buffers[1 - passes % 2];
    steps.launch(Split{order, from.keys, n, run, splits}, divide_up<Index>(tiles, Split::tiles));
    if (passes > 1) {
      const Plain between{order, from.keys, from.values, to.keys, to.values};
      steps.launch(MergePassKernel<Plain>{between, n, run, splits}, tiles);
    } else {
      const Last last{order, from.keys, from.values, columns.out_keys, columns.out_values};
      steps.launch(MergePassKernel<Last>{last, n, run, splits}, tiles);
    }
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
