// Bincount, Histogram and CountingSort: the calls that put items into numbered bins.
#include <cask/histogram.cuh>
#include <cask/sort.cuh>
#include <cmath>

#include "support/sorting.hpp"

namespace test {
namespace {

/// A number of bins by the case's shape, and keys of which a few fall outside them, on either side.
struct Binned {
  explicit Binned(Job& job) : keys(job.of.n) {
    const int choices[Case::shapes] = {200, 1, 256, 257, 5000, 70000, 7, 200};
    bins = choices[job.of.shape];
    counts.resize(bins);
    for (int& key : keys) {
      key = job.of.shape == 7 ? 42 : static_cast<int>(job.random() % (bins + 2)) - 1;
      if (key >= 0 && key < bins) ++counts[key];
    }
  }

  std::vector<int> keys, counts;
  int bins;
};

void bincount(Job& job) {
  const Binned binned(job);
  job.call = [in = job.input(binned.keys), out = job.output(binned.counts), bins = binned.bins,
              count = job.count(job.of.n)](const auto& options) {
    return cask::Bincount(in, out, count, bins, options);
  };
}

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

void histogram_of_floats(Job& job) {
  auto items = random_items<float>(job, job.of.n);
  for (Index i = 5; i < job.of.n; i += 11) items[i] = std::nanf("");
  std::vector<Index> counts(4);
  for (const float item : items) {
    if (item >= -4 && item <= 6) ++counts[std::min(static_cast<int>((item + 4) / 2.5F), 3)];
  }
  job.call = [in = job.input(items), out = job.output(counts), count = job.count(job.of.n)](const auto& options) {
    return cask::Histogram(in, out, count, 4, -4, 6.0, options);
  };
}

void counting_sort(Job& job) {
  const Binned binned(job);
  std::vector<int> offsets(binned.bins + 1), indices;
  std::partial_sum(binned.counts.begin(), binned.counts.end(), offsets.begin() + 1);
  for (const Index i : sorting_indices(binned.keys, {0, job.of.n}, std::less<>{})) {
    if (binned.keys[i] >= 0 && binned.keys[i] < binned.bins) indices.push_back(static_cast<int>(i));
  }
  job.call = [in = job.input(binned.keys), out = job.output(indices), groups = job.output(offsets), bins = binned.bins,
              count = job.count(job.of.n)](const auto& options) {
    return cask::CountingSort(in, out, groups, count, bins, options);
  };
}

const Register jobs{
    {"Bincount", bincount},
    {"Histogram_iterators", histogram_of_integers_through_iterators},
    {"Histogram_float", histogram_of_floats},
    {"CountingSort", counting_sort},
};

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
