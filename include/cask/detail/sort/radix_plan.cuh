// The radix sort of long pieces, any number at once: what its kernels share, and the first of them. That one counts
// every digit of every piece in one read, and notes which bits vary, so that passes that would move nothing are
// skipped.
#pragma once

#include <cask/detail/sort/columns.cuh>
#include <cask/detail/sort/digit_ranks.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Zero before the count.
template <class Key>
struct PieceCounts {
  static constexpr int digits = sizeof(Key);

  Word ones, zeros;  // the bits that are 1 in some code, and those that are 0 in some
  Word counts[digits][digit_values];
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
  PieceCounts<Key>* counts;
  Word* states;  // for each tile and digit value; the count clears them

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

template <class Order>
struct RadixCountKernel {
  using Key = typename Order::Key;
  using Code = typename Order::Code;
  using Counts = PieceCounts<Key>;
  static constexpr int threads = 512, blocks_per_multiprocessor = 3, keys_at_once = 8;
  // Lanes use different copies of the counters, so that fewer of them meet in a bank.
  static constexpr int copies = 32 / larger(Counts::digits, 4);

  struct Shared {
    unsigned counts[Counts::digits * digit_values][copies];
  };

  Order order;
  const Key* keys;
  RadixPlan<Key> plan;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index tiles = plan.tiles(), first = tiles * blockIdx.x / gridDim.x,
                last = tiles * (blockIdx.x + 1) / gridDim.x;
    for (Index i = first * digit_values + thread_index(); i < last * digit_values; i += threads) plan.states[i] = 0;

    for (Index index = first; index < last;) {
      const RadixTile tile = plan.tile(index);
      const Index span =
          smaller(smaller<Index>(last - index, 1 << 16) * plan.tile_items, tile.piece.length - tile.origin);
      if (tile.items > 0)
        count(keys + tile.piece.begin + tile.origin, static_cast<int>(span), plan.counts[tile.number], shared);
      index += larger<Index>(divide_up<Index>(span, plan.tile_items), 1);
    }
  }

 private:
  CASK_DEVICE void count(const Key* first, int items, Counts& totals, Shared& shared) const {
    for (int i = thread_index(); i < Counts::digits * digit_values * copies; i += threads)
      shared.counts[i / copies][i % copies] = 0;
    __syncthreads();
    Code ones = 0, zeros = 0;
    const auto add = [&](Key key) {
      const Code code = order.code(key);
      ones |= code;
      zeros |= ~code;
      CASK_UNROLL
      for (int digit = 0; digit < Counts::digits; ++digit) {
        const auto value = static_cast<unsigned>(code >> (digit * digit_bits)) % digit_values;
        atomicAdd(&shared.counts[digit * digit_values + value][lane_index() % copies], 1U);
      }
    };
    int next = thread_index();
    for (; next + (keys_at_once - 1) * threads < items; next += keys_at_once * threads) {
      Key own[keys_at_once];
      CASK_UNROLL
      for (int i = 0; i < keys_at_once; ++i) own[i] = first[next + i * threads];
      CASK_UNROLL
      for (const Key key : own) add(key);
    }
    for (; next < items; next += threads) add(first[next]);

    ones = warp_reduce(AnyBits<Code>{}, ones);
    zeros = warp_reduce(AnyBits<Code>{}, zeros);
    if (lane_index() == 0 && (ones & ~load_relaxed(&totals.ones)) != 0) atomicOr(&totals.ones, Word{ones});
    if (lane_index() == 0 && (zeros & ~load_relaxed(&totals.zeros)) != 0) atomicOr(&totals.zeros, Word{zeros});
    __syncthreads();
    for (int i = thread_index(); i < Counts::digits * digit_values; i += threads) {
      unsigned sum = 0;
      CASK_UNROLL
      for (int copy = 0; copy < copies; ++copy) sum += shared.counts[i][(copy + i) % copies];
      if (sum != 0) atomicAdd(&totals.counts[i / digit_values][i % digit_values], Word{sum});
    }
    __syncthreads();
  }

  template <class T>
  struct AnyBits {
    using Value = T;
    static constexpr bool commutative = true;

    CASK_DEVICE T operator()(T a, T b) const { return a | b; }
  };
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
