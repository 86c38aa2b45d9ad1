#include <cask/segment.cuh>
#include <cmath>
#include <numeric>

#include "jobs/segment_reduce.hpp"

namespace test::segment_reduce_jobs {
namespace {

void compose_through_iterators(Job& job) {
  const Segments<ByOffsetIterator, Affine> segments(job);
  const Affine init{7, 9};
  const auto results = segments.each([&](Span span) { return composition_of(segments.items, span, init); });
  job.call = [in = backwards_input(job, segments.items), out = backwards_output(job, results), by = segments.argument,
              init, count = segments.count](const auto& options) {
    return cask::SegmentReduce(in, out, by, count, Compose{}, init, options);
  };
}

const Register jobs{
    {"SegmentSum_float", sum<ByOffsets<int>, float>},
    {"SegmentSum_float_rows", sum<ByRows, float>},
    {"SegmentSum_float_ranges", sum<ByRanges, float>},
    {"SegmentSum_float_strided", sum<ByStridedRows, float>},
    {"SegmentSum_u8_to_int", sum<ByOffsets<std::uint64_t>, std::uint8_t, int>},
    {"SegmentSum_large", sum<ByOffsets<int>, Large>},
    {"SegmentMin_double", extreme<false, ByOffsets<int>, double>},
    {"SegmentMax_short_rows", extreme<true, ByRows, short>},
    {"SegmentArgMin_float", arg_extreme<false, ByOffsets<int>, float>},
    {"SegmentArgMax_int_ranges", arg_extreme<true, ByRanges, int>},
    {"SegmentReduce_iterators", compose_through_iterators},
};

cudaError_t segment_sums(const DeviceArray<float>& in, const DeviceArray<float>& out, const DeviceArray<int>& offsets) {
  return cask::SegmentSum(static_cast<const float*>(in.get()), out.get(), static_cast<const int*>(offsets.get()),
                          out.size());
}

TEST(SegmentReduce, RangesMayHaveGapsAndBeEmpty) {
  const DeviceArray<float> in{9, 8, 7, 6, 5, 4, 3, 2}, out(3);
  const DeviceArray<int> begins{1, 4, 5};
  const DeviceArray<Index> ends{4, 4, 7};
  const cask::Ranges<const int*, const Index*> ranges(begins.get(), ends.get());
  ASSERT_OK(cask::SegmentSum(static_cast<const float*>(in.get()), out.get(), ranges, 3));
  EXPECT_EQ(out.read(), (std::vector<float>{21, 0, 7}));
}

TEST(SegmentReduce, OneRowMayHaveAnyStride) {
  const DeviceArray<float> in{1, 2, 3}, out(1);
  ASSERT_OK(cask::SegmentSum(static_cast<const float*>(in.get()), out.get(), cask::Rows(3).stride(Index{1} << 62), 1));
  EXPECT_EQ(out.at(0), 6);
}

TEST(SegmentReduce, AnItemFindsItsRowAtAnyIndex) {
  constexpr Index last = std::numeric_limits<Index>::max();
  std::mt19937_64 random(11);
  for (int bits = 0; bits < 63; ++bits) {
    const Index power = Index{1} << bits;
    for (const Index length : {power, power + 1, power + (power - 1), power + static_cast<Index>(random() % power)}) {
      const cask::detail::Divisor divisor(length);
      const Index last_start = last / length * length, any = static_cast<Index>(random() >> 1);
      for (const Index index : {Index{0}, length - 1, length, any, last_start - 1, last_start, last})
        ASSERT_EQ(divisor.quotient_of(index), index / length) << index << " / " << length;
    }
  }
}

TEST(SegmentReduce, AMillionEmptySegmentsAreOrdinary) {
  std::vector<int> offsets(simulated ? 100001 : 1000001, 2);
  offsets.front() = 1;
  offsets.back() = 4;
  std::vector<float> expected(offsets.size() - 1, 0);
  expected.front() = 2;
  expected.back() = 7;
  const DeviceArray<float> in{1, 2, 3, 4}, out(expected.size());
  ASSERT_OK(segment_sums(in, out, DeviceArray<int>(offsets)));
  EXPECT_TRUE(out.read() == expected);
}

TEST(SegmentReduce, TinyRowsMayHaveAnyLength) {
  constexpr int rows = 2500;
  std::vector<float> items(9 * rows), sums(rows);
  std::iota(items.begin(), items.end(), 0.0F);
  const DeviceArray<float> in(items), out(rows);
  for (int length = 1; length <= 9; ++length) {
    for (int row = 0; row < rows; ++row)
      sums[row] = std::accumulate(items.begin() + row * length, items.begin() + (row + 1) * length, 0.0F);
    ASSERT_OK(cask::SegmentSum(static_cast<const float*>(in.get()), out.get(), cask::Rows(length), rows));
    EXPECT_TRUE(out.read() == sums) << length;
  }
}

TEST(SegmentReduce, UnevenSegmentsAreCutAmongBlocks) {
  const Job::Maker makers[] = {sum<ByOffsets<int>, float>, arg_extreme<true, ByRanges, int>, compose_through_iterators};
  std::uint64_t seed = 0;
  for (const Job::Maker maker : makers) {
    for (const int shape : {3, 4, 5}) {
      const Job job(maker, {++seed, simulated ? 70001 : 5000011, shape, shape == 5});
      ASSERT_OK(job.run({}));
      EXPECT_TRUE(job.is_right()) << "seed " << seed;
    }
  }
}

TEST(SegmentReduce, LongRowsAreSharedAmongBlocksWithEitherKindOfCount) {
  for (const Index capacity : {0, 1 << 20}) {
    for (const int shape : {4, 5}) {
      Case from{7, simulated ? 70001 : 5000011, shape};
      from.capacity = capacity;
      const Job job(sum<ByStridedRows, float>, from);
      ASSERT_OK(job.run({}));
      EXPECT_TRUE(job.is_right());
    }
  }
}

TEST(SegmentReduce, FloatBitsRepeat) {
  std::vector<float> items(simulated ? 30000 : 3000000);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = std::sin(static_cast<float>(i)) * 1e3F;
  const DeviceArray<float> in(items), out(3);
  const DeviceArray<int> offsets{0, 17, 20000, static_cast<int>(items.size())};
  ASSERT_OK(segment_sums(in, out, offsets));
  const std::vector<float> first = out.read();
  for (int run = 0; run < 10; ++run) {
    ASSERT_OK(segment_sums(in, out, offsets));
    EXPECT_EQ(out.read(), first);
  }
}

TEST(SegmentReduce, OffsetsOutOfOrderEndTheCallAndDebugNamesTheFirst) {
  std::mt19937_64 random(5);
  for (const int segments : {9, 5000}) {
    std::vector<int> offsets(segments + 1);
    std::iota(offsets.begin(), offsets.end(), 10);
    offsets[7] = 0;
    for (int k = 8; k < segments; ++k) offsets[k] = static_cast<int>(random() % 20000);
    offsets.back() = 20000;
    const DeviceArray<float> in(std::vector<float>(20000, 1)), out(segments);
    const DeviceArray<int> bad(offsets);
    EXPECT_OK(segment_sums(in, out, bad));
    EXPECT_OK(cudaDeviceSynchronize());

    const DebugMode debug;
    EXPECT_REFUSED(segment_sums(in, out, bad), "cask::SegmentSum: offsets[6] and offsets[7] are out of order");
  }
}

TEST(SegmentReduce, AWorkspaceMeasuredForShortRowsServesLongOnes) {
  constexpr int length = 9000;
  const DeviceArray<int> items(std::vector<int>(length, 1)), out{0};
  const int* const in = items.get();
  std::size_t bytes = 0;
  ASSERT_OK(cask::SegmentSum(in, out.get(), cask::Rows(16), length, cask::Options().measure(&bytes)));
  const DeviceArray<char> workspace(bytes);
  for (const int each : {16, length}) {
    ASSERT_OK(cask::SegmentSum(in, out.get(), cask::Rows(each), 1, cask::Options().workspace(workspace.get(), bytes)));
    EXPECT_EQ(out.at(0), each);
  }
}

TEST(SegmentReduce, RefusesOffsetsOnTheHostAndNegativeRows) {
  const DeviceArray<float> array(4), out(1);
  const float* in = array.get();
  const int offsets[] = {0, 4};
  EXPECT_REFUSED(cask::SegmentSum(in, out.get(), cask::Rows(-1), 1), "Rows has length -1");
  if (reads_host_memory()) return;
  EXPECT_REFUSED(cask::SegmentSum(in, out.get(), offsets, 1),
                 "cask::SegmentSum: offsets points to host memory; copy it");
}

}  // namespace
}  // namespace test::segment_reduce_jobs
