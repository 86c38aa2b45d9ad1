// Makers for either form of the calls: include their header first.
#pragma once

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

}  // namespace test::segment_scan_jobs
