// A kernel that decides what to do next, and makes the calls itself. It needs the option CASK_DEVICE_CALLS.
#include <cask/reduce.cuh>
#include <cask/sort.cuh>
#include <numeric>

#include "common.hpp"

/// Sorts the items, largest first, and sums as many of them as `*wanted` says.
__global__ void sum_largest(int* items, int n, const int* wanted, int* sum, void* workspace, std::size_t bytes,
                            cudaError_t* status) {
  const cask::Options options = cask::Options().workspace(workspace, bytes);
  *status = cask::RadixSort(items, items, n, cask::descending, options);
  if (*status == cudaSuccess) *status = cask::Sum(items, sum, min(*wanted, n), options);
}

int main() {
  constexpr int n = 100000;
  std::vector<int> numbers(n);
  for (int i = 0; i < n; ++i) numbers[i] = i * 7919 % 10007;
  const Managed<int> items(numbers), wanted(std::vector<int>{30000}), sum(1);
  const Managed<cudaError_t> status(1);

  std::size_t bytes = 0;
  check(cask::RadixSort(items.data(), items.data(), n, cask::Options().measure(&bytes)));
  check(cask::Sum(items.data(), sum.data(), n, cask::Options().measure(&bytes)));
  const Managed<char> workspace(bytes);

  sum_largest<<<1, 1>>>(items.data(), n, wanted.data(), sum.data(), workspace.data(), bytes, status.data());
  check(cudaDeviceSynchronize());
  check(status[0]);

  std::sort(numbers.rbegin(), numbers.rend());
  std::printf("The %d largest add up to %d\n", wanted[0], sum[0]);
  expect(sum[0] == std::accumulate(numbers.begin(), numbers.begin() + wanted[0], 0), "Calls from a kernel");
}
