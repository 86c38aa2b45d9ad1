// Frozen with release 0.1: do not edit. Every public header by its name, and every name that they declare.
#include <cuda_runtime.h>

#include <cask/block.cuh>
#include <cask/call.hpp>
#include <cask/core.hpp>
#include <cask/count.hpp>
#include <cask/error.hpp>
#include <cask/histogram.cuh>
#include <cask/host_result.hpp>
#include <cask/operators.hpp>
#include <cask/options.hpp>
#include <cask/order.hpp>
#include <cask/pool.hpp>
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/segment.cuh>
#include <cask/segments.hpp>
#include <cask/select.cuh>
#include <cask/sort.cuh>
#include <cask/version.hpp>
#include <cask_algorithm.cuh>

#include "calls.hpp"

namespace frozen {
namespace {

struct Times {
  __host__ __device__ int operator()(int a, int b) const { return a * b; }
};

struct Square {
  __host__ __device__ int operator()(int item) const { return item * item; }
};

struct IsOdd {
  __host__ __device__ bool operator()(int item) const { return item % 2 != 0; }
};

struct Greater {
  __host__ __device__ bool operator()(int a, int b) const { return a > b; }
};

template <class... Last>
void check_calls_with_functors(const Arrays& a, const Last&... last) {
  const int *const in = a.items.in(), *const values = a.tens.in();
  int *const out = a.out.data(), *const second = a.second.data(), *const count = a.count.data();
  SUCCEEDS(cask::Reduce(in, out, 6, Times{}, 2, last...));
  EXPECT(a.out.got({240}));
  SUCCEEDS(cask::TransformReduce(in, out, 6, cask::Plus{}, Square{}, 100, last...));
  EXPECT(a.out.got({156}));
  SUCCEEDS(cask::SegmentReduce(in, out, a.offsets.in(), 3, Times{}, 2, last...));
  EXPECT(a.out.got({6, 2, 80}));

  SUCCEEDS(cask::InclusiveScan(in, out, 6, cask::Maximum{}, last...));
  EXPECT(a.out.got({3, 3, 4, 4, 5, 5}));
  SUCCEEDS(cask::ExclusiveScan(in, out, 6, cask::Minimum{}, 7, last...));
  EXPECT(a.out.got({7, 3, 1, 1, 1, 1}));

  SUCCEEDS(cask::SelectIf(in, out, count, 6, IsOdd{}, last...));
  EXPECT(a.out.got({3, 1, 1, 5}) && a.count.got({4}));
  SUCCEEDS(cask::PartitionIf(in, out, second, count, 6, IsOdd{}, last...));
  EXPECT(a.out.got({3, 1, 1, 5}) && a.second.got({4, 2}) && a.count.got({4}));
  SUCCEEDS(cask::ReduceByKey(a.keys.in(), values, out, second, count, 6, cask::Plus{}, last...));
  EXPECT(a.out.got({7, 0, 8}) && a.second.got({30, 30, 150}) && a.count.got({3}));

  SUCCEEDS(cask::MergeSort(in, out, 6, Greater{}, last...));
  EXPECT(a.out.got({5, 4, 3, 2, 1, 1}));
  SUCCEEDS(cask::MergeSortPairs(in, out, values, second, 6, Greater{}, last...));
  EXPECT(a.out.got({5, 4, 3, 2, 1, 1}) && a.second.got({50, 30, 10, 60, 20, 40}));
}

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, cudaStream_t stream,
                   Arguments... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(blocks);
  config.blockDim = dim3(threads);
  config.stream = stream;
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// Each of these kernels has three threads, and writes one row of three results for each call and each total.

__global__ void reduce_in_block(const int* in, int* out) {
  const int item = in[threadIdx.x];
  int* const own = out + threadIdx.x;
  own[0] = cask::BlockSum(item);
  own[3] = cask::BlockReduce(item, Times{});
}

__global__ void scan_in_block(const int* in, int* out) {
  const int item = in[threadIdx.x];
  int* const own = out + threadIdx.x;
  own[0] = cask::BlockInclusiveSum(item);
  own[3] = cask::BlockExclusiveSum(item);
  own[6] = cask::BlockInclusiveScan(item, Times{});
  own[9] = cask::BlockExclusiveScan(item, Times{}, 2);
}

__global__ void scan_in_block_with_totals(const int* in, int* out, int* totals) {
  const int item = in[threadIdx.x];
  int *const own = out + threadIdx.x, *const total = totals + threadIdx.x;
  own[0] = cask::BlockInclusiveSum(item, &total[0]);
  own[3] = cask::BlockExclusiveSum(item, &total[3]);
  own[6] = cask::BlockInclusiveScan(item, Times{}, &total[6]);
  own[9] = cask::BlockExclusiveScan(item, Times{}, 2, &total[9]);
}

void check_block_calls(const Arrays& a, cudaStream_t stream) {
  SUCCEEDS(launch(reduce_in_block, 1, 3, stream, a.items.in(), a.out.data()));
  EXPECT(a.out.got({8, 8, 8, 12, 12, 12}));
  SUCCEEDS(launch(scan_in_block, 1, 3, stream, a.items.in(), a.out.data()));
  EXPECT(a.out.got({3, 4, 8, 0, 3, 4, 3, 3, 12, 2, 6, 6}));
  SUCCEEDS(launch(scan_in_block_with_totals, 1, 3, stream, a.items.in(), a.out.data(), a.second.data()));
  EXPECT(a.out.got({3, 4, 8, 0, 3, 4, 3, 3, 12, 2, 6, 6}) && a.second.got({8, 8, 8, 8, 8, 8, 12, 12, 12, 12, 12, 12}));
}

__global__ void sum_in_grid(const int* in, cask::GridResult<int> result) {
  const cask::GridResult<int>::Item item = in[blockIdx.x * blockDim.x + threadIdx.x];
  cask::GridReduce(result, item);
}

__global__ void multiply_in_grid(const int* in, cask::GridResult<int> result) {
  cask::GridReduce(result, in[blockIdx.x * blockDim.x + threadIdx.x], Times{});
}

template <class... Last>
void check_grid_calls(const Arrays& a, cudaStream_t stream, const Last&... last) {
  const auto returns_status = [&](cask::GridResult<int> result) {
    return launch(sum_in_grid, 2, 3, stream, a.items.in(), result);
  };
  SUCCEEDS(cask::GridReduce(a.out.data(), 2, returns_status, last...));
  EXPECT(a.out.got({16}));

  const auto returns_nothing = [&](cask::GridResult<int> result) {
    SUCCEEDS(launch(multiply_in_grid, 2, 3, stream, a.items.in(), result));
  };
  const cask::HostResult<int> product;
  SUCCEEDS(cask::GridReduce(product, 2, returns_nothing, last...));
  EXPECT(product.value() == 120);
}

}  // namespace
}  // namespace frozen

int main() {
  frozen::need_gpu();
  cudaStream_t stream = nullptr;
  SUCCEEDS(cudaStreamCreate(&stream));
  const frozen::Arrays arrays;
  frozen::check_shared_names(arrays, stream);
  frozen::check_calls_with_functors(arrays);
  frozen::check_calls_with_functors(arrays, stream);
  frozen::check_block_calls(arrays, stream);
  frozen::check_grid_calls(arrays, nullptr);
  frozen::check_grid_calls(arrays, stream, stream);
  SUCCEEDS(cudaStreamDestroy(stream));
}
