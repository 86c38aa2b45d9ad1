// Arrays too long for the host to check: they are filled and compared on the device, by formula.
#pragma once

#include "support/device.hpp"

namespace test {

template <class Body>
__global__ void each_kernel(Index n, Body body) {
  for (Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += Index{gridDim.x} * blockDim.x) body(i);
}

template <class T, class Formula>
void fill(T* array, Index n, Formula formula) {
  each_kernel<<<4096, 256>>>(n, [=] __device__(Index i) { array[i] = static_cast<T>(formula(i)); });
}

/// Whether `test(i)` holds for each i below `n`.
template <class Test>
bool holds_for_all(Index n, Test test) {
  const DeviceArray<int> failed{0};
  int* const flag = failed.get();
  each_kernel<<<4096, 256>>>(n, [=] __device__(Index i) {
    if (!test(i)) *flag = 1;
  });
  return failed.at(0) == 0;
}

inline bool has_free_memory(std::size_t gibibytes) {
  std::size_t free_bytes = 0, total_bytes = 0;
  must(cudaMemGetInfo(&free_bytes, &total_bytes));
  return free_bytes >= gibibytes << 30;
}

class Huge : public testing::TestWithParam<Index> {
 protected:
  void SetUp() override {
    if (!has_free_memory(30)) GTEST_SKIP() << "needs 30 GiB of device memory";
  }
};

}  // namespace test
