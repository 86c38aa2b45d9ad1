#pragma once

#include <cask/detail/kernels/sort/merge/sort_tiles.cuh>
#include <cask/detail/steps/merge.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Value, class OutKeys, class OutValues>
CASK_HOST_DEVICE auto pass_sink([[maybe_unused]] const Value* values, const OutKeys& out_keys,
                                [[maybe_unused]] const OutValues& out_values) {
  if constexpr (is_none<Value>) {
    return MergedItems<OutKeys>{out_keys};
  } else {
    return MergedItems<OutKeys, const Value*, const Value*, OutValues>{out_keys, values, values, out_values};
  }
}

/// A stable sort of any length. Blocks sort tiles, and each pass then merges each two neighbouring runs into one.
/// The passes go to and fro between two `buffers`, of which the first are the outputs where those are plain.
CASK_EITHER_SIDE
template <class AnySteps, class Order, class Value, class OutKeys, class OutValues>
CASK_HOST_DEVICE void merge_sort(AnySteps& steps, const Columns<Order, Value, OutKeys, OutValues>& columns,
                                 const Extent& n, const KeysAndValues<typename Order::Key, Value> (&buffers)[2]) {
  using Key = typename Order::Key;
  using Runs = NeighbouringRuns<Order>;
  using First = FirstRunTuning<MergeTuning<sizeof(Key), !is_none<Value>>>;
  using Between = decltype(detail::pass_sink(columns.values, buffers[0].keys, buffers[0].values));
  const MergePlan plan = detail::plan_merges<Runs, Between>(steps, n.capacity);
  int passes = 1;
  while (Index{First::tiles} << passes < plan.tiles) ++passes;

  const Order& order = columns.order;
  const auto& first = buffers[passes % 2];
  steps.launch(
      SortTilesKernel<Columns<Order, Value>, First>{{order, columns.keys, columns.values, first.keys, first.values}, n},
      divide_up<Index>(plan.tiles, First::tiles));
  for (Index run = First::tiles; passes > 0; --passes, run *= 2) {
    const auto &from = buffers[passes % 2], &to = buffers[1 - passes % 2];
    const Runs runs{order, from.keys, from.keys, n, run};
    if (passes > 1) {
      detail::merge_runs(steps, plan, runs, detail::pass_sink(from.values, to.keys, to.values));
    } else {
      auto last = detail::pass_sink(from.values, columns.out_keys, columns.out_values);
      if constexpr (std::is_same_v<OutKeys, Key*>) last.out_keys = to.keys;  // scratch, if they are not wanted
      detail::merge_runs(steps, plan, runs, last);
    }
  }
}

/// The count above which merge passes are faster than a sample sort, which moves values only once, but must fetch a
/// large key for each comparison. MergeSort, 50K to 1M.
template <class Columns>
Index most_unmerged_items([[maybe_unused]] const Thresholds& table) {
  if constexpr (Columns::Order::is_radix) {
    return largest_index;
  } else if constexpr (!Columns::Order::holds_key) {
    return table.small_tile_items / 3;
  } else {
    return Columns::has_values ? largest_index : table.small_sample_items;
  }
}

/// Sorts up to SmallBlockShape's items.
template <class Columns>
void merge_sort_in_block(Steps& steps, const Columns& columns, const Extent& n) {
  steps.launch(SortTilesKernel<Columns, LoneTileTuning>{columns, n}, 1);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
