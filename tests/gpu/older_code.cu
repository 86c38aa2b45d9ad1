#include <cub/device/device_merge_sort.cuh>

#include "gpu/older_code.hpp"
#include "support/check_kernel.cuh"

namespace test {

struct OlderBuild {};

struct LargestFirst {
  __device__ bool operator()(int a, int b) const { return a > b; }
};

CheckKernel older_check_kernel() { return check_and_reset<OlderBuild>; }

cudaError_t older_merge_sort(void* temp, std::size_t& bytes, int* keys, int n, cudaStream_t stream) {
  return cub::DeviceMergeSort::SortKeys(temp, bytes, keys, n, LargestFirst{}, stream);
}

}  // namespace test
