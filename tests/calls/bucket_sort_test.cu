// The engine for millions of items, on fewer.
#include <cask/sort.cuh>

#include "jobs/sort.hpp"
#include "support/tuned.hpp"

namespace test::sort_jobs {
namespace {

using u64 = std::uint64_t;
constexpr const char* one_level = "read_all_items=0,small_tile_items=0,small_sample_items=0,sample_items=0";
constexpr Index items = simulated ? 14009 : 700001;

void expect_right(Job::Maker maker, const Case& from) {
  const Job job(maker, from);
  ASSERT_OK(job.run({}));
  EXPECT_TRUE(job.is_right());
}

/// Its parameter is the number of levels.
class BucketSort : public testing::TestWithParam<int> {
 protected:
  const Tuned without_sample_sorts{one_level}, levels{GetParam() == 1 ? "" : "one_level_items=0"};
};

TEST_P(BucketSort, MatchesTheCpuOnHardKeys) {
  const Job::Maker makers[] = {pairs<u64, int>, pairs<float, int>, keys_alone<int>, arg_sort<float>};
  for (int i = 0; i < Case::shapes * (simulated ? 1 : 4); ++i) {
    Case from = Case::random(i + 100 * GetParam(), 1);
    from.n = items;
    from.shape = i % Case::shapes;
    expect_right(makers[(i + i / Case::shapes + GetParam()) % 4], from);
  }
}

TEST_P(BucketSort, TakesAnyCountUnderItsCapacity) {
  for (const Index n : {0, 1, 33, 1000, 5000}) {
    Case from{static_cast<u64>(n) + 1, n};
    from.capacity = GetParam() == 1 ? 2000000 : 9000000;
    expect_right(pairs<float, int>, from);
  }
}

TEST_P(BucketSort, LargeValuesFollowTheirPositions) {
  for (const bool in_place : {false, true})
    expect_right(pairs<float, Bundle<int, 3>>, {3, items / 3, 2, true, false, in_place});
}

/// Sorts pairs whose key i is `formula(i, random)`, with buckets of this share of a block on average.
template <class Formula>
void expect_sorted(int levels, int mean_percent, Index n, Formula formula) {
  using namespace cask::detail;
  Job job([](Job&) {}, {static_cast<u64>(n), n, 0, false, false, mean_percent % 2 == 0});
  std::vector<u64> keys(n);
  for (Index i = 0; i < n; ++i) keys[i] = formula(static_cast<u64>(i), job.random());
  const std::vector<Index> sorting = sorting_indices(keys, {0, n}, std::less<>{});
  const auto k = job.through(keys, permuted(keys, sorting));
  int* const positions = job.output(std::vector<int>(sorting.begin(), sorting.end()));
  Invocation call("test", {});
  ASSERT_OK(run_steps(call, [&](Steps& steps) {
    const auto sort =
        make_sort_job(steps, radix_order<u64>({}), arrays_to_sort(k.first, k.second, OwnIndices{}, positions), {n});
    using Engine = cask::detail::BucketSort<typename decltype(sort)::Columns>;
    BucketShape shape = Engine::shape(steps, levels);
    shape.mean_items = shape.capacity * mean_percent / 100;
    shape.wave = 1;
    if (mean_percent == 57) shape.many_buckets = 1;  // so the finish first takes the keys for evenly spread
    Engine::enqueue(steps, sort, shape);
  }));
  EXPECT_TRUE(job.is_right());
}

TEST_P(BucketSort, BucketsThatDoNotFitAreMerged) {
  expect_sorted(GetParam(), 111, 13001, [](u64, u64 random) { return random % 3000; });
  expect_sorted(GetParam(), 550, 31001, [](u64, u64 random) { return random % 700; });
}

TEST_P(BucketSort, KeysThatTieInTheirTopBitsAreToldApart) {
#if defined(CASK_SIMULATOR)
  simulator::schedule().varies = false;  // so that atomics are served in order, and no block starts again for that
#endif
  for (const u64 clusters : {100000, 3000, 20})  // a few ties, many, and long runs of them
    expect_sorted(GetParam(), 57, 7001,
                  [=](u64, u64 random) { return random % clusters * 0x9e3779b97f4a7c15U + (random >> 54); });
  expect_sorted(GetParam(), 56, 7001,
                [](u64, u64 random) { return random % 500 << 32 | (0x40000000 + (random >> 44)); });
#if defined(CASK_SIMULATOR)
  simulator::schedule() = {};
#endif
}

TEST_P(BucketSort, KeysInOrderOrAlmostSoComeOutRight) {
  for (const u64 swapped : {0, 1, 4096, 9000})
    expect_sorted(GetParam(), 57, 9001, [=](u64 i, u64) { return i == swapped && i > 0 ? i - 1 : i + 1; });
}

#if defined(CASK_SIMULATOR)
TEST_P(BucketSort, FitsAGpuWithLessSharedMemory) {
  const SecondDevice second(99);
  expect_right(pairs<u64, int>, {4, items, 6});
}
#endif

INSTANTIATE_TEST_SUITE_P(Levels, BucketSort, testing::Values(1, 2), testing::PrintToStringParamName());

}  // namespace
}  // namespace test::sort_jobs
