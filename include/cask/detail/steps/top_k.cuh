// The first k of a sort. Rows of one length take the kernel for a k of up to 1,024. Else, if a block can collect k
// items, they come from the search for ranks. For more, a whole array is selected from, and segments are sorted.
#pragma once

#include <cask/detail/kernels/select/pass.cuh>
#include <cask/detail/kernels/select_k/few.cuh>
#include <cask/detail/steps/chain.cuh>
#include <cask/detail/steps/ranks.cuh>
#include <cask/detail/steps/segment_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// How many blocks share each row; 0 if the engine cannot take these rows.
template <class Columns>
int top_k_parts(const Steps& steps, const Columns& columns, Index rows, Index length) {
  using Kernel = TopKKernel<Columns>;
  if (length <= SmallBlockShape::capacity || columns.k > Kernel::largest_k || !steps.fit<Kernel>()) return 0;
  const Index most =
      smaller<Index>(smaller(steps.device().multiprocessors, Kernel::most_parts) / rows, length / Kernel::round_items);
  // An odd number, so that no period in the data that is a power of two favours a few of them.
  const Index parts = (larger<Index>(most, 1) - 1) | 1;
  return length > smaller<Index>(parts, 3) << 30 ? 0 : static_cast<int>(parts);
}

template <class Columns>
void select_first_k(Steps& steps, const Columns& columns, Pieces rows, int parts) {
  using Kernel = TopKKernel<Columns>;
  const Index count = rows.most();
  const int k = static_cast<int>(columns.k);
  rows.count = frozen(steps, rows.count);
  Kernel kernel{columns, rows};
  kernel.parts = parts;
  kernel.kept = parts == 1 || k <= 64 ? k : smaller(k, larger(40, 2 * k / parts + 16));
  kernel.list_places = smaller(Kernel::largest_k, Kernel::width * kernel.kept);
  if (parts > 1 || steps.measuring()) {
    const Index most_lists = smaller<Index>(Kernel::most_parts, count * (rows.length / Kernel::round_items + 2));
    const Index lists = steps.measuring() ? most_lists : count * parts;
    kernel.control = steps.control();
    kernel.lists = steps.take<typename Kernel::List>(lists);
    kernel.listed = steps.take<typename Columns::Entry>(lists * smaller(Kernel::largest_k, Kernel::width * k));
    kernel.unfinished = steps.take<int>(lists);
  }
  steps.launch(kernel, smaller<Index>(count, 1 << 20) * parts);
  if (kernel.kept == k) return;
  kernel.kept = kernel.list_places = k;
  kernel.is_retry = true;
  steps.launch(kernel, count * parts);
}

template <class Spans, class OutIndices>
void pad_indices(Steps& steps, const Spans& spans, const Extent& segments, const Extent& array, Index k,
                 const OutIndices& out) {
  if constexpr (!is_none<OutIndices>)
    detail::for_each(steps, segments, PadIndices<Spans, OutIndices>{spans, array, k, out}, k);
}

template <class Columns>
bool collects_k(const Columns& columns, Index length) {
  return columns.k <= RankSearch<typename Columns::Order, true>::capacity && length <= highest_number<unsigned>;
}

/// Returns false, and enqueues nothing, if these rows are better sorted.
template <class Columns>
bool select_from_rows(Steps& steps, const Columns& columns, const Pieces& rows) {
  if (const int parts = detail::top_k_parts(steps, columns, rows.most(), rows.length); parts != 0) {
    detail::select_first_k(steps, columns, rows, parts);
    return true;
  }
  if (rows.length <= SmallBlockShape::capacity || !detail::collects_k(columns, rows.length)) return false;
  detail::search_rows(steps, FirstK<Columns>{columns}, rows);
  return true;
}

/// Finds the k-th item, selects those through it in their order, and sorts them.
template <class Columns>
void select_and_sort(Steps& steps, const Columns& columns, const Extent& count, bool any_order) {
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;
  const Extent n = frozen(steps, count);
  const Index k = columns.k;
  const Found* const found = detail::find_ranks(steps, columns.order, columns.keys, n, {k - 1, {}}, 1).found;
  const KeysAndValues<Key, Value> kept{steps.take<Key>(k), steps.take<Value>(Columns::has_values ? k : 0)};
  auto indices = [&] {
    if constexpr (Columns::has_values) {
      return Column<Generated<Value, OwnIndex>, FirstPlaces<Value*>>{{}, {kept.values, k}};
    } else {
      return NoColumn{};
    }
  }();
  using Selector = ThroughFound<typename Columns::Order>;
  using Pass = SelectPass<const Key*, FirstPlaces<Key*>, Selector, Discard, decltype(indices)>;
  detail::chain(steps, Pass{{columns.keys, {kept.keys, k}}, {columns.order, found, n, k}, {}, n, indices},
                ChainSize::of(n));

  SortJob<Columns> job{columns, n};
  job.items.capacity = k;
  job.columns.keys = kept.keys;
  job.columns.values = kept.values;
  job.columns.k = 0;
  if (!any_order) return detail::sort(steps, job);
  detail::for_each(steps, job.items, DeliverSorted<Columns, Value>{columns, kept, columns.wants_keys});
}

template <class Order, class Arrays>
void top_k(Steps& steps, const Order& order, const Arrays& arrays, const Extent& n, Index k, bool any_order) {
  if (k == 0) return;
  PlainValues<Arrays>::with(steps, arrays, n, {k}, 1, [&](const auto& plain) {
    const auto job = detail::make_sort_job(steps, order, plain, n, k);
    const auto by_sorting = [&](const Extent& count) { detail::sort(steps, job.of_first(count)); };
    const auto by_selecting = [&](const Extent& count) {
      if (!detail::select_from_rows(steps, job.columns, Pieces::whole(count)))
        detail::select_and_sort(steps, job.columns, count, any_order);
    };
    const Index sorted_whole =
        detail::collects_k(job.columns, 0) ? SmallBlockShape::capacity : smaller(k, largest_index / 4) * 4;
    steps.choose(n, detail::up_to(sorted_whole, by_sorting), detail::up_to(highest_number<int>, by_selecting),
                 detail::beyond(by_selecting));
    if (n.device_bytes != 0 || k > n.capacity)
      detail::pad_indices(steps, RowSpans{n.capacity}, {1}, n, k, plain.out_values);
  });
}

template <class Order, class Arrays, class Description>
void top_k_of_segments(Steps& steps, const Order& order, const Arrays& arrays, const Extent& n,
                       const Segments<Description>& segments, Index k) {
  if (k == 0 || segments.count.capacity == 0) return;
  PlainValues<Arrays>::with(steps, arrays, n, segments.count, k, [&](const auto& plain) {
    const auto job = detail::make_sort_job(steps, order, plain, n, k).detached(steps);
    using Columns = typename decltype(job)::Columns;
    const auto spans = detail::spans_of(segments.description);
    bool fills_all = false;
    const auto of_rows = [&](auto length, const Extent& count) {
      if (!detail::select_from_rows(steps, job.columns, Pieces::rows(count, length)))
        detail::sort_rows(steps, job, length, count);
      fills_all = k <= length;
    };
    detail::by_form_of_segments(steps, job.items, segments, of_rows, [&] {
      if (!detail::collects_k(job.columns, n.capacity)) return detail::sort_by_class(steps, job, spans, segments.count);
      detail::search_segments(
          steps, FirstK<Columns>{job.columns}, n.capacity, segments.count.capacity,
          [&](const LongSegments& lists) { detail::sort_short_segments(steps, job, spans, segments.count, lists); });
    });
    if (!fills_all) detail::pad_indices(steps, spans, segments.count, n, k, plain.out_values);
  });
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
