// Makers for either form of the calls: include their header first.
#pragma once

#include "support/matrices.hpp"

namespace test::column_jobs {

template <class Form, class Input>
struct Columns {
  explicit Columns(Job& job)
      : by(Form::make(job, Input::rows_for(job), layout)),
        input(job, layout.items),
        count(job.count(layout.spans.size())) {}

  /// Calls `visit(span, column, cells)` in the order of a reduction's outputs.
  template <class Visit>
  void each(Visit visit) const {
    for (const Span& span : layout.spans) {
      for (Index column = 0; column < input.width; ++column) {
        std::vector<typename Input::Cell> cells;
        for (Index item = span.begin; item < span.end; ++item) cells.push_back(input.cell(item, column));
        visit(span, column, cells);
      }
    }
  }

  Layout layout;
  decltype(Form::make(std::declval<Job&>(), 0, layout)) by;
  Input input;
  cask::Count count;
};

template <Folded What, class Form, class Input, class Out = typename Input::Number>
void reduce(Job& job) {
  const Columns<Form, Input> columns(job);
  std::vector<Out> results;
  columns.each([&](Span, Index, const auto& cells) { results.push_back(folded<What, Out>(cells)); });
  job.call = [in = columns.input.argument, out = job.output(results), by = columns.by,
              count = columns.count](const auto& options) {
    if constexpr (What == Folded::sum) return cask::SegmentSum(in, out, by, count, options);
    if constexpr (What == Folded::mean) return cask::SegmentMean(in, out, by, count, options);
    if constexpr (What == Folded::min) return cask::SegmentMin(in, out, by, count, options);
    if constexpr (What == Folded::max) return cask::SegmentMax(in, out, by, count, options);
  };
}

template <class Form, class Input>
void arg_max(Job& job) {
  const Columns<Form, Input> columns(job);
  std::vector<int> indices;
  columns.each([&](Span span, Index, const auto& cells) {
    indices.push_back(static_cast<int>(extreme_index<true>(cells, {0, span.end - span.begin})));
  });
  job.call = [in = columns.input.argument, out = job.output(indices), by = columns.by, count = columns.count](
                 const auto& options) { return cask::SegmentArgMax(in, cask::discard, out, by, count, options); };
}

template <bool Inclusive, class Form, class Input, class Out = typename Input::Number>
void scan(Job& job) {
  const Columns<Form, Input> columns(job);
  const Index width = columns.input.width;
  std::vector<Out> results(columns.layout.items * width, Job::poison<Out>());
  columns.each([&](Span span, Index column, const auto& cells) {
    std::vector<Out> sums(cells.size());
    running_sums<Inclusive>(cells, {0, span.end - span.begin}, sums);
    for (Index row = span.begin; row < span.end; ++row) results[row * width + column] = sums[row - span.begin];
  });
  job.call = [in = columns.input.argument, out = job.output(results), by = columns.by,
              count = columns.count](const auto& options) {
    if constexpr (Inclusive) return cask::SegmentInclusiveSum(in, out, by, count, options);
    if constexpr (!Inclusive) return cask::SegmentExclusiveSum(in, out, by, count, options);
  };
}

}  // namespace test::column_jobs
