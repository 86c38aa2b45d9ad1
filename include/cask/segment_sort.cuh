// Sorts of many segments at once.
//
// `offsets` is a device pointer or iterator to num_segments + 1 rising integers, or Rows(length), or
// Ranges(begins, ends).
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/cub_forms.hpp>
#include <cask/detail/calls/segment_sort.cuh>
#include <cask/order.hpp>
#include <cask/segments.hpp>

namespace cask {
inline namespace CASK_BUILD {

/// Sorts each segment of an array of `n` items into the same places of `out`, by the rules of RadixSort.
template <class In, class Out, class Segments>
cudaError_t SegmentSort(In in, Out out, Count n, Segments offsets, Count num_segments, Order order,
                        const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentSort, detail::OfKeys<detail::SortingSegments>>(
      options, in, out, extent_of(n), detail::segments_of(offsets, num_segments), order);
}
template <class In, class Out, class Segments>
cudaError_t SegmentSort(In in, Out out, Count n, Segments offsets, Count num_segments, const Options& options = {}) {
  return cask::SegmentSort(in, out, n, offsets, num_segments, ascending, options);
}

template <class Keys, class OutKeys, class Values, class OutValues, class Segments>
cudaError_t SegmentSortPairs(Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                             Segments offsets, Count num_segments, Order order, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentSortPairs, detail::OfPairs<detail::SortingSegments>>(
      options, keys, out_keys, values, out_values, extent_of(n), detail::segments_of(offsets, num_segments), order);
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
  return detail::invoke<detail::declare::SegmentArgSort, detail::OfIndices<detail::SortingSegments>>(
      options, keys, out_indices, extent_of(n), detail::segments_of(offsets, num_segments), order);
}
template <class Keys, class OutIndices, class Segments>
cudaError_t SegmentArgSort(Keys keys, OutIndices out_indices, Count n, Segments offsets, Count num_segments,
                           const Options& options = {}) {
  return cask::SegmentArgSort(keys, out_indices, n, offsets, num_segments, ascending, options);
}

CASK_REFUSE_TWO_OFFSETS(SegmentSort, 3)
CASK_REFUSE_TWO_OFFSETS(SegmentSortPairs, 5)
CASK_REFUSE_TWO_OFFSETS(SegmentArgSort, 3)

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
