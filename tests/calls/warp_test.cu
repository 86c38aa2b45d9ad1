// Warp calls, and block calls with a known size or several items from each thread.
#include <cask/block.cuh>
#include <cask/warp.cuh>

#include "support/sorting.hpp"

namespace test {
namespace {

template <class Body>
__global__ void run_in_line(Body body) {
  body(static_cast<int>(threadIdx.x));
}

template <class Body>
void expect_right(const Job& job, unsigned threads, Body body) {
  const cudaLaunchConfig_t config{1, threads, 0, nullptr, nullptr, 0};
  ASSERT_OK(cudaLaunchKernelEx(&config, run_in_line<Body>, body));
  EXPECT_TRUE(job.is_right()) << threads << " threads";
}

constexpr Affine init{7, 9};

/// The arrays of a test in which groups of `group_items` are folded: by Compose, and their shifts by sums.
struct GroupFolds {
  const Affine* in;
  Affine *inclusive, *exclusive, *totals;
  unsigned *inclusive_sums, *exclusive_sums, *sums;

  GroupFolds(Job& job, int items, int group_items) {
    const auto maps = random_items<Affine>(job, items);
    std::vector<Affine> through(items), before(items), whole(items);
    std::vector<unsigned> shifts, sums_through(items), sums_before(items), whole_sums(items);
    shifts.reserve(items);
    for (const Affine& map : maps) shifts.push_back(map.shift);
    for (Index first = 0; first < items; first += group_items) {
      const Span group{first, first + group_items};
      running_compositions(maps, group, nullptr, through);
      running_compositions(maps, group, &init, before);
      running_sums<true>(shifts, group, sums_through);
      running_sums<false>(shifts, group, sums_before);
      std::fill_n(whole.begin() + first, group_items, through[group.end - 1]);
      std::fill_n(whole_sums.begin() + first, group_items, sums_through[group.end - 1]);
    }
    in = job.input(maps);
    inclusive = job.output(through);
    exclusive = job.output(before);
    totals = job.output(whole);
    inclusive_sums = job.output(sums_through);
    exclusive_sums = job.output(sums_before);
    sums = job.output(whole_sums);
  }
};

template <int Width>
struct InWarps : GroupFolds {
  __device__ void operator()(int i) const {
    // Groups take turns, to show that each can do without the others.
    for (int turn = 0; turn < 2; ++turn) {
      if (i / Width % 2 != turn) continue;
      inclusive[i] = cask::WarpInclusiveScan<Width>(in[i], Compose{});
      exclusive[i] = cask::WarpExclusiveScan<Width>(in[i], Compose{}, Affine{7, 9});
      totals[i] = cask::WarpReduce<Width>(in[i], Compose{});
      unsigned total = 0;
      inclusive_sums[i] = cask::WarpInclusiveSum<Width>(in[i].shift, &total);
      exclusive_sums[i] = cask::WarpExclusiveSum<Width>(in[i].shift);
      sums[i] = 2 * total - cask::WarpSum<Width>(in[i].shift);
    }
  }
};

template <int Threads>
struct InABlock : GroupFolds {
  __device__ void operator()(int i) const {
    inclusive[i] = cask::BlockInclusiveScan<Threads>(in[i], Compose{});
    exclusive[i] = cask::BlockExclusiveScan<Threads>(in[i], Compose{}, Affine{7, 9});
    totals[i] = cask::BlockReduce<Threads>(in[i], Compose{});
    unsigned total = 0;
    inclusive_sums[i] = cask::BlockInclusiveSum(in[i].shift);  // calls with and without a size may follow each other
    exclusive_sums[i] = cask::BlockExclusiveSum<Threads>(in[i].shift, &total);
    sums[i] = 2 * total - cask::BlockSum<Threads>(in[i].shift);
  }
};

template <int Threads>
struct InArrays : GroupFolds {
  __device__ void operator()(int thread) const {
    const int first = 3 * thread;
    Affine through[] = {in[first], in[first + 1], in[first + 2]}, before[] = {through[0], through[1], through[2]};
    unsigned sums_through[] = {through[0].shift, through[1].shift, through[2].shift};
    unsigned sums_before[] = {through[0].shift, through[1].shift, through[2].shift};
    const Affine total = cask::BlockReduce<Threads>(through, Compose{});
    const unsigned sum = cask::BlockSum(sums_through);
    cask::BlockInclusiveScan<Threads>(through, Compose{});
    cask::BlockExclusiveScan(before, Compose{}, Affine{7, 9});
    cask::BlockInclusiveSum(sums_through);
    cask::BlockExclusiveSum<Threads>(sums_before);
    for (int i = 0; i < 3; ++i) {
      inclusive[first + i] = through[i];
      exclusive[first + i] = before[i];
      totals[first + i] = total;
      inclusive_sums[first + i] = sums_through[i];
      exclusive_sums[first + i] = sums_before[i];
      sums[first + i] = sum;
    }
  }
};

template <class Body>
void expect_folds(int threads, int items, int group_items) {
  Job job([](Job&) {}, {static_cast<std::uint64_t>(items)});
  expect_right(job, threads, Body{GroupFolds(job, items, group_items)});
}

TEST(Warp, GroupsOfAnyWidthFoldInOrder) {
  expect_folds<InWarps<1>>(64, 64, 1);
  expect_folds<InWarps<8>>(72, 72, 8);
  expect_folds<InWarps<32>>(96, 96, 32);
}

TEST(Block, AKnownSizeGivesTheSameResults) {
  expect_folds<InABlock<32>>(32, 32, 32);
  expect_folds<InABlock<100>>(100, 100, 100);
  expect_folds<InABlock<256>>(256, 256, 256);
  expect_folds<InABlock<736>>(736, 736, 736);
  expect_folds<InABlock<672>>(672, 672, 672);
}

TEST(Block, EachThreadMayHaveSeveralItems) {
  expect_folds<InArrays<7>>(7, 21, 21);
  expect_folds<InArrays<160>>(160, 480, 480);
}

struct ByLastDigit {
  __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

template <int Threads, int N>
struct Sorts {
  const float* in;
  float *rising, *falling;
  int* origins;

  __device__ void operator()(int thread) const {
    float alone[N], keys[N];
    int values[N];
    for (int i = 0; i < N; ++i) alone[i] = keys[i] = in[values[i] = thread * N + i];
    cask::BlockSort<Threads>(alone);
    cask::BlockSort<Threads>(keys, values, cask::descending);
    cask::BlockSort<Threads>(values, ByLastDigit{});
    for (int i = 0; i < N; ++i) {
      rising[thread * N + i] = alone[i];
      falling[thread * N + i] = keys[i];
      origins[thread * N + i] = values[i];
    }
  }
};

template <int Threads, int N>
void expect_sorts(int shape) {
  Job job([](Job&) {}, {Threads});
  const auto keys = hard_keys<float>(job, Index{Threads} * N, shape);
  RandomOrder<float> order;
  const std::vector<Index> rising = sorting_indices(keys, {0, Index{Threads} * N}, order);
  order.descending = true;
  const std::vector<Index> falling = sorting_indices(keys, {0, Index{Threads} * N}, order);
  std::vector<int> origins(falling.begin(), falling.end());
  std::stable_sort(origins.begin(), origins.end(), ByLastDigit{});
  expect_right(job, Threads,
               Sorts<Threads, N>{job.input(keys), job.output(permuted(keys, rising)),
                                 job.output(permuted(keys, falling)), job.output(origins)});
}

TEST(Block, SortsStablyInAnyShape) {
  expect_sorts<1, 5>(0);
  expect_sorts<100, 1>(2);
  expect_sorts<256, 4>(2);
  expect_sorts<96, 7>(0);
}

}  // namespace
}  // namespace test
