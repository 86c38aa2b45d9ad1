// Segments as the runs of a scan. Each warp finds the segments that start in its chunk while its items are on their
// way.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/simt/marks.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Bounds>
struct RunsOfSegments {
  static constexpr bool has_heads = true, starts_at_0 = false;
  static constexpr std::size_t key_bytes = 0;
  template <class Chunk>
  using WarpShared = MarkBoard<Chunk>;

  Bounds bounds;
  Extent count;

  [[nodiscard]] CASK_DEVICE Span span() const { return detail::items_of(bounds, read_count(count)); }
  CASK_DEVICE void prefetch(Index, int) const {}

  template <class Chunk>
  CASK_DEVICE Marks<Chunk> heads(const Chunk& chunk, MarkBoard<Chunk>& board) const {
    const Index all = read_count_for_warp(count);
    const Span starting = bounds.starting_in(all, chunk.span());
    if (starting.end == starting.begin) return {};

    // Each warp asks for as many offsets as it uses, further on, so that later searches find them in the L2 cache.
    const Index ahead = starting.begin + smaller<Index>(all / 32, 1 << 18);
    const int asked = static_cast<int>(smaller<Index>(starting.end - starting.begin, Chunk::items)) + 8;
    if (lane_index() == 0 && ahead + asked <= all) bounds.prefetch(ahead, asked);
    board.clear();
    if (starting.end - starting.begin <= 16 * Chunk::items) {
      const int segments = static_cast<int>(starting.end - starting.begin);
      CASK_NO_UNROLL
      for (int first = lane_index(); first < segments; first += 4 * warp_size) {
        int places[4];
        CASK_UNROLL
        for (int i = 0; i < 4; ++i)
          places[i] = bounds.end_from(chunk.origin, starting.begin - 1, smaller(first + i * warp_size, segments - 1));
        CASK_UNROLL
        for (int i = 0; i < 4; ++i) {
          if (first + i * warp_size < segments && places[i] < Chunk::items) board.mark(places[i]);
        }
      }
    } else {  // nearly all are empty, so each item looks for its own
      for (int place = chunk.begin + lane_index(); place < chunk.end; place += warp_size) {
        if (is_start(chunk.origin + place, starting)) board.mark(place);
      }
    }
    return board.take();
  }

 private:
  [[nodiscard]] CASK_DEVICE bool is_start(Index item, Span segments) const {
    const Index k = detail::first_failing(segments.begin, segments.end, [&](Index j) { return bounds[j] < item; });
    return k < segments.end && bounds[k] == item;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
