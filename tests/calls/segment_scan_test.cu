#include <cask/segment.cuh>

#include "jobs/segment_scan.hpp"

namespace test {
namespace {

using namespace segment_scan_jobs;

const Register jobs{
    {"SegmentInclusiveSum_float", sum<true, ByOffsets<int>, float>},
    {"SegmentInclusiveSum_u8_rows", sum<true, ByRows, std::uint8_t>},
    {"SegmentInclusiveSum_three_bytes", sum<true, ByOffsetIterator, ThreeBytes>},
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
}  // namespace test
