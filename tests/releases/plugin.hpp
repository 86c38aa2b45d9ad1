#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

struct ReleasePlugin {
  int minor_version;
  cudaError_t (*scan)(const int* in, int* out, int n, cudaStream_t stream);
  int (*sum)(const int* in, int n, cudaStream_t stream);
  const char* (*last_error)();
  std::size_t (*reserved_bytes)();
  cudaError_t (*trim)();
};
