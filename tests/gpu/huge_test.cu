// Counts around 2^31 and past 2^32.
#include "huge.cuh"

#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/segment.cuh>
#include <cask/select.cuh>

namespace test {
namespace {

using u8 = std::uint8_t;

void check_reductions(Index n) {
  const DeviceArray<u8> array(n);
  const u8* in = array.get();
  fill(array.get(), n, [=] __device__(Index i) { return i == n - 1 ? 3 : 1; });
  const cask::HostResult<Index> total, index;
  const cask::HostResult<u8> greatest;
  ASSERT_OK(cask::Sum(in, total, n));
  ASSERT_OK(cask::ArgMax(in, greatest, index, n));
  EXPECT_EQ(total.value(), n + 2);
  EXPECT_EQ(index.value(), n - 1);

  const DeviceArray<Index> offsets{0, 0, 1, n}, sums(3);
  ASSERT_OK(cask::SegmentSum(in, sums.get(), static_cast<const Index*>(offsets.get()), 3));
  EXPECT_EQ(sums.read(), (std::vector<Index>{0, 1, n + 1}));
}

void check_scans(Index n) {
  const DeviceArray<u8> array(n), results(n);
  const u8* in = array.get();
  u8* const out = results.get();
  fill(array.get(), n, [] __device__(Index i) { return i % 251 == 0 ? 1 : 0; });
  ASSERT_OK(cask::InclusiveSum(in, out, n));
  EXPECT_TRUE(holds_for_all(n, [=] __device__(Index i) { return out[i] == static_cast<u8>(i / 251 + 1); }));

  const DeviceArray<Index> offsets{0, 251, n};
  ASSERT_OK(cask::SegmentInclusiveSum(in, out, static_cast<const Index*>(offsets.get()), 2));
  EXPECT_TRUE(holds_for_all(n, [=] __device__(Index i) { return out[i] == static_cast<u8>(i < 251 ? 1 : i / 251); }));

  ASSERT_OK(cask::SegmentSum(in, out, cask::Rows(1), n));
  EXPECT_TRUE(holds_for_all(n, [=] __device__(Index i) { return out[i] == in[i]; }));
}

void check_selects(Index n) {
  const DeviceArray<u8> array(n);
  u8* const items = array.get();
  const DeviceArray<Index> count{n};
  fill(items, n, [] __device__(Index i) { return i; });
  ASSERT_OK(cask::Unique(static_cast<const u8*>(items), items, count.get(), cask::DeviceCount(count.get(), n + 5)));
  EXPECT_EQ(count.at(0), n);
  EXPECT_TRUE(holds_for_all(n, [=] __device__(Index i) { return items[i] == static_cast<u8>(i); }));

  const DeviceArray<u8> values(2);
  const DeviceArray<Index> lengths(2);
  fill(items, n, [=] __device__(Index i) { return i == n - 1 ? 1 : 0; });
  ASSERT_OK(cask::RunLengthEncode(static_cast<const u8*>(items), values.get(), lengths.get(), count.get(), n));
  EXPECT_EQ(lengths.read(), (std::vector<Index>{n - 1, 1}));
  ASSERT_OK(cask::Nonzero(static_cast<const u8*>(items), lengths.get(), count.get(), n));
  EXPECT_EQ(lengths.at(0), n - 1);
}

TEST_P(Huge, Reductions) { check_reductions(GetParam()); }
TEST_P(Huge, Scans) { check_scans(GetParam()); }
TEST_P(Huge, Selects) { check_selects(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Counts, Huge, testing::Values((Index{1} << 31) - 1, Index{1} << 31, (Index{1} << 32) + 1));

}  // namespace
}  // namespace test
