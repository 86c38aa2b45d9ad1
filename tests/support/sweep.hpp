// Puts "a measured workspace serves every smaller count" to counts on each side of every engine's threshold.
#pragma once

#include <cask/detail/tuning/thresholds.hpp>
#include <set>

#include "device.hpp"

namespace test {

/// Each threshold of each table, and each power of two, which the kernels' capacities are; all with their next number.
inline std::set<Index> counts_around_thresholds(Index least, Index most) {
  std::set<Index> counts;
  const auto add = [&](Index count) {
    if (count >= least && count < most) counts.insert({count, count + 1});
  };
  for (Index power = 1; power < most; power *= 2) add(power);
  for (const auto& table : {cask::detail::hopper_thresholds(), cask::detail::safe_thresholds()}) {
    for (const auto& range : cask::detail::threshold_ranges) add(table.*range.member);
  }
  return counts;
}

/// Notes how much a call asks for, and gives nothing, so that the call launches nothing.
struct AskedAllocator {
  std::size_t asked = 0;

  cudaError_t allocate(void**, std::size_t bytes, cudaStream_t) {
    asked = bytes;
    return cudaErrorNotSupported;
  }
  static cudaError_t deallocate(void*, std::size_t, cudaStream_t) { return cudaSuccess; }
};

/// `call(count, options)` makes the call. It may refuse a count that is too large for its types, which ends the sweep.
inline void expect_measure_to_serve_smaller_counts(
    Index least, Index most, const std::function<cudaError_t(Index, const cask::Options&)>& call) {
  std::size_t most_needed = 0;
  int swept = 0;
  bool may_ask = true;
  for (const Index count : counts_around_thresholds(least, most)) {
    std::size_t measured = 0;
    if (call(count, cask::Options().measure(&measured)) != cudaSuccess) break;
    AskedAllocator allocator;
    // A call that asks for nothing runs, which at a large capacity takes long.
    if (measured != 0 && may_ask && call(count, cask::Options().allocator(allocator)) == cudaSuccess)
      may_ask = count < 4096;
    EXPECT_GE(measured, std::max(most_needed, allocator.asked)) << "at " << count;
    most_needed = std::max({most_needed, allocator.asked, measured});
    ++swept;
  }
  EXPECT_GT(swept, 0);
}

}  // namespace test
