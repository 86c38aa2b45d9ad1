// Each item's segment, as a search for rising needles among the segments' ends.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Where the segments are `Gathered`, their `bounds` lay them side by side, and `spans` has their real places.
template <class Bounds, class Spans, bool Gathered, class Visit>
struct ItemsOfSegments {
  Bounds bounds;
  Spans spans;
  Extent count;
  mutable Visit visit;

  [[nodiscard]] CASK_DEVICE Index size() const { return read_count(count); }
  CASK_DEVICE Index operator[](Index k) const { return bounds[k + 1]; }
  [[nodiscard]] CASK_DEVICE Span needles(Index segments) const { return detail::items_of(bounds, segments); }

  CASK_DEVICE void put(Index item, Index ended, Index segments) const {
    Index segment = smaller(ended, segments - 1);
    if constexpr (Gathered) item += spans(segment).begin - bounds[segment];
    visit(segment, item);
  }
};

template <class Values, class Out>
struct FillFromSegment {
  Values values;
  Out out;
  CASK_DEVICE void operator()(Index segment, Index index) const {
    detail::write(out, index, detail::read(values, segment));
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
