// Reductions and scans of segments. The engines take segments that lie side by side.
#pragma once

#include <cask/detail/kernels/segment/each_item.cuh>
#include <cask/detail/kernels/segment/gathered.cuh>
#include <cask/detail/kernels/segment/reduce_kernel.cuh>
#include <cask/detail/kernels/segment/row_kernel.cuh>
#include <cask/detail/kernels/segment/scan_runs.cuh>
#include <cask/detail/kernels/segment/spaced.cuh>
#include <cask/detail/steps/scan.cuh>
#include <cask/detail/steps/tree.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Segments as the engines take them: their `bounds`, and `gather(array)` through which to reach the items.
template <class Bounds>
struct SideBySide {
  Bounds bounds;
  ChainSize items;

  CASK_EITHER_SIDE
  template <class Items>
  [[nodiscard]] CASK_HOST_DEVICE Items gather(const Items& array) const {
    return array;
  }
};

template <class Begins>
struct JoinedRanges : SideBySide<OffsetBounds<const Index*>> {
  Begins begins;
  Extent count;

  CASK_EITHER_SIDE
  template <class Items>
  [[nodiscard]] CASK_HOST_DEVICE Gathered<Items, Begins> gather(const Items& array) const {
    return {{}, array, begins, bounds.offsets, count};
  }
};

/// Ranges take a pass of their own, which sums their lengths into offsets. A stride is left to `without_gaps`, since it
/// holds for inputs alone.
CASK_EITHER_SIDE
template <class AnySteps, class Description>
CASK_HOST_DEVICE auto side_by_side([[maybe_unused]] AnySteps& steps, const Segments<Description>& segments) {
  const Description& description = segments.description;
  if constexpr (has_one_length<Description>) {
    return SideBySide<RowBounds>{{description.length},
                                 ChainSize::of(items_in({Rows(description.length), segments.count}))};
  } else if constexpr (is_ranges<Description>) {
    auto* const offsets = steps.template take<Index>(saturated_sum(segments.count.capacity, 1));
    const Generated<Index, LengthOf<decltype(detail::spans_of(description))>> lengths{{},
                                                                                      {detail::spans_of(description)}};
    detail::scan_sum<ScanKind::exclusive_with_total, Index>(steps, lengths, offsets, OneRun{segments.count},
                                                            ChainSize::of(segments.count));
    return JoinedRanges<decltype(description.begins)>{
        {{offsets}, ChainSize::unknown()}, description.begins, segments.count};
  } else {
    return SideBySide<OffsetBounds<Description>>{{description}, ChainSize::unknown()};
  }
}

template <class Description>
auto tree_input(Steps& steps, const Segments<Description>& segments) {
  const auto joined = detail::side_by_side(steps, segments);
  using Bounds = decltype(joined.bounds);
  if constexpr (is_ranges<Description>) {
    return TreeInput<TreeSegments<Bounds, decltype(joined.begins)>>{
        {joined.bounds, segments.count, joined.begins}, largest_index, largest_index};
  } else if constexpr (has_one_length<Description>) {
    return TreeInput<TreeSegments<Bounds>>{
        {joined.bounds, segments.count}, joined.items.most_items, segments.description.length};
  } else {
    return TreeInput<TreeSegments<Bounds>>{{joined.bounds, segments.count}, largest_index, largest_index};
  }
}

CASK_EITHER_SIDE
template <class AnySteps, class In, class Fold, class Description>
CASK_HOST_DEVICE void reduce_segments(AnySteps& steps, const In& in, const Fold& fold,
                                      const Segments<Description>& segments) {
  const Index count = segments.count.capacity;
  if (count == 0) return;
  if constexpr (has_one_length<Description>) {
    using ByRow = RowReduceKernel<In, Fold>;
    const Index length = segments.description.length;
    // A grid for a count on the device would be as long as its capacity.
    const bool at_any_size = ByRow::Tuning::keeps_memory_busy(length) && segments.count.device_bytes == 0;
    const Index most_items = at_any_size ? Index{1} << 36 : steps.thresholds().row_by_row_items;
    // A measured workspace has room for the walk, so that it serves any length and either kind of count.
    if (!steps.measuring() && length <= ByRow::Tuning::longest && count <= most_items / larger<Index>(length, 1)) {
      const int bits = ByRow::group_bits_for(length);
      const Index stride = detail::spans_of(segments.description).stride;
      return steps.launch(ByRow{in, fold, segments.count, stride, static_cast<int>(length), bits},
                          divide_up<Index>(count << bits, ByRow::threads));
    }
  }
  const auto joined = detail::side_by_side(steps, segments);
  auto items = joined.gather(detail::without_gaps(in, segments.description));
  using Kernel = SegmentReduceKernel<decltype(items), decltype(joined.bounds), Fold>;
  using Tuning = typename Kernel::Tuning;

  const Index shares = divide_up<Index>(saturated_sum(joined.items.most_items, count), Tuning::least_share);
  const Index warps = larger(shares, smaller<Index>(count, Tuning::few_segments));
  const Load load{divide_up<Index>(warps, Kernel::warps), Tuning::least_share * Kernel::warps * sizeof(item_t<In>),
                  joined.items.is_bounded(), Tuning::most_blocks};
  auto* const seams = steps.template take<typename Kernel::Seam>(Tuning::most_blocks);
  steps.launch_in_shifts(Kernel{items, joined.bounds, fold, segments.count, steps.control(), seams}, load);
}

/// An inclusive scan has None for its `init`.
template <class T, class In, class Out, class Description, class Op, class Init>
void scan_segments(Steps& steps, const In& in, const Out& out, const Segments<Description>& segments, const Op& op,
                   const Init& init) {
  const auto joined = detail::side_by_side(steps, segments);
  const RunsOfSegments<decltype(joined.bounds)> runs{joined.bounds, segments.count};
  detail::scan_with<T>(steps, joined.gather(detail::without_gaps(in, segments.description)), joined.gather(out), runs,
                       joined.items, op, init);
}

/// Calls `visit(segment, index)` for each index of each segment.
template <class Description, class Visit>
void for_each_in_segments(Steps& steps, const Segments<Description>& segments, const Visit& visit) {
  if (segments.count.capacity == 0) return;
  const auto joined = detail::side_by_side(steps, segments);
  const auto spans = detail::spans_of(segments.description);
  using Kernel =
      EachItemKernel<decltype(joined.bounds), std::remove_const_t<decltype(spans)>, is_ranges<Description>, Visit>;
  const Index most_steps = saturated_sum(joined.items.most_items, segments.count.capacity);
  steps.launch_in_shifts(
      Kernel{joined.bounds, spans, segments.count, visit},
      {divide_up<Index>(most_steps, Kernel::tile_steps), Kernel::tile_steps * 8, joined.items.is_bounded()});
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
