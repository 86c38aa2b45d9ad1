// Makers for either form of the calls: include their header first.
#pragma once

#include "support/sorting.hpp"

namespace test::group_jobs {

template <class Key, class Out = int>
void distinct(Job& job) {
  const auto keys = hard_keys<Key>(job, job.of.n, job.of.shape);
  const RandomOrder<Key> less;
  std::vector<Key> values;
  std::vector<Out> inverse(keys.size()), counts;
  for (const Index i : sorting_indices(keys, {0, job.of.n}, less)) {
    if (values.empty() || less(values.back(), keys[i])) {
      values.push_back(keys[i]);
      counts.push_back(0);
    }
    inverse[i] = static_cast<Out>(values.size() - 1);
    ++counts.back();
  }
  job.call = [arrays = job.through(keys, values), places = job.output(inverse), each = job.output(counts),
              found = job.output<int>({static_cast<int>(values.size())}),
              count = job.count(job.of.n)](const auto& options) {
    return cask::Distinct(arrays.first, arrays.second, places, each, found, count, options);
  };
}

}  // namespace test::group_jobs
