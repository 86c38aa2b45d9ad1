// What the two files of the program share.
#pragma once

#include <algorithm>
#include <cask/histogram.cuh>
#include <cstdio>
#include <initializer_list>

inline int failures = 0;

/// Makes the call, waits for it, and checks `condition`.
#define EXPECT(call, condition)                                                                 \
  do {                                                                                          \
    if ((call) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess && (condition)) break;  \
    std::printf("%s:%d: expected %s. %s\n", __FILE__, __LINE__, #condition, cask::LastError()); \
    ++failures;                                                                                 \
  } while (false)

/// Pinned memory, which both sides reach.
template <class T>
struct Shared {
  explicit Shared(int n) { cudaMallocHost(&data, n * sizeof(T)); }
  Shared(std::initializer_list<T> items) : Shared(static_cast<int>(items.size())) {
    std::copy(items.begin(), items.end(), data);
  }
  ~Shared() { cudaFreeHost(data); }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;

  T& operator[](int i) const { return data[i]; }

  T* data = nullptr;
};

/// Returns `x`. Where device code is linked it lives in the second file, and takes more registers than any of cask's
/// kernels.
#if CASK_RELOCATABLE
__device__ int through_registers(int x);
#else
__device__ inline int through_registers(int x) { return x; }
#endif

/// Each file has its own copy of this kernel, which needs its limit of shared memory raised.
static void count_many_bins() {
  const Shared<int> items{39999, 39999}, counts(40000);
  EXPECT(cask::Bincount(items.data, counts.data, 2, 40000), counts[39999] == 2);
}

void count_many_bins_in_the_second_file();
