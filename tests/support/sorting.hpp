// Keys that trouble sorts, and the sort order written plainly.
#pragma once

#include <cask/order.hpp>
#include <cmath>
#include <numeric>

#include "segments.hpp"

namespace test {

template <class Key>
Key key_from_bits(std::uint64_t bits) {
  Key key;
  std::memcpy(static_cast<void*>(&key), &bits, std::min(sizeof key, sizeof bits));
  return key;
}

/// By the case's seed: any bits (so NaNs of both signs), all equal, a few values with both zeros, rising, falling,
/// sparse bits, one far outlier, or a narrow range.
template <class Key>
std::vector<Key> hard_keys(Job& job, Index n, int kind) {
  constexpr std::uint64_t top = std::uint64_t{1} << (8 * sizeof(Key) - 1);
  const std::uint64_t few[] = {0, top, job.random(), job.random(), ~std::uint64_t{0}, top - 1};
  std::vector<Key> keys(n);
  for (Index i = 0; i < n; ++i) {
    const std::uint64_t bits = job.random();
    const std::uint64_t choices[Case::shapes] = {bits,
                                                 few[2],
                                                 few[bits % 6],
                                                 static_cast<std::uint64_t>(i),
                                                 static_cast<std::uint64_t>(n - i) << 3,
                                                 bits & job.random() & job.random() & job.random(),
                                                 i == n / 2 ? top - 1 : bits % 1000,
                                                 bits % 256 << 8};
    keys[i] = key_from_bits<Key>(choices[kind]);
  }
  return keys;
}

/// A direction and, for integers, now and then a bit range.
template <class Key>
struct RandomOrder {
  RandomOrder() = default;
  explicit RandomOrder(Job& job) : descending(job.random() % 2 == 0) {
    if (!std::is_integral_v<Key> || job.random() % 3 != 0) return;
    begin = static_cast<int>(job.random() % width);
    end = begin + static_cast<int>(job.random() % (width - begin + 1));
  }

  [[nodiscard]] cask::Order argument() const {
    const cask::Order direction = descending ? cask::descending : cask::ascending;
    return end - begin == width ? direction : direction.bits(begin, end);
  }

  bool operator()(Key a, Key b) const {
    if (descending) std::swap(a, b);
    if constexpr (std::is_integral_v<Key>) {
      const auto field = [&](Key key) {
        const auto biased =
            static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(std::numeric_limits<Key>::min());
        return end == begin ? 0 : biased >> begin << (64 - (end - begin));
      };
      return field(a) < field(b);
    } else {
      const auto x = convert<double>(a), y = convert<double>(b);
      return x < y || (std::isnan(y) && !std::isnan(x));
    }
  }

  static constexpr int width = 8 * sizeof(Key);
  bool descending = false;
  int begin = 0, end = width;
};

/// The indices, from the span's start, that sort it stably.
template <class Key, class Less>
std::vector<Index> sorting_indices(const std::vector<Key>& keys, Span span, const Less& less) {
  std::vector<Index> indices(span.end - span.begin);
  std::iota(indices.begin(), indices.end(), 0);
  const std::function<bool(Index, Index)> before = [&](Index a, Index b) {
    return less(keys[span.begin + a], keys[span.begin + b]);
  };
  std::stable_sort(indices.begin(), indices.end(), before);
  return indices;
}

/// Writes `from[first + indices[i]]` to `to[slot + i]`, for up to `most` of them.
template <class T>
void gather(const std::vector<T>& from, Index first, const std::vector<Index>& indices, std::vector<T>& to, Index slot,
            Index most = std::numeric_limits<Index>::max()) {
  for (Index i = 0; i < std::min(most, static_cast<Index>(indices.size())); ++i)
    to[slot + i] = from[first + indices[i]];
}

template <class T>
std::vector<T> permuted(const std::vector<T>& items, const std::vector<Index>& indices) {
  std::vector<T> result(indices.size());
  gather(items, 0, indices, result, 0);
  return result;
}

/// From a few to more than a block can select, or than there are.
inline Index random_k(const Job& job) {
  const Index choices[] = {1, 8, 50, 4200, 300, 1024, 1500};
  return choices[job.of.seed % 7];
}

}  // namespace test
