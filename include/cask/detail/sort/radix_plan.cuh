// What the kernels of the radix sort share. It sorts long pieces, any number at once: one kernel counts every digit of
// every piece, and one moves the items by each digit that varies, from the lowest up. A single piece of evenly spread
// keys takes a shortcut: it is moved by its top digits alone, and then finished in shared memory.
#pragma once

#include <cask/detail/sort/columns.cuh>
#include <cask/detail/sort/digit_states.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Key>
struct PieceCounts {
  static constexpr int digits = sizeof(Key);

  Word ones, zeros;  // the bits that are 1 in some code, and those that are 0 in some
  Word specials;     // not 0 if there is a -0 or a NaN
  Word descents;     // not 0 if the keys are out of order
  Word counts[digits][digit_values];

  /// A bit for each digit that differs between two keys.
  [[nodiscard]] CASK_DEVICE unsigned varying_digits() const {
    const Word bits = ones & zeros;
    unsigned varying = 0;
    CASK_UNROLL
    for (int i = 0; i < digits; ++i) varying |= (bits >> (i * digit_bits)) % digit_values != 0 ? 1U << i : 0;
    return varying;
  }
};

/// Like the counts, zero at the start.
struct RadixProgress {
  struct Passes {
    alignas(128) Word tickets;
    alignas(128) Word finished_tiles;
  };

  Passes first_passes, second_passes;  // the second run only if the shortcut fails
  unsigned counting_blocks;
  unsigned top_digits;  // a bit for each digit of the shortcut; 0 if it is not taken
  unsigned bucket_too_long, finish_gave_up;
  Word chunks, second_chunks;
  Word listed[3];  // for the lists of a segmented sort
};

struct RadixTile {
  Piece piece;
  Index number;  // of the piece
  Index origin;  // within it
  int items;     // 0 if there is no such tile
};

template <class Key>
struct RadixPlan {
  Pieces pieces;
  int tile_items;
  Index most_tiles;
  unsigned* piece_of_tile;  // for a list
  RadixProgress* progress;
  PieceCounts<Key>* counts;
  DigitStates states;  // the count clears them

  [[nodiscard]] CASK_DEVICE Index tiles() const {
    if (pieces.length == 0) return smaller(static_cast<Index>(*pieces.listed >> Pieces::count_bits), most_tiles);
    const Index count = pieces.size();
    return count == 0 ? 0 : count * divide_up<Index>(pieces[0].length, tile_items);
  }

  [[nodiscard]] CASK_DEVICE RadixTile tile(Index index) const {
    RadixTile tile{};
    if (pieces.length == 0) {
      tile.number = piece_of_tile[index];
      if (tile.number >= pieces.count.capacity) return tile;  // only where segments overlap
      tile.piece = pieces[tile.number];
    } else {
      const auto each = static_cast<unsigned>(divide_up<Index>(pieces.length, tile_items));
      tile.number = static_cast<unsigned>(index) / each;
      tile.piece = pieces[tile.number];
      tile.piece.first_tile = tile.number * each;
    }
    tile.origin = (index - tile.piece.first_tile) * tile_items;
    tile.items = static_cast<int>(smaller<Index>(tile.piece.length - tile.origin, tile_items));
    return tile;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
