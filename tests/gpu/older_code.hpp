// A user's code that is built as PTX for sm_75, as nvcc does by default. Such kernels cannot wait for the one before.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace test {

/// cub::DeviceMergeSort in place, largest first. CUB 2.8 to 3.3 makes its launches dependent ones all the same.
cudaError_t older_merge_sort(void* temp, std::size_t& bytes, int* keys, int n, cudaStream_t stream);

}  // namespace test
