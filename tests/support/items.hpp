// Item types and operators for tests, and random arrays of them.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <limits>

#include "job.hpp"

namespace test {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// x -> scale * x + shift. Composing these is associative but does not commute, and zero bits are no identity.
struct Affine {
  unsigned scale = 1, shift = 0;
};

struct Compose {
  __host__ __device__ Affine operator()(const Affine& first, const Affine& second) const {
    // Real items have an odd scale, so a call on padding spoils the result.
    if (first.scale % 2 == 0 || second.scale % 2 == 0) return {0, 0};
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }
};

/// `Count` numbers as one item.
template <class T, int Count>
struct Bundle {
  T parts[Count];

  __host__ __device__ Bundle operator+(const Bundle& other) const {
    Bundle sum;
    for (int i = 0; i < Count; ++i) sum.parts[i] = static_cast<T>(parts[i] + other.parts[i]);
    return sum;
  }
  __host__ __device__ bool operator==(const Bundle& other) const { return parts[0] == other.parts[0]; }
  __host__ __device__ bool operator<(const Bundle& other) const { return parts[0] < other.parts[0]; }
};

using ThreeBytes = Bundle<unsigned char, 3>;
using Large = Bundle<unsigned, 64>;

using cask::detail::widened_t;

template <class To, class From>
To convert(const From& from) {
  return cask::detail::convert_on_host<To>(from);
}

/// Floats are small whole numbers, so that their sums are exact in any order.
template <class T>
void randomize(T& item, std::mt19937_64& random) {
  if constexpr (std::is_integral_v<T>) {
    item = static_cast<T>(random());
  } else {
    item = convert<T>(static_cast<float>(static_cast<int>(random() % 15) - 7));
  }
}
inline void randomize(Affine& item, std::mt19937_64& random) {
  item = {static_cast<unsigned>(random()) | 1U, static_cast<unsigned>(random())};
}
template <class T, int Count>
void randomize(Bundle<T, Count>& item, std::mt19937_64& random) {
  for (T& part : item.parts) randomize(part, random);
}

template <class T>
std::vector<T> random_items(Job& job, Index n) {
  std::vector<T> items(n);
  for (T& item : items) randomize(item, job.random);
  return items;
}

/// The case's count; fewer of large items, whose tiles are small too.
template <class T>
Index items_for(const Job& job) {
  return sizeof(T) > 64 ? job.of.n / 16 : job.of.n;
}

template <class T>
bool same(const T& a, const T& b) {
  return convert<widened_t<T>>(a) == convert<widened_t<T>>(b);
}

/// Runs of equal keys, with lengths of the case's shape. Bundles in a run differ beyond the part that is compared.
template <class T>
std::vector<T> random_runs(Job& job, Index n) {
  std::vector<T> keys;
  for (const Index length : random_lengths(job.random, n, job.of.shape)) {
    T key;
    randomize(key, job.random);
    for (Index i = 0; i < length; ++i) {
      if constexpr (!cask::detail::is_number<T>) key.parts[1] = static_cast<unsigned char>(job.random());
      keys.push_back(key);
    }
  }
  return keys;
}

/// An iterator of the caller's own, which reads or writes an array backwards.
template <class T>
struct Backwards {
  using value_type = std::remove_const_t<T>;
  using reference = T&;
  using pointer = T*;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  T* end;

  __host__ __device__ T& operator*() const { return end[-1]; }
  __host__ __device__ T& operator[](std::ptrdiff_t i) const { return end[-1 - i]; }
  __host__ __device__ Backwards operator+(std::ptrdiff_t i) const { return {end - i}; }
};

template <class T>
Backwards<const T> backwards_input(Job& job, std::vector<T> items) {
  std::reverse(items.begin(), items.end());
  return {job.input(items) + items.size()};
}

template <class T>
Backwards<T> backwards_output(Job& job, std::vector<T> expected) {
  std::reverse(expected.begin(), expected.end());
  return {job.output(expected) + expected.size()};
}

}  // namespace test
