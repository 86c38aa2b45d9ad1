// Sorts and histograms of more items than 32 bits count, and segments of every class in one call.
#include <cask/histogram.cuh>
#include <cask/segment.cuh>
#include <cask/sort.cuh>

#include "huge.cuh"

namespace test {
namespace {

using u8 = std::uint8_t;

void check_sorts(Index n) {
  const DeviceArray<u8> array(n), results(n);
  const DeviceArray<Index> counts(256), count{n};
  const u8* in = array.get();
  u8* const out = results.get();
  fill(array.get(), n, [=] __device__(Index i) { return (n - 1 - i) % 2 * 200; });
  const auto is_sorted = [=] __device__(Index i) { return out[i] == (i < (n + 1) / 2 ? 0 : 200); };

  ASSERT_OK(cask::Bincount(in, counts.get(), n, 256));
  EXPECT_EQ(counts.at(200), n / 2);
  for (const cask::Count& length : {cask::Count(n), cask::Count(cask::DeviceCount(count.get(), n))}) {
    must(cudaMemset(out, 1, n));
    ASSERT_OK(cask::RadixSort(in, out, length));
    EXPECT_TRUE(holds_for_all(n, is_sorted));
  }
  EXPECT_OK(cask::TrimPool());
}

TEST_P(Huge, SortsAndHistograms) { check_sorts(GetParam()); }

void check_many_segments(Index n) {
  const Index segments = n / 257 + 70000;  // past 2^24 at the largest n
  const DeviceArray<u8> array(segments * 257);
  const DeviceArray<Index> offsets(segments + 1);
  u8* const items = array.get();
  fill(offsets.get(), segments + 1, [] __device__(Index i) { return i * 257; });
  fill(items, segments * 257, [] __device__(Index i) { return 255 - i % 257 / 2; });
  ASSERT_OK(cask::SegmentSort(static_cast<const u8*>(items), items, segments * 257,
                              static_cast<const Index*>(offsets.get()), segments));
  EXPECT_TRUE(holds_for_all(segments * 257, [=] __device__(Index i) { return items[i] == 255 - (256 - i % 257) / 2; }));
  EXPECT_OK(cask::TrimPool());
}

TEST_P(Huge, SortsOfManySegments) { check_many_segments(GetParam()); }

void check_mixed_segments() {
  constexpr int tiny = 3000000, n = 3 * tiny + 5000 + 100000000;
  std::vector<int> offsets;
  for (int i = 0; i < tiny; ++i) offsets.insert(offsets.end(), i % 5 == 0 ? 2 : 1, 3 * i);
  offsets.insert(offsets.end(), {3 * tiny, 3 * tiny + 1000, 3 * tiny + 5000, n});
  const DeviceArray<int> bounds(offsets), array(n);
  int* const items = array.get();
  fill(items, n, [] __device__(Index i) { return -i; });
  ASSERT_OK(cask::SegmentSort(static_cast<const int*>(items), items, n, static_cast<const int*>(bounds.get()),
                              offsets.size() - 1));
  EXPECT_TRUE(holds_for_all(n, [=] __device__(Index i) {
    const Index past = i - 3 * tiny, begin = past < 0 ? i / 3 * 3
                                                      : 3 * tiny + (past < 1000   ? 0
                                                                    : past < 5000 ? 1000
                                                                                  : 5000);
    const Index end = past < 0 ? begin + 3 : past < 1000 ? begin + 1000 : past < 5000 ? begin + 4000 : n;
    return items[i] == -(end - 1 - (i - begin));
  }));
}

TEST(SegmentSort, OneCallMixesEmptyTinyAndHugeSegments) { check_mixed_segments(); }

}  // namespace
}  // namespace test
