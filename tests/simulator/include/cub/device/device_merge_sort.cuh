// A plain stand-in for CUB's stable merge sort.
#pragma once

#include <algorithm>
#include <cstring>
#include <simulator.hpp>
#include <tuple>
#include <vector>

namespace cub {

struct DeviceMergeSort {
  template <class Key, class Less>
  static cudaError_t StableSortKeysCopy(void* temp, std::size_t& bytes, const Key* keys, Key* out, int n, Less less,
                                        cudaStream_t stream) {
    if (temp != nullptr) cudaMemcpyAsync(out, keys, n * sizeof(Key), cudaMemcpyDefault, stream);
    return StableSortKeys(temp, bytes, out, n, less, stream);
  }

  template <class Key, class Less>
  static cudaError_t StableSortKeys(void* temp, std::size_t& bytes, Key* keys, int n, Less less, cudaStream_t stream) {
    return StableSortPairs(temp, bytes, keys, keys, n, less, stream);
  }

  template <class Key, class Value, class Less>
  static cudaError_t StableSortPairs(void* temp, std::size_t& bytes, Key* keys, Value* values, int n, Less less,
                                     cudaStream_t stream) {
    if (temp == nullptr) bytes = n * sizeof(Key);
    if (temp == nullptr) return cudaSuccess;
    return simulator::enqueue(stream, [=] {
      std::memset(temp, 0x77, n * sizeof(Key));
      std::vector<std::pair<Key, Value>> pairs(n);
      for (int i = 0; i < n; ++i) pairs[i] = {keys[i], values[i]};
      std::stable_sort(pairs.begin(), pairs.end(),
                       [&](const auto& a, const auto& b) { return less(a.first, b.first); });
      for (int i = 0; i < n; ++i) std::tie(keys[i], values[i]) = pairs[i];
    });
  }
};

}  // namespace cub
