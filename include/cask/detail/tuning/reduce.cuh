// The shapes of the reductions' blocks. They are the same on every GPU, and were chosen on the H200 by the benchmark
// rows that the comments name.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Sum and Max, 16M and 256M.
template <std::size_t ItemBytes, std::size_t ValueBytes>
struct ReduceTuning {
  static constexpr int threads = ValueBytes > 32 ? 128 : with_callers_code(512);
  static constexpr int blocks_per_multiprocessor = ValueBytes <= 8 ? 3 : 2;
  static constexpr int items_per_thread = items_within(64, ItemBytes) * (ItemBytes < 4 ? 2 : 1);
  static constexpr int tile_items = threads * items_per_thread;
  static constexpr int most_blocks = 4096;
  static constexpr int shift_length = 3;  // the wait of another kernel beside Sum f64, 256M
};

/// SegmentSum, 64M, on each shape of segments.
template <std::size_t ItemBytes, std::size_t ValueBytes>
struct SegmentTuning {
  static constexpr int threads = ValueBytes <= 128 ? 256 : ValueBytes <= 512 ? 64 : 32;
  static constexpr int blocks_per_multiprocessor = ValueBytes <= 4 ? 4 : ValueBytes <= 8 ? 3 : 2;
  static constexpr int lane_items = items_within(64, larger(ItemBytes, ValueBytes / 2));
  static constexpr int least_share = lane_items * warp_size;  // in steps of the path
  static constexpr int most_blocks = 2048;
  // Up to this many segments, none longer than this, each goes to one warp, and warps need not meet.
  static constexpr int few_segments = 4 * threads;
  static constexpr int short_segment = 4 * least_share;
};

/// SegmentSum and SegmentMax of Rows, 1.3M to 100M.
template <std::size_t ItemBytes, std::size_t ValueBytes>
struct RowTuning {
  static constexpr int threads = ValueBytes <= 128 ? 256 : 64;
  static constexpr int blocks_per_multiprocessor = larger(ItemBytes, ValueBytes) <= 8 ? 6 : 2;
  static constexpr int batch = smaller(8, items_within(64, ItemBytes));  // the items that a thread reads at once
  static constexpr int longest = 4 * batch * threads;

  /// Else the walk's vector loads are faster on a large input.
  CASK_HOST_DEVICE static bool keeps_memory_busy(Index length) {
    return ItemBytes >= 4 && ItemBytes <= 8 && length >= batch;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
