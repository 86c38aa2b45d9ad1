// Makers of calls with an operator that does not commute: include their headers first.
#pragma once

#include "support/folds.hpp"

namespace test::operator_jobs {

inline void compose(Job& job) {
  const auto items = random_items<Affine>(job, job.of.n);
  const Affine init{5, 11};
  job.call = [in = job.input(items), out = job.output<Affine>({composition_of(items, {0, job.of.n}, init)}), init,
              count = job.count(job.of.n)](const auto& options) {
    return cask::Reduce(in, out, count, Compose{}, init, options);
  };
}

inline void compose_inclusive(Job& job) {
  const auto items = random_items<Affine>(job, job.of.n);
  std::vector<Affine> results = items;
  for (Index i = 1; i < job.of.n; ++i) results[i] = Compose{}(results[i - 1], items[i]);
  job.call = [arrays = job.through(items, results), count = job.count(job.of.n)](const auto& options) {
    return cask::InclusiveScan(arrays.first, arrays.second, count, Compose{}, options);
  };
}

inline void compose_exclusive_through_iterators(Job& job) {
  const auto items = random_items<Affine>(job, job.of.n);
  const Affine init{3, 4};
  std::vector<Affine> results(job.of.n, init);
  for (Index i = 1; i < job.of.n; ++i) results[i] = Compose{}(results[i - 1], items[i - 1]);
  job.call = [in = backwards_input(job, items), out = backwards_output(job, results), init,
              count = job.count(job.of.n)](const auto& options) {
    return cask::ExclusiveScan(in, out, count, Compose{}, init, options);
  };
}

}  // namespace test::operator_jobs
