// The stable ranks of a tile's items by an 8-bit digit. Each warp holds a stretch of the tile, as rows of 32 items.
#pragma once

#include <cask/detail/kernels/sort/votes.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <int Threads, int Rows>
class DigitRanks {
  static constexpr int warps = Threads / warp_size;

 public:
  static constexpr int tile_items = Threads * Rows;

  struct Shared {
    alignas(16) unsigned short counts[warps][digit_values];
    unsigned warp_totals[warps];
  };

  /// Where this thread's item of `row` lies in the tile.
  CASK_DEVICE static int place(int row) { return (warp_index() * Rows + row) * warp_size + lane_index(); }

  /// Ranks each item among those of its warp with its digit. Only `counted_lanes(row)` count. Ends with a barrier.
  template <class DigitOf, class CountedLanes>
  CASK_DEVICE DigitRanks(Shared& shared, DigitOf digit_of, CountedLanes counted_lanes) : shared_(shared) {
    unsigned short* const counts = shared.counts[warp_index()];
    const unsigned zeros[4] = {};
    store_words<16, Reuse::likely>(counts + 8 * lane_index(), zeros);
    CASK_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const unsigned value = digit_of(row);
      ranks_[row] = value << 16 | rank_by_votes(counts, value, counted_lanes(row));
    }
    __syncthreads();
  }

  /// How many items have this thread's index as their digit.
  [[nodiscard]] CASK_DEVICE unsigned own_count() const {
    unsigned count = 0;
    if (thread_index() >= digit_values) return count;
    CASK_UNROLL
    for (int warp = 0; warp < warps; ++warp) count += shared_.counts[warp][thread_index()];
    return count;
  }

  /// Makes the ranks of this thread's digit count from `first`. A barrier must follow.
  CASK_DEVICE void start_at(unsigned first) const {
    if (thread_index() >= digit_values) return;
    CASK_UNROLL
    for (int warp = 0; warp < warps; ++warp) {
      unsigned short& count = shared_.counts[warp][thread_index()];
      first += count;
      count = static_cast<unsigned short>(first - count);
    }
  }

  /// Turns an item's rank in its warp into its rank by start_at.
  CASK_DEVICE void settle(int row) { ranks_[row] += shared_.counts[warp_index()][digit(row)]; }

  [[nodiscard]] CASK_DEVICE int rank(int row) const { return static_cast<int>(ranks_[row] & 0xffffU); }
  [[nodiscard]] CASK_DEVICE unsigned digit(int row) const { return ranks_[row] >> 16; }

 private:
  Shared& shared_;
  unsigned ranks_[Rows];  // with the digit above
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
