// What the benchmark gives to a call, cask's or a peer's.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace bench {

using Index = std::int64_t;
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr Index kibi = 1024, mebi = kibi * kibi;

struct Problem {
  Index n = 0;
  int parameter = 0;  // k, a number of bins, or whatever else the call says
  void* inputs[2] = {};
  void* outputs[3] = {};
  int* count_out = nullptr;

  int segments = 0;
  int longest = 0;  // no segment is longer, and rows are all this long
  const int *offsets = nullptr, *begins = nullptr, *ends = nullptr;

  const int* device_n = nullptr;  // if it is set, cask gets a DeviceCount of this capacity
  Index capacity = 0;

  cudaStream_t stream = nullptr;
  bool workspace = false, overlaps = false, in_place = false;
  /// In a run that is compared, a baseline whose result has another layout than cask's must also convert it.
  bool checking = false;

  template <class T>
  [[nodiscard]] const T* in(int which = 0) const {
    return static_cast<const T*>(inputs[which]);
  }
  template <class T>
  [[nodiscard]] T* out(int which = 0) const {
    return static_cast<T*>(outputs[which]);
  }
};

/// As in CUB, null for `temp` asks for its size. A baseline may answer that question with `does_not_apply`.
using Function = std::function<cudaError_t(void* temp, std::size_t& bytes, const Problem& problem)>;

constexpr cudaError_t does_not_apply = cudaErrorNotSupported;

}  // namespace bench
