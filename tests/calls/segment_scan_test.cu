#include <cask/segment.cuh>

#include "jobs/segment_scan.hpp"

namespace test::segment_scan_jobs {
namespace {

template <bool Inclusive, class Form>
void compose(Job& job) {
  const Segments<Form, Affine> segments(job);
  static constexpr Affine init{7, 9};
  std::vector<Affine> results = segments.background(job, segments.items);
  for (const Span& span : segments.layout.spans)
    running_compositions(segments.items, span, Inclusive ? nullptr : &init, results);
  job.call = [arrays = job.through(segments.items, results), by = segments.argument,
              count = segments.count](const auto& options) {
    if constexpr (Inclusive)
      return cask::SegmentInclusiveScan(arrays.first, arrays.second, by, count, Compose{}, options);
    else
      return cask::SegmentExclusiveScan(arrays.first, arrays.second, by, count, Compose{}, init, options);
  };
}

/// Adds, so that a second visit would show.
struct AddSegment {
  int* items;
  __device__ void operator()(Index segment, Index index) const { items[index] += static_cast<int>(segment) + 1; }
};

void for_each(Job& job) {
  const Segments<ByRows, int> segments(job);
  std::vector<int> visited(segments.items.size(), Job::poison<int>());
  int number = 0;
  for (const Span& span : segments.layout.spans) {
    ++number;
    for (Index i = span.begin; i < span.end; ++i) visited[i] += number;
  }
  job.call = [visit = AddSegment{job.output(visited)}, by = segments.argument,
              count = segments.count](const auto& options) { return cask::SegmentForEach(by, count, visit, options); };
}

const Register jobs{
    {"SegmentInclusiveScan_affine", compose<true, ByOffsets<int>>},
    {"SegmentExclusiveScan_affine_ranges", compose<false, ByRanges>},
    {"SegmentForEach_rows", for_each},
    {"SegmentIds", fill<ByOffsets<int>, int, true>},
    {"SegmentFill_ranges", fill<ByRanges, ThreeBytes>},
    {"SegmentInclusiveSum_float", sum<true, ByOffsets<int>, float>},
    {"SegmentInclusiveSum_u8_rows", sum<true, ByRows, std::uint8_t>},
    {"SegmentInclusiveSum_three_bytes", sum<true, ByOffsetIterator, ThreeBytes>},
    {"SegmentInclusiveSum_float_strided", sum_of_strided_rows<true, float>},
    {"SegmentExclusiveSum_i64", sum<false, ByOffsets<Index>, Index>},
    {"SegmentExclusiveSum_int_ranges", sum<false, ByRanges, int>},
};

cudaError_t scan_in_place(const DeviceArray<float>& items, const std::vector<int>& offsets) {
  const DeviceArray<int> on_device(offsets);
  return cask::SegmentInclusiveSum(static_cast<const float*>(items.get()), items.get(),
                                   static_cast<const int*>(on_device.get()), offsets.size() - 1);
}

TEST(SegmentScan, AMillionEmptySegmentsAreOrdinary) {
  std::vector<int> offsets(1000001, 3);
  offsets.front() = 1;
  offsets.back() = 5;
  const DeviceArray<float> items{1, 2, 3, 4, 5, 6};
  ASSERT_OK(scan_in_place(items, offsets));
  EXPECT_EQ(items.read(), (std::vector<float>{1, 2, 5, 4, 9, 6}));
}

#if defined(CASK_SIMULATOR)  // where so few items give a warp more than a row
TEST(SegmentIds, AWarpMayPassTheEndsOfSeveralLongRows) {
  constexpr int length = 66000, rows = 47;
  simulator::hardware().multiprocessors = 1;
  const SecondDevice second(64);
  const DeviceArray<int> out(length * rows);
  ASSERT_OK(cask::SegmentIds(out.get(), cask::Rows(length), rows));
  std::vector<int> expected;
  for (int row = 0; row < rows; ++row) expected.insert(expected.end(), length, row);
  EXPECT_TRUE(out.read() == expected);
}
#endif

TEST(SegmentScan, UnevenRangesAreCutAmongBlocks) {
  const Job::Maker makers[] = {compose<false, ByRanges>, sum<false, ByRanges, int>};
  std::uint64_t seed = 0;
  for (const Job::Maker maker : makers) {
    for (const int shape : {3, 4, 5}) {
      Case from{++seed, simulated ? 70001 : 5000011, shape};
      from.in_place = shape != 5;
      const Job job(maker, from);
      ASSERT_OK(job.run({}));
      EXPECT_TRUE(job.is_right()) << "seed " << seed;
    }
  }
}

// Warps take whole segments, one or several, unless a parcel of them is heavy. Each call leaves the state for the next.
TEST(SegmentScan, LightSegmentsAndHeavyOnesTakeTurns) {
  std::mt19937_64 random(7);
  for (const int count : {1, 20, 600, simulated ? 2000 : 100000}) {
    for (const int longest : {1400, 3072, 3073, 9000}) {
      std::vector<int> offsets{5};
      for (int k = 0; k < count; ++k)
        offsets.push_back(offsets.back() + (k == count / 2 ? longest : static_cast<int>(random() % 7)));
      std::vector<float> items(offsets.back() + 3);
      for (float& item : items) item = static_cast<float>(random() % 9);
      std::vector<float> sums = items;
      for (int k = 0; k < count; ++k) std::partial_sum(&items[offsets[k]], &items[offsets[k + 1]], &sums[offsets[k]]);
      const DeviceArray<float> array(items);
      ASSERT_OK(scan_in_place(array, offsets));
      EXPECT_TRUE(array.read() == sums) << count << " segments of up to " << longest;
    }
  }
}

TEST(SegmentScan, StridedRowsAreScannedInPlaceOnlyWithoutGaps) {
  const DeviceArray<float> items{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const DeviceArray<int> two{2};
  const float* const in = items.get();
  const auto apart = cask::Rows(2).stride(5);
  EXPECT_REFUSED(cask::SegmentInclusiveSum(in, items.get(), apart, 2), "out overlaps in's rows");
  EXPECT_REFUSED(cask::SegmentInclusiveSum(in, items.get(), apart, cask::DeviceCount(two.get(), 2)), "out overlaps");
  EXPECT_REFUSED(cask::SegmentInclusiveSum(in, items.get() + 6, apart, 2), "out overlaps in's rows");
  EXPECT_REFUSED(cask::SegmentInclusiveSum(in, items.get() + 7, cask::Rows(2).stride(1), 2), "stride 1");
  ASSERT_OK(cask::SegmentInclusiveSum(in, items.get() + 7, apart, 2));
  ASSERT_OK(cask::SegmentInclusiveSum(in, items.get(), cask::Rows(2).stride(2), 2));
  EXPECT_EQ(items.read(), (std::vector<float>{1, 3, 3, 7, 5, 6, 7, 1, 3, 6, 13}));
}

TEST(SegmentScan, OffsetsOutOfOrderEndTheCall) {
  std::mt19937_64 random(3);
  std::vector<int> offsets(3000);
  for (int& offset : offsets) offset = static_cast<int>(random() % 20000);
  offsets.front() = 0;
  const DeviceArray<float> items(std::vector<float>(20000, 1));
  EXPECT_OK(scan_in_place(items, offsets));
  EXPECT_OK(cudaDeviceSynchronize());
}

}  // namespace
}  // namespace test::segment_scan_jobs
