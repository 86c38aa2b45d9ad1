// Sorts of any type: by comparison, with large values, and through iterators.
#include <cask/sort.cuh>
#include <set>

#include "support/sorting.hpp"

#if defined(CASK_SIMULATOR)
#include "support/failures.hpp"
#endif

namespace test {
namespace {

using Wide = Bundle<unsigned, 5>;

struct ByRemainder {
  unsigned divisor;

  template <class T, int Count>
  __host__ __device__ bool operator()(const Bundle<T, Count>& a, const Bundle<T, Count>& b) const {
    return a.parts[0] % divisor < b.parts[0] % divisor;
  }
};

/// Half the cases with a count on the device have a capacity that calls for the engine of the longest inputs.
cask::Count count_for_any_engine(Job& job, Index n) {
  if (!job.of.device_count || job.of.shape % 2 != 0) return job.count(n);
  return cask::DeviceCount(job.input(std::vector<Index>{n}), std::max<Index>(n, 1100000));
}

ByRemainder random_less(Job& job) { return {job.random() % 2 == 0 ? 7U : 1000003U}; }

void merge_keys(Job& job) {
  const auto keys = random_items<ThreeBytes>(job, job.of.n);
  const ByRemainder less = random_less(job);
  job.call = [arrays = job.through(keys, permuted(keys, sorting_indices(keys, {0, job.of.n}, less))), less,
              count = count_for_any_engine(job, job.of.n)](const auto& options) {
    return cask::MergeSort(arrays.first, arrays.second, count, less, options);
  };
}

template <class Key>
void merge_pairs(Job& job) {
  const auto keys = random_items<Key>(job, job.of.n);
  const auto values = random_items<short>(job, job.of.n);
  const ByRemainder less = random_less(job);
  const auto indices = sorting_indices(keys, {0, job.of.n}, less);
  job.call = [k = job.through(keys, permuted(keys, indices)), v = job.through(values, permuted(values, indices)), less,
              count = count_for_any_engine(job, job.of.n)](const auto& options) {
    return cask::MergeSortPairs(k.first, k.second, v.first, v.second, count, less, options);
  };
}

void radix_through_iterators(Job& job) {
  const auto keys = hard_keys<double>(job, job.of.n, job.of.shape);
  const auto values = random_items<Wide>(job, job.of.n);
  const RandomOrder<double> order(job);
  const auto indices = sorting_indices(keys, {0, job.of.n}, order);
  job.call = [in = backwards_input(job, keys), out = backwards_output(job, permuted(keys, indices)),
              v = job.through(values, permuted(values, indices)), count = count_for_any_engine(job, job.of.n),
              order = order.argument()](const auto& options) {
    return cask::RadixSortPairs(in, out, v.first, v.second, count, order, options);
  };
}

/// The values are read from a copy, and the keys may need one too.
void radix_with_iterator_values(Job& job) {
  const auto keys = hard_keys<int>(job, job.of.n, job.of.shape), values = random_items<int>(job, job.of.n);
  const auto indices = sorting_indices(keys, {0, job.of.n}, std::less<>{});
  job.call = [k = job.through(keys, permuted(keys, indices)), in = backwards_input(job, values),
              out = job.output(permuted(values, indices)), count = job.count(job.of.n)](const auto& options) {
    return cask::RadixSortPairs(k.first, k.second, in, out, count, options);
  };
}

/// Values of an odd size and alignment.
[[maybe_unused]] void radix_with_three_bytes(Job& job) {
  const auto keys = hard_keys<int>(job, job.of.n, job.of.shape);
  const auto values = random_items<ThreeBytes>(job, job.of.n);
  const auto indices = sorting_indices(keys, {0, job.of.n}, std::less<>{});
  job.call = [k = job.through(keys, permuted(keys, indices)), v = job.through(values, permuted(values, indices)),
              count = count_for_any_engine(job, job.of.n)](const auto& options) {
    return cask::RadixSortPairs(k.first, k.second, v.first, v.second, count, options);
  };
}

const Register jobs_of_sort_any{
    {"RadixSortPairs_iterator_values", radix_with_iterator_values},
    {"MergeSort_three_bytes", merge_keys},
    {"MergeSortPairs_wide_short", merge_pairs<Wide>},
#if !defined(CASK_SIMULATOR)  // the engines are the same, and the simulator's time is short
    {"MergeSortPairs_two_words_short", merge_pairs<Bundle<unsigned, 2>>},
    {"MergeSortPairs_large_short", merge_pairs<Bundle<unsigned, 12>>},
    {"RadixSortPairs_three_bytes", radix_with_three_bytes},
#endif
    {"RadixSortPairs_iterators", radix_through_iterators},
};

/// Notes the pairs that it is shown, in a sum that does not depend on their order.
struct Watched {
  unsigned* pairs;

  __device__ bool operator()(int a, int b) const {
    atomicAdd(pairs, static_cast<unsigned>(a) * 0x9e3779b1U ^ static_cast<unsigned>(b));
    return a < b;
  }
};

// The sample decides which keys meet. Were it fixed, an input that is unlucky once would be slow in every replay.
TEST(Sort, EachReplayOfAGraphTakesAnotherSample) {
  constexpr int n = 17000;
  std::vector<int> keys(n);
  std::iota(keys.begin(), keys.end(), 0);
  const DeviceArray<int> in(keys), out(n);
  const DeviceArray<unsigned> pairs{0};
  const Stream stream;
  const Graph graph(stream, [&] { EXPECT_OK(cask::MergeSort(in.get(), out.get(), n, Watched{pairs.get()}, stream)); });
  std::set<unsigned> sums;
  for (int replay = 0; replay < 3; ++replay) {
    pairs.write({0});
    graph.launch(stream);
    stream.wait();
    sums.insert(pairs.at(0));
  }
  EXPECT_EQ(sums.size(), 3U);
  EXPECT_EQ(out.read(), keys);
}

TEST(MergeSort, LargeArraysAreStableToo) {
#if defined(CASK_SIMULATOR)
  const SecondDevice second(64);  // so that few items are many
#endif
  for (std::uint64_t seed = 0; seed < 2; ++seed) {
    const Job job(merge_keys, {seed, simulated ? 100003 : 5000011, 1, true, false, seed != 0});
    ASSERT_OK(job.run({}));
    EXPECT_TRUE(job.is_right());
  }
}

#if defined(CASK_SIMULATOR)
// With little shared memory, these few items go to the radix passes and to the merge passes.
TEST(Sort, EnginesOfLongArraysReportTheFailureOfEachCudaCall) {
  const SecondDevice second(64);
  const Stream stream;
  expect_each_failure_reported(Job(radix_with_iterator_values, {1, 17000, 1}), stream);
  for (const bool device_count : {false, true})
    expect_each_failure_reported(Job(merge_keys, {1, 17000, 1, false, device_count, true}), stream);
}
#endif

}  // namespace
}  // namespace test
