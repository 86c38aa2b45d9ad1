// The shape of a histogram's blocks. They are the same on every GPU, and were chosen on the H200 by the benchmark rows
// that the comments name.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Bincount, 64M, from 200 to 50,000 bins.
template <std::size_t ItemBytes, bool RunsCallersCode>
struct HistogramTuning {
  static constexpr int threads = RunsCallersCode ? with_callers_code(1024) : 1024;
  static constexpr int batch = 4;  // the vectors that a thread reads at once
  static constexpr int most_counters = 56 << 10;
  static constexpr int cached_bins = 4096;           // where not all fit
  static constexpr int most_copied_counters = 8192;  // beyond this, adding up copies costs more than they save
  static constexpr int most_cleared_bins = 4096;     // by the kernel itself; for more, a launch is faster
};

/// Bincount, 100M, from 100,000 to 16M bins.
struct PartitionTuning {
  static constexpr int few_buckets = 64, most_buckets = 512;  // up to the first, no two lanes meet at a counter
  static constexpr int most_bucket_shift = 15;
  static constexpr int tile_weight = 16;                // in items: Bincount, one hot key, 16M bins
  static constexpr Index batch_items = Index{1} << 27;  // which bounds the scratch
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
