// The radix passes, and the counting passes. A large capacity selects them for few items too.
#include <cask/sort.cuh>

#include "support/sorting.hpp"
#include "support/tuned.hpp"

namespace test {
namespace {

using cask::detail::RadixProgress;
using u64 = std::uint64_t;

constexpr Index capacity = 1100000;

class RadixSort : public testing::Test {
  const Tuned without_others_{
      "small_tile_items=0,bucket_items=0,narrow_bucket_items=0,bare_bucket_items=0,counting_items=0"};
};

enum class Route : std::uint8_t { all_digits, shortcut, bucket_too_long, finish_gave_up };

/// Sorts in a workspace, which starts with a copy of the count and then the sort's progress, checks the result, and
/// returns the route taken.
template <class Key, bool Pairs>
Route sort_and_check(const std::vector<Key>& keys, bool in_place, const RandomOrder<Key>& order) {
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
  RadixProgress progress{};
  copy_bytes(&progress, workspace.get() + cask::detail::scratch_alignment, sizeof progress);
  if (progress.bucket_too_long != 0) return Route::bucket_too_long;
  if (progress.finish_gave_up != 0) return Route::finish_gave_up;
  return progress.top_digits != 0 ? Route::shortcut : Route::all_digits;
}

/// Key i has the bits `formula(i, random)`. It is sorted both ways, and once in place.
template <class Key, bool Pairs = false, class Formula>
void expect_route(Route expected, Formula formula, Index n = simulated ? 40003 : 300007) {
  Job source([](Job&) {}, {static_cast<u64>(n)});
  std::vector<Key> keys(n);
  for (Index i = 0; i < n; ++i) keys[i] = key_from_bits<Key>(formula(static_cast<u64>(i), source.random()));
  RandomOrder<Key> order;
  for (const bool in_place : {false, true}) {
    order.descending = in_place;
    EXPECT_EQ((sort_and_check<Key, Pairs>(keys, in_place, order)), expected) << "in place: " << in_place;
  }
}

u64 any_bits(u64, u64 random) { return random; }

TEST_F(RadixSort, EvenlySpreadKeysTakeTheShortcut) {
  expect_route<int>(Route::shortcut, any_bits);
  expect_route<int>(Route::shortcut, any_bits, 5000);
}

TEST_F(RadixSort, RepeatedSkewedAndSpecialKeysDoNot) {
  expect_route<int>(Route::all_digits, [](u64 i, u64) { return std::mt19937(i / 200)(); }, 40003);
  expect_route<int>(Route::all_digits, [](u64, u64 random) { return random & random >> 16 & random >> 32; });
  expect_route<int>(Route::all_digits, [](u64, u64) { return 42; });
  expect_route<double>(Route::all_digits, any_bits);
  expect_route<float>(Route::all_digits, [](u64 i, u64 random) { return i % 9000 < 40 ? random << 31 : random >> 34; });
  expect_route<float, true>(Route::all_digits, [](u64, u64 random) { return random % 3 == 0 ? random : random << 31; });
}

#if !defined(CASK_SIMULATOR)  // in fewer keys, the same copies fail other tests of the counts
TEST_F(RadixSort, OneCommonKeyIsSeenBeforeItOverfillsABucket) {
  expect_route<int>(Route::all_digits, [](u64 i, u64 random) { return i < 4600 ? 0 : random; }, 8000009);
  expect_route<int>(Route::shortcut, [](u64 i, u64 random) { return i < 2000 ? 0 : random; }, 8000009);
}
#endif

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

TEST_F(RadixSort, DigitsThatOnlyLookIndependentAreFoundOut) {
  expect_route<int>(
      Route::bucket_too_long, [](u64, u64 random) { return random % 4 * 0x01010000U | random >> 48; }, 40003);
  // The second digit follows from the first, so each bucket's keys crowd into a few bins.
  const auto few_clusters = [](u64, u64 random) { return random % 256 * 0x01010000U | random >> 48; };
  expect_route<int>(Route::shortcut, few_clusters, 20011);  // a few chunks are sorted slowly
  if (simulated) expect_route<int>(Route::finish_gave_up, few_clusters, 240011);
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
  expect_route<int>(Route::shortcut, any_bits);
  expect_route<u64, true>(Route::all_digits, any_bits);
}
#endif

}  // namespace
}  // namespace test
