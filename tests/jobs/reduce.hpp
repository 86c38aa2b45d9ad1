// Makers for either form of the calls: include their header first.
#pragma once

#include "support/folds.hpp"

namespace test::reduce_jobs {

template <class In, class Out = In>
void sum(Job& job) {
  const Index n = items_for<In>(job);
  const auto items = random_items<In>(job, n);
  job.call = [in = job.input(items), out = job.output<Out>({sum_of<Out>(items, {0, n})}),
              count = job.count(n)](const auto& options) { return cask::Sum(in, out, count, options); };
}

template <bool Greatest, class T>
void extreme(Job& job) {
  const auto items = random_items<T>(job, job.of.n);
  job.call = [in = job.input(items), out = job.output<T>({extreme_of<Greatest>(items, {0, job.of.n})}),
              count = job.count(job.of.n)](const auto& options) {
    if constexpr (Greatest)
      return cask::Max(in, out, count, options);
    else
      return cask::Min(in, out, count, options);
  };
}

template <bool Greatest, class T, class OutIndex>
void arg_extreme(Job& job) {
  const auto items = random_items<T>(job, job.of.n);
  const Index index = extreme_index<Greatest>(items, {0, job.of.n});
  T* const value = job.output<T>({index < 0 ? T{} : items[index]});
  if (index < 0) job.unspecified(0);
  job.call = [in = job.input(items), value, where = job.output<OutIndex>({static_cast<OutIndex>(index)}),
              count = job.count(job.of.n)](const auto& options) {
    if constexpr (Greatest)
      return cask::ArgMax(in, value, where, count, options);
    else
      return cask::ArgMin(in, value, where, count, options);
  };
}

}  // namespace test::reduce_jobs
