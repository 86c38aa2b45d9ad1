#include <cask/segment.cuh>

#include "jobs/segment_sort.hpp"
#include "support/sweep.hpp"

namespace test::segment_sort_jobs {
namespace {

const Register jobs{
    {"SegmentSort_int", keys_alone<ByOffsets<int>, int>},
    {"SegmentSort_int_rows", keys_alone<ByRows, int>},
    {"SegmentSort_i8_ranges", keys_alone<ByRanges, std::int8_t>},
    {"SegmentSortPairs_u64_int", pairs<ByRanges, std::uint64_t, int>},
    {"SegmentArgSort_float", arg_sort<ByOffsets<Index>, float>},
    {"SegmentArgSort_float_rows", arg_sort<ByRows, float>},
    {"SegmentTopK_float", top_k<ByOffsets<Index>, float>},
    {"SegmentTopK_float_rows", top_k<ByRows, float>},
};

TEST(SegmentSort, AWorkspaceMeasuredForRowsServesFewerOfThemAndAShorterArray) {
  const auto check = [](auto key, Index length) {
    const auto bytes_for = [&](Index n, Index rows) {
      std::size_t bytes = 0;
      const decltype(key)* const keys = nullptr;
      const cask::DeviceCount count(static_cast<const int*>(nullptr), rows);
      must(cask::SegmentArgSort(keys, static_cast<int*>(nullptr), n, cask::Rows(length), count,
                                cask::Options().measure(&bytes)));
      return bytes;
    };
    for (Index n = length / 2; n < 5 * length; n += length / 4) {
      for (Index rows = 2; rows < 6; ++rows) {
        SCOPED_TRACE(testing::Message() << rows << " rows of " << length << " in " << n);
        EXPECT_LE(bytes_for(n, rows - 1), bytes_for(n, rows));
        EXPECT_LE(bytes_for(n - length / 4, rows), bytes_for(n, rows));
      }
    }
  };
  for (const Index length : {100, 1000, 5000, 10000, 200000, 3000000}) {
    check(float{}, length);
    check(std::int8_t{}, length);
  }
}

TEST(SegmentSort, AMeasuredWorkspaceServesEveryShorterArray) {
  constexpr Index most = 5 << 20;
  const DeviceArray<float> keys(most);
  const DeviceArray<int> indices(most), offsets(1000);
  const float* const in = keys.get();
  const int* const bounds = offsets.get();
  expect_measure_to_serve_smaller_counts(1, most, [&](Index n, const cask::Options& options) {
    return cask::SegmentArgSort(in, indices.get(), n, bounds, 999, options);
  });
  for (const Index length : {300, 9000, 1100000}) {
    expect_measure_to_serve_smaller_counts(1, most / length, [&](Index rows, const cask::Options& options) {
      return cask::SegmentArgSort(in, indices.get(), rows * length, cask::Rows(length), rows, options);
    });
  }
}

// Few segments all get blocks, of one shape or two, and more start with warps.
TEST(SegmentSort, AnyNumberOfSegmentsMayHaveEveryClass) {
  std::mt19937_64 random(9);
  for (const int count : {2, 132, 133, 512, 513}) {
    std::vector<int> offsets{0};
    for (int k = 0; k < count; ++k) {
      const int lengths[] = {8193, 0, 2049, 257};
      offsets.push_back(offsets.back() + (count - k <= 4 ? lengths[count - k - 1] : k % 9 == 0 ? k % 40 : 0));
    }
    std::vector<int> keys(offsets.back());
    for (int& key : keys) key = static_cast<int>(random() % 1000);
    std::vector<int> sorted = keys;
    for (int k = 0; k < count; ++k) std::sort(sorted.begin() + offsets[k], sorted.begin() + offsets[k + 1]);
    Job job([](Job&) {}, {});
    ASSERT_OK(cask::SegmentSort(job.input(keys), job.output(sorted), keys.size(), job.input(offsets), count));
    EXPECT_TRUE(job.is_right()) << count;
  }
}

TEST(SegmentSort, RangesAreSortedInPlaceAndTheirGapsLeftAlone) {
  const DeviceArray<std::int8_t> items{9, 8, 7, 6, 5, 4, 3, 2};
  const DeviceArray<int> begins{1, 4, 5};
  const DeviceArray<Index> ends{4, 4, 7};
  const cask::Ranges<const int*, const Index*> ranges(begins.get(), ends.get());
  ASSERT_OK(cask::SegmentSort(static_cast<const std::int8_t*>(items.get()), items.get(), 8, ranges, 3));
  EXPECT_EQ(items.read(), (std::vector<std::int8_t>{9, 6, 7, 8, 5, 3, 4, 2}));
}

TEST(SegmentSort, OffsetsOutOfOrderOrRangeEndTheCallAndDebugNamesTheFirst) {
  constexpr int n = 30000;
  std::vector<int> keys(n);
  for (int i = 0; i < n; ++i) keys[i] = i * 7919 % 65521;
  const DeviceArray<int> items(keys), offsets{0, 20000, n + 1, 5, 29000, 100, 25000, 9, 3000, 1, 700, 0, n};
  const auto sort = [&] {
    return cask::SegmentSort(static_cast<const int*>(items.get()), items.get(), n,
                             static_cast<const int*>(offsets.get()), 12);
  };
  EXPECT_OK(sort());
  EXPECT_OK(cudaDeviceSynchronize());
  const DebugMode debug;
  EXPECT_REFUSED(sort(), "offsets[1] and offsets[2]");
}

TEST(SegmentSort, AWorkspaceForRowsServesAnArrayThatCutsThemShort) {
  const DeviceArray<int> items(std::vector<int>(1000, 1)), rows{10};
  const auto sort = [&](cask::Count n, const cask::Options& options) {
    return cask::SegmentSort(static_cast<const int*>(items.get()), items.get(), n, cask::Rows(100),
                             cask::DeviceCount(rows.get(), 10), options);
  };
  std::size_t bytes = 0;
  ASSERT_OK(sort(1000, cask::Options().measure(&bytes)));
  const DeviceArray<char> workspace(bytes);
  EXPECT_OK(sort(550, cask::Options().workspace(workspace.get(), bytes)));
  EXPECT_REFUSED(sort(cask::DeviceCount(items.get(), 1000), {}), "overlaps n");
}

TEST(SegmentSort, RefusesRowsThatDoNotFitTheArray) {
  const DeviceArray<int> items(10);
  EXPECT_REFUSED(cask::SegmentSort(static_cast<const int*>(items.get()), items.get(), 10, cask::Rows(4), 3),
                 "3 rows of 4 items do not fit");
}

}  // namespace
}  // namespace test::segment_sort_jobs
