// Prints a sum; or, without a GPU, cask's explanation.
#include <cask/reduce.cuh>
#include <cstdio>

int main() {
  int* items = nullptr;
  if (cudaMallocManaged(&items, 2 * sizeof(int)) == cudaSuccess) items[0] = items[1] = 21;
  const cask::HostResult<int> total;
  if (cask::Sum(items, total, 2) == cudaSuccess) {
    std::printf("cask::Sum gave %d\n", total.value());
  } else {
    std::puts(cask::LastError());
  }
}
