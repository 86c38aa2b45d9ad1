// What the benchmark gives a call, and the table in which cask's calls and their peers are found by name.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

using Index = std::int64_t;
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// Converts to a pointer of any type.
struct Memory {
  void* address = nullptr;

  template <class T>
  [[nodiscard]] const T* in() const {
    return static_cast<const T*>(address);
  }
  template <class T>
  [[nodiscard]] T* out() const {
    return static_cast<T*>(address);
  }
};

struct Problem {
  Index n = 0;
  int segments = 0;
  int parameter = 0;     // k, bins, a row's length, or a predicate's limit
  Memory items, second;  // the second input holds flags, keys or values
  Memory offsets;
  Memory first_out, second_out, count_out;
  cudaStream_t stream = nullptr;
};

/// In CUB's style: null for `temp` asks for its size. Calls that need none of the caller's ignore both.
using Function = cudaError_t (*)(void* temp, std::size_t& bytes, const Problem& problem);

enum class Role : u8 {
  cask,
  cub,    // with scratch allocated beforehand: the fastest of these is the baseline
  other,  // shown beside them
};

struct Contender {
  std::string call;  // as a Row names it
  std::string name;
  Role role;
  Function function;
};

using Table = std::vector<Contender>;

struct IsBelow {
  u32 limit;  // of 100

  __host__ __device__ bool operator()(u32 item) const { return item < limit * 42949672U; }
};

void add_cask_reductions(Table& table);
void add_cask_scans(Table& table);
void add_cask_segments(Table& table);
void add_cask_sorts(Table& table);
void add_cask_segment_sorts(Table& table);
void add_cask_blocks(Table& table);

/// The time in nanoseconds that a warm Sum spends in its checks and the pool.
double cask_overhead_ns(const Problem& problem);

}  // namespace bench

// Each release of CUB is built into a shared library of its own, which shows nothing but this.
extern "C" __attribute__((visibility("default"))) void add_toolkit_peers(bench::Table* table);
extern "C" __attribute__((visibility("default"))) void add_newest_peers(bench::Table* table);
