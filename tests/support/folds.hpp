// The reductions and scans as plain loops over part of a vector.
#pragma once

#include "items.hpp"

namespace test {

struct Span {
  Index begin, end;
};

/// What these tests sum in: wide enough for each pair of types that they use.
template <class Out>
using sum_t = widened_t<Out>;

template <class T>
T plus(const T& a, const T& b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

template <class Out, class In>
Out sum_of(const std::vector<In>& items, Span span) {
  sum_t<Out> total{};
  for (Index i = span.begin; i < span.end; ++i) total = plus(total, convert<sum_t<Out>>(items[i]));
  return convert<Out>(total);
}

inline Affine composition_of(const std::vector<Affine>& items, Span span, Affine total) {
  for (Index i = span.begin; i < span.end; ++i) total = Compose{}(total, items[i]);
  return total;
}

/// The index, from the span's start, of the first least or greatest item; -1 if there is none.
template <bool Greatest, class T>
Index extreme_index(const std::vector<T>& items, Span span) {
  if (span.begin == span.end) return -1;
  const auto first = items.begin() + span.begin, last = items.begin() + span.end;
  return (Greatest ? std::max_element(first, last) : std::min_element(first, last)) - first;
}

template <bool Greatest, class T>
T extreme_of(const std::vector<T>& items, Span span) {
  using Limits = std::numeric_limits<T>;
  if (span.begin < span.end) return items[span.begin + extreme_index<Greatest>(items, span)];
  if constexpr (Limits::has_infinity) return Greatest ? -Limits::infinity() : Limits::infinity();
  return Greatest ? Limits::lowest() : Limits::max();
}

template <bool Inclusive, class Out, class In>
void running_sums(const std::vector<In>& items, Span span, std::vector<Out>& sums) {
  sum_t<Out> total{};
  for (Index i = span.begin; i < span.end; ++i) {
    const sum_t<Out> next = plus(total, convert<sum_t<Out>>(items[i]));
    sums[i] = convert<Out>(Inclusive ? next : total);
    total = next;
  }
}

/// Without an `init` they are inclusive.
inline void running_compositions(const std::vector<Affine>& items, Span span, const Affine* init,
                                 std::vector<Affine>& results) {
  Affine total = init == nullptr ? Affine{} : *init;
  for (Index i = span.begin; i < span.end; ++i) {
    const Affine next = Compose{}(total, items[i]);
    results[i] = init == nullptr ? next : total;
    total = next;
  }
}

template <class Key>
std::vector<Span> runs_of(const std::vector<Key>& keys) {
  std::vector<Span> runs;
  for (Index i = 0; i < static_cast<Index>(keys.size()); ++i) {
    if (i == 0 || !same(keys[i - 1], keys[i])) runs.push_back({i, i});
    ++runs.back().end;
  }
  return runs;
}

}  // namespace test
