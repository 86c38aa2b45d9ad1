// Makers for either form of the calls: include their header first.
#pragma once

#include <cask/sampling.hpp>

#include "segment_sort.hpp"
#include "sort.hpp"

namespace test::selection_jobs {

template <class Key, class Out = int>
void kth(Job& job) {
  const sort_jobs::Keys<Key> keys(job, job.of.n);
  const Index n = job.of.n,
              choices[] = {n / 2, 0, std::max<Index>(n - 1, 0), n, static_cast<Index>(job.random() % (n + 1))};
  const Index k = choices[job.of.seed % 5], index = k < n ? keys.indices[k] : -1;
  job.call = [in = job.input(keys.items), value = job.output<Key>({index < 0 ? Job::poison<Key>() : keys.items[index]}),
              where = job.output<Out>({static_cast<Out>(index)}), count = keys.count, k, order = keys.order.argument()](
                 const auto& options) { return cask::Kth(in, value, where, count, k, order, options); };
}

template <class Form, class Key>
void segment_kth(Job& job) {
  const segment_sort_jobs::SortedSegments<Form, Key> s(job);
  const auto k = static_cast<std::size_t>(job.random() % (1 + job.of.n / (s.indices.size() + 1)));
  std::vector<Key> values;
  std::vector<int> indices;
  for (std::size_t i = 0; i < s.indices.size(); ++i) {
    indices.push_back(k < s.indices[i].size() ? static_cast<int>(s.indices[i][k]) : -1);
    values.push_back(indices[i] < 0 ? Job::poison<Key>() : s.items[s.layout.spans[i].begin + indices[i]]);
  }
  job.call = [in = job.input(s.items), out = job.output(values), where = job.output(indices), n = s.layout.items,
              by = s.argument, count = s.count, k, order = s.order.argument()](const auto& options) {
    return cask::SegmentKth(in, out, where, n, by, count, k, order, options);
  };
}

/// Two of these or many, by the case. With whole numbers for items, every result is exact.
inline std::vector<float> shares_for(const Job& job) {
  const float choices[] = {0.5F, 0, 0.8125F, 1, 1.5F, 0.015625F};
  std::vector<float> shares(job.of.shape % 4 == 2 ? 13 : 2);
  for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = choices[(job.of.seed + i) % 6];
  return shares;
}

template <class T>
std::vector<T> whole_numbers(Job& job, Index n) {
  std::vector<T> items(n);
  for (T& item : items) item = convert<T>(static_cast<int>(job.random() % (job.of.shape % 2 == 0 ? 30000 : 7)) - 3);
  return items;
}

template <class T>
void append_quantiles(const std::vector<T>& items, Span span, const std::vector<float>& shares,
                      std::vector<double>& results) {
  std::vector<double> sorted;
  for (Index i = span.begin; i < span.end; ++i) sorted.push_back(convert<double>(items[i]));
  std::sort(sorted.begin(), sorted.end());
  for (const double share : shares) {
    if (sorted.empty() || share > 1) {
      results.push_back(key_from_bits<double>(~std::uint64_t{0} >> 1));
      continue;
    }
    const double place = share * static_cast<double>(sorted.size() - 1), low = sorted[static_cast<std::size_t>(place)];
    results.push_back(low + (sorted[static_cast<std::size_t>(std::ceil(place))] - low) * (place - std::floor(place)));
  }
}

template <class T>
void quantiles(Job& job) {
  const auto items = whole_numbers<T>(job, job.of.n);
  std::vector<double> results;
  append_quantiles(items, {0, job.of.n}, shares_for(job), results);
  job.call = [in = job.input(items), out = job.output(results), q = job.input(shares_for(job)), num_q = results.size(),
              count = job.count(job.of.n)](const auto& options) {
    return cask::Quantiles(in, out, count, q, num_q, options);
  };
}

template <class Form, class T>
void segment_quantiles(Job& job) {
  const Segments<Form, T> s(job);
  const auto items = whole_numbers<T>(job, s.layout.items);
  std::vector<double> results;
  for (const Span& span : s.layout.spans) append_quantiles(items, span, shares_for(job), results);
  job.call = [in = job.input(items), out = job.output(results), q = job.input(shares_for(job)),
              num_q = shares_for(job).size(), n = s.layout.items, by = s.argument, count = s.count](
                 const auto& options) { return cask::SegmentQuantiles(in, out, n, by, count, q, num_q, options); };
}

/// Each row has a setting that leaves only its first greatest logit.
template <class T>
void sample(Job& job) {
  const Index length = job.of.n / 4, rows = 4, stride = length + job.of.shape;
  auto logits = random_items<T>(job, (rows - 1) * stride + length);
  if (length > 0) logits[3 * stride + static_cast<Index>(job.random() % length)] = convert<T>(8);
  std::vector<int> indices;
  for (Index row = 0; row < rows; ++row) {
    std::vector<float> own;
    own.reserve(length);
    for (Index i = 0; i < length; ++i) own.push_back(convert<float>(logits[row * stride + i]));
    indices.push_back(static_cast<int>(extreme_index<true>(own, {0, length})));
  }
  const auto sampling = cask::Sampling()
                            .temperature(job.input<float>({0, 1, 0.5F, 2}))
                            .top_k(job.input<int>({0, 1, 40, 0}))
                            .top_p(job.input<double>({1, 1, 0.01, 1}))
                            .min_p(job.input<float>({0, 0, 0, 0.9F}));
  job.call = [in = job.input(logits), out = job.output(indices), by = cask::Rows(length).stride(stride),
              count = job.count(rows), seeds = job.input(random_items<std::uint64_t>(job, rows)),
              sampling](const auto& options) { return cask::Sample(in, out, by, count, seeds, sampling, options); };
}

}  // namespace test::selection_jobs
