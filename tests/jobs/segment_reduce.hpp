// Makers for either form of the calls: include their header first.
#pragma once

#include "support/segments.hpp"

namespace test::segment_reduce_jobs {

template <class Form, class In, class Out = In>
void sum(Job& job) {
  const Segments<Form, In> segments(job);
  const auto sums = segments.each([&](Span span) { return sum_of<Out>(segments.items, span); });
  job.call = [in = job.input(segments.items), out = job.output(sums), by = segments.argument,
              count = segments.count](const auto& options) { return cask::SegmentSum(in, out, by, count, options); };
}

template <bool Greatest, class Form, class T>
void extreme(Job& job) {
  const Segments<Form, T> segments(job);
  const auto results = segments.each([&](Span span) { return extreme_of<Greatest>(segments.items, span); });
  job.call = [in = job.input(segments.items), out = job.output(results), by = segments.argument,
              count = segments.count](const auto& options) {
    if constexpr (Greatest)
      return cask::SegmentMax(in, out, by, count, options);
    else
      return cask::SegmentMin(in, out, by, count, options);
  };
}

template <bool Greatest, class Form, class T>
void arg_extreme(Job& job) {
  const Segments<Form, T> segments(job);
  const auto indices = segments.each([&](Span span) { return extreme_index<Greatest>(segments.items, span); });
  T* const values = job.output(segments.each([&](Span span) { return extreme_of<Greatest>(segments.items, span); }));
  for (std::size_t k = 0; k < indices.size(); ++k) {
    if (indices[k] < 0) job.unspecified(static_cast<Index>(k));
  }
  job.call = [in = job.input(segments.items), values, where = job.output(indices), by = segments.argument,
              count = segments.count](const auto& options) {
    if constexpr (Greatest)
      return cask::SegmentArgMax(in, values, where, by, count, options);
    else
      return cask::SegmentArgMin(in, values, where, by, count, options);
  };
}

}  // namespace test::segment_reduce_jobs
