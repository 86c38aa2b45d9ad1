// Bincount, Histogram and CountingSort: the calls that put items into numbered bins.
#include <cask/histogram.cuh>
#include <cask/sort.cuh>
#include <cmath>

#include "jobs/histogram.hpp"
#include "support/tuned.hpp"

namespace test::histogram_jobs {
namespace {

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
    {"HistogramByEdges", by_edges<float, double>},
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

TEST(CountingSort, TakesOnePassOrTwoOrElseSorts) {
  const int n = simulated ? 9001 : 9000011;
  for (const int buckets : {1024, 2048, simulated ? 3001 : 1 << 20, (1 << 20) + 1}) {
    Job job([](Job&) {}, {1, n});
    std::vector<int> keys(n), offsets(buckets + 1);
    for (int& key : keys) {
      key = static_cast<int>(job.random() % (buckets + 2)) - 1;
      if (key >= 0 && key < buckets) ++offsets[key + 1];
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<int> next = offsets, indices(offsets.back());
    for (int i = 0; i < n; ++i) {
      if (keys[i] >= 0 && keys[i] < buckets) indices[next[keys[i]]++] = i;
    }
    // Under such a capacity there are more tiles than each block adds up by itself.
    const cask::DeviceCount count(job.input(std::vector<int>{n}), n + (buckets % 2 == 0 ? 300000 : 0));
    ASSERT_OK(cask::CountingSort(job.input(keys), job.output(indices), job.output(offsets), count, buckets));
    EXPECT_TRUE(job.is_right()) << buckets << " buckets";
  }
}

TEST(Bincount, ManyBinsAreCountedBucketByBucket) {
  const Tuned tuned("cached_histogram_items=0");
  const int n = simulated ? 30011 : 5000011;
  for (const int bins : {60001, 1 << 20, simulated ? 2200003 : 1 << 24}) {
    for (int shape = 0; shape < (simulated && bins > 1 << 20 ? 1 : 4); ++shape) {
      Job job([](Job&) {}, {1, n, shape, shape % 2 != 0});
      std::vector<int> items(n), counts(bins);
      for (int i = 0; i < n; ++i) {
        const auto any = static_cast<int>(job.random() % (bins + 200)) - 100;
        const int choices[] = {any, bins - 1, static_cast<int>(Index{i} * bins / n), i < n / 2 ? -1 : any % 9};
        items[i] = choices[shape];
        if (items[i] >= 0 && items[i] < bins) ++counts[items[i]];
      }
      ASSERT_OK(cask::Bincount(job.input(items), job.output(counts), n, bins));
      EXPECT_TRUE(job.is_right()) << bins << " bins";
    }
  }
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

TEST(Histogram, IntegersBesideEveryEdgeFallOnTheRightSide) {
  constexpr Index low = -7;
  for (const Index width : {Index{3}, Index{1000}, (Index{1} << 32) - 1, Index{1} << 32}) {
    for (const int bins : {1, 7, 1001}) {
      std::vector<Index> items, expected(bins);
      for (Index edge = 0; edge <= bins; ++edge) {
        for (Index offset = edge * width / bins - 1; offset <= edge * width / bins + 1; ++offset) {
          items.push_back(low + offset);
          if (offset >= 0 && offset <= width) ++expected[std::min<Index>(offset * bins / width, bins - 1)];
        }
      }
      const DeviceArray<Index> in(items), counts(bins);
      ASSERT_OK(cask::Histogram(in.get(), counts.get(), items.size(), bins, low, low + width));
      EXPECT_EQ(counts.read(), expected) << bins << " bins over " << width;
    }
  }
}

TEST(Histogram, CommonAndRareKeysShareMoreBinsThanABlockHolds) {
  constexpr int bins = 100000;
  std::mt19937_64 random;
  std::vector<int> keys(simulated ? 40000 : 5000000), expected(bins);
  for (int& key : keys) ++expected[key = static_cast<int>(random() % (1 + (bins - 1) / (1 + random() % 300)))];
  const DeviceArray<int> in(keys), counts(bins);
  ASSERT_OK(cask::Bincount(static_cast<const int*>(in.get()), counts.get(), keys.size(), bins));
  EXPECT_EQ(counts.read(), expected);
}

template <class T, class Bound>
std::vector<int> histogram_of(const std::vector<double>& items, int bins, Bound low, Bound high) {
  std::vector<T> rounded;
  rounded.reserve(items.size());
  for (const double item : items) rounded.push_back(convert<T>(item));
  const DeviceArray<T> in(rounded);
  const DeviceArray<int> counts(bins);
  EXPECT_OK(cask::Histogram(static_cast<const T*>(in.get()), counts.get(), items.size(), bins, low, high));
  return counts.read();
}

// The expected counts are numpy.histogram's.
TEST(Histogram, EdgesAreRoundedToTheItemsType) {
  EXPECT_EQ(histogram_of<float>({0, 0.05, 0.1}, 2, 0.0, 0.1), (std::vector<int>{1, 2}));
  EXPECT_EQ(histogram_of<float>({0, 0.05, 0.1}, 2, 0.0F, 0.1F), (std::vector<int>{1, 2}));
  const std::vector<double> tenths = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
  EXPECT_EQ(histogram_of<float>(tenths, 8, 0.1, 0.9), (std::vector<int>{1, 1, 1, 1, 1, 1, 1, 2}));
  EXPECT_EQ(histogram_of<__half>(tenths, 8, 0.1, 0.9), (std::vector<int>{1, 1, 1, 1, 1, 1, 1, 2}));
}

template <class T>
void expect_floats_near_edges_right(double low, double high, int bins) {
  std::vector<T> edges(bins + 1, static_cast<T>(high));
  for (int i = 0; i < bins; ++i) {
    const volatile double product = i * ((high - low) / bins);  // rounded on its own
    edges[i] = static_cast<T>(low + product);
  }
  std::vector<double> items;
  std::vector<int> expected(bins);
  for (const T edge : edges) {
    const T spacing = std::max(std::abs(edges.front()), std::abs(edges.back())) * std::numeric_limits<T>::epsilon();
    for (const int steps : {-40, -20, -9, -3, -1, 0, 1, 3, 9, 20, 40}) {
      const T item = edge + static_cast<T>(steps) * spacing;
      items.push_back(item);
      if (item < edges.front() || item > edges.back()) continue;
      ++expected[std::upper_bound(edges.begin(), edges.end() - 1, item) - edges.begin() - 1];
    }
  }
  EXPECT_EQ(histogram_of<T>(items, bins, low, high), expected) << low << " to " << high;
}

TEST(Histogram, FloatsBesideEveryEdgeFallOnTheRightSide) {
  for (const auto& [low, high] : {std::pair{-4.0, 4.1}, {0.1, 0.7}, {1000.3, 1007.0}, {-1e-30, 3e-30}, {-3e38, 3e38}}) {
    expect_floats_near_edges_right<float>(low, high, 301);
    expect_floats_near_edges_right<double>(low, high, 301);
  }
}

TEST(Histogram, BinsThatAreFinerThanTheItemsStayExact) {
  const std::vector<int> counts = histogram_of<__half>({0.75, 1}, 8192, 0.0, 1.0);
  EXPECT_EQ(counts[6144] + counts[8191], 2);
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
}  // namespace test::histogram_jobs
