// Bincount, Histogram and CountingSort: the calls that put items into numbered bins.
#include <cask/histogram.cuh>
#include <cask/sort.cuh>
#include <cmath>

#include "jobs/histogram.hpp"

namespace test {
namespace {

using namespace histogram_jobs;

void histogram_of_integers_through_iterators(Job& job) {
  const auto items = random_items<short>(job, job.of.n);
  const int bins = 1 + static_cast<int>(job.of.seed * 7 % 999), low = -40000, high = 30001;
  std::vector<int> counts(bins);
  for (const short item : items) {
    if (item <= high) ++counts[std::min((item - low) * bins / (high - low), bins - 1)];
  }
  job.call = [in = backwards_input(job, items), out = backwards_output(job, counts), bins, low, high,
              count = job.count(job.of.n)](const auto& options) {
    return cask::Histogram(in, out, count, bins, low, high, options);
  };
}

const Register jobs{
    {"Bincount", bincount<int, int>},
    {"Histogram_iterators", histogram_of_integers_through_iterators},
    {"Histogram_float", histogram_of_floats<float>},
    {"CountingSort", counting_sort<int, int>},
};

TEST(Histogram, TheFirstUseOfALargeKernelLeavesTheCallersErrorPending) {
  const DeviceArray<std::uint16_t> items{7, 49999, 7};  // no other test has this type
  const DeviceArray<int> counts(50000);
  void* too_much = nullptr;
  ASSERT_EQ(cudaMalloc(&too_much, std::size_t{1} << 60), cudaErrorMemoryAllocation);
  ASSERT_OK(cask::Bincount(items.get(), counts.get(), 3, 50000));
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  EXPECT_EQ(counts.at(7), 2);
  EXPECT_EQ(counts.at(49999), 1);
}

TEST(Histogram, BoundsMayBeAsWideAsTheirTypes) {
  constexpr Index most = std::numeric_limits<Index>::max();
  constexpr double largest = std::numeric_limits<double>::max();
  const DeviceArray<Index> integers{-most - 1, -1, 0, most}, counts(2);
  ASSERT_OK(cask::Histogram(integers.get(), counts.get(), 4, 2, -most - 1, most));
  EXPECT_EQ(counts.read(), (std::vector<Index>{2, 2}));

  const DeviceArray<float> reals{-3e38F, -1, 0, std::numeric_limits<float>::infinity()};
  ASSERT_OK(cask::Histogram(static_cast<const float*>(reals.get()), counts.get(), 4, 2, -largest, largest));
  EXPECT_EQ(counts.read(), (std::vector<Index>{2, 1}));
}

TEST(Histogram, ADeviceCountMayHaveAnyCapacity) {
  const DeviceArray<float> items{1, 1, 3};
  const DeviceArray<Index> n{2}, counts(1);
  const Index capacity = simulated ? Index{1} << 33 : std::numeric_limits<Index>::max();
  ASSERT_OK(cask::Histogram(static_cast<const float*>(items.get()), counts.get(), cask::DeviceCount(n.get(), capacity),
                            1, 0, 9.0));
  EXPECT_EQ(counts.at(0), 2);
}

TEST(Histogram, RefusesNoBinsAndBadBounds) {
  const DeviceArray<float> items{1};
  const DeviceArray<Index> counts{7};
  const float* in = items.get();
  EXPECT_REFUSED(cask::Histogram(in, counts.get(), 1, 0, 0, 1.0), "num_bins is 0");
  EXPECT_REFUSED(cask::Histogram(in, counts.get(), 1, 1, 1, 1.0), "lo < hi");
  EXPECT_REFUSED(cask::Histogram(in, counts.get(), 1, 1, 0, std::nan("")), "finite");
  EXPECT_REFUSED(cask::Histogram(in, counts.get(), 1, 1, 0, HUGE_VAL), "finite");
  EXPECT_REFUSED(cask::Histogram(in, counts.get(), cask::DeviceCount(counts.get(), 1), 1, 0, 1.0),
                 "out_counts overlaps n");
  EXPECT_EQ(counts.at(0), 7);
}

}  // namespace
}  // namespace test
