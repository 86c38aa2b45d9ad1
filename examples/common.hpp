// The little that the examples need besides cask.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cask/error.hpp>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s. %s\n", cudaGetErrorString(status), cask::LastError());
  std::exit(1);
}

/// Prints the verdict, and ends the program if it is bad.
inline void expect(bool right, const char* what) {
  std::printf("%s: %s\n", what, right ? "matches the CPU" : "WRONG");
  if (!right) std::exit(1);
}

/// Prints the time of `work`, which must wait for the device, once it is warm.
template <class Work>
void print_time(const char* what, Work work) {
  constexpr int runs = 20;
  work();
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) work();
  std::printf("%s: %.0f us\n", what,
              std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / runs);
}

/// An array that both the host and the device can reach. Wait for the device before the host touches it.
template <class T>
class Managed {
 public:
  explicit Managed(std::size_t size) : size_(size) { check(cudaMallocManaged(&items_, size * sizeof(T))); }
  explicit Managed(const std::vector<T>& items) : Managed(items.size()) {
    std::copy(items.begin(), items.end(), items_);
  }
  ~Managed() { cudaFree(items_); }
  Managed(const Managed&) = delete;
  Managed& operator=(const Managed&) = delete;

  [[nodiscard]] T* data() const { return items_; }
  [[nodiscard]] std::vector<T> first(std::size_t count) const { return {items_, items_ + std::min(count, size_)}; }
  T& operator[](std::size_t i) const { return items_[i]; }

 private:
  std::size_t size_;
  T* items_ = nullptr;
};

/// Captures what `enqueue(stream)` does once, and replays it.
class Replay {
 public:
  template <class Enqueue>
  explicit Replay(Enqueue enqueue) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamCreate(&stream_));
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    enqueue(stream_);
    check(cudaStreamEndCapture(stream_, &graph));
    check(cudaGraphInstantiate(&executable_, graph, 0));
    check(cudaGraphDestroy(graph));
  }
  ~Replay() {
    cudaGraphExecDestroy(executable_);
    cudaStreamDestroy(stream_);
  }
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  void run_and_wait() const {
    check(cudaGraphLaunch(executable_, stream_));
    check(cudaStreamSynchronize(stream_));
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};
