// A shared library that uses cask. It is built twice: with the last release's headers, and with the present ones.
#include <cask/reduce.cuh>
#include <cask/scan.cuh>

#include "plugin.hpp"

namespace {

cudaError_t scan(const int* in, int* out, int n, cudaStream_t stream) { return cask::InclusiveSum(in, out, n, stream); }

int sum(const int* in, int n, cudaStream_t stream) {
  const cask::HostResult<int> total;
  return cask::Sum(in, total, n, stream) == cudaSuccess ? total.value() : -1;
}

const char* last_error() { return cask::LastError(); }
std::size_t reserved_bytes() { return cask::PoolStats().reserved_bytes; }
cudaError_t trim() { return cask::TrimPool(); }

}  // namespace

extern "C" const ReleasePlugin release_plugin = {CASK_VERSION_MINOR, scan, sum, last_error, reserved_bytes, trim};
