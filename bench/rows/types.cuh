// The items and operators of the grid, and their names.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cask/operators.hpp>
#include <cuda/functional>
#include <cuda/std/functional>

#include "contenders.cuh"

namespace bench {

using u128 = __uint128_t;

/// A user's struct. It has no padding, so that outputs can be compared byte for byte.
template <int Bytes>
struct Struct {
  u32 words[Bytes / 4];

  __host__ __device__ Struct operator+(Struct other) const {
    for (int i = 0; i < Bytes / 4; ++i) other.words[i] += words[i];
    return other;
  }
};

struct UsersSum {
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

struct UsersMax {
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
    return a < b ? b : a;
  }
};

/// Composes maps of the form a * x + b, which do not commute.
struct UsersAffine {
  __host__ __device__ Struct<8> operator()(const Struct<8>& first, const Struct<8>& second) const {
    return {{first.words[0] * second.words[0], first.words[1] * second.words[0] + second.words[1]}};
  }
};

template <class T>
__host__ __device__ u32 leading_word(const T& item) {
  return static_cast<u32>(static_cast<u64>(item) << (64 - 8 * sizeof(T)) >> 32);
}

template <int Bytes>
__host__ __device__ u32 leading_word(const Struct<Bytes>& item) {
  return item.words[0];
}

/// Holds for `percent` in a hundred of uniform items.
struct IsBelow {
  int percent;

  template <class T>
  __host__ __device__ bool operator()(const T& item) const {
    return leading_word(item) < static_cast<u32>(percent) * 42949672U;
  }
};

constexpr Parameter percent_kept{"{}% kept", 1, 99};

/// CUB has tunings for the operators that it knows, so it gets its own in place of cask's.
template <class Op>
auto for_cub(Op op) {
  if constexpr (std::is_same_v<Op, cask::Plus>) {
    return cuda::std::plus<>{};
  } else if constexpr (std::is_same_v<Op, cask::Maximum>) {
    return cuda::maximum<>{};
  } else {
    return op;
  }
}

template <class T>
constexpr bool is_float = std::is_floating_point_v<T> || std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

template <class T>
std::string name_of() {
  const std::string bits = std::to_string(8 * sizeof(T));
  if (std::is_same_v<T, cask::Plus>) return "cask::Plus";
  if (std::is_same_v<T, cask::Maximum>) return "cask::Maximum";
  if (std::is_same_v<T, cuda::std::plus<>>) return "cuda::std::plus";
  if (std::is_same_v<T, cuda::maximum<>>) return "cuda::maximum";
  if (std::is_same_v<T, UsersSum>) return "a user's sum";
  if (std::is_same_v<T, UsersMax>) return "a user's max";
  if (std::is_same_v<T, UsersAffine>) return "a user's affine map";
  if (is_float<T>) return (std::is_same_v<T, __nv_bfloat16> ? "bf" : "f") + bits;
  if (std::is_class_v<T>) return std::to_string(sizeof(T)) + "-byte struct";
  return (std::is_signed_v<T> ? "i" : "u") + bits;
}

/// As in "Reduce u32, a user's max".
template <class T, class... More>
std::string named(const std::string& call) {
  return ((call + " " + name_of<T>()) + ... + (", " + name_of<More>()));
}

template <class T>
constexpr Input input(Fill fill, Extent read = Extent::items) {
  const Encoding encoding = std::is_same_v<T, __nv_bfloat16> ? Encoding::bfloat
                            : is_float<T>                    ? Encoding::ieee_float
                                                             : Encoding::integer;
  return {sizeof(T), encoding, fill, read};
}

/// Items whose folds are exact.
template <class T>
constexpr Input addends() {
  return input<T>(is_float<T> ? Fill::summable : Fill::uniform);
}

/// Items to compare with each other.
template <class T>
constexpr Input keys() {
  return input<T>(is_float<T> ? Fill::normal : Fill::uniform);
}

template <class T>
constexpr Input ids() {
  return {sizeof(T), Encoding::id, Fill::uniform, Extent::items};
}

/// What a baseline sorts beside the keys where cask makes the indices itself.
constexpr Input given_indices = input<int>(Fill::index, Extent::none);

constexpr Parameter run_length{"runs of about {}", 1, 100'000};

template <class T>
constexpr Output output(Extent written = Extent::items) {
  return {sizeof(T), written};
}

}  // namespace bench
