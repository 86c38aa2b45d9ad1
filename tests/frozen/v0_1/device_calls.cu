// Frozen with release 0.1: do not edit. Every call that a kernel may make, with CASK_DEVICE_CALLS and -rdc=true.
#include <cuda_runtime.h>

#include <cask_algorithm.cuh>
#include <cstdint>

#include "expect.hpp"

namespace frozen {

enum class Which : std::uint8_t {
  sum,
  min,
  max,
  inclusive_sum,
  exclusive_sum,
  inclusive_sum_by_key,
  exclusive_sum_by_key,
  offsets,
  flagged_select,
  segment_sum,
  sort,
  sort_descending,
};

struct Arguments {
  const int *in, *keys;
  int *out, *count;
};

__host__ __device__ cudaError_t call(Which which, const Arguments& a, const cask::Options& options) {
  switch (which) {
    case Which::sum: return cask::Sum(a.in, a.out, 4, options);
    case Which::min: return cask::Min(a.in, a.out, 4, options);
    case Which::max: return cask::Max(a.in, a.out, 4, options);
    case Which::inclusive_sum: return cask::InclusiveSum(a.in, a.out, 4, options);
    case Which::exclusive_sum: return cask::ExclusiveSum(a.in, a.out, 4, options);
    case Which::inclusive_sum_by_key: return cask::InclusiveSumByKey(a.keys, a.in, a.out, 4, options);
    case Which::exclusive_sum_by_key: return cask::ExclusiveSumByKey(a.keys, a.in, a.out, 4, options);
    case Which::offsets: return cask::Offsets(a.in, a.out, 4, options);
    case Which::flagged_select: return cask::FlaggedSelect(a.in, a.keys, a.out, a.count, 4, options);
    case Which::segment_sum: return cask::SegmentSum(a.in, a.out, cask::Rows(2), 2, options);
    case Which::sort: return cask::RadixSort(a.in, a.out, 4, options);
    default: return cask::RadixSort(a.in, a.out, 4, cask::descending, options);
  }
}

__global__ void call_in_kernel(Which which, Arguments arguments, void* workspace, std::size_t bytes, int* status) {
  *status = call(which, arguments, cask::Options().workspace(workspace, bytes));
}

/// Measures a call on the host, makes it from a kernel, and tells whether it wrote these items and this count.
bool writes(Which which, std::initializer_list<int> items, std::initializer_list<int> counts = {}) {
  const Array<int> in{3, 1, 4, 2}, keys{7, 7, 0, 8}, out, count, status;
  const Arguments arguments{in.in(), keys.in(), out.data(), count.data()};
  std::size_t bytes = 1;
  void* workspace = nullptr;
  SUCCEEDS(call(which, arguments, cask::Options().measure(&bytes)));
  SUCCEEDS(cudaMalloc(&workspace, bytes));

  cudaLaunchConfig_t config{};
  config.gridDim = config.blockDim = dim3(1);
  SUCCEEDS(cudaLaunchKernelEx(&config, call_in_kernel, which, arguments, workspace, bytes, status.data()));
  const bool right = status.got({cudaSuccess}) && out.got(items) && count.got(counts);
  SUCCEEDS(cudaFree(workspace));
  return right;
}

}  // namespace frozen

int main() {
  using frozen::Which, frozen::writes;
  frozen::need_gpu();
  EXPECT(writes(Which::sum, {10}));
  EXPECT(writes(Which::min, {1}));
  EXPECT(writes(Which::max, {4}));
  EXPECT(writes(Which::inclusive_sum, {3, 4, 8, 10}));
  EXPECT(writes(Which::exclusive_sum, {0, 3, 4, 8}));
  EXPECT(writes(Which::inclusive_sum_by_key, {3, 4, 4, 2}));
  EXPECT(writes(Which::exclusive_sum_by_key, {0, 3, 0, 0}));
  EXPECT(writes(Which::offsets, {0, 3, 4, 8, 10}));
  EXPECT(writes(Which::flagged_select, {3, 1, 2}, {3}));
  EXPECT(writes(Which::segment_sum, {4, 6}));
  EXPECT(writes(Which::sort, {1, 2, 3, 4}));
  EXPECT(writes(Which::sort_descending, {4, 3, 2, 1}));
}
