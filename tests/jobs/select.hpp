// Makers for either form of the calls: include their header first.
#pragma once

#include "support/folds.hpp"

namespace test::select_jobs {

/// From none to all, by the case's shape. Any value but zero is true.
template <class Flag>
std::vector<Flag> random_flags(Job& job, Index n) {
  const unsigned percent[Case::shapes] = {50, 100, 1, 99, 0, 10, 50, 80};
  std::vector<Flag> flags(n);
  for (Flag& flag : flags) {
    flag = static_cast<Flag>(job.random() % 100 < percent[job.of.shape] ? 1U << (job.random() % (8 * sizeof(Flag) - 1))
                                                                        : 0);
  }
  return flags;
}

template <class T>
int* count_of(Job& job, const std::vector<T>& items) {
  return job.output<int>({static_cast<int>(items.size())});
}

template <class T, class Flag>
void flagged(Job& job) {
  const Index n = items_for<T>(job);
  const auto items = random_items<T>(job, n);
  const auto flags = random_flags<Flag>(job, n);
  std::vector<T> kept;
  for (Index i = 0; i < n; ++i) {
    if (flags[i] != 0) kept.push_back(items[i]);
  }
  job.call = [arrays = job.through(items, kept), by = job.input(flags), found = count_of(job, kept),
              count = job.count(n)](const auto& options) {
    return cask::FlaggedSelect(arrays.first, by, arrays.second, found, count, options);
  };
}

template <class Flag, class Out>
void nonzero(Job& job) {
  const auto flags = random_flags<Flag>(job, job.of.n);
  std::vector<Out> indices;
  for (Index i = 0; i < job.of.n; ++i) {
    if (flags[i] != 0) indices.push_back(static_cast<Out>(i));
  }
  job.call = [in = job.input(flags), out = job.output(indices), found = count_of(job, indices),
              count = job.count(job.of.n)](const auto& options) {
    return cask::Nonzero(in, out, found, count, options);
  };
}

template <class T>
std::vector<T> firsts(const std::vector<T>& items, const std::vector<Span>& runs) {
  std::vector<T> result;
  result.reserve(runs.size());
  for (const Span& run : runs) result.push_back(items[run.begin]);
  return result;
}

/// Keys in runs, with the arguments that all the run calls have.
template <class Key>
struct Runs {
  Runs(Job& job, Index n)
      : keys(random_runs<Key>(job, n)),
        spans(runs_of(keys)),
        arrays(job.through(keys, firsts(keys, spans))),
        found(count_of(job, spans)),
        count(job.count(n)) {}

  std::vector<Key> keys;
  std::vector<Span> spans;
  std::pair<const Key*, Key*> arrays;
  int* found;
  cask::Count count;
};

template <class T>
void unique(Job& job) {
  job.call = [runs = Runs<T>(job, items_for<T>(job))](const auto& options) {
    return cask::Unique(runs.arrays.first, runs.arrays.second, runs.found, runs.count, options);
  };
}

template <class Key, class T>
void unique_by_key(Job& job) {
  const Runs<Key> runs(job, items_for<T>(job));
  const auto items = random_items<T>(job, items_for<T>(job));
  job.call = [runs, values = job.through(items, firsts(items, runs.spans))](const auto& options) {
    return cask::UniqueByKey(runs.arrays.first, values.first, runs.arrays.second, values.second, runs.found, runs.count,
                             options);
  };
}

template <class Key, class Length>
void run_lengths(Job& job) {
  const Runs<Key> runs(job, job.of.n);
  std::vector<Length> lengths;
  lengths.reserve(runs.spans.size());
  for (const Span& run : runs.spans) lengths.push_back(static_cast<Length>(run.end - run.begin));
  job.call = [runs, out = job.output(lengths)](const auto& options) {
    return cask::RunLengthEncode(runs.arrays.first, runs.arrays.second, out, runs.found, runs.count, options);
  };
}

}  // namespace test::select_jobs
