// The radix passes, and the counting passes. A large capacity selects them for few items too.
#include <cask/sort.cuh>

#include "support/sorting.hpp"
#include "support/tuned.hpp"

namespace test {
namespace {

using u64 = std::uint64_t;

constexpr Index capacity = 1100000;

class RadixSort : public testing::Test {
  const Tuned without_others_{
      "small_tile_items=0,bucket_items=0,narrow_bucket_items=0,bare_bucket_items=0,counting_items=0"};
};

/// Sorts in a workspace, and checks the result.
template <class Key, bool Pairs>
void sort_and_check(const std::vector<Key>& keys, bool in_place, const RandomOrder<Key>& order) {
  const auto n = static_cast<Index>(keys.size());
  const std::vector<Index> sorting = sorting_indices(keys, {0, n}, order);
  std::vector<int> values(n);
  std::iota(values.begin(), values.end(), 0);
  Job job([](Job&) {}, {1, n, 0, true, false, in_place});
  const auto k = job.through(keys, permuted(keys, sorting));
  [[maybe_unused]] const auto v = job.through(values, Pairs ? permuted(values, sorting) : std::vector<int>{});
  const cask::DeviceCount count(job.input(std::vector<Index>{n}), std::max(n, capacity));
  job.call = [&](const cask::Options& options) {
    if constexpr (Pairs)
      return cask::RadixSortPairs(k.first, k.second, v.first, v.second, count, order.argument(), options);
    else
      return cask::RadixSort(k.first, k.second, count, order.argument(), options);
  };

  std::size_t bytes = 0;
  EXPECT_OK(job.run(cask::Options().measure(&bytes)));
  const DeviceArray<char> workspace(bytes);
  EXPECT_OK(job.run(cask::Options().workspace(workspace.get(), bytes)));
  EXPECT_TRUE(job.is_right());
}

/// Key i has the bits `formula(i, random)`. It is sorted both ways, and once in place.
template <class Key, bool Pairs = false, class Formula>
void expect_sorted(Formula formula, Index n = simulated ? 40003 : 300007) {
  Job source([](Job&) {}, {static_cast<u64>(n)});
  std::vector<Key> keys(n);
  for (Index i = 0; i < n; ++i) keys[i] = key_from_bits<Key>(formula(static_cast<u64>(i), source.random()));
  RandomOrder<Key> order;
  for (const bool in_place : {false, true}) {
    order.descending = in_place;
    SCOPED_TRACE(in_place ? "in place" : "to another array");
    sort_and_check<Key, Pairs>(keys, in_place, order);
  }
}

u64 any_bits(u64, u64 random) { return random; }

TEST_F(RadixSort, OfEvenlySpreadKeys) {
  expect_sorted<int>(any_bits);
  expect_sorted<int>(any_bits, 5000);
}

TEST_F(RadixSort, OfRepeatedSkewedAndSpecialKeys) {
  expect_sorted<int>([](u64 i, u64 random) { return i < 4600 ? 0 : random; });
  expect_sorted<int>([](u64, u64 random) { return random % 256 * 0x01010000U | random >> 48; });
  expect_sorted<int>([](u64 i, u64) { return std::mt19937(i / 200)(); }, 40003);
  expect_sorted<int>([](u64, u64 random) { return random & random >> 16 & random >> 32; });
  expect_sorted<int>([](u64, u64) { return 42; });
  expect_sorted<double>(any_bits);
  expect_sorted<float>([](u64 i, u64 random) { return i % 9000 < 40 ? random << 31 : random >> 34; });
  expect_sorted<float, true>([](u64, u64 random) { return random % 3 == 0 ? random : random << 31; });
}

TEST_F(RadixSort, KeysInOrderOrAlmostSoComeOutRight) {
  for (const Index swapped : {-1, 0, 31, 8159, 16319, 40001}) {
    std::vector<int> keys(40003);
    for (Index i = 0; i < 40003; ++i) keys[i] = static_cast<int>((i - 20000) * 70001);
    if (swapped >= 0) std::swap(keys[swapped], keys[swapped + 1]);
    RandomOrder<int> order;
    sort_and_check<int, false>(keys, false, order);
    sort_and_check<int, true>(keys, swapped == 0, order);
  }
}

TEST_F(RadixSort, ABitRangeTakesNoMorePassesThanItsBitsNeed) {
  const DeviceArray<int> keys{0x3f01, 0x1020, 0x0310}, sorted(3), count{3};
  CountingAllocator allocator;
  ASSERT_OK(cask::RadixSort(static_cast<const int*>(keys.get()), sorted.get(), cask::DeviceCount(count.get(), capacity),
                            cask::ascending.bits(4, 12), cask::Options().allocator(allocator)));
  EXPECT_EQ(sorted.read(), (std::vector<int>{0x1020, 0x0310, 0x3f01}));
  EXPECT_LT(allocator.most_bytes, capacity * sizeof(int) / 4) << "one pass takes no copy of the keys";
}

TEST_F(RadixSort, ThreePassesWorkInPlace) {
  for (const int begin : {0, 7}) {
    Job job([](Job&) {}, {1, 20011, 0, false, false, true});
    const auto keys = hard_keys<int>(job, job.of.n, 0), values = random_items<int>(job, job.of.n);
    RandomOrder<int> order;
    order.begin = begin;
    order.end = begin + 19;
    const std::vector<Index> sorting = sorting_indices(keys, {0, job.of.n}, order);
    const auto k = job.through(keys, permuted(keys, sorting)), v = job.through(values, permuted(values, sorting));
    const cask::DeviceCount count(job.input(std::vector<Index>{job.of.n}), capacity);
    ASSERT_OK(cask::RadixSortPairs(k.first, k.second, v.first, v.second, count, order.argument()));
    EXPECT_TRUE(job.is_right());
  }
}

TEST_F(RadixSort, HardKeysInAnyOrderAndBitRange) {
  for (int shape = 0; shape < Case::shapes; ++shape) {
    Job source([](Job&) {}, {static_cast<u64>(shape)});
    const Index n = simulated ? 17001 : 200003;
    sort_and_check<int, false>(hard_keys<int>(source, n, shape), shape % 2 == 0, RandomOrder<int>(source));
    sort_and_check<u64, true>(hard_keys<u64>(source, n, shape), shape % 3 == 0, RandomOrder<u64>(source));
    sort_and_check<float, false>(hard_keys<float>(source, n, shape), shape % 2 != 0, RandomOrder<float>(source));
    sort_and_check<std::int8_t, false>(hard_keys<std::int8_t>(source, n, shape), shape < 4,
                                       RandomOrder<std::int8_t>(source));
  }
}

TEST(CountingPasses, SortFewBitsInOnePassOrTwo) {
  int shape = 0;
  for (const int bits : {0, 3, 10, 11, 18}) {
    Job source([](Job&) {}, {static_cast<u64>(bits)});
    RandomOrder<int> order(source);
    order.begin = 32 - bits - shape;
    order.end = 32 - shape;
    sort_and_check<int, true>(hard_keys<int>(source, simulated ? 17001 : 5000011, shape), shape % 2 == 0, order);
    ++shape;
  }
}

#if defined(CASK_SIMULATOR)
TEST_F(RadixSort, AGpuWithLittleSharedMemoryTakesShorterTiles) {
  const SecondDevice second(64);
  expect_sorted<int>(any_bits);
  expect_sorted<u64, true>(any_bits);
}
#endif

}  // namespace
}  // namespace test
