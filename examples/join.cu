// An inner join of two tables, in one CUDA graph: each pair of rows with equal keys. The right table is sorted, and
// each left row finds its stretch of it.
#include <cask/scan.cuh>
#include <cask/search.cuh>
#include <cask/segment_reduce.cuh>
#include <cask/sort.cuh>
#include <map>
#include <numeric>
#include <random>

#include "for_each.cuh"

#if defined(__CUDACC__)
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#endif

constexpr int n_left = 2000 * scale, n_right = 1000 * scale, capacity = 4 * n_left;

struct Match {
  int left, right;

  bool operator==(const Match& other) const { return left == other.left && right == other.right; }
};

struct Join {
  int *sorted_rows, *firsts, *counts, *offsets;
  Match* matches;
};

/// `counts` arrives with the end of each stretch.
struct CountMatches : Join {
  __device__ void operator()(int row) const { counts[row] -= firsts[row]; }
};

struct WriteMatch : Join {
  __device__ void operator()(std::int64_t row, std::int64_t i) const {
    if (i < capacity) matches[i] = {static_cast<int>(row), sorted_rows[firsts[row] + i - offsets[row]]};
  }
};

#if defined(__CUDACC__)
struct SearchAndWriteMatch : WriteMatch {
  __device__ void operator()(int i) const {
    if (i < offsets[n_left])
      WriteMatch::operator()(thrust::upper_bound(thrust::seq, offsets, offsets + n_left, i) - offsets - 1, i);
  }
};
#endif

int main() {
  const Managed<unsigned> left(n_left), right(n_right), sorted(n_right);
  const Managed<int> rows(n_right), sorted_rows(n_right), firsts(n_left), counts(n_left), offsets(n_left + 1);
  const Managed<Match> matches(capacity);
  std::mt19937 random(1);
  const auto key = [&] { return static_cast<unsigned>(random() % (n_right / 2)) * 2654435761U; };
  std::map<unsigned, std::vector<int>> rows_with;
  std::vector<Match> expected;
  std::iota(rows.data(), rows.data() + n_right, 0);
  for (int row = 0; row < n_right; ++row) rows_with[right[row] = key()].push_back(row);
  for (int row = 0; row < n_left; ++row) {
    for (const int other : rows_with[left[row] = key()]) expected.push_back({row, other});
  }
  const Join join{sorted_rows.data(), firsts.data(), counts.data(), offsets.data(), matches.data()};

  const Replay whole([&](cudaStream_t stream) {
    check(cask::RadixSortPairs(right.data(), sorted.data(), rows.data(), join.sorted_rows, n_right, stream));
    check(cask::LowerBound(sorted.data(), n_right, left.data(), join.firsts, n_left, stream));
    check(cask::UpperBound(sorted.data(), n_right, left.data(), join.counts, n_left, stream));
    for_each(n_left, stream, CountMatches{join});
    check(cask::Offsets(join.counts, join.offsets, n_left, stream));
    check(cask::SegmentForEach(join.offsets, n_left, WriteMatch{join}, stream));
  });
  whole.run_and_wait();
  expect(matches.first(offsets[n_left]) == expected, "The join");

#if defined(__CUDACC__)
  print_time("cask", [&] { whole.run_and_wait(); });
  const Managed<char> temp(std::size_t{16} * n_right);  // CUB refuses a buffer that is too small
  const Replay peer([&](cudaStream_t stream) {
    const auto policy = thrust::cuda::par_nosync.on(stream);
    std::size_t bytes = std::size_t{16} * n_right;
    check(cub::DeviceRadixSort::SortPairs(temp.data(), bytes, right.data(), sorted.data(), rows.data(),
                                          join.sorted_rows, n_right, 0, 32, stream));
    thrust::lower_bound(policy, sorted.data(), sorted.data() + n_right, left.data(), left.data() + n_left, join.firsts);
    thrust::upper_bound(policy, sorted.data(), sorted.data() + n_right, left.data(), left.data() + n_left, join.counts);
    for_each(n_left, stream, CountMatches{join});
    check(cub::DeviceScan::InclusiveSum(temp.data(), bytes, join.counts, join.offsets + 1, n_left, stream));
    for_each(capacity, stream, SearchAndWriteMatch{{join}});
  });
  print_time("CUB and Thrust", [&] { peer.run_and_wait(); });
  expect(matches.first(offsets[n_left]) == expected, "Theirs");
#endif
}
