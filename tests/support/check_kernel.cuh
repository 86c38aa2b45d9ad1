// A user's kernel that reads, and then overwrites, all that a call has touched. It never waits for the kernel before
// it.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace test {

using Seed = unsigned long long;

struct Region {
  unsigned char* memory;
  const unsigned char* tables;  // what it holds before the call, after it, and which of those bits are specified
  std::size_t bytes;
};

/// Notes `seed` if a byte is wrong, and puts back what was there before the call. `Build` keeps the copies for
/// different architectures apart.
template <class Build>
__global__ void check_and_reset(const Region* regions, int count, bool has_run, Seed seed, Seed* failed) {
  for (const Region* region = regions; region != regions + count; ++region) {
    const std::size_t bytes = region->bytes;
    volatile unsigned char* const memory = region->memory;  // a dependent launch may find stale lines in its cache
    for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < bytes; i += std::size_t{gridDim.x} * blockDim.x) {
      const unsigned char before = region->tables[i], expected = has_run ? region->tables[bytes + i] : before;
      if (((memory[i] ^ expected) & region->tables[2 * bytes + i]) != 0) atomicExch(failed, seed);
      memory[i] = before;
    }
  }
}

using CheckKernel = void (*)(const Region*, int, bool, Seed, Seed*);

struct NativeBuild {};

/// The copy that is built as PTX for sm_75. The simulator has no other architecture.
#if defined(CASK_SIMULATOR)
inline CheckKernel older_check_kernel() { return check_and_reset<NativeBuild>; }
#else
CheckKernel older_check_kernel();
#endif

}  // namespace test
