// Frozen with release 0.1: do not edit. The checks of these programs, which share nothing with the other tests.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cask/error.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#define EXPECT(...) frozen::expect((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define SUCCEEDS(...) EXPECT((__VA_ARGS__) == cudaSuccess)

namespace frozen {

inline void expect(bool holds, const char* what, const char* file, int line) {
  if (holds) return;
  std::printf("%s:%d: FAILED: %s\nLastError(): %s\n", file, line, what, cask::LastError());
  std::exit(1);
}

/// Ends the program as skipped if there is no GPU, or as failed if CASK_REQUIRE_GPU=1 too.
inline void need_gpu() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0) return;
  const char* setting = std::getenv("CASK_REQUIRE_GPU");
  const bool required = setting != nullptr && std::strcmp(setting, "1") == 0;
  std::puts(required ? "FAILED: there is no GPU, and CASK_REQUIRE_GPU=1" : "SKIPPED: there is no GPU");
  std::exit(required ? 1 : 77);
}

/// What the places of an array hold until they are written.
constexpr int unwritten = 99;

/// A few items that both the host and the device can reach.
template <class T>
class Array {
 public:
  Array(std::initializer_list<T> items = {}) {
    void* memory = nullptr;
    SUCCEEDS(cudaMallocManaged(&memory, capacity * sizeof(T)));
    data_ = static_cast<T*>(memory);
    std::fill(std::copy(items.begin(), items.end(), data_), data_ + capacity, T{unwritten});
  }
  ~Array() { cudaFree(data_); }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] const T* in() const { return data_; }

  /// Waits, and tells whether just these items were written. It clears them, so that no later check can pass on them.
  [[nodiscard]] bool got(std::initializer_list<T> items) const {
    SUCCEEDS(cudaDeviceSynchronize());
    const bool same = std::equal(items.begin(), items.end(), data_) &&
                      std::all_of(data_ + items.size(), data_ + capacity, [](T item) { return item == T{unwritten}; });
    std::fill(data_, data_ + capacity, T{unwritten});
    return same;
  }

 private:
  static constexpr int capacity = 16;
  T* data_ = nullptr;
};

}  // namespace frozen
