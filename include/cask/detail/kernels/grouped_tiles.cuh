// Each tile is grouped into buckets by the top bits of its ids, and left in one piece. A block of a later launch can
// then gather one bucket's runs from all tiles. Histograms and scatters do this where their outputs are too many for
// shared memory.
#pragma once

#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The scratch between the two launches.
struct GroupedTiles {
  static constexpr int threads = with_callers_code(512), each = 16, tile_items = threads * each;

  unsigned short* low_bits;  // of the ids, as [tile][place]
  unsigned short* starts;    // [tile][bucket], and then the tile's end
  unsigned* sizes;           // of the buckets, zero at first; null if they are not wanted
  int buckets, bucket_shift;

  [[nodiscard]] CASK_DEVICE unsigned short* starts_of(int tile) const { return starts + Index{tile} * (buckets + 1); }
  [[nodiscard]] CASK_DEVICE unsigned short low_bits_of(unsigned id) const {
    return static_cast<unsigned short>(id & ((1U << bucket_shift) - 1));
  }
};

/// Groups a block's tile: count() each id, add_up(), take the place_of() each id, and publish().
class TileGrouping {
  static constexpr int threads = GroupedTiles::threads;

 public:
  static constexpr int counters = 4 * threads;
  static constexpr unsigned left_out = ~0U;  // an id that has no place

  struct Shared {
    alignas(16) unsigned next[counters + 1];  // a bucket has several, so that lanes seldom meet at one
    unsigned warp_totals[threads / warp_size];
  };

  /// Ends with a barrier.
  CASK_DEVICE TileGrouping(const GroupedTiles& tiles, Shared& shared)
      : tiles_(tiles), shared_(shared), copies_(smaller(1 << log2_of(counters / tiles.buckets), warp_size)) {
    const unsigned zeros[4] = {};
    store_words<16, Reuse::likely>(shared.next + 4 * thread_index(), zeros);
    __syncthreads();
  }

  CASK_DEVICE void count(unsigned id) const {
    if (id != left_out) atomicAdd(counter_of(id), 1U);
  }

  /// Returns the number of places. Begins and ends with a barrier.
  [[nodiscard]] CASK_DEVICE unsigned add_up() const {
    __syncthreads();
    return scan_counters<threads, 4>(shared_.next, shared_.warp_totals);
  }

  [[nodiscard]] CASK_DEVICE unsigned place_of(unsigned id) const { return atomicAdd(counter_of(id), 1U); }

  /// Begins with a barrier, after which each counter has come to the end of its places.
  CASK_DEVICE void publish() const {
    __syncthreads();
    const auto start_of = [&](int bucket) { return bucket == 0 ? 0 : shared_.next[bucket * copies_ - 1]; };
    for (int bucket = thread_index(); bucket <= tiles_.buckets; bucket += threads) {
      tiles_.starts_of(static_cast<int>(blockIdx.x))[bucket] = static_cast<unsigned short>(start_of(bucket));
      const unsigned size = bucket < tiles_.buckets ? start_of(bucket + 1) - start_of(bucket) : 0;
      if (size != 0 && tiles_.sizes != nullptr) atomicAdd(tiles_.sizes + bucket, size);
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE unsigned* counter_of(unsigned id) const {
    return shared_.next + (lane_index() & (copies_ - 1)) + (id >> tiles_.bucket_shift) * copies_;
  }

  const GroupedTiles& tiles_;
  Shared& shared_;
  int copies_;
};

/// Each lane names a bucket's run in one tile, and the warp shares out the aligned quads of places that those touch.
class RunQuads {
 public:
  struct Quad {
    unsigned number;          // among those of all tiles
    unsigned in_run, length;  // its first place, counted from the run's start, which may wrap; and the run's

    [[nodiscard]] CASK_DEVICE bool holds(int place) const { return in_run + place < length; }
  };

  CASK_DEVICE RunQuads(const GroupedTiles& tiles, int bucket, int tile, bool has_tile) {
    if (has_tile) {
      begin_ = tile * GroupedTiles::tile_items + tiles.starts_of(tile)[bucket];
      end_ = tile * GroupedTiles::tile_items + tiles.starts_of(tile)[bucket + 1];
    }
    quads_ = detail::warp_scan(Addition<unsigned>{}, begin_ == end_ ? 0 : (end_ + 3) / 4 - begin_ / 4);
  }

  [[nodiscard]] CASK_DEVICE unsigned size() const { return quads_.total; }

  /// The whole warp calls this. A lane that is past the last quad gets that again, with no places.
  CASK_DEVICE Quad operator[](unsigned wanted) const {
    const unsigned quad = smaller(wanted, quads_.total - 1);
    int owner = 0;
    CASK_UNROLL
    for (int step = warp_size / 2; step > 0; step /= 2) {
      if (detail::shuffle_from(quads_.before, owner + step) <= quad) owner += step;
    }
    const unsigned start = detail::shuffle_from(begin_, owner), earlier = detail::shuffle_from(quads_.before, owner);
    return {start / 4 + quad - earlier, 4 * (wanted - earlier) - start % 4, detail::shuffle_from(end_ - begin_, owner)};
  }

 private:
  unsigned begin_ = 0, end_ = 0;
  Scanned<unsigned> quads_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
