// The numbers by which the host chooses among engines, a table for each architecture. CASK_TUNING in the environment
// replaces any of them, as "name=value,name=value"; `make tune` measures them and prints that line.
#pragma once

#include <cask/detail/base/traits.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The comments name the benchmark rows on which each was chosen.
struct Thresholds {
  Index reduce_alone_tiles;      // up to here one block reduces, since meeting others costs more: Sum, 8K and 100K
  Index scan_ahead_bytes;        // that the L2 cache reads ahead of the tiles: ExclusiveSum, 256M
  Index select_ahead_bytes;      // the same: SelectIf, 256M
  Index cached_histogram_items;  // up to here many bins go through a cache, and not a partition: Bincount, 1.3M and 6M
  Index read_all_items;          // up to here a sample sort is one launch: RadixSortPairs, 8K and 64K
  Index small_tile_items;        // then it splits tiles of 2 items a thread: RadixSortPairs, 256K
  Index small_sample_items;      // then of 8, by a sample of 2,048: RadixSortPairs, 256K and 1M
  Index sample_items;            // then by 4,096; above, buckets are faster: RadixSortPairs, 1M and 1.5M
  Index one_level_items;         // up to here a bucket sort partitions once: RadixSortPairs, 1.5M and 5M
  Index bucket_items;            // then twice; above, radix passes take over: RadixSortPairs, 256M
  Index narrow_bucket_items;     // the same for keys of up to 24 bits: RadixSortPairs u32, cell ids, 6M and 16M
  Index bare_bucket_items;       // the same for 32-bit keys alone: RadixSort u32, 1.5M and 5M
  Index block_select_items;      // up to here, or 16 times that for many, one block searches a row: Kth, 32K
  Index halving_needles;         // up to here each needle halves its way through the table: LowerBound, 192K
  Index owned_scatter_items;     // up to here each block of a scatter reads all ids: ScatterSum, 64K
  Index free_tally_words;        // that exact sums may take, however few their items: ScatterSum, 100K
  Index sorted_distinct_items;   // up to here Distinct sorts integers without trying a table: Distinct, 1.3M and 16M
  Index counting_items;          // up to here few bits take counting passes, and not radix passes: RadixSort u8, 6M
};

/// Measured on an H200.
CASK_HOST_DEVICE constexpr Thresholds hopper_thresholds() {
  Thresholds table{};
  table.reduce_alone_tiles = 2;
  table.scan_ahead_bytes = 4 << 20;
  table.select_ahead_bytes = 3 << 20;
  table.cached_histogram_items = 4 << 20;
  table.read_all_items = 16 << 10;
  table.small_tile_items = 256 << 10;
  table.small_sample_items = 400000;
  table.sample_items = 1 << 20;
  table.one_level_items = 4500000;
  table.bucket_items = 512 << 20;
  table.narrow_bucket_items = 10000000;
  table.bare_bucket_items = 3000000;
  table.block_select_items = 16 << 10;
  table.halving_needles = 192 << 10;
  table.owned_scatter_items = 64 << 10;
  table.free_tally_words = 2 << 20;
  table.sorted_distinct_items = 4 << 20;
  table.counting_items = 12000000;
  return table;
}

/// For GPUs that nobody has measured. It counts neither on a large L2 cache, nor on 128 multiprocessors to sort all
/// buckets of a large sample sort at once.
CASK_HOST_DEVICE constexpr Thresholds safe_thresholds() {
  Thresholds table = hopper_thresholds();
  table.scan_ahead_bytes = table.select_ahead_bytes = 1 << 20;
  table.sample_items = 512 << 10;
  return table;
}

/// The values for which an engine is right.
struct ThresholdRange {
  using Member = Index Thresholds::*;  // spelled out below, nvcc would put it in parentheses, of which GCC warns

  const char* name;
  Member member;
  Index least, most;
};

constexpr ThresholdRange threshold_ranges[] = {
    {"reduce_alone_tiles", &Thresholds::reduce_alone_tiles, 1, 16},
    {"scan_ahead_bytes", &Thresholds::scan_ahead_bytes, 0, 16 << 20},
    {"select_ahead_bytes", &Thresholds::select_ahead_bytes, 0, 16 << 20},
    {"cached_histogram_items", &Thresholds::cached_histogram_items, 0, 1 << 30},
    {"read_all_items", &Thresholds::read_all_items, 0, 32 << 10},
    {"small_tile_items", &Thresholds::small_tile_items, 0, 256 << 10},
    {"small_sample_items", &Thresholds::small_sample_items, 0, 1 << 20},
    {"sample_items", &Thresholds::sample_items, 0, 1 << 20},
    {"one_level_items", &Thresholds::one_level_items, 0, 8 << 20},
    {"bucket_items", &Thresholds::bucket_items, 0, 1 << 30},
    {"narrow_bucket_items", &Thresholds::narrow_bucket_items, 0, 256 << 20},
    {"bare_bucket_items", &Thresholds::bare_bucket_items, 0, 128 << 20},
    {"block_select_items", &Thresholds::block_select_items, 256, 4 << 20},
    {"halving_needles", &Thresholds::halving_needles, 0, 4 << 20},
    {"owned_scatter_items", &Thresholds::owned_scatter_items, 0, 64 << 10},
    {"free_tally_words", &Thresholds::free_tally_words, 0, 16 << 20},
    {"sorted_distinct_items", &Thresholds::sorted_distinct_items, 0, 64 << 20},
    {"counting_items", &Thresholds::counting_items, 0, 256 << 20},
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
