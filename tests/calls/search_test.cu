// Searches, merges and set operations.
#include <cask/merge.cuh>
#include <cask/search.cuh>
#include <cmath>

#include "jobs/search.hpp"
#include "support/tuned.hpp"

namespace test::search_jobs {
namespace {

const Register jobs{
    {"LowerBound_int", search<Wanted::lower, int>},
    {"UpperBound_double", search<Wanted::upper, double, Index>},
    {"Contains_short", search<Wanted::presence, short, std::uint8_t>},
    {"BucketOffsets_int", bucket_offsets<int>},
    {"Merge_float", merge<float>},
    {"MergePairs_int_three_bytes", merge_pairs<int, ThreeBytes>},
    {"SetUnion_float", set_operation<Kept::either, float>},
    {"SetIntersection_float", set_operation<Kept::both, float>},
    {"SetDifference_float", set_operation<Kept::first_alone, float>},
};

TEST(Search, ManyNeedlesGoThroughATree) {
  const Tuned tuned("halving_needles=0");
#if defined(CASK_SIMULATOR)
  const SecondDevice second(64);  // its top is small, so that these tables have levels below it
#endif
  std::uint64_t seed = 0;
  for (const char* name : {"LowerBound_int", "UpperBound_double", "Contains_short"}) {
    for (const Index n : {1, 700, 40003, simulated ? 160007 : 9000011}) {
      for (int round = 0; round < (simulated && n > 50000 ? 1 : 4); ++round) {
        Case from = Case::random(seed++, 1);
        from.seed = n > 50000 ? 4 * seed + 3 : seed;
        from.n = n;
        const Job job(Job::makers().at(name), from);
        ASSERT_OK(job.run({}));
        EXPECT_TRUE(job.is_right()) << name;
      }
    }
  }
}

TEST(Search, NeedlesMayBeInOrderForAWhile) {
  const Tuned tuned("halving_needles=0");
#if defined(CASK_SIMULATOR)
  const SecondDevice second(64);
#endif
  constexpr int n = 140001, count = 30001;
  Job job([](Job&) {}, {3, n});
  std::vector<int> table(n), needles(count), lower(count), upper(count);
  for (int i = 0; i < n; ++i) table[i] = i - i % 3;
  for (int i = 0, needle = -50; i < count; ++i) {
    needle += static_cast<int>(job.random() % (i / 3000 % 3 * 6 + 2));  // and in the end it passes the table
    needles[i] = job.random() % 1500 == 0 ? static_cast<int>(job.random() % n) : needle;
    lower[i] = static_cast<int>(std::lower_bound(table.begin(), table.end(), needles[i]) - table.begin());
    upper[i] = static_cast<int>(std::upper_bound(table.begin(), table.end(), needles[i]) - table.begin());
  }
  const int *const sorted = job.input(table), *const wanted = job.input(needles);
  ASSERT_OK(cask::LowerBound(sorted, n, wanted, job.output(lower), count));
  ASSERT_OK(cask::UpperBound(sorted, n, wanted, job.output(upper), count));
  EXPECT_TRUE(job.is_right());
}

TEST(Search, ManyBucketsMayBeEmptyOrCrowded) {
  constexpr int buckets = 17001;
  for (const int n : {0, 300, 50001, 2200000}) {
    Job job([](Job&) {}, {4, n});
    std::vector<int> keys(n), offsets(buckets + 1);
    for (int i = 0; i < n; ++i) keys[i] = static_cast<int>(std::pow(2.0 * i / n - 1, 5) * 9000) + 8500;
    for (int bucket = 0; bucket <= buckets; ++bucket)
      offsets[bucket] = static_cast<int>(std::lower_bound(keys.begin(), keys.end(), bucket) - keys.begin());
    ASSERT_OK(cask::BucketOffsets(job.input(keys), job.output(offsets), job.count(n), buckets));
    EXPECT_TRUE(job.is_right()) << n;
  }
}

struct ByFirstPart {
  template <class T>
  __host__ __device__ bool operator()(const T& a, const T& b) const {
    return b.parts[0] < a.parts[0];
  }
};

template <class T>
void expect_comparison_to_serve(Index n) {
  Job job([](Job&) {}, {5, n});
  auto table = random_items<T>(job, n), needles = random_items<T>(job, n / 4);
  std::stable_sort(table.begin(), table.end(), ByFirstPart{});
  std::vector<int> places;
  places.reserve(needles.size());
  for (const T& needle : needles)
    places.push_back(
        static_cast<int>(std::upper_bound(table.begin(), table.end(), needle, ByFirstPart{}) - table.begin()));
  ASSERT_OK(cask::UpperBound(backwards_input(job, table), n, job.input(needles), job.output(places), needles.size(),
                             ByFirstPart{}));

  std::stable_sort(needles.begin(), needles.end(), ByFirstPart{});
  std::vector<T> kept;
  std::set_union(table.begin(), table.end(), needles.begin(), needles.end(), std::back_inserter(kept), ByFirstPart{});
  ASSERT_OK(cask::SetUnion(job.input(table), n, backwards_input(job, needles), needles.size(), job.output(kept),
                           cask::discard, ByFirstPart{}));
  EXPECT_TRUE(job.is_right());
}

TEST(Search, TakesAnyItemsWithAComparison) {
  const Tuned tuned("halving_needles=0");
  expect_comparison_to_serve<Bundle<short, 4>>(20011);
  expect_comparison_to_serve<Bundle<unsigned char, 12>>(9001);
  expect_comparison_to_serve<Large>(3001);
}

TEST(Search, KeysNeedOnlyTheAlignmentOfTheirType) {
  using Key = Bundle<short, 4>;
  constexpr int n = 3000, shorts = 4 * n;
  for (const int shift : {0, 1, 4}) {
    std::vector<short> both(shift + shorts), merged(shift + shorts);
    for (int i = 0; i < shorts; ++i) {
      merged[shift + i] = static_cast<short>(shorts - i);
      both[shift + i / 4 % 2 * shorts / 2 + i / 8 * 4 + i % 4] = merged[shift + i];
    }
    const DeviceArray<short> in(both), out(std::vector<short>(both.size()));
    const auto* const keys = reinterpret_cast<const Key*>(in.get() + shift);
    ASSERT_OK(cask::SetUnion(keys, n / 2, keys + n / 2, n / 2, reinterpret_cast<Key*>(out.get() + shift), cask::discard,
                             ByFirstPart{}));
    EXPECT_EQ(out.read(), merged);
  }
}

TEST(Search, ArraysThatAreNotSortedStayWithinTheOutputs) {
  const Tuned tuned("halving_needles=0");
  constexpr int n = 40003;
  Job job([](Job&) {}, {9, n});
  const int *const a = job.input(random_items<int>(job, n)), *const b = job.input(random_items<int>(job, n));
  const DeviceArray<int> places(n), merged(2 * std::size_t{n}), count(1);
  ASSERT_OK(cask::LowerBound(a, n, b, places.get(), n));
  for (const int place : places.read()) ASSERT_TRUE(place >= 0 && place <= n);
  ASSERT_OK(cask::Merge(a, n, b, n, merged.get()));
  ASSERT_OK(cask::SetUnion(a, n, b, n, merged.get(), count.get()));
  ASSERT_OK(cask::SetDifference(a, n, b, n, places.get(), count.get()));
  EXPECT_LE(count.at(0), n);
  ASSERT_OK(cask::BucketOffsets(a, places.get(), n, n - 1));
  for (const int place : places.read()) ASSERT_TRUE(place >= 0 && place <= n);
}

TEST(Search, AnIntersectionNeedsRoomForTheShorterArrayAlone) {
  const DeviceArray<int> unsorted{1, 0, 1}, one{1}, out{7, 7}, count(1);
  ASSERT_OK(cask::SetIntersection(unsorted.get(), 3, one.get(), 1, out.get(), count.get()));
  EXPECT_LE(count.at(0), 1);
  EXPECT_EQ(out.at(1), 7);
  ASSERT_OK(cask::SetIntersection(unsorted.get(), 3, one.get(), 0, static_cast<int*>(nullptr), count.get()));
  EXPECT_EQ(count.at(0), 0);
}

TEST(Search, RefusesOutputsThatOverlapOrAreTooNarrow) {
  const DeviceArray<int> array(600);
  const DeviceArray<std::uint8_t> narrow(1);
  const int* const in = array.get();
  EXPECT_REFUSED(cask::Merge(in, 100, in + 100, 100, array.get() + 150), "out overlaps b");
  EXPECT_REFUSED(cask::LowerBound(in, 256, in, narrow.get(), 1), "may have to hold 256");
  EXPECT_REFUSED(cask::SetUnion(in, 200, in + 200, 100, array.get() + 300, narrow.get()), "may have to hold 300");
  EXPECT_REFUSED(cask::UpperBound(in, 1, in, array.get() + 9, -1), "num_needles is -1");
}

}  // namespace
}  // namespace test::search_jobs
