#include <cask/cask.hpp>
#include <cstdio>

int main() {
  void* memory = nullptr;
  auto* const items = cudaMallocManaged(&memory, 2 * sizeof(int)) == cudaSuccess ? static_cast<int*>(memory) : nullptr;
  if (items != nullptr) items[0] = items[1] = 21;
  const cask::HostResult<int> total;
  if (cask::Sum(items, total, 2) == cudaSuccess) {
    std::printf("cask::Sum gave %d\n", total.value());
  } else {
    std::puts(cask::LastError());
  }
}
