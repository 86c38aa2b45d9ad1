// Small tools for the benchmark's own kernels.
#pragma once

#include "problem.hpp"

namespace bench {

template <class Body>
__global__ void for_each_kernel(Index n, Body body) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) body(i);
}

template <class Body>
cudaError_t for_each_index(Index n, cudaStream_t stream, Body body) {
  if (n > 0) for_each_kernel<<<static_cast<unsigned>((n + 255) / 256), 256, 0, stream>>>(n, body);
  return cudaGetLastError();
}

template <class T>
__device__ int count_below(const T* sorted, int n, Index limit) {
  int low = 0, high = n;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (static_cast<Index>(sorted[middle]) < limit) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

__device__ inline u64 scramble(u64 x) {
  x = (x + 1) * 0x9e3779b97f4a7c15ULL;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
  return x ^ x >> 32;
}

/// A number in (0, 1].
__device__ inline double unit_from(u64 bits) { return static_cast<double>((bits >> 11) + 1) * 0x1p-53; }

}  // namespace bench
