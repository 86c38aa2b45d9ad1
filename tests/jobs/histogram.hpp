// Makers for either form of the calls: include their header first.
#pragma once

#include "support/sorting.hpp"

namespace test::histogram_jobs {

/// A number of bins by the case's shape, and keys of which a few fall outside them, on either side.
struct Binned {
  explicit Binned(Job& job) : keys(job.of.n) {
    const int choices[Case::shapes] = {200, 1, 256, 257, 5000, 70000, 7, 200};
    bins = choices[job.of.shape];
    counts.resize(bins);
    for (int& key : keys) {
      key = job.of.shape == 7 ? 42 : static_cast<int>(job.random() % (bins + 2)) - 1;
      if (key >= 0 && key < bins) ++counts[key];
    }
  }

  std::vector<int> keys, counts;
  int bins;
};

template <class To>
std::vector<To> as(const std::vector<int>& items) {
  return {items.begin(), items.end()};
}

template <class Key, class Out>
void bincount(Job& job) {
  const Binned binned(job);
  job.call = [in = job.input(as<Key>(binned.keys)), out = job.output(as<Out>(binned.counts)), bins = binned.bins,
              count = job.count(job.of.n)](const auto& options) {
    return cask::Bincount(in, out, count, bins, options);
  };
}

template <class T>
void histogram_of_floats(Job& job) {
  auto items = random_items<T>(job, job.of.n);
  for (Index i = 5; i < job.of.n; i += 11) items[i] = convert<T>(std::nanf(""));
  std::vector<Index> counts(4);
  for (const T& stored : items) {
    const auto item = convert<float>(stored);
    if (item >= -4 && item <= 6) ++counts[std::min(static_cast<int>((item + 4) / 2.5F), 3)];
  }
  job.call = [in = job.input(items), out = job.output(counts), count = job.count(job.of.n)](const auto& options) {
    return cask::Histogram(in, out, count, 4, -4, 6.0, options);
  };
}

/// Some edges coincide, and some items lie outside them all.
template <class T, class Edge>
void by_edges(Job& job) {
  const auto items = random_items<T>(job, job.of.n);
  auto edges = random_items<Edge>(job, 2 + job.of.shape * job.of.shape);
  std::sort(edges.begin(), edges.end());
  std::vector<int> counts(edges.size() - 1);
  for (const T& item : items) {
    const auto bin = std::count_if(edges.begin(), edges.end() - 1,
                                   [&](Edge edge) { return static_cast<double>(edge) <= convert<double>(item); });
    if (bin > 0 && convert<double>(item) <= static_cast<double>(edges.back())) ++counts[bin - 1];
  }
  job.call = [in = job.input(items), out = job.output(counts), by = job.input(edges), bins = counts.size(),
              count = job.count(job.of.n)](const auto& options) {
    return cask::HistogramByEdges(in, out, count, bins, by, options);
  };
}

template <class Key, class Out>
void counting_sort(Job& job) {
  const Binned binned(job);
  std::vector<int> offsets(binned.bins + 1), indices;
  std::partial_sum(binned.counts.begin(), binned.counts.end(), offsets.begin() + 1);
  for (const Index i : sorting_indices(binned.keys, {0, job.of.n}, std::less<>{})) {
    if (binned.keys[i] >= 0 && binned.keys[i] < binned.bins) indices.push_back(static_cast<int>(i));
  }
  job.call = [in = job.input(as<Key>(binned.keys)), out = job.output(as<Out>(indices)),
              groups = job.output(as<Out>(offsets)), bins = binned.bins, count = job.count(job.of.n)](
                 const auto& options) { return cask::CountingSort(in, out, groups, count, bins, options); };
}

}  // namespace test::histogram_jobs
