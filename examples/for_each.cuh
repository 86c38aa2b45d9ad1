// The one kind of kernel that the pipelines write themselves.
#pragma once

#include "common.hpp"

/// A CPU simulator runs the examples where there is no GPU, and needs far fewer items.
#if defined(__CUDACC__)
constexpr int scale = 1000;
#else
constexpr int scale = 1;
#endif

template <class Body>
__global__ void for_each_kernel(int n, Body body) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) body(i);
}

template <class Body>
void for_each(int n, cudaStream_t stream, Body body) {
  const cudaLaunchConfig_t config{static_cast<unsigned>(n + 255) / 256, 256, 0, stream, nullptr, 0};
  check(cudaLaunchKernelEx(&config, for_each_kernel<Body>, n, body));
}
