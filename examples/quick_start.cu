// A sum, sums by segment and a select, each in one call.
#include <cask/reduce.cuh>
#include <cask/segment.cuh>
#include <cask/select.cuh>

#include "common.hpp"

int main() {
#if defined(CASK_SIMULATOR)
  std::puts("There is no GPU here, so this runs on cask's CPU simulator.");
#endif
  const Managed<int> items({3, 1, 4, 1, 5, 9, 2, 6}), offsets({0, 3, 3, 8}), flags({1, 0, 1, 0, 0, 1, 0, 0});
  const Managed<int> sums(3), kept(8);
  const cask::HostResult<int> total, count;  // reading one waits for its call

  check(cask::Sum(items.data(), total, 8));
  check(cask::SegmentSum(items.data(), sums.data(), offsets.data(), 3));
  check(cask::FlaggedSelect(items.data(), flags.data(), kept.data(), count, 8));
  check(cudaDeviceSynchronize());

  std::printf("Sum %d; SegmentSum %d %d %d; FlaggedSelect kept %d\n", total.value(), sums[0], sums[1], sums[2],
              count.value());
  expect(total.value() == 31, "Sum");
  expect(sums.first(3) == std::vector<int>{8, 0, 23}, "SegmentSum");
  expect(kept.first(count.value()) == std::vector<int>{3, 4, 9}, "FlaggedSelect");
}
