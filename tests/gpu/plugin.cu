// A shared library that uses cask. The tests build it twice, for different architectures and default streams.
#include <cask/reduce.cuh>

extern "C" cudaError_t plugin_sum(const int* in, int* out, int n, cudaStream_t stream) {
  return cask::Sum(in, out, n, stream);
}
