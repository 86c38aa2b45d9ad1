// Makers for either form of the calls: include their header first.
#pragma once

#include <numeric>

#include "support/segments.hpp"

namespace test::segment_scan_jobs {

template <bool Inclusive, class Form, class T>
void sum(Job& job) {
  const Segments<Form, T> segments(job);
  std::vector<T> sums = segments.background(job, segments.items);
  for (const Span& span : segments.layout.spans) running_sums<Inclusive>(segments.items, span, sums);
  job.call = [arrays = job.through(segments.items, sums), by = segments.argument,
              count = segments.count](const auto& options) {
    if constexpr (Inclusive)
      return cask::SegmentInclusiveSum(arrays.first, arrays.second, by, count, options);
    else
      return cask::SegmentExclusiveSum(arrays.first, arrays.second, by, count, options);
  };
}

template <bool Inclusive, class T>
void sum_of_strided_rows(Job& job) {
  const Segments<ByStridedRows, T> segments(job);
  std::vector<T> spaced(segments.items.size()), dense;
  for (const Span& span : segments.layout.spans) {
    running_sums<Inclusive>(segments.items, span, spaced);
    dense.insert(dense.end(), spaced.begin() + span.begin, spaced.begin() + span.end);
  }
  job.call = [in = job.input(segments.items), out = job.output(dense), by = segments.argument,
              count = segments.count](const auto& options) {
    if constexpr (Inclusive)
      return cask::SegmentInclusiveSum(in, out, by, count, options);
    else
      return cask::SegmentExclusiveSum(in, out, by, count, options);
  };
}

/// Without values of a type, it writes the segments' numbers.
template <class Form, class T, bool WritesIds = false>
void fill(Job& job) {
  const Segments<Form, T> segments(job);
  auto values = random_items<T>(job, segments.layout.spans.size());
  if constexpr (WritesIds) std::iota(values.begin(), values.end(), 0);
  std::vector<T> filled(segments.items.size(), Job::poison<T>());
  for (std::size_t k = 0; k < values.size(); ++k)
    std::fill(filled.begin() + segments.layout.spans[k].begin, filled.begin() + segments.layout.spans[k].end,
              values[k]);
  job.call = [in = job.input(values), out = job.output(filled), by = segments.argument,
              count = segments.count](const auto& options) {
    static_cast<void>(in);
    if constexpr (WritesIds)
      return cask::SegmentIds(out, by, count, options);
    else
      return cask::SegmentFill(in, out, by, count, options);
  };
}

}  // namespace test::segment_scan_jobs
