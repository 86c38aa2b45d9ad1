// Where segments lie, as kernels see it. Segment k covers [bounds[k], bounds[k + 1]).
#pragma once

#include <cask/count.hpp>
#include <cask/detail/base/segments.hpp>
#include <cask/detail/simt/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// How far an end can be from a chunk's origin before its distance no longer matters.
constexpr unsigned far_away = 1U << 16;

template <class Offsets>
struct OffsetBounds {
  Offsets offsets;

  CASK_DEVICE Index operator[](Index k) const { return detail::convert<Index>(detail::read(offsets, k)); }
  CASK_DEVICE void prefetch(Index first, int count) const { detail::prefetch_items(offsets, first, count); }

  /// The distance from `origin` to the end of segment `first + k`, in as few instructions as the offsets' type allows.
  /// Segment `first` must not end before `origin`.
  [[nodiscard]] CASK_DEVICE int end_from(Index origin, Index first, int k) const {
    using Unsigned = std::conditional_t<sizeof(item_t<Offsets>) == 8, std::uint64_t, unsigned>;
    const Unsigned distance =
        detail::convert<Unsigned>(detail::read(offsets, first + k + 1)) - static_cast<Unsigned>(origin);
    return static_cast<int>(smaller<Unsigned>(distance, far_away));
  }

  /// Those of `count` segments that start within `items`. A whole warp calls this and the next.
  [[nodiscard]] CASK_DEVICE Span starting_in(Index count, Span items) const {
    return detail::count_below(count, items, [&](Index k) { return (*this)[k]; });
  }

  /// The segments that end within `steps` of the path that takes each item and then its segment's end, from `start`.
  [[nodiscard]] CASK_DEVICE Span ending_in(Index count, Index start, Span steps) const {
    return detail::count_below(count, {start + steps.begin, start + steps.end},
                               [&](Index k) { return (*this)[k + 1] + k; });
  }
};

struct RowBounds {
  Index length;

  CASK_DEVICE Index operator[](Index k) const { return k * length; }
  CASK_DEVICE void prefetch(Index, int) const {}

  [[nodiscard]] CASK_DEVICE int end_from(Index origin, Index first, int k) const {
    return static_cast<int>(smaller<Index>((first + 1) * length - origin, far_away)) +
           k * static_cast<int>(smaller<Index>(length, far_away));
  }

  [[nodiscard]] CASK_DEVICE Span starting_in(Index, Span items) const {
    if (items.begin >= items.end) return {0, 0};
    return {divide_up(items.begin, length), divide_up(items.end, length)};
  }
  [[nodiscard]] CASK_DEVICE Span ending_in(Index, Index, Span steps) const {
    return {steps.begin / (length + 1), steps.end / (length + 1)};
  }
};

/// Segments whose items are numbered one after another. `Begins` is None unless they lie elsewhere than that.
template <class Bounds, class Begins = None>
struct SideBySide {
  static constexpr bool are_even = std::is_same_v<Bounds, RowBounds>;

  Bounds bounds;
  Extent count;
  Begins begins{};
};

/// Segments one at a time, for engines that do not need them side by side.
template <class Begins, class Ends>
struct ListedSpans {
  Begins begins;
  Ends ends;
  Index ends_shift;  // 1 where both are one array of offsets

  CASK_DEVICE Span operator()(Index k) const {
    return {detail::convert<Index>(detail::read(begins, k)),
            detail::convert<Index>(detail::read(ends, k + ends_shift))};
  }
};

struct RowSpans {
  Index length, stride = length;
  CASK_DEVICE Span operator()(Index k) const { return {k * stride, k * stride + length}; }
};

/// Copies a segment's place, since the caller's may change between two reads.
template <class Spans>
struct NoteSpan {
  Spans spans;
  Index *begins, *lengths;

  CASK_DEVICE void operator()(Index k) const {
    const Span span = spans(k);
    begins[k] = span.begin;
    lengths[k] = larger<Index>(span.end - span.begin, 0);
  }
};

CASK_EITHER_SIDE
template <class Description>
CASK_HOST_DEVICE auto spans_of(const Description& description) {
  if constexpr (is_rows<Description>) {
    return RowSpans{description.length};
  } else if constexpr (is_strided<Description>) {
    return RowSpans{description.length, description.stride};
  } else if constexpr (is_ranges<Description>) {
    return ListedSpans<decltype(description.begins), decltype(description.ends)>{description.begins, description.ends,
                                                                                 0};
  } else {
    return ListedSpans<Description, Description>{description, description, 1};
  }
}

/// Has the first blocks of the grid bring few offsets near, so that only the first round of a search waits for long.
template <class Bounds>
CASK_DEVICE void prefetch_if_few(const Bounds& bounds, Index count) {
  constexpr int each = 1024;
  const Index first = Index{blockIdx.x} * each;
  if (thread_index() == 0 && first < count && count <= 256 * each)
    bounds.prefetch(first, static_cast<int>(smaller<Index>(count + 1 - first, each + 8)));
}

/// The items from the first segment's start to the last one's end.
template <class Bounds>
CASK_DEVICE Span items_of(const Bounds& bounds, Index count) {
  if (count == 0) return {0, 0};
  const Index begin = larger<Index>(bounds[0], 0);
  return {begin, larger(begin, bounds[count])};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
