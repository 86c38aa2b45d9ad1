#include "rows.hpp"

#include <thrust/device_vector.h>
#include <thrust/tabulate.h>

#include <cask/nccl.cuh>
#include <cask_algorithm.cuh>
#include <cstdio>

#include "../timing.hpp"

namespace bench {
namespace {

struct Scrambled {
  std::uint64_t seed;

  __device__ float operator()(std::uint64_t i) const {
    i = (i + (seed << 40)) * 0x9e3779b97f4a7c15;
    return static_cast<float>((i ^ i >> 31) * 0xbf58476d1ce4e5b9 >> 40) / (1 << 24);
  }
};

}  // namespace

void time_across_ranks(ncclComm_t comm, const std::function<std::string()>& traffic) {
  constexpr int n = 1 << 24, rows = 128;
  int rank = 0, ranks = 0;
  ncclCommUserRank(comm, &rank);
  ncclCommCount(comm, &ranks);
  thrust::device_vector<float> numbers(n), results(n), shares(1, 0.5F);
  thrust::device_vector<int> integers(n), more_integers(n);
  thrust::tabulate(numbers.begin(), numbers.end(), Scrambled{static_cast<std::uint64_t>(rank)});
  float *const in = numbers.data().get(), *const out = results.data().get(), *const q = shares.data().get();
  int *const values = integers.data().get(), *const indices = more_integers.data().get();
  cudaStream_t stream = nullptr;
  must(cudaStreamCreate(&stream));

  // Every rank must make the same calls, so their number does not follow from their time.
  const auto row = [&](const char* name, const Work& alone, const Work& across) {
    traffic();
    across();
    const std::string sent = traffic();
    std::vector<std::vector<double>> times(2);
    for (int round = 0; round < 5; ++round) {
      times[0].push_back(time_burst(alone, 10, stream));
      times[1].push_back(time_burst(across, 10, stream));
    }
    const std::vector<double> us = medians(times);
    if (rank == 0)
      std::printf("%2d ranks  %-15s %8.1f us  %5.2f of one GPU  %s\n", ranks, name, us[1], us[1] / us[0], sent.c_str());
  };
#define BENCH_ROW(Name, ...) \
  row(#Name, [&] { must(cask::Name(__VA_ARGS__, stream)); }, [&] { must(cask::nccl::Name(comm, __VA_ARGS__, stream)); })
  BENCH_ROW(Sum, in, out, n);
  BENCH_ROW(ArgMax, in, out, indices, n);
  BENCH_ROW(InclusiveSum, in, out, n);
  BENCH_ROW(Histogram, in, indices, n, 1024, 0, 1);
  BENCH_ROW(TopK, in, out, indices, n, 50);
  BENCH_ROW(SegmentTopK, in, out, indices, n, cask::Rows(n / rows), rows, 50);
  BENCH_ROW(SegmentArgMax, in, out, indices, cask::Rows(n / rows), rows);
  BENCH_ROW(Kth, in, out, indices, n, n / 2);
  BENCH_ROW(Quantiles, in, out, n, q, 1);
  BENCH_ROW(RadixSort, in, out, n);
  BENCH_ROW(RadixSortPairs, in, out, values, indices, n);
#undef BENCH_ROW
  must(cudaStreamDestroy(stream));
}

}  // namespace bench
