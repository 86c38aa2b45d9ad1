#pragma once

#include <cask/detail/calls/segment_debug.cuh>
#include <cask/detail/calls/sort_arrays.cuh>
#include <cask/detail/steps/draw.cuh>
#include <cask/detail/steps/top_k.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct SelectingFirstK : ChecksSegments {
  template <class Arrays>
  static void sort(Steps& steps, const Arrays& arrays, const Extent& n, Index k, const cask::Order& order) {
    if (k == 0) return;  // then the input may be null
    detail::with_simple_keys(steps, arrays, n, ordering_of(order),
                             [&](const auto& radix, const auto& simple, const Extent& items) {
                               detail::top_k(steps, radix, simple, items, k, ordering_of(order).any_order);
                             });
  }

  template <class Arrays, class Description>
  static void sort(Steps& steps, const Arrays& arrays, const Extent& n, const Segments<Description>& segments, Index k,
                   const cask::Order& order) {
    if (k == 0 || segments.count.capacity == 0) return;
    detail::with_simple_keys(
        steps, arrays, n, ordering_of(order), [&](const auto& radix, const auto& simple, const Extent& items) {
          detail::top_k_of_segments(steps, radix, simple, items, segments, k, ordering_of(order).any_order);
        });
  }
};

struct FindingKth : ChecksSegments {
  template <class In, class OutValue, class OutIndex>
  static void run(Steps& steps, const In& in, const OutValue& out_value, const OutIndex& out_index, const Extent& n,
                  Index k, const cask::Order& order) {
    find(steps, detail::arrays_to_sort(in, out_value, OwnIndices{}, out_index), n, k, order, RowSpans{n.capacity},
         Extent{1});
  }

  template <class In, class OutValues, class OutIndices, class Description>
  static void run(Steps& steps, const In& in, const OutValues& out_values, const OutIndices& out_indices,
                  const Extent& n, const Segments<Description>& segments, Index k, const cask::Order& order) {
    const auto spans = detail::spans_of(segments.description);
    if (segments.count.capacity > 0)
      find(steps, detail::arrays_to_sort(in, out_values, OwnIndices{}, out_indices), n, k, order, spans, segments.count,
           spans, segments.count);
  }

 private:
  /// `segments` are the spans and their number again, or nothing for a whole array.
  template <class Arrays, class Spans, class... Segments>
  static void find(Steps& steps, const Arrays& arrays, const Extent& n, Index k, const cask::Order& order,
                   const Spans& spans, const Extent& count, const Segments&... segments) {
    detail::with_simple_keys(
        steps, arrays, n, ordering_of(order), [&](const auto& radix, const auto& simple, const Extent& items) {
          using Key = sort_key_t<std::decay_t<decltype(simple)>>;
          const Key* const keys = detail::as_array<Key>(steps, simple.keys, items);
          const auto goal = detail::find_ranks(steps, radix, reinterpret_cast<const unsigned_t<sizeof(Key)>*>(keys),
                                               items, {k, {}}, 1, segments...);
          using Write = WriteKth<Spans, Key, typename decltype(goal)::Order, decltype(simple.out_keys),
                                 decltype(simple.out_values)>;
          detail::for_each(steps, count, Write{spans, items, goal, simple.out_keys, simple.out_values});
        });
  }
};

template <class Shares>
Ranks ranks_at([[maybe_unused]] Steps& steps, const Shares& q, [[maybe_unused]] Index num_q) {
  using Share = widened_t<item_t<Shares>>;
  if constexpr (std::is_pointer_v<Shares> && std::is_same_v<item_t<Shares>, Share>) {
    return {0, Setting::of(q)};
  } else {
    auto* const copy = steps.take<Share>(num_q);
    detail::for_each(steps, Extent{num_q}, CopyItem<Shares, Share*>{q, copy});
    return {0, Setting::of(copy)};
  }
}

struct FindingQuantiles : ChecksSegments {
  template <class In, class Out, class Shares>
  static void run(Steps& steps, const In& in, const Out& out, const Extent& n, const Shares& q, Index num_q) {
    find(steps, in, out, n, q, num_q, RowSpans{n.capacity}, Extent{1});
  }

  template <class In, class Out, class Description, class Shares>
  static void run(Steps& steps, const In& in, const Out& out, const Extent& n, const Segments<Description>& segments,
                  const Shares& q, Index num_q) {
    find(steps, in, out, n, q, num_q, detail::spans_of(segments.description), segments.count, segments);
  }

 private:
  /// A whole array has no `segments`.
  template <class In, class Out, class Shares, class Spans, class... Segments>
  static void find(Steps& steps, const In& in, const Out& out, const Extent& n, const Shares& q, Index num_q,
                   const Spans& spans, const Extent& count, const Segments&... segments) {
    if (num_q == 0 || count.capacity == 0) return;
    using Number = item_t<In>;
    using Bits = unsigned_t<sizeof(Number)>;
    auto order = radix_order<Number>({});
    using Order = decltype(order);
    const Ranks ranks = detail::ranks_at(steps, q, num_q);
    const auto queries = static_cast<int>(num_q);
    const Bits* const keys = detail::as_array<Bits>(steps, in, n);
    const auto write = [&](const AtRanks<Order>& goal, const Extent& items) {
      detail::for_each(steps, count, WriteQuantile<Spans, Number, Order, Out>{spans, items, goal, out}, num_q);
    };
    const auto by_searching = [&](const Extent& items) {
      if constexpr (sizeof...(Segments) == 0) {
        write(detail::find_ranks(steps, order, keys, items, ranks, queries), items);
      } else {
        write(detail::find_ranks(steps, order, keys, items, ranks, queries, spans, count), items);
      }
    };
    const auto by_sorting = [&](const Extent& items) {
      auto* const sorted = steps.take<Bits>(items.capacity);
      if constexpr (sizeof...(Segments) == 0) {
        detail::sort_arrays(steps, order, detail::arrays_to_sort(keys, sorted), items);
      } else {
        detail::sort_segments_of_arrays(steps, order, detail::arrays_to_sort(keys, sorted), items, segments...);
      }
      write({order, sorted, ranks, queries, nullptr}, items);
    };
    // A row that a block can list is read once for all its quantiles. In a longer one each is a search of its own.
    constexpr Index listed = Shortlist<Order>::Sort::capacity;
    const Index longest = sizeof...(Segments) == 0 ? largest_index : detail::longest_of(spans, largest_index);
    const bool are_few = num_q <= most_searched_quantiles(longest) || longest <= listed;
    const bool are_most_items = num_q > longest / 4;  // then their notes would outweigh a sorted copy
    steps.choose(n,
                 detail::up_to(are_most_items ? 0
                               : are_few      ? largest_index
                                              : listed,
                               by_searching),
                 detail::beyond(by_sorting));
  }
};

struct Drawing : ChecksSegments {
  template <class Logits, class OutIndices, class Description, class Seeds>
  static void run(Steps& steps, const Logits& logits, const OutIndices& out_indices, const Segments<Description>& rows,
                  const Seeds& seeds, const Setting& temperature, const Setting& top_k, const Setting& top_p,
                  const Setting& min_p) {
    static_assert(std::is_pointer_v<Logits>, "cask: logits must be a device pointer");
    detail::draw_from_rows(steps, static_cast<const item_t<Logits>*>(logits), detail::spans_of(rows.description),
                           rows.count, seeds, {temperature, top_k, top_p, min_p}, out_indices);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
