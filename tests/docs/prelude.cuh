// What the snippets in the docs take for granted.
#pragma once

#include <cask/nccl.cuh>
#include <cask_algorithm.cuh>
#include <cub/device/device_reduce.cuh>

#include "names.hpp"

extern ncclComm_t comm;

struct IsPositive {
  __host__ __device__ bool operator()(float x) const { return x > 0; }
};

namespace c10::cuda::CUDACachingAllocator {  // as PyTorch declares them
void* raw_alloc_with_stream(std::size_t bytes, cudaStream_t stream);
void raw_delete(void* pointer);
}  // namespace c10::cuda::CUDACachingAllocator
