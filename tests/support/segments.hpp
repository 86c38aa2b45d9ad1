// Random segments in each of the forms that the calls take.
#pragma once

#include <cask/segments.hpp>

#include "folds.hpp"

namespace test {

struct Layout {
  std::vector<Span> spans;
  Index items = 0;  // the array's length
};

/// After a gap in front, segments of the case's shape, each followed by a gap of less than `gap_limit`.
inline Layout random_layout(Job& job, Index n, Index gap_limit) {
  Layout layout;
  layout.items = job.random() % 2 == 0 ? 0 : static_cast<Index>(job.random() % 300);
  for (const Index length : random_lengths(job.random, n, job.of.shape)) {
    layout.spans.push_back({layout.items, layout.items + length});
    layout.items += length + (length > 0 ? static_cast<Index>(job.random() % gap_limit) : 0);
  }
  return layout;
}

template <class Offset>
std::vector<Offset> offsets_of(const Layout& layout) {
  std::vector<Offset> offsets;
  offsets.reserve(layout.spans.size() + 1);
  for (const Span& span : layout.spans) offsets.push_back(static_cast<Offset>(span.begin));
  offsets.push_back(static_cast<Offset>(layout.items));
  return offsets;
}

// A form fills in a layout of about `n` items, and returns the argument that describes it.

template <class Offset>
struct ByOffsets {
  static const Offset* make(Job& job, Index n, Layout& layout) {
    layout = random_layout(job, n, 1);
    return job.input(offsets_of<Offset>(layout));
  }
};

struct ByOffsetIterator {
  static Backwards<const int> make(Job& job, Index n, Layout& layout) {
    layout = random_layout(job, n, 1);
    return backwards_input(job, offsets_of<int>(layout));
  }
};

struct ByRows {
  static cask::Rows make(Job& job, Index n, Layout& layout) {
    const Index lengths[Case::shapes] = {3, 1, 129, 1024, n, n / 3, 4097, 0};
    const Index length = lengths[job.of.shape], rows = length == 0 ? n / 8 : n / length;
    for (Index row = 0; row < rows; ++row) layout.spans.push_back({row * length, (row + 1) * length});
    layout.items = rows * length;
    return cask::Rows(length);
  }
};

struct ByStridedRows {
  static cask::StridedRows make(Job& job, Index n, Layout& layout) {
    const cask::Rows rows = ByRows::make(job, n, layout);
    const auto gap = static_cast<Index>(job.random() % 5);
    for (std::size_t row = 0; row < layout.spans.size(); ++row) {
      const Index begin = static_cast<Index>(row) * (rows.length + gap);
      layout.spans[row] = {begin, layout.items = begin + rows.length};
    }
    return rows.stride(rows.length + gap);
  }
};

struct ByRanges {
  static cask::Ranges<const int*, const Index*> make(Job& job, Index n, Layout& layout) {
    layout = random_layout(job, n, 3);
    std::shuffle(layout.spans.begin(), layout.spans.end(), job.random);
    std::vector<int> begins;
    std::vector<Index> ends;
    for (const Span& span : layout.spans) {
      begins.push_back(static_cast<int>(span.begin));
      ends.push_back(span.end);
    }
    return {job.input(begins), job.input(ends)};
  }
};

template <class Form, class T>
struct Segments {
  explicit Segments(Job& job)
      : argument(Form::make(job, items_for<T>(job), layout)),
        items(random_items<T>(job, layout.items)),
        count(job.count(static_cast<Index>(layout.spans.size()))) {}

  /// `result(span)` for each segment.
  template <class Result>
  [[nodiscard]] auto each(Result result) const {
    std::vector<decltype(result(Span{}))> results;
    results.reserve(layout.spans.size());
    for (const Span& span : layout.spans) results.push_back(result(span));
    return results;
  }

  /// What an output as long as the items holds outside the segments.
  template <class Out>
  [[nodiscard]] std::vector<Out> background(const Job& job, const std::vector<Out>& if_in_place) const {
    return job.shares<T, Out>() ? if_in_place : std::vector<Out>(items.size(), Job::poison<Out>());
  }

  Layout layout;
  decltype(Form::make(std::declval<Job&>(), 0, layout)) argument;
  std::vector<T> items;
  cask::Count count;
};

}  // namespace test
