// The engine of the longest sorts. A large capacity selects it for few items too.
#include <cask/sort.cuh>

#include "support/sorting.hpp"

namespace test {
namespace {

using cask::detail::RadixProgress;
using u64 = std::uint64_t;

constexpr Index capacity = 1100000;  // and in place five times that, for the longer tiles

enum class Route : std::uint8_t { all_digits, shortcut, bucket_too_long, finish_gave_up };

/// Sorts in a workspace, which starts with the sort's progress, checks the result, and returns the route taken.
template <class Key, bool Pairs>
Route sort_and_check(const std::vector<Key>& keys, bool in_place, const RandomOrder<Key>& order) {
  const auto n = static_cast<Index>(keys.size());
  const std::vector<Index> sorting = sorting_indices(keys, {0, n}, order);
  std::vector<int> values(n);
  std::iota(values.begin(), values.end(), 0);
  Job job([](Job&) {}, {1, n, 0, true, false, in_place});
  const auto k = job.through(keys, permuted(keys, sorting));
  [[maybe_unused]] const auto v = job.through(values, Pairs ? permuted(values, sorting) : std::vector<int>{});
  const cask::DeviceCount count(job.input(std::vector<Index>{n}), std::max(n, in_place ? 5 * capacity : capacity));
  job.call = [&](const cask::Options& options) {
    if constexpr (Pairs)
      return cask::RadixSortPairs(k.first, k.second, v.first, v.second, count, order.argument(), options);
    else
      return cask::RadixSort(k.first, k.second, count, order.argument(), options);
  };

  std::size_t bytes = 0;
  EXPECT_OK(job.run(cask::Options().measure(&bytes)));
  const DeviceArray<RadixProgress> workspace(bytes / sizeof(RadixProgress) + 1);
  EXPECT_OK(job.run(cask::Options().workspace(workspace.get(), bytes)));
  EXPECT_TRUE(job.is_right());
  const RadixProgress progress = workspace.at(0);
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
u64 finite_double(u64, u64 random) { return random & ~(u64{1} << 62); }

TEST(RadixSort, EvenlySpreadKeysTakeTheShortcut) {
  expect_route<int>(Route::shortcut, any_bits);
  expect_route<int>(Route::shortcut, any_bits, 5000);
  expect_route<double>(Route::shortcut, finite_double);
  expect_route<u64, true>(Route::shortcut, any_bits);
  expect_route<double, true>(Route::shortcut,
                             [](u64 i, u64 random) { return i % 9000 < 2 ? i << 63 : finite_double(i, random); });
  expect_route<u64, true>(Route::shortcut, [](u64, u64 random) { return random >> 13; });
}

TEST(RadixSort, RepeatedSkewedAndSpecialKeysDoNot) {
  expect_route<int>(Route::all_digits, [](u64 i, u64) { return std::mt19937(i / 200)(); }, 40003);
  expect_route<int>(Route::all_digits, [](u64, u64 random) { return random & random >> 16 & random >> 32; });
  expect_route<int>(Route::all_digits, [](u64, u64) { return 42; });
  expect_route<double>(Route::all_digits, any_bits);
  expect_route<float>(Route::all_digits, [](u64 i, u64 random) { return i % 9000 < 40 ? random << 31 : random >> 34; });
  expect_route<float, true>(Route::all_digits, [](u64, u64 random) { return random % 3 == 0 ? random : random << 31; });
}

#if !defined(CASK_SIMULATOR)  // in fewer keys, the same copies fail other tests of the counts
TEST(RadixSort, OneCommonKeyIsSeenBeforeItOverfillsABucket) {
  expect_route<int>(Route::all_digits, [](u64 i, u64 random) { return i < 4600 ? 0 : random; }, 8000009);
  expect_route<int>(Route::shortcut, [](u64 i, u64 random) { return i < 2000 ? 0 : random; }, 8000009);
}
#endif

TEST(RadixSort, OnePassTakesNoCopyOfTheKeys) {
  const DeviceArray<int> keys{0x301, 0x102, 0x200}, sorted(3), count{3};
  CountingAllocator allocator;
  ASSERT_OK(cask::RadixSort(static_cast<const int*>(keys.get()), sorted.get(), cask::DeviceCount(count.get(), capacity),
                            cask::ascending.bits(8, 16), cask::Options().allocator(allocator)));
  EXPECT_EQ(sorted.read(), (std::vector<int>{0x102, 0x200, 0x301}));
  EXPECT_LT(allocator.most_bytes, capacity * sizeof(int) / 4);
}

TEST(RadixSort, KeysInOrderOrAlmostSoComeOutRight) {
  for (const Index swapped : {-1, 0, 31, 8159, 16319, 40001}) {
    std::vector<int> keys(40003);
    for (Index i = 0; i < 40003; ++i) keys[i] = static_cast<int>((i - 20000) * 70001);
    if (swapped >= 0) std::swap(keys[swapped], keys[swapped + 1]);
    RandomOrder<int> order;
    sort_and_check<int, false>(keys, false, order);
    sort_and_check<int, true>(keys, swapped == 0, order);
  }
}

TEST(RadixSort, DigitsThatOnlyLookIndependentAreFoundOut) {
  const auto four_tops = [](u64, u64 random) { return random % 4 * 0x0101010100000000U | random >> 32; };
  expect_route<u64, true>(Route::bucket_too_long, four_tops, 40003);

  // The top half of the bits follows from the bucket's, so each bucket's keys crowd into one bin.
  const auto few_clusters = [](u64, u64 random) { return random % 256 * 0x0101010100000000U | random >> 32; };
  expect_route<u64>(Route::shortcut, few_clusters, 20011);  // a few chunks are sorted slowly
  if (simulated) expect_route<u64>(Route::finish_gave_up, few_clusters, 120011);
}

TEST(RadixSort, HardKeysInAnyOrderAndBitRange) {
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

TEST(RadixSort, IndicesSurviveTheShortcut) {
  const Job job(Job::makers().at("ArgSort_i64"), {7, 1048579});
  ASSERT_OK(job.run({}));
  EXPECT_TRUE(job.is_right());
}

#if defined(CASK_SIMULATOR)
TEST(RadixSort, AGpuWithLittleSharedMemoryTakesShorterTiles) {
  const SecondDevice second(64);
  expect_route<int>(Route::shortcut, any_bits);
  expect_route<u64, true>(Route::all_digits, any_bits);
}
#endif

}  // namespace
}  // namespace test
