// The first k of a sort. Rows of one length take the kernel for few of many, if their k is small enough. Else, if a
// block can collect k items, they come from the search for ranks. For more, a whole array is selected from, and
// segments are sorted.
#pragma once

#include <cask/detail/kernels/select_k/few.cuh>
#include <cask/detail/kernels/select_k/through.cuh>
#include <cask/detail/steps/ranks.cuh>
#include <cask/detail/steps/segment_sort.cuh>
#include <cmath>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Rows of up to this length are sooner sorted.
inline Index sorted_length(const Steps& steps, Index rows, Index k) {
  if (rows == 1 && k > middle_top_k)
    return larger(smaller(k, largest_index / 4) * 4, 16 * steps.thresholds().block_select_items);
  return rows <= few_searches && k <= small_top_k ? sorted_for_small_top_k : SmallBlockShape::capacity;
}

/// The longest row for the kernel for few of many, by its blocks. Their number is odd.
constexpr Index longest_for_parts(Index parts) { return smaller<Index>(parts, 3) << 30; }

/// How many blocks share each row; 0 if the engine cannot take these rows.
template <class Columns>
int top_k_parts(const Steps& steps, const Columns& columns, Index rows, Index length) {
  using Kernel = TopKKernel<Columns>;
  if (columns.k > Kernel::largest_k || !steps.fit<Kernel>()) return 0;
  const Index most =
      smaller<Index>(smaller(steps.device().multiprocessors, Kernel::most_parts) / rows, length / Kernel::round_items);
  // An odd number, so that no period in the data that is a power of two favours a few of them.
  const Index parts = (larger<Index>(most, 1) - 1) | 1;
  return length > longest_for_parts(parts) ? 0 : static_cast<int>(parts);
}

template <class Columns>
void select_first_k(Steps& steps, const Columns& columns, Pieces rows, int parts, bool any_order) {
  using Kernel = TopKKernel<Columns>;
  const Index count = rows.most();
  const int k = static_cast<int>(columns.k), share = k / parts;
  rows.count = frozen(steps, rows.count);
  Kernel kernel{columns, rows};
  kernel.parts = parts;
  // A part's share of the k is binomial.
  kernel.kept =
      parts == 1 || k <= 64 ? k : smaller(k, larger(40, share + 5 * static_cast<int>(std::sqrt(share + 1)) + 4));
  kernel.list_places = smaller(Kernel::most_listed, Kernel::width * kernel.kept);
  if (parts > 1 || steps.measuring()) {
    const Index most_lists = smaller<Index>(Kernel::most_parts, count * (rows.length / Kernel::round_items + 2));
    const Index lists = steps.measuring() ? most_lists : count * parts;
    kernel.control = steps.control();
    kernel.lists = steps.take<typename Kernel::List>(lists);
    kernel.listed = steps.take<typename Columns::Entry>(lists * smaller(Kernel::most_listed, Kernel::width * k));
    kernel.unfinished = steps.take<Index>(lists);
  }
  steps.launch(kernel, smaller<Index>(count, 1 << 20) * parts);
  if (k > Kernel::most_listed) {
    const Extent left{rows.length, kernel.unfinished, sizeof(Index), true};
    detail::search_rows(steps, FirstK<Columns>{columns, any_order}, Pieces::whole(left), true);
  } else if (kernel.kept < k) {
    kernel.kept = kernel.list_places = k;
    kernel.is_retry = true;
    steps.launch(kernel, count * parts);
  }
}

template <class Spans, class OutIndices>
PadIndices<Spans, OutIndices> padding(const Spans& spans, const Extent& segments, const Extent& array, Index k,
                                      const OutIndices& out) {
  int shift = 0;
  while (k >> shift > (shift < 3 ? 1 : 16)) ++shift;
  return {spans, segments, array, k, out, shift};
}

template <class Spans, class OutIndices>
void pad_indices(Steps& steps, const Spans& spans, const Extent& segments, const Extent& array, Index k,
                 const OutIndices& out) {
  const auto kernel = detail::padding(spans, segments, array, k, out).kernel();
  steps.launch(kernel, kernel.blocks());
}

template <class Columns>
bool collects_k(const Columns& columns, Index length) {
  return columns.k <= Shortlist<typename Columns::Order>::Sort::capacity && length <= highest_number<unsigned>;
}

/// Returns false, and enqueues nothing, if neither engine can take these rows.
template <class Columns>
bool select_from_rows(Steps& steps, const Columns& columns, const Pieces& rows, bool any_order) {
  const bool is_one = rows.most() == 1, can_search = detail::collects_k(columns, rows.length);
  const int parts = detail::top_k_parts(steps, columns, rows.most(), rows.length);
  // The search is quicker where many of a block's threads would have to look at their keys again.
  const bool are_few = parts != 0 && (columns.k <= 128 + (is_one ? 400 : 128) * parts || !can_search) &&
                       (columns.k <= TopKKernel<Columns>::most_listed || (is_one && can_search));
  if (are_few) {
    detail::select_first_k(steps, columns, rows, parts, any_order);
    return true;
  }
  if (!can_search) return false;
  if (steps.measuring() && parts != 0)
    detail::select_first_k(steps, columns, rows, parts, any_order);  // for fewer rows
  detail::search_rows(steps, FirstK<Columns>{columns, any_order}, rows);
  return true;
}

/// Finds the k-th item, selects those through it in their order, and sorts them.
template <class Columns>
void select_and_sort(Steps& steps, const Columns& columns, const Extent& count, bool any_order) {
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;
  const Extent n = frozen(steps, count);
  const Index k = columns.k;
  using Kernel = ThroughFoundKernel<typename Columns::Order, Value>;
  const typename Kernel::Code* floors = nullptr;
  const Found* const found = detail::find_ranks(steps, columns.order, columns.keys, n, {k - 1, {}}, 1, &floors).found;
  const KeysAndValues<Key, Value> kept{steps.take<Key>(k), steps.take<Value>(Columns::has_values ? k : 0)};
  const Index most_blocks =
      smaller<Index>(divide_up<Index>(n.capacity, Kernel::warps * Kernel::Layout::items), 1 << 12);
  const Index resident = Kernel::blocks_per_multiprocessor * steps.device().multiprocessors;
  const Index blocks = smaller(most_blocks, resident * (1 + (n.capacity >> 27)));
  Kernel kernel{columns.order,
                columns.keys,
                n,
                k,
                found,
                floors,
                steps.take<Index>(most_blocks * Kernel::warps),
                steps.take<Index>(most_blocks),
                kept};
  steps.launch(kernel, blocks);
  kernel.writes = true;
  steps.launch(kernel, blocks);

  SortJob<Columns> job{columns, n};
  job.items.capacity = k;
  job.columns.keys = kept.keys;
  job.columns.values = kept.values;
  job.columns.k = 0;
  if (!any_order) return detail::sort(steps, job);
  detail::for_each(steps, job.items, DeliverSorted<Columns, Value>{columns, kept, columns.wants_keys});
}

/// `k` is not 0.
template <class Order, class Arrays>
void top_k(Steps& steps, const Order& order, const Arrays& arrays, const Extent& n, Index k, bool any_order) {
  PlainValues<Arrays>::with(steps, arrays, n, {k}, 1, [&](const auto& plain) {
    const auto job = detail::make_sort_job(steps, order, plain, n, k);
    const auto by_sorting = [&](const Extent& count) { detail::sort(steps, job.of_first(count)); };
    const auto by_selecting = [&](const Extent& count) {
      if (!detail::select_from_rows(steps, job.columns, Pieces::whole(count), any_order))
        detail::select_and_sort(steps, job.columns, count, any_order);
    };
    // The engines' reach ends at these lengths, so a workspace is measured at each.
    steps.choose(n, detail::up_to(sorted_length(steps, 1, k), by_sorting),
                 detail::up_to(longest_for_parts(1), by_selecting), detail::up_to(longest_for_parts(3), by_selecting),
                 detail::up_to(highest_number<unsigned>, by_selecting), detail::beyond(by_selecting));
    if (n.device_bytes != 0 || k > n.capacity)
      detail::pad_indices(steps, RowSpans{n.capacity}, {1}, n, k, plain.out_values);
  });
}

/// Neither `k` nor the capacity of segments is 0.
template <class Order, class Arrays, class Description>
void top_k_of_segments(Steps& steps, const Order& order, const Arrays& arrays, const Extent& n,
                       const Segments<Description>& segments, Index k, bool any_order) {
  PlainValues<Arrays>::with(steps, arrays, n, segments.count, k, [&](const auto& plain) {
    const auto job = detail::make_sort_job(steps, order, plain, n, k).detached(steps);
    using Columns = typename decltype(job)::Columns;
    const auto spans = detail::spans_of(segments.description);
    using ByWarp = ShortTopKKernel<Columns, std::remove_const_t<decltype(spans)>>;
    const auto suits_warps = [&](Index length) { return k <= ByWarp::largest_k && length >= larger<Index>(8 * k, 48); };
    // Many segments keep the GPU busy with a warp each. A measured workspace also has to serve fewer.
    const auto warp_length =
        static_cast<int>(clamped<Index>(steps.measuring() ? 0 : 8 * segments.count.capacity, 2048, 8192));
    const FirstK<Columns> goal{job.columns, any_order};
    using Small = SmallRanksKernel<FirstK<Columns>>;
    bool is_padded = false;
    const auto of_rows = [&](auto length, const Extent& count) {
      // A workspace serves any number of rows, and only a row that is known to be alone is sorted by the whole GPU.
      const Index rows = steps.has_workspace() ? largest_index : count.capacity + (count.device_bytes != 0 ? 1 : 0);
      if (length <= warp_length && suits_warps(length)) {
        detail::launch_on_batches<ByWarp>(steps, job.columns, spans, count, job.items, 1, warp_length, {});
      } else if (length > SmallBlockShape::capacity && length <= Small::longest(goal) &&
                 count.capacity > 2 * steps.multiprocessors() && !steps.measuring()) {
        steps.launch(Small{goal, Pieces::rows(count, length)}, smaller<Index>(count.capacity, 1 << 20));
      } else if (length <= sorted_length(steps, rows, k) ||
                 !detail::select_from_rows(steps, job.columns, Pieces::rows(count, length), any_order)) {
        detail::sort_rows(steps, job, length, count);
      }
      is_padded = k <= length;
    };
    detail::by_form_of_segments(steps, job.items, segments, of_rows, [&] {
      if (!detail::collects_k(job.columns, n.capacity)) return detail::sort_by_class(steps, job, spans, segments.count);
      is_padded = true;
      const Index longest = detail::longest_of(spans, n.capacity);
      const bool by_warps = suits_warps(smaller(longest, n.capacity / segments.count.capacity));
      Searches<FirstK<Columns>>(steps, goal, segments.count.capacity, longest, n.capacity)
          .run(detail::padding(spans, segments.count, job.items, k, plain.out_values),
               by_warps ? warp_length : longest_short_segment, [&](const LongSegments& lists) {
                 if (!by_warps) return detail::sort_short_segments(steps, job, spans, segments.count, lists);
                 detail::launch_on_batches<ByWarp>(steps, job.columns, spans, segments.count, job.items, 1, warp_length,
                                                   lists);
               });
    });
    if (!is_padded) detail::pad_indices(steps, spans, segments.count, n, k, plain.out_values);
  });
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
