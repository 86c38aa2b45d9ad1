// Chooses the engine that sorts a whole array.
#pragma once

#include <cask/detail/steps/bucket_sort.cuh>
#include <cask/detail/steps/merge_sort.cuh>
#include <cask/detail/steps/radix_sort.cuh>
#include <cask/detail/steps/sample_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Sorts each piece with one block.
template <class Shape, class Columns>
void sort_in_blocks(Steps& steps, const Columns& columns, const Pieces& pieces) {
  const PieceSortKernel<Columns, Shape> kernel{columns, pieces};
  if (pieces.length != 0) return steps.launch(kernel, smaller<Index>(pieces.most(), 1 << 20));
  steps.launch_in_shifts(kernel, {pieces.most(), Shape::capacity * in_block_bytes<Columns>, false});
}

template <class Order>
int counted_bits(const Order& order) {
  if constexpr (Order::is_radix) {
    return __builtin_popcountll(order.mask);
  } else {
    return highest_number<int>;
  }
}

/// The count up to which buckets are faster than radix passes, of which few bits need few.
template <class Columns>
Index most_bucket_items(const Thresholds& table, const Columns& columns) {
  const int bits = detail::counted_bits(columns.order);
  if (bits <= 2 * digit_bits) return 0;
  if (!Columns::has_values && sizeof(typename Columns::Key) == 4) return table.bare_bucket_items;
  return bits <= 3 * digit_bits ? table.narrow_bucket_items : table.bucket_items;
}

/// The engines that take any length.
template <class Columns>
void sort_in_passes(Steps& steps, const SortJob<Columns>& job) {
  if constexpr (!Columns::Order::is_radix) {
    detail::merge_sort(steps, job.columns, job.items, {job.final_buffers(steps), job.spare_buffers(steps)});
  } else if constexpr (sizeof(typename Columns::Key) < 4) {
    detail::radix_sort(steps, job);
  } else {
    using Buckets = BucketSort<Columns>;
    const Index most = detail::most_bucket_items(steps.thresholds(), job.columns);
    const auto in_levels = [&](int levels, Index wanted) {
      return detail::up_to(Buckets::reach(steps, levels, wanted), [&, levels](const Extent& n) {
        Buckets::enqueue(steps, job.of_first(n), Buckets::shape(steps, levels));
      });
    };
    steps.choose(job.items, in_levels(1, smaller(most, steps.thresholds().one_level_items)), in_levels(2, most),
                 detail::beyond([&](const Extent& n) { detail::radix_sort(steps, job.of_first(n)); }));
  }
}

template <class Columns>
void sort_in_many_blocks(Steps& steps, const SortJob<Columns>& job) {
  // The blocks of a sample sort are too large to run a comparison that may be linked in.
  if constexpr (!Columns::Order::is_radix && with_callers_code(1024) < 1024) {
    detail::sort_in_passes(steps, job);
  } else {
    using Small = SplitSort<Columns, std::decay_t<decltype(small_tiles)>>;
    using Large = SplitSort<Columns, std::decay_t<decltype(large_sample)>>;
    const Thresholds& table = steps.thresholds();
    const Index most = detail::counted_bits(job.columns.order) <= digit_bits
                           ? table.small_tile_items  // then one pass is all
                           : detail::most_unmerged_items<Columns>(table);
    steps.choose(
        job.items,
        detail::up_to(table.read_all_items, [&](const Extent& n) { detail::sort_reading_all(steps, job.of_first(n)); }),
        detail::up_to(Small::reach(steps, smaller(most, table.small_tile_items)),
                      [&](const Extent& n) { Small::enqueue(steps, job.of_first(n), small_tiles); }),
        detail::up_to(Large::reach(steps, smaller(most, table.small_sample_items)),
                      [&](const Extent& n) { Large::enqueue(steps, job.of_first(n), small_sample); }),
        detail::up_to(Large::reach(steps, smaller(most, table.sample_items)),
                      [&](const Extent& n) { Large::enqueue(steps, job.of_first(n), large_sample); }),
        detail::beyond([&](const Extent& n) { detail::sort_in_passes(steps, job.of_first(n)); }));
  }
}

/// Keys that have no bits to choose a bin by are merged.
template <class Columns>
void sort_in_one_block(Steps& steps, const Columns& columns, const Extent& n) {
  if constexpr (!Columns::Order::is_radix && sizeof(typename Columns::Key) <= 16) {
    detail::merge_sort_in_block(steps, columns, n);
  } else {
    detail::sort_in_blocks<SmallBlockShape>(steps, columns, Pieces::whole(n));
  }
}

template <class Columns>
void sort(Steps& steps, const SortJob<Columns>& job) {
  if (job.items.capacity == 0) return;
  steps.choose(
      job.items,
      detail::up_to(SmallBlockShape::capacity,
                    [&](const Extent& n) { detail::sort_in_one_block(steps, job.columns, n); }),
      detail::beyond([&](const Extent& n) { detail::sort_in_many_blocks(steps, job.of_first(frozen(steps, n))); }));
}

/// Sorts the caller's arrays.
template <class Order, class Arrays>
void sort_arrays(Steps& steps, const Order& order, const Arrays& arrays, const Extent& n) {
  PlainValues<Arrays>::with(steps, arrays, n, n, 1, [&](const auto& plain) {
    detail::sort(steps, detail::make_sort_job(steps, order, plain, n));
  });
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
