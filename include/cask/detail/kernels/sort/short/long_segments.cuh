// The segments that are too long for a warp, listed by length for later launches.
#pragma once

#include <cask/detail/kernels/sort/columns.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The pieces of more items than the class before holds, and of at most `longest`.
struct LengthClass {
  Index longest = 0;
  Pieces pieces;
};

struct LongSegments {
  static constexpr int classes = 3;  // two for one block, and the rest

  LengthClass by_length[classes];
  int tile_items = 1;
  Index most_tiles = 0;
  unsigned* piece_of_tile = nullptr;

  /// Lists this lane's piece if it is longer than `shortest`. A whole warp calls it. The lists have room for all,
  /// unless segments overlap; then some are dropped.
  CASK_DEVICE void add(Piece piece, Index shortest) const {
    Index number = 0, tiles = 0;
    CASK_UNROLL
    for (int i = 0; i < classes; ++i) {
      const Pieces& pieces = by_length[i].pieces;
      const bool belongs = piece.length > shortest && piece.length <= by_length[i].longest;
      shortest = larger(shortest, by_length[i].longest);
      if (!belongs) continue;
      constexpr Word count_limit = Word{1} << Pieces::count_bits;
      if (i < classes - 1) {
        number = static_cast<Index>(atomicAdd(pieces.listed, Word{1}));
      } else if (static_cast<Index>(load_relaxed(pieces.listed) % count_limit) < pieces.count.capacity) {
        tiles = divide_up<Index>(piece.length, tile_items);
        const Word earlier = atomicAdd(pieces.listed, tiles * count_limit + 1);
        number = static_cast<Index>(earlier % count_limit);
        piece.first_tile = static_cast<Index>(earlier / count_limit);
        if (piece.first_tile + tiles > most_tiles) piece.length = 0;
      } else {
        continue;
      }
      if (number < pieces.count.capacity) pieces.list[number] = piece;
    }
    for (unsigned lanes = ballot(tiles > 0); lanes != 0; lanes &= lanes - 1) {
      const int lane = first_lane(lanes);
      const Index first = detail::shuffle_from(piece.first_tile, lane),
                  last = smaller(first + detail::shuffle_from(tiles, lane), most_tiles);
      const auto owner = static_cast<unsigned>(detail::shuffle_from(number, lane));
      for (Index tile = first + lane_index(); tile < last; tile += warp_size) piece_of_tile[tile] = owner;
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
