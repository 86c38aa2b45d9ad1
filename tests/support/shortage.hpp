// Tests that use this must have the device to themselves.
#pragma once

#include "device.hpp"

namespace test {

/// Takes all of the device's memory but about `left_bytes`, for its lifetime.
class Shortage {
 public:
  explicit Shortage(std::size_t left_bytes = 0) {
    must(cask::TrimPool());
#if defined(CASK_SIMULATOR)
    simulator::hardware().memory_bytes = simulator::allocated_bytes() + left_bytes;
#else
    const cask::detail::RelaxedCapture relaxed;
    const DeviceArray<char> left(left_bytes + (8 << 20));  // the driver needs a little too
    for (std::size_t bytes = std::size_t{1} << 36; bytes >= 2 << 20; bytes /= 2) {
      for (void* memory = nullptr; cudaMalloc(&memory, bytes) == cudaSuccess;) taken_.push_back(memory);
    }
    cudaGetLastError();
#endif
  }
  ~Shortage() {
    const cask::detail::RelaxedCapture relaxed;
    for (void* memory : taken_) cudaFree(memory);
#if defined(CASK_SIMULATOR)
    simulator::hardware().memory_bytes = simulator::Hardware{}.memory_bytes;
#endif
  }
  Shortage(const Shortage&) = delete;
  Shortage& operator=(const Shortage&) = delete;

 private:
  std::vector<void*> taken_;
};

}  // namespace test
