// Each item's segment. Warps take equal shares of the items plus the segments' ends. For each chunk, the segments that
// end in it leave their numbers in shared memory, and every item takes the nearest one at or before its place.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Values, class Out>
struct FillFromSegment {
  Values values;
  Out out;
  CASK_DEVICE void operator()(Index segment, Index index) const {
    detail::write(out, index, detail::read(values, segment));
  }
};

/// Small values are all read before any is written, or each read would wait for the write before it.
template <class Visit>
constexpr bool reads_first = false;
template <class Values, class Out>
constexpr bool reads_first<FillFromSegment<Values, Out>> = sizeof(item_t<Values>) <= 8;

/// `Begins` is None unless the segments lie elsewhere than their `bounds` say.
template <class Bounds, class Begins, class Visit>
struct EachItemKernel {
  static constexpr int threads = 256, blocks_per_multiprocessor = 4, warps = threads / warp_size;
  static constexpr int rows = 16;
  static constexpr int ends_each = 4;  // that a lane reads at once
  using Striped = Chunk<rows, 1>;
  static constexpr int tile_steps = warps * Striped::items;

  /// How many of a warp's segments have ended at each place. Older marks are lower, so they are never cleared.
  using Board = int[Striped::items];
  struct Shared {
    Board boards[warps];
  };

  Bounds bounds;
  Begins begins;
  Extent count;
  mutable Visit visit;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index segments = read_count_for_warp(count);
    detail::prefetch_if_few(bounds, segments);
    const Span items = detail::shuffle_from(detail::items_of(bounds, segments), 0);
    const Index all_steps = items.end - items.begin + segments, tiles = divide_up<Index>(all_steps, tile_steps);
    const Span share = tiles <= shifts.working(tiles) ? Span{blockIdx.x, blockIdx.x + 1} : shifts.share(tiles);
    const Index stretch = (share.end - share.begin) * Striped::items;
    const Index first = share.begin * tile_steps + warp_index() * stretch, last = smaller(first + stretch, all_steps);
    if (first >= last) return;

    // The clamps matter only to offsets that are out of order: the share is then wrong, but within the items, and
    // short.
    Span ending = bounds.ending_in(segments, items.begin, {first, last});
    ending = {smaller(ending.begin, segments - 1), smaller(smaller(ending.end, segments - 1), ending.begin + stretch)};
    const Index begin = clamped(items.begin + first - ending.begin, items.begin, items.end);
    const Span own{begin, clamped(items.begin + last - ending.end, begin, items.end)};
    walk(own, ending, shared.boards[warp_index()]);
  }

 private:
  CASK_DEVICE void walk(Span items, Span ending, Board& board) const {
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) board[Striped::place(row)] = 0;
    const int ends = static_cast<int>(smaller<Index>(ending.end - ending.begin, 1 << 30));
    int ended = 0;
    CASK_NO_UNROLL
    for (Index origin = first_origin(items); origin < items.end; origin += Striped::items) {
      int numbers[rows];
      CASK_UNROLL
      for (int& number : numbers) number = ended;
      if (ended < ends && ballot(bounds.end_from(origin, ending.begin + ended, 0) < Striped::items) != 0) {
        const int before = ended;
        __syncwarp(all_lanes);
        ended = mark_ends(origin, ending.begin, ended, ends, board);
        __syncwarp(all_lanes);
        int carried = before;
        CASK_UNROLL
        for (int row = 0; row < rows; ++row) {
          const int mark = board[Striped::place(row)];
          const unsigned marked = ballot(mark > before) & (all_lanes >> (warp_size - 1 - lane_index()));
          numbers[row] = larger(carried, detail::shuffle_from(mark, log2_of(marked | 1U)));
          carried = detail::shuffle_from(numbers[row], warp_size - 1);
        }
      }
      const Striped chunk = Striped::within(items, origin);
      detail::with_bounds(chunk, [&](auto held) { visit_chunk(origin + lane_index(), ending.begin, numbers, held); });
    }
  }

  /// Returns the number of the first segment that ends beyond the chunk.
  CASK_DEVICE int mark_ends(Index origin, Index first_segment, int first, int ends, Board& board) const {
    constexpr int batch = ends_each * warp_size;
    for (;; first += batch) {
      if (lane_index() == 0 && first + 4 * batch <= ends) {
        bounds.prefetch(first_segment + first + 3 * batch, batch + 8);
        if constexpr (reads_first<Visit>)
          detail::prefetch_items(visit.values, first_segment + first + 2 * batch, batch + 8);
      }
      int places[ends_each];
      CASK_UNROLL
      for (int j = 0; j < ends_each; ++j) {
        const int k = j * warp_size + lane_index();
        places[j] = first + k < ends ? bounds.end_from(origin, first_segment + first, k) : far_away;
      }
      CASK_UNROLL
      for (int j = 0; j < ends_each; ++j) {
        if (places[j] < Striped::items) atomicMax(&board[places[j]], first + j * warp_size + lane_index() + 1);
        const unsigned beyond = ballot(places[j] >= Striped::items);
        if (beyond != 0) return first + j * warp_size + first_lane(beyond);
      }
    }
  }

  template <class Held>
  CASK_DEVICE void visit_chunk(Index first_item, Index first_segment, const int (&numbers)[rows], Held held) const {
    const auto index_of = [&](int row) {
      Index index = first_item + row * warp_size;
      if constexpr (!is_none<Begins>)
        index += begins[first_segment + numbers[row]] - bounds[first_segment + numbers[row]];
      return index;
    };
    if constexpr (reads_first<Visit>) {
      Array<item_t<decltype(visit.values)>, rows> values;
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        if (held(row, 0)) values.set(row, detail::read(visit.values, first_segment + numbers[row]));
      }
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        if (held(row, 0)) detail::write(visit.out, index_of(row), values[row]);
      }
    } else {
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        Index segment = first_segment + numbers[row], index = held(row, 0) ? index_of(row) : 0;
        if (held(row, 0)) visit(segment, index);
      }
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
