// How warps take the segments that they can deal with alone, and list the others.
#pragma once

#include <cask/detail/kernels/sort/short/long_segments.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// How many segments of `length` share a warp that holds `longest` items, where each has a power of two of its lanes.
inline int segments_at_once(Index length, int longest) {
  int at_once = warp_size;
  while (at_once > 1 && length > longest / at_once) at_once /= 2;
  return at_once;
}

/// How many segments a warp takes: `at_once`, which fill its lanes, or a multiple if that still leaves `enough_warps`.
/// While most of the device is idle it takes fewer, since segments of unlike lengths take turns.
inline int batch_for(Index at_once, Index segments, Index enough_warps = 1 << 15) {
  if (segments < at_once * few_warps)
    return static_cast<int>(smaller<Index>(divide_up<Index>(segments, few_warps), warp_size));
  return static_cast<int>(smaller<Index>(at_once * larger<Index>(segments / at_once / enough_warps, 1), warp_size));
}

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
  /// One with an empty segment first calls `if_empty(segment)`.
  template <class Visit, class IfEmpty = None>
  CASK_DEVICE void each(Visit visit, [[maybe_unused]] IfEmpty if_empty = {}) const {
    const Index segments = read_count_for_warp(count), step = Index{gridDim.x} * warps * batch;
    for (Index first = (Index{blockIdx.x} * warps + warp_index()) * batch; first < segments; first += step) {
      Piece own{0, 0, first + lane_index(), 0};
      if (lane_index() < batch && own.segment < segments) {
        const Span span = clipped(spans(own.segment), read_count(array));
        own.begin = span.begin;
        own.length = span.end - span.begin;
        if constexpr (!is_none<IfEmpty>) {
          if (own.length == 0) if_empty(own.segment);
        }
      }
      if (ballot(own.length > longest) != 0) long_segments.add(own, longest);
      visit(first, own.begin, own.length > longest ? 0 : static_cast<int>(own.length));
    }
  }

  /// The whole warp calls `visit(piece, shift)`, where each 2^shift lanes have a piece of up to `Items` for each of
  /// them. Those without one have the length 0.
  template <int Items, class Visit, class IfEmpty = None>
  CASK_DEVICE void in_groups(Visit visit, IfEmpty if_empty = {}) const {
    const auto take_batch = [&](Index first_segment, Index begin, int length) CASK_INLINE {
      for (unsigned left = ballot(length > 0); left != 0;) {
        // As many of the next segments as get enough lanes.
        const int next = first_lane(left);
        int shift = 0;
        while (ballot(length > Items << shift) >> next << (warp_size - (warp_size >> shift)) != 0) ++shift;
        const int owner = next + (lane_index() >> shift), end = next + (warp_size >> shift);
        const int own_length = detail::shuffle_from(length, owner % warp_size);
        visit(Piece{detail::shuffle_from(begin, owner % warp_size), owner < warp_size ? own_length : 0,
                    first_segment + owner, 0},
              shift);
        left = end >= warp_size ? 0 : left >> end << end;
      }
    };
    each(take_batch, if_empty);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
