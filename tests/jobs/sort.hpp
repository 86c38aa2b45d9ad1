// Makers for either form of the calls: include their header first.
#pragma once

#include "support/sorting.hpp"

namespace test::sort_jobs {

template <class Key>
struct Keys {
  Keys(Job& job, Index n)
      : items(hard_keys<Key>(job, n, job.of.shape)),
        order(job),
        indices(sorting_indices(items, {0, n}, order)),
        count(job.count(n)) {}

  std::vector<Key> items;
  RandomOrder<Key> order;
  std::vector<Index> indices;
  cask::Count count;
};

template <class Key>
void keys_alone(Job& job) {
  const Keys<Key> keys(job, job.of.n);
  job.call = [arrays = job.through(keys.items, permuted(keys.items, keys.indices)), count = keys.count,
              order = keys.order.argument()](const auto& options) {
    return cask::RadixSort(arrays.first, arrays.second, count, order, options);
  };
}

template <class Key, class Value>
void pairs(Job& job) {
  const Keys<Key> keys(job, job.of.n);
  const auto values = random_items<Value>(job, job.of.n);
  job.call = [k = job.through(keys.items, permuted(keys.items, keys.indices)),
              v = job.through(values, permuted(values, keys.indices)), count = keys.count,
              order = keys.order.argument()](const auto& options) {
    return cask::RadixSortPairs(k.first, k.second, v.first, v.second, count, order, options);
  };
}

template <class Key, class Out = int>
void arg_sort(Job& job) {
  const Keys<Key> keys(job, job.of.n);
  job.call = [in = job.input(keys.items), out = job.output(std::vector<Out>(keys.indices.begin(), keys.indices.end())),
              count = keys.count, order = keys.order.argument()](const auto& options) {
    return cask::ArgSort(in, out, count, order, options);
  };
}

template <class Key, class Out = int>
void top_k(Job& job) {
  Keys<Key> keys(job, job.of.n);
  const Index k = random_k(job);
  keys.indices.resize(std::min(k, job.of.n));
  std::vector<Out> indices(keys.indices.begin(), keys.indices.end());
  indices.resize(k, -1);
  job.call = [arrays = job.through(keys.items, permuted(keys.items, keys.indices)), out = job.output(indices), k,
              count = keys.count, order = keys.order.argument()](const auto& options) {
    return cask::TopK(arrays.first, arrays.second, out, count, k, order, options);
  };
}

}  // namespace test::sort_jobs
