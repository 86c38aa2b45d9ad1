// A plain stand-in for CUB's radix sort. Like the real one, it orders NaNs by their bits, overwrites
// its scratch, and cannot work in place.
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <simulator.hpp>
#include <vector>

namespace cub {

struct DeviceRadixSort {
  template <class Key>
  static cudaError_t SortKeys(void* temp, std::size_t& bytes, const Key* in, Key* out, std::int64_t n, int begin,
                              int end, cudaStream_t stream) {
    return sort(false, temp, bytes, in, out, in, out, n, begin, end, stream);
  }
  template <class Key>
  static cudaError_t SortKeysDescending(void* temp, std::size_t& bytes, const Key* in, Key* out, std::int64_t n,
                                        int begin, int end, cudaStream_t stream) {
    return sort(true, temp, bytes, in, out, in, out, n, begin, end, stream);
  }
  template <class... Arguments>
  static cudaError_t SortPairs(void* temp, std::size_t& bytes, Arguments... arguments) {
    return sort(false, temp, bytes, arguments...);
  }
  template <class... Arguments>
  static cudaError_t SortPairsDescending(void* temp, std::size_t& bytes, Arguments... arguments) {
    return sort(true, temp, bytes, arguments...);
  }

 private:
  template <class Key>
  static std::uint64_t code_of(Key key, int begin, int end) {
    constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(Key) - 1);
    std::uint64_t bits = 0;
    if (key != 0) std::memcpy(&bits, &key, sizeof key);
    if (std::is_signed_v<Key>) bits = std::is_floating_point_v<Key> && bits >= sign ? ~bits : bits ^ sign;
    return bits >> begin << (64 - (end - begin));
  }

  template <class Key, class Value>
  static cudaError_t sort(bool descending, void* temp, std::size_t& bytes, const Key* keys, Key* out_keys,
                          const Value* values, Value* out_values, std::int64_t n, int begin, int end,
                          cudaStream_t stream) {
    if (temp == nullptr) bytes = n * sizeof(Key);
    if (temp == nullptr) return cudaSuccess;
    return simulator::enqueue(stream, [=] {
      std::memset(temp, 0x77, n * sizeof(Key));
      std::vector<std::pair<std::uint64_t, std::int64_t>> order(n);
      for (std::int64_t i = 0; i < n; ++i)
        order[i] = {code_of(keys[i], begin, end) ^ (descending ? ~std::uint64_t{0} : 0), i};
      std::sort(order.begin(), order.end());
      for (std::int64_t i = 0; i < n; ++i) {
        out_keys[i] = keys[order[i].second];
        out_values[i] = values[order[i].second];
      }
    });
  }
};

}  // namespace cub
