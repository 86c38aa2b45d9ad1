// A dot product and its largest term, from one launch of a kernel of your own.
#include <cask/block.cuh>
#include <cmath>

#include "common.hpp"

struct Summary {
  float sum, largest;
};

struct Merge {
  __host__ __device__ Summary operator()(Summary a, Summary b) const {
    return {a.sum + b.sum, fmaxf(a.largest, b.largest)};
  }
};

__global__ void dot(const float* x, const float* y, unsigned n, cask::GridResult<Summary> result) {
  Summary own{0, -INFINITY};
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    own = Merge{}(own, {x[i] * y[i], x[i] * y[i]});
  }
  cask::GridReduce(result, own, Merge{});
}

int main() {
  constexpr unsigned n = 100000, blocks = 64;
  const Managed<float> x(n), y(n);
  Summary expected{0, -INFINITY};
  for (unsigned i = 0; i < n; ++i) {
    x[i] = static_cast<float>(i % 13) - 6;
    y[i] = static_cast<float>(i % 7);
    expected = Merge{}(expected, {x[i] * y[i], x[i] * y[i]});
  }

  const cask::HostResult<Summary> summary;
  check(cask::GridReduce(summary, blocks, [&](cask::GridResult<Summary> result) {
    const cudaLaunchConfig_t config{blocks, 256, 0, nullptr, nullptr, 0};  // or <<<blocks, 256>>>
    return cudaLaunchKernelEx(&config, dot, x.data(), y.data(), n, result);
  }));

  const Summary found = summary.value();
  std::printf("x . y = %g, and its largest term is %g\n", found.sum, found.largest);
  expect(found.sum == expected.sum && found.largest == expected.largest, "GridReduce");
}
