// How the tree's work is shared out. The device picks a piece length, a power of two, that cuts all rows into at most
// `tiles` tiles. Each segment is cut into pieces of that length from its own start. Its first piece is a task of the
// segment; a later one is that of the tile in which it starts, and no tile has two.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/kernels/tree/team.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The bounds of one segment that is a whole array.
struct WholeBounds {
  Extent count;

  CASK_DEVICE Index operator[](Index k) const { return k == 0 ? 0 : read_count(count); }
  [[nodiscard]] CASK_DEVICE static Span starting_in(Index, Span) { return {1, 1}; }
};

struct TreePiece {
  Index segment;
  Span all, own;   // the segment's rows, and the piece's
  int number, of;  // among the segment's pieces
  int first_slot;  // of the totals of those, which lie side by side
};

/// The totals of long segments' pieces, and of groups of those.
template <class Value>
struct TreeScratch {
  static constexpr int group_pieces = 128;

  TreePiece* later_pieces;  // of each tile; numbered 0 if it has none
  Value *piece_totals, *group_totals;
  int tiles;

  // Starts are doubled, so that what a segment rounds up does not reach the next one's.
  [[nodiscard]] CASK_HOST_DEVICE Index piece_slots() const { return tiles == 0 ? 0 : 2 * tiles + 2; }
  [[nodiscard]] CASK_HOST_DEVICE Index group_slots() const {
    return tiles <= group_pieces ? 0 : 2 * piece_slots() / group_pieces + 2;
  }
  CASK_DEVICE static int first_group(const TreePiece& piece) { return 2 * (piece.first_slot / group_pieces); }
};

/// A team's columns are one slab of the width.
struct Slabs {
  Index width, count;
  int bits;

  static Slabs of(Index width) {
    int bits = 0;
    while (bits < 5 && width > 1 << bits) ++bits;
    return {width, divide_up(width, Index{1} << bits), bits};
  }

  /// Four steps of a whole warp.
  [[nodiscard]] CASK_HOST_DEVICE int least_piece_bits() const { return Team::own_bits + 5 - bits + 2; }
  [[nodiscard]] CASK_DEVICE Team whole_warp() const { return {bits, 5 - bits}; }
};

/// Lanes past the width read the last column, and write nothing.
struct TeamColumn {
  Index index, width;
  bool exists;

  CASK_DEVICE TeamColumn(const Slabs& slabs, const Team& team, Index slab)
      : index((slab << slabs.bits) + team.column()), width(slabs.width), exists(index < width) {
    index = smaller(index, width - 1);
  }
  [[nodiscard]] CASK_DEVICE Index at(Index row) const { return row * width + index; }
};

/// `Begins` is None unless the segments lie elsewhere than their `bounds` say.
template <class Bounds, class Begins = None>
struct TreeSegments {
  Bounds bounds;
  Extent count;
  Begins begins{};
};

template <class Segments>
class TreeCut {
 public:
  /// A whole warp makes this.
  CASK_DEVICE TreeCut(const Segments& segments, const Slabs& slabs, int tiles)
      : segments_(segments), bits_(slabs.least_piece_bits()) {
    const Team warp = slabs.whole_warp();
    count_ = warp.agreed(read_count(segments.count));
    rows_ = warp.agreed(detail::items_of(segments.bounds, count_));
    while (bits_ < 62 && (tiles == 0 || (rows_.end - rows_.begin) >> bits_ >= tiles)) ++bits_;
  }

  [[nodiscard]] CASK_DEVICE Index count() const { return count_; }

  /// Has as many lanes for the rows as a segment of the mean length needs for one step.
  [[nodiscard]] CASK_DEVICE Team team_for_firsts(const Slabs& slabs) const {
    Team team{slabs.bits, 0};
    while (team.bits() < 5 && (rows_.end - rows_.begin) >> (Team::own_bits + team.row_bits) > count_) ++team.row_bits;
    return team;
  }

  [[nodiscard]] CASK_DEVICE TreePiece first_of(Index segment) const { return piece_of(segment, -1); }

  /// A whole warp calls this.
  [[nodiscard]] CASK_DEVICE TreePiece later_in(int tile) const {
    if (tile > (rows_.end - rows_.begin) >> bits_ || count_ == 0) return {};
    const Index row = rows_.begin + (Index{tile} << bits_);
    const TreePiece piece = piece_of(
        clamped<Index>(segments_.bounds.starting_in(count_, {row + 1, row + 2}).begin - 1, 0, count_ - 1), tile);
    return piece.number > 0 && piece.number < piece.of ? piece : TreePiece{};
  }

 private:
  [[nodiscard]] CASK_DEVICE TreePiece piece_of(Index segment, int tile) const {
    const Index begin = clamped(segments_.bounds[segment], rows_.begin, rows_.end);
    const Index length = clamped(segments_.bounds[segment + 1], begin, rows_.end) - begin;
    const int first_tile = static_cast<int>((begin - rows_.begin) >> bits_), number = larger(tile - first_tile, 0);
    Index start = begin;
    if constexpr (!is_none<decltype(segments_.begins)>)
      start = detail::convert<Index>(detail::read(segments_.begins, segment));
    const Index skipped = smaller(Index{number} << bits_, length);
    return {segment,
            {start, start + length},
            {start + skipped, start + skipped + smaller(length - skipped, Index{1} << bits_)},
            number,
            static_cast<int>(((length - 1) >> bits_) + 1),
            2 * first_tile};
  }

  const Segments& segments_;
  Index count_ = 0;
  Span rows_{};
  int bits_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
