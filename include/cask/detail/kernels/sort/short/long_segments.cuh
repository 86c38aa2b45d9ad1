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

/// Clears words, among the first of which are the counts of the lists. If it `lists_all`, its first block then lists
/// each segment that has items. It also calls `also(i)` for each i below `also_count`.
template <class Spans, class Also = None>
struct PrepareListsKernel {
  using Shared = None;
  static constexpr int threads = 256, blocks_per_multiprocessor = 6;

  Spans spans;
  Extent segments, array;
  Word* zeros;
  Index zero_count;
  LongSegments lists;
  bool lists_all;
  Also also{};
  Index also_count = 0;

  [[nodiscard]] Index blocks() const {
    return smaller<Index>(divide_up<Index>(larger(divide_up<Index>(zero_count, 4), also_count), threads), 1 << 16);
  }

  CASK_DEVICE void operator()(Shared&) const {
    const Index first = Index{blockIdx.x} * threads + thread_index(), step = Index{gridDim.x} * threads;
    for (Index i = first; i < zero_count; i += step) zeros[i] = 0;
    if (lists_all && blockIdx.x == 0) list_all();
    if constexpr (!is_none<Also>) {
      for (Index i = first; i < also_count; i += step) also(i);
    }
  }

 private:
  CASK_DEVICE void list_all() const {
    CASK_NO_UNROLL
    for (Index first = 0; first < segments.capacity; first += threads) {
      const Index segment = first + thread_index();
      const Span span = segment < read_count(segments) ? clipped(spans(segment), read_count(array)) : Span{};
      __syncthreads();
      lists.add({span.begin, span.end - span.begin, segment, 0}, 0);
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
