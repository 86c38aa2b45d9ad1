// Makers for either form of the calls: include their header first.
#pragma once

#include "support/folds.hpp"

namespace test::scan_jobs {

template <bool Inclusive, class In, class Out = In>
void sum(Job& job) {
  const Index n = items_for<In>(job);
  const auto items = random_items<In>(job, n);
  std::vector<Out> sums(n);
  running_sums<Inclusive>(items, {0, n}, sums);
  job.call = [arrays = job.through(items, sums), count = job.count(n)](const auto& options) {
    if constexpr (Inclusive)
      return cask::InclusiveSum(arrays.first, arrays.second, count, options);
    else
      return cask::ExclusiveSum(arrays.first, arrays.second, count, options);
  };
}

template <class In, class Out>
void offsets(Job& job) {
  auto counts = random_items<In>(job, job.of.n + 1);
  std::vector<Out> sums(counts.size());
  running_sums<false>(counts, {0, job.of.n + 1}, sums);
  counts.pop_back();
  job.call = [arrays = job.through(counts, sums), count = job.count(job.of.n)](const auto& options) {
    return cask::Offsets(arrays.first, arrays.second, count, options);
  };
}

template <bool Inclusive, class Key, class T>
void sum_by_key(Job& job) {
  const auto keys = random_runs<Key>(job, job.of.n);
  const auto items = random_items<T>(job, job.of.n);
  std::vector<T> sums(job.of.n);
  for (const Span& run : runs_of(keys)) running_sums<Inclusive>(items, run, sums);
  job.call = [by = job.input(keys), arrays = job.through(items, sums),
              count = job.count(job.of.n)](const auto& options) {
    if constexpr (Inclusive)
      return cask::InclusiveSumByKey(by, arrays.first, arrays.second, count, options);
    else
      return cask::ExclusiveSumByKey(by, arrays.first, arrays.second, count, options);
  };
}

}  // namespace test::scan_jobs
