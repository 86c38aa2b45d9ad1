// Reductions, scans and visits of segments.
#pragma once

#include <cask/detail/kernels/reduce/folds.cuh>
#include <cask/detail/kernels/segment/each_item.cuh>
#include <cask/detail/kernels/segment/light_scan.cuh>
#include <cask/detail/kernels/segment/reduce_kernel.cuh>
#include <cask/detail/kernels/segment/row_kernel.cuh>
#include <cask/detail/kernels/segment/scan_kernel.cuh>
#include <cask/detail/kernels/segment/scan_runs.cuh>
#include <cask/detail/kernels/segment/spaced.cuh>
#include <cask/detail/steps/scan.cuh>
#include <cask/detail/steps/tree.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Description>
ChainSize chain_size_of(const Segments<Description>& segments) {
  if constexpr (has_one_length<Description>) {
    return ChainSize::of(items_in({Rows(segments.description.length), segments.count}));
  } else {
    return ChainSize::unknown();
  }
}

/// Ranges are copied, and their lengths summed into offsets. A stride is left to `without_gaps`, since it
/// holds for inputs alone.
template <class Description>
auto side_by_side([[maybe_unused]] Steps& steps, const Segments<Description>& segments) {
  const Description& description = segments.description;
  if constexpr (has_one_length<Description>) {
    return SideBySide<RowBounds>{{description.length}, segments.count};
  } else if constexpr (is_ranges<Description>) {
    const Extent count = frozen(steps, segments.count);
    auto* const offsets = steps.take<Index>(saturated_sum(count.capacity, 1));
    auto* const begins = steps.take<Index>(count.capacity);
    using Note = NoteSpan<decltype(detail::spans_of(description))>;
    detail::for_each(steps, count, Note{detail::spans_of(description), begins, offsets});
    detail::scan_sum<ScanKind::exclusive_with_total, Index>(steps, static_cast<const Index*>(offsets), offsets,
                                                            OneRun{count}, ChainSize::of(count));
    return SideBySide<OffsetBounds<const Index*>, const Index*>{{offsets}, count, begins};
  } else {
    return SideBySide<OffsetBounds<Description>>{{description}, segments.count};
  }
}

template <class Description>
auto tree_input(Steps& steps, const Segments<Description>& segments) {
  auto joined = detail::side_by_side(steps, segments);
  Index longest = largest_index;
  if constexpr (has_one_length<Description>) longest = segments.description.length;
  return TreeInput<decltype(joined)>{joined, detail::chain_size_of(segments).most_items, longest};
}

/// Many Ranges take a launch of their own, which weighs them.
CASK_EITHER_SIDE
template <class Tuning, class AnySteps, class Description>
CASK_HOST_DEVICE auto path_of([[maybe_unused]] AnySteps& steps, const Segments<Description>& segments) {
  constexpr int toll = Tuning::toll;
  using Spans = decltype(detail::spans_of(segments.description));
  if constexpr (has_one_length<Description>) {
    return RowPath<toll>{detail::spans_of(segments.description)};
  } else if constexpr (is_ranges<Description>) {
    using Path = RangePath<Spans, Tuning::threads>;
    Path path{{detail::spans_of(segments.description), toll, nullptr, nullptr}};
    const Index in_parcel = parcel_size(segments.count.capacity);
    if (in_parcel > Path::few_in_parcel) {
      path.of_parcels = steps.template take<Word>(parcels);
      path.of_bundles = steps.template take<Word>(parcels * Path::bundles_in(in_parcel));
      using Weigh = WeighRangesKernel<Spans>;
      steps.launch(Weigh{path, segments.count}, Weigh::blocks_for(segments.count.capacity));
    }
    return path;
  } else {
    return OffsetPath<Description, toll>{{segments.description}};
  }
}

CASK_EITHER_SIDE
template <class AnySteps, class In, class Fold, class Description>
CASK_HOST_DEVICE void reduce_segments(AnySteps& steps, const In& in, const Fold& fold,
                                      const Segments<Description>& segments) {
  using Tuning = SegmentTuning<In, typename Fold::Monoid>;
  constexpr int round_items = Tuning::threads * Tuning::lane_items;
  const Index count = segments.count.capacity;
  if (count == 0) return;
  Index rounds = largest_index;
  if constexpr (has_one_length<Description>) {
    using ByRow = RowReduceKernel<In, Fold>;
    ByRow by_row{in, fold, segments.count, detail::spans_of(segments.description)};
    by_row.choose_groups();
    // With a count on the device, most of a long grid might have nothing to do.
    const Index most_blocks = segments.count.device_bytes == 0 ? highest_number<int> : Tuning::most_blocks;
    const Index blocks = by_row.blocks();
    // A measured workspace has room for the other kernel, so that it serves any length and either kind of count.
    if (!steps.measuring() && blocks <= most_blocks && ByRow::Tuning::is_balanced(by_row.rounds(), blocks)) {
      if (by_row.blocks_meet()) {
        by_row.control = steps.control();
        by_row.block_totals = steps.template take<typename Fold::Value>(ByRow::most_meeting);
      }
      return steps.launch(by_row, blocks);
    }
    rounds = divide_up<Index>(items_in({Rows(by_row.spans.length), segments.count}).capacity, round_items) +
             divide_up<Index>(count, Tuning::threads);
  }
  auto path = detail::path_of<Tuning>(steps, segments);
  using Kernel = SegmentReduceKernel<In, decltype(path), Fold>;
  auto* const seams = steps.template take<typename Kernel::Seam>(Tuning::most_blocks);
  steps.launch_in_shifts(Kernel{in, path, fold, segments.count, steps.control(), seams},
                         {rounds, round_items * Tuning::item_bytes, rounds != largest_index, Tuning::most_blocks});
}

template <bool Inclusive, class In, class Fold, class Description>
void scan_in_shares(Steps& steps, const In& in, const Fold& fold, const Segments<Description>& segments) {
  using Tuning = SegmentScanTuning<In, typename Fold::Monoid>;
  auto path = detail::path_of<Tuning>(steps, segments);
  using Kernel = SegmentScanKernel<Inclusive, In, decltype(path), Fold>;
  const auto states = take_states<typename Kernel::States>(steps, Tuning::most_blocks, ChainSize{}.ring_bits);
  steps.launch_in_shifts(
      Kernel{in, path, fold, segments.count, states},
      {largest_index, 2 * Tuning::threads * Tuning::lane_items * Tuning::item_bytes, false, Tuning::most_blocks});
}

/// An inclusive scan has None for its `init`.
template <class T, class In, class Out, class Description, class Op, class Init>
void scan_segments(Steps& steps, const In& in, const Out& out, const Segments<Description>& segments, const Op& op,
                   const Init& init) {
  if constexpr (is_ranges<Description>) {
    const auto start = [&] {
      if constexpr (is_none<Init>) {
        return None{};
      } else {
        return detail::settled_init<T>(init);
      }
    }();
    using Fold = FoldFromInit<T, known_operator_t<Op, T>, Out, std::remove_const_t<decltype(start)>>;
    detail::scan_in_shares<is_none<Init>>(steps, in, Fold{{detail::known_operator<T>(op)}, out, start, {}}, segments);
  } else {
    const auto joined = detail::side_by_side(steps, segments);
    const RunsOfSegments<decltype(joined.bounds)> runs{joined.bounds, joined.count};
    // With offsets, even a small call takes the whole ring. That is only cheap if it is not cleared for each call.
    ChainSize size = detail::chain_size_of(segments);
    if (!size.is_bounded() && !(steps.keeps_state() && sizeof(T) <= 8)) size.ring_bits = 13;
    if constexpr (has_one_length<Description> || larger(sizeof(T), sizeof(item_t<In>)) > 8) {
      detail::scan_with<T>(steps, detail::without_gaps(in, segments.description), out, runs, size, op, init);
    } else {
      const auto pass = detail::scan_pass<T>(in, out, runs, op, init);
      using Fold = FoldFromInit<T, known_operator_t<Op, T>, Out, None>;
      detail::chain(steps, LightScanPass<is_none<Init>, std::remove_const_t<decltype(pass)>, Fold>{pass}, size);
    }
  }
}

/// Calls `visit(segment, index)` for each index of each segment.
template <class Description, class Visit>
void for_each_in_segments(Steps& steps, const Segments<Description>& segments, const Visit& visit) {
  if (segments.count.capacity == 0) return;
  const auto joined = detail::side_by_side(steps, segments);
  using Kernel = EachItemKernel<decltype(joined.bounds), decltype(joined.begins), Visit>;
  const ChainSize items = detail::chain_size_of(segments);
  const Index most_steps = saturated_sum(items.most_items, segments.count.capacity);
  steps.launch_in_shifts(
      Kernel{joined.bounds, joined.begins, joined.count, visit},
      {divide_up<Index>(most_steps, Kernel::tile_steps), Kernel::tile_steps * 8, items.is_bounded()});
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
