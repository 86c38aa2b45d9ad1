// The shapes of the sorts' blocks. They are the same on every GPU, and were chosen on the H200 by the benchmark rows
// that the comments name.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <int Threads, int Items>
struct BlockShape {
  static constexpr int threads = Threads, items = Items, capacity = Threads * Items;
};

/// RadixSortPairs, 1K; SegmentSort, all 1,024 and power law.
using SmallBlockShape = BlockShape<256, 8>;
using LargeBlockShape = BlockShape<1024, 8>;

/// Items for each lane. SegmentSort, 0 to 32 and 0 to 256.
constexpr int short_sort_items = 8;

/// So many warps with short segments hardly slow each other. SegmentSort, 1 to 32, 50K.
constexpr int few_warps = 1024;

/// So many segments are listed by one block, and each sorted by a block however short it is. SegmentSort, 10K.
constexpr int few_segments = 512;

/// A sample sort has enough buckets that each has room for `slack` times their average size. With these, about one call
/// in a hundred, at worst, has a bucket that overflows. RadixSortPairs, 8K to 1M.
template <int SampleRows, int TileRows, int BucketRows>
struct SampleTuning {
  static constexpr int sample_rows = SampleRows, tile_rows = TileRows, bucket_rows = BucketRows;

  int samples;
  double slack;
};

constexpr double read_all_slack = 4;
constexpr SampleTuning<1, 2, 6> small_tiles{1024, 3};
constexpr SampleTuning<4, 8, 10> small_sample{2048, 2.5}, large_sample{4096, 2};

/// The bucket sort. RadixSortPairs, 1.3M to 256M.
struct BucketTuning {
  using List = BlockShape<512, 8>;  // of samples
  static constexpr int most_lists = 16, most_buckets = 1024, most_second_buckets = 512;
  static constexpr int samples_each = 32,
                       coarse_samples_each = 256;  // for a final bucket, and for one that is split again
  static constexpr int mean_percent = 56;          // of a block's capacity, in a final bucket
  static constexpr int rival_items = 550000;       // above this it beats a sample sort of floats or 64-bit keys
  static constexpr int many_buckets = 8192;        // from here the average bucket counts for more than the slowest
  static constexpr int most_turns = 32;            // of a block, so that it soon makes way for other kernels
  static constexpr int least_items = 512;          // in a tile or a bucket, as far as there are any
};

/// The tiles of its partition, whose blocks fit in 99 KiB.
template <int ItemBytes, bool Gathers>
struct TileTuning {
  static constexpr int threads = Gathers ? 256 : 512, bits = Gathers ? 9 : 10;
  static constexpr int blocks_per_multiprocessor = !Gathers ? 2 : ItemBytes <= 8 ? 4 : 3;
  static constexpr int rows = Gathers ? 12 : smaller(16, 42 / (ItemBytes + 2) * 4);
};

/// The blocks of its finish, of which two fit in 228 KiB.
template <int ItemBytes>
struct WindowTuning {
  static constexpr int threads = 256, rows = smaller(32, 96 / ItemBytes * 4);
};

/// Counting passes. CountingSort, 50K to 100M.
struct CountingTuning {
  static constexpr int bits = 10;  // of the widest digit
  static constexpr int threads = 512, rows = 16, summing_threads = 1024;
  static constexpr int shared_bytes = 113 << 10;  // two blocks fit in 228 KiB
  static constexpr int least_items = 2048;        // in a tile
  static constexpr int unsummed_tiles = 32;       // whose counts each block adds up by itself
};

/// RadixSort and RadixSortPairs, 16M and 256M.
template <std::size_t KeyBytes, std::size_t ValueBytes>
struct RadixTuning {
  static constexpr bool stages_values = ValueBytes > 0 && ValueBytes <= 8;  // larger ones fill sectors by themselves
  static constexpr int item_bytes = KeyBytes + (ValueBytes > 0 ? 2 : 0) + (stages_values ? ValueBytes : 0);
  // Long tiles give long runs to write. Warps and rows are odd in number, so that the runs of evenly spaced
  // keys do not all start in one bank.
  static constexpr int threads = item_bytes <= 4 ? 480 : item_bytes <= 10 ? 736 : 992;
  static constexpr int rows = item_bytes <= 4 ? 33 : item_bytes <= 10 ? 25 : item_bytes <= 14 ? 11 : 9;
  static constexpr int blocks_per_multiprocessor = item_bytes <= 4 ? 2 : 1;
  static constexpr int states_at_once = item_bytes <= 4 ? 2 : 3;  // more would only crowd the L2 cache
};

/// A thread has an odd number of items, so that neighbours start in different banks. Merge and MergeSort, 16M.
template <std::size_t KeyBytes, bool HasValues>
struct MergeTuning {
  static constexpr int threads = 256;
  static constexpr int blocks_per_multiprocessor = KeyBytes <= 4 && !HasValues ? 6 : 4;
  static constexpr int items = KeyBytes <= 4 ? (HasValues ? 15 : 17) : KeyBytes <= 8 ? 11 : KeyBytes <= 16 ? 7 : 3;
};

/// The first runs of a merge sort are several tiles of a pass: each doubling saves one pass.
template <class Pass>
struct FirstRunTuning {
  static constexpr int threads = with_callers_code(512), items = Pass::items, tiles = threads / Pass::threads;
  static constexpr int blocks_per_multiprocessor = Pass::blocks_per_multiprocessor / tiles;
};

/// One block that merges up to SmallBlockShape's items. MergeSort, 1K and 2K.
struct LoneTileTuning {
  static constexpr int threads = with_callers_code(512), items = SmallBlockShape::capacity / threads + 1;
  static constexpr int blocks_per_multiprocessor = 1;
};

/// That search for a tile's start. More would save trips to memory, but make each fetch more.
constexpr int split_search_lanes = 8;

/// The blocks that search for a rank, and the most items that they collect and sort. They fit in 64 KiB. SegmentTopK,
/// k = 2,048. `Small` ones are for many rows of a few thousand items. SegmentKth and Sample, rows of 513 to 4,096.
template <std::size_t CodeBytes, bool Small>
struct SelectShape {
  static constexpr int threads = Small ? 128 : 512, blocks_per_multiprocessor = Small ? 6 : 2;
  static constexpr int listed = (CodeBytes == 4 ? 6656 : 4352) / (Small ? 2 : 1);
  static constexpr int sorted = (CodeBytes == 4 ? 4096 : 3584) / (Small ? 2 : 1);
};

/// The longest rows for small blocks. Sample, SegmentKth and SegmentTopK, rows of 4,096 to 16K.
constexpr int longest_for_small_search = 8192;

/// So few searches leave most of a GPU idle, unless blocks share them. SegmentTopK, 32 and 256 rows.
constexpr int few_searches = 64;

/// Likewise for rows of logits. Sample, 32 and 256 rows.
constexpr int few_draws = 128;

/// So many searches take about as long as a sort of rows of this length. Quantiles and SegmentQuantiles, 32M.
constexpr int most_searched_quantiles(Index length) { return length <= LargeBlockShape::capacity ? 3 : 7; }

/// A few rows with a small k are sorted only up to this length, and a single row with more than a middle k for far
/// longer. TopK, 2K to 128K.
constexpr int small_top_k = 96, sorted_for_small_top_k = 512, middle_top_k = 512;

/// The most blocks that share one row of a top-k: the largest odd number that an H200 holds at once. TopK, 16M.
constexpr int most_top_k_parts = 131;

}  // namespace CASK_BUILD
}  // namespace cask::detail
