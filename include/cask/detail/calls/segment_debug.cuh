// What CASK_DEBUG checks of segments. They are on the device, so it takes a call and a wait.
#pragma once

#include <cask/detail/calls/reduce.cuh>
#include <cask/detail/kernels/segment/bounds.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// k if segment k runs backwards or leaves [0, limit].
template <class Spans>
struct BadSegment {
  Spans spans;
  Index limit;

  CASK_DEVICE Index operator()(Index k) const {
    const Span span = spans(k);
    return span.begin < 0 || span.end < span.begin || span.end > limit ? k : largest_index;
  }
};

/// The first item of segment k whose id is not that of a row.
template <class Spans, class Ids>
struct BadRowId {
  Spans spans;
  Ids ids;
  Index rows;

  CASK_DEVICE Index operator()(Index k) const {
    for (Span span = spans(k); span.begin < span.end; ++span.begin) {
      const auto id = detail::convert<Index>(detail::read(ids, span.begin));
      if (id < 0 || id >= rows) return span.begin;
    }
    return largest_index;
  }
};

/// The least `test(k)`, or largest_index.
template <class Test>
Index first_fault(Invocation& call, const Test& test, const Extent& count) {
  const HostResult<Index> least;
  using Least = FindingExtreme<Minimum, WholeArray>;
  const bool is_known =
      call.ok() &&
      call.check(detail::invoke<declare::Min, Least>(call.stream(), Generated<Index, Test>{{}, test}, least, count)) &&
      call.check(least.wait());
  return is_known ? least.value() : largest_index;
}

template <class In, class Description>
void check_row_ids(Invocation&, const In&, const Segments<Description>&) {}

template <class Numbers, class Ids, class Weights, class Description, std::enable_if_t<is_given<Ids>, int> = 0>
void check_row_ids(Invocation& call, const Matrix<Numbers, Ids, Weights>& in, const Segments<Description>& segments) {
  auto spans = detail::spans_of(segments.description);
  const Index item =
      detail::first_fault(call, BadRowId<decltype(spans), Ids>{spans, in.ids, in.num_rows}, segments.count);
  if (item != largest_index)
    call.refuse("in gathers by ids[%lld], which is out of range; an id must be that of a row",
                static_cast<long long>(item));
}

/// The base of every engine of segments.
struct ChecksSegments : WithOwnCheck {
  template <class First, class... Arguments>
  static void check(Invocation& call, const First& first, const Arguments&... arguments) {
    if (!call.debugging()) return;
    Index limit = largest_index;
    look_at(call, &limit, first);
    (look_at(call, &limit, arguments), ...);
    (look_at_ids(call, first, arguments), ...);
  }

 private:
  template <class In, class Other>
  static void look_at_ids(Invocation&, const In&, const Other&) {}

  template <class In, class Description>
  static void look_at_ids(Invocation& call, const In& in, const Segments<Description>& segments) {
    detail::check_row_ids(call, in, segments);
  }

  template <class Other>
  static void look_at(Invocation&, const Index*, const Other&) {}

  static void look_at(Invocation&, Index* limit, const Extent& n) { *limit = n.capacity; }

  template <class Description, std::enable_if_t<!has_one_length<Description>, int> = 0>
  static void look_at(Invocation& call, const Index* limit, const Segments<Description>& segments) {
    using Test = BadSegment<decltype(detail::spans_of(segments.description))>;
    const auto k = static_cast<long long>(
        detail::first_fault(call, Test{detail::spans_of(segments.description), *limit}, segments.count));
    if (k == largest_index) return;
    if constexpr (is_ranges<Description>) {
      call.refuse("begins[%lld] and ends[%lld] are out of order or out of range; a range must lie within the array", k,
                  k);
    } else {
      call.refuse(
          "offsets[%lld] and offsets[%lld] are out of order or out of range; offsets must not fall, and must lie "
          "within the array",
          k, k + 1);
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
