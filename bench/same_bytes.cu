#include "data.hpp"
#include "device.cuh"

namespace bench {
namespace {

template <class Word>
void flag_differences(const void* a, const void* b, std::size_t bytes, int* differs, cudaStream_t stream) {
  const auto *const left = static_cast<const Word*>(a), *const right = static_cast<const Word*>(b);
  must(for_each_index(bytes / sizeof(Word), stream, [=] __device__(Index i) {
    if (left[i] != right[i]) *differs = 1;
  }));
}

}  // namespace

bool same_bytes(const void* a, const void* b, std::size_t bytes, cudaStream_t stream) {
  static int* const differs = [] {
    int* flag = nullptr;
    must(cudaMalloc(&flag, sizeof(int)));
    return flag;
  }();
  must(cudaMemsetAsync(differs, 0, sizeof(int), stream));
  const bool in_words = (reinterpret_cast<std::uintptr_t>(a) | bytes) % sizeof(u32) == 0;
  (in_words ? flag_differences<u32> : flag_differences<u8>)(a, b, bytes, differs, stream);
  return read_back(differs, stream) == 0;
}

}  // namespace bench
