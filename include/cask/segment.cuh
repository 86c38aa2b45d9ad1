// Reductions and scans of many segments at once, at the same speed whatever their lengths.
//
// `offsets` is a device pointer or iterator to num_segments + 1 rising integers, or Rows(length), or
// Ranges(begins, ends). The reductions write one output for each segment, by the rules of their whole-array forms.
#pragma once

#include <cask/core.hpp>
#include <cask/detail/segment/dispatch.cuh>
#include <cask/segments.hpp>

namespace cask {
inline namespace CASK_BUILD {

template <class In, class Out, class Segments>
cudaError_t SegmentSum(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::sum("SegmentSum", detail::EachSegment(offsets, num_segments), in, out, options);
}

template <class In, class Out, class Segments>
cudaError_t SegmentMin(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::extreme<Minimum>("SegmentMin", detail::EachSegment(offsets, num_segments), in, out, options);
}

template <class In, class Out, class Segments>
cudaError_t SegmentMax(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::extreme<Maximum>("SegmentMax", detail::EachSegment(offsets, num_segments), in, out, options);
}

/// Indices count from the segment's start; an empty segment gets -1.
template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMin(In in, OutValues out_values, OutIndices out_indices, Segments offsets, Count num_segments,
                          const Options& options = {}) {
  return detail::arg_extreme<Minimum>("SegmentArgMin", detail::EachSegment(offsets, num_segments), in, out_values,
                                      out_indices, options);
}

template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMax(In in, OutValues out_values, OutIndices out_indices, Segments offsets, Count num_segments,
                          const Options& options = {}) {
  return detail::arg_extreme<Maximum>("SegmentArgMax", detail::EachSegment(offsets, num_segments), in, out_values,
                                      out_indices, options);
}

template <class In, class Out, class Segments, class Op, class Init>
cudaError_t SegmentReduce(In in, Out out, Segments offsets, Count num_segments, Op op, Init init,
                          const Options& options = {}) {
  return detail::reduce("SegmentReduce", detail::EachSegment(offsets, num_segments), in, out, op, init, options);
}

/// Scans each segment into the same places of `out`, which may be `in`. Places outside every segment are left alone.
template <class In, class Out, class Segments>
cudaError_t SegmentInclusiveSum(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::segment_scan<detail::ScanKind::inclusive>("SegmentInclusiveSum", in, out, offsets, num_segments, options);
}

template <class In, class Out, class Segments>
cudaError_t SegmentExclusiveSum(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::segment_scan<detail::ScanKind::exclusive>("SegmentExclusiveSum", in, out, offsets, num_segments, options);
}

}  // namespace CASK_BUILD
}  // namespace cask
