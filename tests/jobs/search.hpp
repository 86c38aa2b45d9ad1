// Makers for either form of the calls: include their header first.
#pragma once

#include <iterator>

#include "support/sorting.hpp"

namespace test::search_jobs {

/// Two arrays that share many keys, with their order. The first is sorted, and the second if asked.
template <class Key>
struct TwoArrays {
  TwoArrays(Job& job, bool sorts_both) : order(job) {
    const Index sizes[] = {job.of.n / 2, job.of.n / 50, 0, job.of.n - job.of.n / 9};
    a = hard_keys<Key>(job, sizes[job.of.seed % 4], job.of.shape);
    b = hard_keys<Key>(job, job.of.n - static_cast<Index>(a.size()), job.of.shape);
    for (Key& key : b) key = !a.empty() && job.random() % 2 == 0 ? a[job.random() % a.size()] : key;
    const auto sort = [&](std::vector<Key>& keys) {
      keys = permuted(keys, sorting_indices(keys, {0, static_cast<Index>(keys.size())}, order));
    };
    sort(a);
    if (sorts_both) sort(b);
  }

  [[nodiscard]] auto counts(Job& job) const { return std::pair(job.count(a.size()), job.count(b.size())); }

  RandomOrder<Key> order;
  std::vector<Key> a, b;
};

enum class Wanted : std::uint8_t { lower, upper, presence };

template <Wanted What, class Key, class Out = int>
void search(Job& job) {
  const TwoArrays<Key> two(job, false);
  std::vector<Out> results;
  for (const Key& needle : two.b) {
    const auto [low, high] = std::equal_range(two.a.begin(), two.a.end(), needle, two.order);
    results.push_back(static_cast<Out>(
        What == Wanted::presence ? low != high : (What == Wanted::lower ? low : high) - two.a.begin()));
  }
  job.call = [table = job.input(two.a), arrays = job.through(two.b, results), counts = two.counts(job),
              order = two.order.argument()](const auto& options) {
    const auto [needles, out] = arrays;
    if constexpr (What == Wanted::lower)
      return cask::LowerBound(table, counts.first, needles, out, counts.second, order, options);
    if constexpr (What == Wanted::upper)
      return cask::UpperBound(table, counts.first, needles, out, counts.second, order, options);
    if constexpr (What == Wanted::presence)
      return cask::Contains(table, counts.first, needles, out, counts.second, order, options);
  };
}

template <class Key, class Out = int>
void bucket_offsets(Job& job) {
  std::vector<Key> keys;
  Key key = std::is_signed_v<Key> ? -2 : 0;
  for (const Index length : random_lengths(job.random, job.of.n, job.of.shape)) keys.insert(keys.end(), length, key++);
  const Index buckets = std::max<Index>(static_cast<Index>(key) - 3 + static_cast<Index>(job.random() % 6), 0);
  std::vector<Out> offsets;
  for (Index bucket = 0; bucket <= buckets; ++bucket)
    offsets.push_back(
        static_cast<Out>(std::lower_bound(keys.begin(), keys.end(), static_cast<Key>(bucket)) - keys.begin()));
  job.call = [in = job.input(keys), out = job.output(offsets), count = job.count(job.of.n),
              buckets](const auto& options) { return cask::BucketOffsets(in, out, count, buckets, options); };
}

template <class Key>
void merge(Job& job) {
  const TwoArrays<Key> two(job, true);
  std::vector<Key> merged;
  std::merge(two.a.begin(), two.a.end(), two.b.begin(), two.b.end(), std::back_inserter(merged), two.order);
  job.call = [a = job.input(two.a), b = job.input(two.b), out = job.output(merged), counts = two.counts(job),
              order = two.order.argument()](const auto& options) {
    return cask::Merge(a, counts.first, b, counts.second, out, order, options);
  };
}

template <class Key, class Value>
void merge_pairs(Job& job) {
  const TwoArrays<Key> two(job, true);
  const auto values_a = random_items<Value>(job, two.a.size()), values_b = random_items<Value>(job, two.b.size());
  auto keys = two.a;
  auto values = values_a;
  keys.insert(keys.end(), two.b.begin(), two.b.end());
  values.insert(values.end(), values_b.begin(), values_b.end());
  const std::vector<Index> sorting = sorting_indices(keys, {0, job.of.n}, two.order);
  job.call = [a = job.input(two.a), of_a = job.input(values_a), b = job.input(two.b), of_b = job.input(values_b),
              out_keys = job.output(permuted(keys, sorting)), out_values = job.output(permuted(values, sorting)),
              counts = two.counts(job), order = two.order.argument()](const auto& options) {
    return cask::MergePairs(a, of_a, counts.first, b, of_b, counts.second, out_keys, out_values, order, options);
  };
}

enum class Kept : std::uint8_t { either, both, first_alone };

template <Kept What, class Key>
void set_operation(Job& job) {
  const TwoArrays<Key> two(job, true);
  const auto &a = two.a, &b = two.b;
  std::vector<Key> kept;
  if (What == Kept::either) std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(kept), two.order);
  if (What == Kept::both)
    std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(kept), two.order);
  if (What == Kept::first_alone)
    std::set_difference(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(kept), two.order);
  job.call = [arrays = job.through(a, kept), other = job.input(b),
              found = job.output<int>({static_cast<int>(kept.size())}), counts = two.counts(job),
              order = two.order.argument()](const auto& options) {
    const auto [in, out] = arrays;
    if constexpr (What == Kept::either)
      return cask::SetUnion(in, counts.first, other, counts.second, out, found, order, options);
    if constexpr (What == Kept::both)
      return cask::SetIntersection(in, counts.first, other, counts.second, out, found, order, options);
    if constexpr (What == Kept::first_alone)
      return cask::SetDifference(in, counts.first, other, counts.second, out, found, order, options);
  };
}

}  // namespace test::search_jobs
