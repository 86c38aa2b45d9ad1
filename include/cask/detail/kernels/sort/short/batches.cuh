// How warps take the segments that they can deal with alone, and list the others.
#pragma once

#include <cask/detail/kernels/sort/short/long_segments.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Gives each warp `batch` segments at a time, one for each of its first lanes.
template <class Spans>
struct SegmentBatches {
  static constexpr int threads = 128, warps = threads / warp_size;

  Spans spans;
  Extent count, array;
  int batch, longest;
  LongSegments long_segments;

  [[nodiscard]] Index blocks() const {
    return smaller<Index>(divide_up<Index>(count.capacity, batch * warps), 1 << 20);
  }

  /// Calls `visit(first_segment, begin, length)`, where a lane without a segment of up to `longest` has the length 0.
  template <class Visit>
  CASK_DEVICE void each(Visit visit) const {
    const Index segments = detail::shuffle_from(read_count(count), 0), step = Index{gridDim.x} * warps * batch;
    for (Index first = (Index{blockIdx.x} * warps + warp_index()) * batch; first < segments; first += step) {
      Piece own{0, 0, first + lane_index(), 0};
      if (lane_index() < batch && own.segment < segments) {
        const Span span = clipped(spans(own.segment), read_count(array));
        own.begin = span.begin;
        own.length = span.end - span.begin;
      }
      if (ballot(own.length > longest) != 0) long_segments.add(own, longest);
      visit(first, own.begin, own.length > longest ? 0 : static_cast<int>(own.length));
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
