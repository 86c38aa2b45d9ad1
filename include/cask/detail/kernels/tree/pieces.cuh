// How the tree's work is shared out. The device picks a piece length, a power of two, that cuts all rows into at most
// `tiles` tiles. Each segment is cut into pieces of that length from its own start. Its first piece is a task of the
// segment; a later one is that of the tile in which it starts, and no tile has two.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/kernels/tree/team.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct TreePiece {
  Index segment;
  Span all;  // the segment's rows
  RowRange own;
  int number, of;  // among the segment's pieces
  int first_tile;  // in which the segment starts
};

/// A team's columns are one slab of the width.
struct Slabs {
  Index width, count;
  int bits;  // of a team's lanes across the columns

  /// For at most 2^`most_bits` lanes, of `columns` each.
  static Slabs of(Index width, int columns, int most_bits = 5) {
    int bits = 0;
    while (bits < most_bits && width > columns << bits) ++bits;
    return {width, divide_up(width, Index{columns} << bits), bits};
  }

  [[nodiscard]] CASK_HOST_DEVICE Team whole_warp() const { return {bits, 5 - bits}; }
};

/// The first of a lane's columns. Lanes past the width read the last ones, and write nothing.
template <int Columns>
struct TeamColumn {
  Index index, width, slab;
  bool exists;

  CASK_DEVICE TeamColumn(const Slabs& slabs, Index own_slab)
      : index(((own_slab << slabs.bits) + slabs.whole_warp().column()) * Columns),
        width(slabs.width),
        slab(own_slab),
        exists(index < width) {
    index = smaller(index, width - Columns);
  }
  [[nodiscard]] CASK_DEVICE Index at(Index row) const { return row * width + index; }
};

/// The shapes between which a cut may choose.
struct CutLimits {
  int tiles, least_bits;  // the latter of a tile's rows
  int column_bits, own_bits;
};

/// What follows from the segments' number and extent.
struct alignas(16) TreeCut {
  static constexpr int most_bits = 30;

  Index segments, groups;  // the latter of as many segments as a warp has teams
  Span rows;
  int bits = most_bits, later_tiles = 0;  // the first tile has no later piece
  int row_bits = 0;  // of a team with as many places as a segment of the mean length needs for one step

  CASK_HOST_DEVICE static TreeCut of(Index segments, Span rows, const CutLimits& limits) {
    TreeCut cut{segments, 0, rows};
    Index last = larger<Index>(rows.end - rows.begin - 1, 0);
    if (limits.tiles != 0) {
      // Only bad offsets reach further.
      last = smaller(last, (Index{limits.tiles} << most_bits) - 1);
      cut.rows.end = smaller(rows.end, rows.begin + last + 1);
      CASK_NO_UNROLL
      for (cut.bits = limits.least_bits; last >> cut.bits >= limits.tiles;) ++cut.bits;
      cut.later_tiles = static_cast<int>(last >> cut.bits);
    }
    CASK_NO_UNROLL
    while (limits.column_bits + cut.row_bits < 5 && last >> cut.row_bits >> limits.own_bits >= segments) ++cut.row_bits;
    cut.groups = ((segments - 1) >> (5 - limits.column_bits - cut.row_bits)) + 1;
    return cut;
  }

  template <class Bounds>
  [[nodiscard]] CASK_DEVICE Span rows_of(const Bounds& bounds, Index segment) const {
    if constexpr (std::is_same_v<Bounds, RowBounds>) {
      return {bounds[segment], bounds[segment] + bounds.length};
    } else {
      const Index begin = clamped(bounds[segment], rows.begin, rows.end);
      return {begin, clamped(bounds[segment + 1], begin, rows.end)};
    }
  }

  [[nodiscard]] CASK_DEVICE int tile_of(Index row) const { return static_cast<int>((row - rows.begin) >> bits); }

  /// The piece of a segment that starts in `tile`, or for 0 the first. It has no rows if there is none.
  [[nodiscard]] CASK_DEVICE TreePiece piece_of(Index segment, Span all, int tile) const {
    const int first_tile = tile_of(all.begin), number = larger(tile - first_tile, 0);
    const Index first = all.begin + (Index{number} << bits);
    const auto count = static_cast<int>(clamped<Index>(all.end - first, 0, 1 << bits));
    return {segment, all, {first, count}, number, static_cast<int>((all.end - all.begin - 1) >> bits) + 1, first_tile};
  }
};

/// Clears the tiles' counters, makes the cut where only the device can, and notes which segment has each tile's first
/// row.
template <class Segments>
struct PrepareTreeKernel {
  static constexpr int threads = 256, blocks_per_multiprocessor = 4;
  using Shared = None;

  Segments segments;
  CutLimits limits;
  TreeCut* cut;
  Index* owners;
  unsigned* counters;
  Index counter_count;

  CASK_DEVICE void operator()(None&) const {
    const Index first = Index{blockIdx.x} * threads + thread_index(), stride = Index{gridDim.x} * threads;
    CASK_NO_UNROLL
    for (Index i = first; i < counter_count; i += stride) counters[i] = 0;
    const Index count = read_count_for_warp(segments.count);
    const Span rows = detail::items_of(segments.bounds, count);
    const TreeCut own = TreeCut::of(count, rows, limits);
    if (first == 0) *cut = own;
    if constexpr (!Segments::are_even) {
      if (limits.tiles == 0) return;
      CASK_NO_UNROLL
      for (Index segment = first; segment - lane_index() < count; segment += stride) {
        const Span all = segment < count ? own.rows_of(segments.bounds, segment) : Span{own.rows.begin, own.rows.begin};
        note_owners(segment, own.tile_of(all.begin - 1) + 1, own.tile_of(all.end - 1) + 1);
      }
    }
  }

 private:
  CASK_DEVICE void note_owners(Index segment, int begin, int end) const {
    if (begin < end) owners[begin] = segment;
    for (unsigned lanes = ballot(begin + 1 < end); lanes != 0; lanes &= lanes - 1) {
      const int lane = first_lane(lanes), its_end = detail::shuffle_from(end, lane);
      for (int tile = detail::shuffle_from(begin, lane) + 1 + lane_index(); tile < its_end; tile += warp_size)
        owners[tile] = segment - lane_index() + lane;
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
