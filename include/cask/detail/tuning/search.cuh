// The shape of a search's blocks.
#pragma once

#include <cask/detail/simt/chunk.cuh>
#include <cask/detail/tuning/thresholds.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// LowerBound, 16M needles.
struct SearchTuning {
  static constexpr int threads = with_callers_code(1024);
  static constexpr int top_bytes = 128 << 10, hinted_bytes = 192 << 10;
  static constexpr int walk_keys = 4096;  // the longest stretch in which a batch of needles does without the tree
  static constexpr int cached_bytes = 40 << 20;    // a larger level would only push the others out of the L2 cache
  static constexpr Index hinted_needles = 5;       // times halving_needles: fewer do not repay the loading of hints
  static constexpr Index short_table_needles = 3;  // likewise, for a table that the L1 cache holds
  static constexpr Index short_table_bytes = 128 << 10;
  static constexpr Index most_keys_for_a_needle = 32;  // with more, building the index costs more than it saves
};

/// A thread has an odd number of items, so that neighbours start in different banks. SetUnion, 16M.
template <std::size_t KeyBytes>
struct SetTuning {
  static constexpr int threads = 256, blocks_per_multiprocessor = KeyBytes <= 4 ? 5 : 3;
  static constexpr int items = KeyBytes <= 4 ? 23 : KeyBytes <= 8 ? 11 : KeyBytes <= 16 ? 7 : 3;
  using Layout = Chunk<items, 1>;
  static constexpr std::size_t input_bytes = KeyBytes, moved_bytes = 3 * KeyBytes;

  CASK_HOST_DEVICE static Index ahead_bytes(const Thresholds&) { return 0; }
};

/// BucketOffsets.
struct BucketStartsTuning {
  static constexpr int search_lanes = 8;
  static constexpr Index few_buckets = 16 << 10;     // up to here each is searched for, however few the keys
  static constexpr Index keys_worth_a_search = 128;  // reading so many takes as long as one search
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
