// Segmented sorts. The host knows the length of rows, and picks their engine. Other segments are classed on the device,
// and each class has a launch whether or not it is empty.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/kernels/sort/short/kernel.cuh>
#include <cask/detail/steps/sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Columns, class Spans>
void sort_short_segments(Steps& steps, const SortJob<Columns>& job, const Spans& spans, const Extent& segments,
                         const LongSegments& long_segments = {}) {
  const Index mean = clamped<Index>(job.items.capacity / segments.capacity, 1, longest_short_segment);
  const int batch = batch_for(longest_short_segment / mean, segments.capacity);
  const SegmentBatches<Spans> batches{spans, segments, job.items, batch, longest_short_segment, long_segments};
  const auto run = [&](auto bare) {
    steps.launch(ShortSortKernel<Columns, Spans, decltype(bare)::value>{job.columns, batches}, batches.blocks());
  };
  if constexpr (!Columns::has_values && !Columns::Order::is_floating) {
    if (job.columns.order.keeps_all_bits() && job.columns.k == 0) return run(std::true_type{});
  }
  run(std::false_type{});
}

template <class Columns>
Index longest_for_one_block(const Steps& steps) {
  return steps.fit<PieceSortKernel<Columns, LargeBlockShape>>() ? LargeBlockShape::capacity : SmallBlockShape::capacity;
}

/// Segments whose lengths only the device knows.
template <class Columns, class Spans>
void sort_by_class(Steps& steps, const SortJob<Columns>& job, const Spans& spans, const Extent& segments) {
  const Index n = job.items.capacity;
  if (n <= longest_short_segment) return detail::sort_short_segments(steps, job, spans, segments);

  LongSegments lists;
  auto& [small_class, large_class, rest] = lists.by_length;
  // Each class costs a launch, so a few segments all get a block, and of one shape if the device holds that many.
  const bool are_few = segments.capacity <= few_segments;
  const bool are_all_large = are_few && n > SmallBlockShape::capacity && segments.capacity <= steps.multiprocessors() &&
                             longest_for_one_block<Columns>(steps) > SmallBlockShape::capacity;
  small_class.longest = are_all_large ? 0 : SmallBlockShape::capacity;
  large_class.longest = longest_for_one_block<Columns>(steps);
  rest.longest = largest_index;
  rest.pieces.has_tiles = true;
  Index shorter = are_few ? 0 : longest_short_segment;
  for (LengthClass& each : lists.by_length) {
    each.pieces.count.capacity = each.longest == shorter ? 0 : smaller(segments.capacity, n / (shorter + 1));
    each.pieces.list = steps.take<Piece>(larger<Index>(each.pieces.count.capacity, few_segments));
    shorter = each.longest;
  }
  auto plan = make_radix_plan<Columns>(steps, rest.pieces, n);
  for (int i = 0; i < LongSegments::classes && plan.progress != nullptr; ++i) {
    lists.by_length[i].pieces.listed = plan.progress->listed + i;
  }
  plan.pieces = rest.pieces;
  lists.tile_items = plan.tile_items;
  lists.most_tiles = plan.most_tiles;
  lists.piece_of_tile = plan.piece_of_tile;

  const PrepareListsKernel<Spans> prepare{spans, segments, job.items, plan.zeros(), plan.zeros_for(rest.pieces),
                                          lists, are_few};
  steps.launch(prepare, prepare.blocks());
  if (!are_few) detail::sort_short_segments(steps, job, spans, segments, lists);
  detail::sort_in_blocks<SmallBlockShape>(steps, job.columns, small_class.pieces);
  detail::sort_in_blocks<LargeBlockShape>(steps, job.columns, large_class.pieces);
  detail::radix_sort_pieces(steps, job, plan, false);
}

/// Rows that all lie within the array.
template <class Columns>
void sort_rows(Steps& steps, const SortJob<Columns>& job, Index length, const Extent& count) {
  if (length <= longest_short_segment) return detail::sort_short_segments(steps, job, RowSpans{length}, count);
  if (length <= SmallBlockShape::capacity)
    return detail::sort_in_blocks<SmallBlockShape>(steps, job.columns, Pieces::rows(count, length));
  if (length <= longest_for_one_block<Columns>(steps))
    return detail::sort_in_blocks<LargeBlockShape>(steps, job.columns, Pieces::rows(count, length));

  const auto by_radix = [&](const Extent& rows) {
    detail::radix_sort(steps, job, Pieces::rows(frozen(steps, rows), length), false);
  };
  steps.choose(count,
               detail::up_to(count.device_bytes == 0 ? 1 : 0,
                             [&](const Extent&) { detail::sort(steps, job.of_first({length})); }),
               detail::beyond(by_radix));
}

/// Calls `whole_rows(length, count)` for rows that the host knows to lie within the array, and else `others()`.
template <class Description, class WholeRows, class Others>
void by_form_of_segments([[maybe_unused]] Steps& steps, const Extent& items, const Segments<Description>& segments,
                         [[maybe_unused]] WholeRows whole_rows, Others others) {
  if (items.capacity == 0 || segments.count.capacity == 0) return;
  if constexpr (is_rows<Description>) {
    const Index length = segments.description.length, rows = segments.count.capacity;
    const Index fitting = items.device_bytes != 0 ? 0 : smaller(rows, length == 0 ? rows : items.capacity / length);
    // Rows that are counted on the device may pass the end of a smaller array, for which a measured workspace serves
    // too.
    Extent demand = segments.count;
    if (steps.measuring() && demand.device_bytes != 0) demand.capacity = largest_index;
    steps.choose(demand, detail::up_to(fitting, [&](const Extent& count) { whole_rows(length, count); }),
                 detail::beyond([&](const Extent&) { others(); }));
  } else {
    others();
  }
}

/// Sorts the segments of the caller's arrays.
template <class Order, class Arrays, class Description>
void sort_segments_of_arrays(Steps& steps, const Order& order, const Arrays& arrays, const Extent& n,
                             const Segments<Description>& segments) {
  PlainValues<Arrays>::with(steps, arrays, n, n, 1, [&](const auto& plain) {
    const auto job = detail::make_sort_job(steps, order, plain, n);
    detail::by_form_of_segments(
        steps, n, segments, [&](auto length, const Extent& count) { detail::sort_rows(steps, job, length, count); },
        [&] { detail::sort_by_class(steps, job, detail::spans_of(segments.description), segments.count); });
  });
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
