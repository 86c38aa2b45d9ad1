// Reductions, scans and sorts of many segments at once, with the work shared out evenly whatever their lengths.
//
// `offsets` is a device pointer or iterator to num_segments + 1 rising integers, or Rows(length), or
// Ranges(begins, ends). The reductions write one output for each segment, by the rules of their whole-array forms.
#pragma once

#include <cask/core.hpp>
#include <cask/detail/nested/by_side.cuh>
#include <cask/detail/segment/dispatch.cuh>
#include <cask/detail/segment/sort_dispatch.cuh>
#include <cask/order.hpp>
#include <cask/segments.hpp>

namespace cask {
inline namespace CASK_BUILD {

CASK_EITHER_SIDE
template <class In, class Out, class Segments>
CASK_HOST_DEVICE cudaError_t SegmentSum(In in, Out out, Segments offsets, Count num_segments,
                                        const Options& options = {}) {
  return CASK_BY_SIDE(detail::sum("SegmentSum", detail::EachSegment(offsets, num_segments), in, out, options),
                      segment_sum(in, out, offsets, num_segments, options));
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
  return detail::segment_scan<detail::ScanKind::inclusive>("SegmentInclusiveSum", in, out, offsets, num_segments,
                                                           options);
}

template <class In, class Out, class Segments>
cudaError_t SegmentExclusiveSum(In in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::segment_scan<detail::ScanKind::exclusive>("SegmentExclusiveSum", in, out, offsets, num_segments,
                                                           options);
}

/// Sorts each segment of an array of `n` items into the same places of `out`, by the rules of RadixSort.
template <class In, class Out, class Segments>
cudaError_t SegmentSort(In in, Out out, Count n, Segments offsets, Count num_segments, Order order,
                        const Options& options = {}) {
  return detail::segment_sort("SegmentSort", detail::sort_arrays(in, out), n, offsets, num_segments, detail::None{},
                              order, options);
}
template <class In, class Out, class Segments>
cudaError_t SegmentSort(In in, Out out, Count n, Segments offsets, Count num_segments, const Options& options = {}) {
  return cask::SegmentSort(in, out, n, offsets, num_segments, ascending, options);
}

template <class Keys, class OutKeys, class Values, class OutValues, class Segments>
cudaError_t SegmentSortPairs(Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                             Segments offsets, Count num_segments, Order order, const Options& options = {}) {
  const auto arrays = detail::sort_arrays(keys, out_keys, values, out_values);
  return detail::segment_sort("SegmentSortPairs", arrays, n, offsets, num_segments, detail::None{}, order, options);
}
template <class Keys, class OutKeys, class Values, class OutValues, class Segments>
cudaError_t SegmentSortPairs(Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                             Segments offsets, Count num_segments, const Options& options = {}) {
  return cask::SegmentSortPairs(keys, out_keys, values, out_values, n, offsets, num_segments, ascending, options);
}

/// Indices count from the segment's start.
template <class Keys, class OutIndices, class Segments>
cudaError_t SegmentArgSort(Keys keys, OutIndices out_indices, Count n, Segments offsets, Count num_segments,
                           Order order, const Options& options = {}) {
  const auto arrays = detail::sort_arrays(keys, detail::None{}, detail::OwnIndices{}, out_indices);
  return detail::segment_sort("SegmentArgSort", arrays, n, offsets, num_segments, detail::None{}, order, options);
}
template <class Keys, class OutIndices, class Segments>
cudaError_t SegmentArgSort(Keys keys, OutIndices out_indices, Count n, Segments offsets, Count num_segments,
                           const Options& options = {}) {
  return cask::SegmentArgSort(keys, out_indices, n, offsets, num_segments, ascending, options);
}

/// TopK of each segment, into `k` slots for each. Slots past a segment's length get the index -1 and no value.
template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentTopK(In in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                        Count num_segments, std::int64_t k, Order order, const Options& options = {}) {
  const auto arrays = detail::sort_arrays(in, out_values, detail::OwnIndices{}, out_indices);
  return detail::segment_sort("SegmentTopK", arrays, n, offsets, num_segments, k, order, options);
}
template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentTopK(In in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                        Count num_segments, std::int64_t k, const Options& options = {}) {
  return cask::SegmentTopK(in, out_values, out_indices, n, offsets, num_segments, k, descending, options);
}

}  // namespace CASK_BUILD
}  // namespace cask
