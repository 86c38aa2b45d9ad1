// Reductions and scans of many segments at once, with the work shared out evenly whatever their lengths.
//
// `offsets` is a device pointer or iterator to num_segments + 1 rising integers, or Rows(length), or
// Ranges(begins, ends). The reductions write one output for each segment, by the rules of their whole-array forms.
// `in` may be a Matrix, or else its Rows may have a stride, which leaves the outputs dense.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/cub_forms.hpp>
#include <cask/detail/calls/segment_reduce.cuh>
#include <cask/detail/nested/by_side.cuh>
#include <cask/segments.hpp>

namespace cask {
inline namespace CASK_BUILD {

CASK_EITHER_SIDE
template <class In, class Out, class Segments>
CASK_HOST_DEVICE cudaError_t SegmentSum(In in, Out out, Segments offsets, Count num_segments,
                                        const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::SegmentSum, detail::Summing<detail::EachSegment>>(
      options, in, out, detail::segments_of(offsets, num_segments));
}

/// An empty segment gets 0. `out` holds floats.
template <class In, class Out, class Segments>
cudaError_t SegmentMean(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentMean, detail::AveragingSegments>(
      options, in, out, detail::segments_of(offsets, num_segments));
}

template <class In, class Out, class Segments>
cudaError_t SegmentMin(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentMin, detail::FindingExtreme<Minimum, detail::EachSegment>>(
      options, in, out, detail::segments_of(offsets, num_segments));
}

template <class In, class Out, class Segments>
cudaError_t SegmentMax(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentMax, detail::FindingExtreme<Maximum, detail::EachSegment>>(
      options, in, out, detail::segments_of(offsets, num_segments));
}

/// Indices count from the segment's start; an empty segment gets -1.
template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMin(In in, OutValues out_values, OutIndices out_indices, Segments offsets, Count num_segments,
                          const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentArgMin, detail::FindingExtreme<Minimum, detail::EachSegment>>(
      options, in, out_values, out_indices, detail::segments_of(offsets, num_segments));
}

template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMax(In in, OutValues out_values, OutIndices out_indices, Segments offsets, Count num_segments,
                          const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentArgMax, detail::FindingExtreme<Maximum, detail::EachSegment>>(
      options, in, out_values, out_indices, detail::segments_of(offsets, num_segments));
}

template <class In, class Out, class Segments, class Op, class Init>
cudaError_t SegmentReduce(In in, Out out, Segments offsets, Count num_segments, Op op, Init init,
                          const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentReduce, detail::Reducing<detail::EachSegment>>(
      options, in, out, detail::segments_of(offsets, num_segments), op, init);
}

/// Scans each segment into the same places of `out`, which may be `in`. Places outside every segment are left alone.
template <class In, class Out, class Segments>
cudaError_t SegmentInclusiveSum(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentInclusiveSum, detail::SummingUpSegments<detail::ScanKind::inclusive>>(
      options, in, out, detail::segments_of(offsets, num_segments));
}

template <class In, class Out, class Segments>
cudaError_t SegmentExclusiveSum(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentExclusiveSum, detail::SummingUpSegments<detail::ScanKind::exclusive>>(
      options, in, out, detail::segments_of(offsets, num_segments));
}

/// The same with any operator, which must be associative.
template <class In, class Out, class Segments, class Op>
cudaError_t SegmentInclusiveScan(In in, Out out, Segments offsets, Count num_segments, Op op,
                                 const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentInclusiveScan, detail::ScanningSegments>(
      options, in, out, detail::segments_of(offsets, num_segments), op);
}

template <class In, class Out, class Segments, class Op, class Init>
cudaError_t SegmentExclusiveScan(In in, Out out, Segments offsets, Count num_segments, Op op, Init init,
                                 const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentExclusiveScan, detail::ScanningSegments>(
      options, in, out, detail::segments_of(offsets, num_segments), op, init);
}

/// Calls `f(segment, index)` once for each index of each segment, in any order. The index counts in the whole array.
template <class Segments, class Function>
cudaError_t SegmentForEach(Segments offsets, Count num_segments, Function f, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentForEach, detail::VisitingSegments>(
      options, detail::segments_of(offsets, num_segments), f);
}

/// Writes at each index of each segment that segment's number.
template <class Out, class Segments>
cudaError_t SegmentIds(Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentIds, detail::FillingSegments>(
      options, out, detail::segments_of(offsets, num_segments));
}

/// Writes at each index of each segment that segment's value.
template <class Values, class Out, class Segments>
cudaError_t SegmentFill(Values values, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentFill, detail::FillingSegments>(
      options, values, out, detail::segments_of(offsets, num_segments));
}

CASK_REFUSE_TWO_OFFSETS(SegmentSum, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentMean, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentMin, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentMax, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentArgMin, 3)
CASK_REFUSE_TWO_OFFSETS(SegmentArgMax, 3)
CASK_REFUSE_TWO_OFFSETS(SegmentReduce, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentInclusiveSum, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentExclusiveSum, 2)

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
