// Segmented sorts. The host knows the length of rows, and picks their engine. Other segments are classed on the device,
// and each class has a launch whether or not it is empty.
#pragma once

#include <cask/detail/segment/forms.cuh>
#include <cask/detail/segment/short_sort.cuh>
#include <cask/detail/sort/arrays.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Columns, class Spans>
void sort_short_segments(Steps& steps, const Columns& columns, const Spans& spans, const Extent& segments,
                         const Extent& n, const LongSegments& long_segments) {
  // Enough segments to fill a warp's lanes, and more once there are warps enough to fill the GPU.
  const Index to_fill = longest_short_segment / larger<Index>(n.capacity / segments.capacity, 1);
  const int batch = static_cast<int>(clamped<Index>(larger(to_fill, segments.capacity >> 15), 1, warp_size));
  const auto run = [&](auto bare) {
    using Kernel = ShortSortKernel<Columns, Spans, decltype(bare)::value>;
    steps.launch(Kernel{columns, spans, segments, n, batch, long_segments},
                 smaller<Index>(divide_up<Index>(segments.capacity, batch * Kernel::warps), 1 << 20));
  };
  if constexpr (!Columns::has_values && !Columns::Order::is_floating) {
    if (columns.order.keeps_all_bits()) return run(std::true_type{});
  }
  run(std::false_type{});
}

template <class Sorter>
Index longest_for_one_block(const Steps& steps) {
  return steps.fit<typename Sorter::LargeBlock>() ? Sorter::LargeBlock::capacity : Sorter::SmallBlock::capacity;
}

template <class Sorter, class Spans>
void sort_segments(Steps& steps, Sorter& sorter, const Spans& spans, const Extent& segments, const Extent& n) {
  if (n.capacity <= longest_short_segment) return sort_short_segments(steps, sorter.columns(), spans, segments, n, {});

  LongSegments lists;
  const Index limits[] = {longest_short_segment, Sorter::SmallBlock::capacity, longest_for_one_block<Sorter>(steps),
                          largest_index};
  for (int i = 0; i < LongSegments::classes; ++i) {
    const Index most = limits[i] == limits[i + 1] ? 0 : smaller(segments.capacity, n.capacity / (limits[i] + 1));
    lists.by_length[i] = {limits[i + 1],
                          {{most}, 1, 0, steps.take<Piece>(most), nullptr, i == LongSegments::classes - 1}};
  }
  auto plan = sorter.plan_radix_sort(lists.by_length[2].pieces);
  for (int i = 0; i < LongSegments::classes && plan.progress != nullptr; ++i)
    lists.by_length[i].pieces.listed = plan.progress->listed + i;
  plan.pieces = lists.by_length[2].pieces;
  lists.tile_items = plan.tile_items;
  lists.most_tiles = plan.most_tiles;
  lists.piece_of_tile = plan.piece_of_tile;

  sort_short_segments(steps, sorter.columns(), spans, segments, n, lists);
  sorter.template sort_in_blocks<typename Sorter::SmallBlock>(lists.by_length[0].pieces);
  sorter.template sort_in_blocks<typename Sorter::LargeBlock>(lists.by_length[1].pieces);
  sorter.radix_sort(plan);
}

template <class Sorter>
void sort_rows(Steps& steps, Sorter& sorter, Index length, const Extent& segments, const Extent& n) {
  const Pieces rows{segments, length, length};
  if (length <= longest_short_segment)
    return sort_short_segments(steps, sorter.columns(), RowSpans{length}, segments, n, {});
  if (length <= Sorter::SmallBlock::capacity) return sorter.template sort_in_blocks<typename Sorter::SmallBlock>(rows);
  if (sorter.select_first_k(rows)) return;
  if (length <= longest_for_one_block<Sorter>(steps))
    return sorter.template sort_in_blocks<typename Sorter::LargeBlock>(rows);
  steps.measure_alternative([&] { sorter.of_first({length}).sort_whole(); });
  if (segments.capacity == 1 && segments.device_bytes == 0) return sorter.of_first({length}).sort_whole();
  sorter.radix_sort(sorter.plan_radix_sort(rows));
}

/// `k` is None unless the call is a top-k.
template <class Arrays, class Segments, class K>
cudaError_t segment_sort(const char* name, const Arrays& arrays, const Count& items, const Segments& described,
                         const Count& count, [[maybe_unused]] K slots, cask::Order direction, const Options& options) {
  if constexpr (meets<Sortable<Arrays>, Number<key_t<Arrays>>, DescribesSegments<Segments>>) {
    constexpr bool is_rows = std::is_same_v<Segments, Rows>;
    Invocation call(name, options);
    const Extent n = call.count("n", items);
    call.reads_late("n", n);
    const Form<Segments> form(call, described, count);
    const auto order = checked_order<key_t<Arrays>>(call, direction);
    const Extent& segments = form.segments();
    const bool fits = !is_rows || form.items().most_items <= n.capacity;
    if (!fits && segments.device_bytes == 0) {
      call.refuse("%lld rows of %lld items do not fit in n = %lld", static_cast<long long>(segments.capacity),
                  static_cast<long long>(form.longest()), static_cast<long long>(n.capacity));
    }
    Index k = 0, read = segments.capacity == 0 ? 0 : known_items(n), written = read, indexed = read;
    if constexpr (!is_none<K>) {
      k = checked_k(call, slots, segments.capacity);
      indexed = known_items({segments.capacity * k, nullptr, segments.device_bytes});
      written = read == 0 ? 0 : indexed;
    }
    check_arrays(call, arrays, read, written, indexed);
    if constexpr (std::is_same_v<decltype(arrays.values), OwnIndices>)
      call.holds("out_indices", arrays.out_values, form.longest() - 1);
    if (indexed == 0) return call.finish();
    form.debug(call, n.capacity);

    const auto sort_plain = [&](Steps& steps, const auto& plain) {
      const bool whole_rows = is_rows && fits && n.device_bytes == 0;
      if (n.capacity > 0) {
        auto sorter = make_sorter(steps, order, plain, n, k);
        if (k != 0) sorter.detach();
        if constexpr (is_rows) {
          // With a smaller n the rows would be cut short, and sorted as any other segments.
          if (segments.device_bytes != 0)
            steps.measure_alternative([&] { sort_segments(steps, sorter, form.spans(), segments, n); });
          if (whole_rows) sort_rows(steps, sorter, form.longest(), segments, n);
          if (!fits && n.device_bytes == 0 && form.longest() <= n.capacity) {  // but fewer of them would fit
            Extent fewer = segments;
            fewer.capacity = n.capacity / form.longest();
            steps.measure_alternative([&] { sort_rows(steps, sorter, form.longest(), fewer, n); });
          }
        }
        if (!whole_rows) sort_segments(steps, sorter, form.spans(), segments, n);
      }
      if constexpr (!is_none<K>) {
        if (!whole_rows || k > form.longest()) pad_indices(steps, form.spans(), segments, n, k, plain.out_values);
      }
    };
    return Steps::run(call, [&](Steps& steps) {
      with_plain_values(steps, arrays, n, k == 0 ? n : segments, larger<Index>(k, 1),
                        [&](const auto& plain) { sort_plain(steps, plain); });
    });
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
