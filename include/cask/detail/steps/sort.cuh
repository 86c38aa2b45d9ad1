// Chooses the engine that sorts a whole array.
#pragma once

#include <cask/detail/kernels/sort/block/block_sort.cuh>
#include <cask/detail/steps/bucket_sort.cuh>
#include <cask/detail/steps/counting_passes.cuh>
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

template <class Columns>
constexpr bool has_counting_passes = Columns::Order::is_radix && has_plain_outputs<Columns> &&
                                     sizeof(typename Columns::Key) <= 4 && sizeof(typename Columns::Value) <= 8;

/// The count up to which counting passes are the fastest passes. They need no look-back, and with digits of 9 bits they
/// may be fewer.
template <class Columns>
Index most_counted_items(const Thresholds& table, const Columns& columns) {
  const int bits = detail::counted_bits(columns.order);
  if (!has_counting_passes<Columns> || columns.k != 0 || bits > 2 * (digit_bits + 1)) return 0;
  return (bits == digit_bits + 1 || bits > 2 * digit_bits ? 2 : 1) * table.counting_items;
}

template <class Columns>
void sort_in_radix_engines(Steps& steps, const SortJob<Columns>& job) {
  const auto by_radix =
      detail::beyond([&](const Extent& n) { detail::radix_sort(steps, job.of_first(n), Pieces::whole(n), true); });
  const auto by_counting =
      detail::up_to(detail::most_counted_items(steps.thresholds(), job.columns), [&]([[maybe_unused]] const Extent& n) {
        if constexpr (has_counting_passes<Columns>) detail::sort_by_counting(steps, job.of_first(n));
      });
  if constexpr (sizeof(typename Columns::Key) < 4) {
    steps.choose(job.items, by_counting, by_radix);
  } else {
    using Buckets = BucketSort<Columns>;
    const Index most = detail::most_bucket_items(steps.thresholds(), job.columns);
    const auto in_levels = [&](int levels, Index wanted) {
      return detail::up_to(Buckets::reach(steps, levels, wanted), [&, levels](const Extent& n) {
        Buckets::enqueue(steps, job.of_first(n), Buckets::shape(steps, levels));
      });
    };
    steps.choose(job.items, by_counting, in_levels(1, smaller(most, steps.thresholds().one_level_items)),
                 in_levels(2, most), by_radix);
  }
}

/// The engines that take any length.
template <class Columns>
void sort_in_passes(Steps& steps, const SortJob<Columns>& job) {
  if constexpr (Columns::Order::is_radix) {
    detail::sort_in_radix_engines(steps, job);
  } else {
    detail::merge_sort(steps, job.columns, job.items, {job.final_buffers(steps), job.spare_buffers(steps)});
  }
}

/// The count up to which a sample sort is the fastest.
template <class Columns>
Index most_sampled_items(const Steps& steps, const Columns& columns) {
  const Thresholds& table = steps.thresholds();
  const int bits = detail::counted_bits(columns.order);
  if (detail::most_counted_items(table, columns) > 0) return bits <= CountingTuning::bits ? 0 : table.small_tile_items;
  if (bits <= digit_bits) return table.small_tile_items;  // one pass is all
  if constexpr (Columns::Order::is_radix && sizeof(typename Columns::Key) >= 4) {
    // A sample sort is at its best on 32-bit integers.
    const bool is_slower = Columns::Order::is_floating || sizeof(typename Columns::Key) > 4;
    if (is_slower && BucketSort<Columns>::reach(steps, 1, detail::most_bucket_items(table, columns)) > 0)
      return BucketTuning::rival_items;
  }
  return detail::most_unmerged_items<Columns>(table);
}

/// Gives a count to one of two engines, and 0 to the other.
struct DealCount {
  Extent count;
  Index most_small;
  Index* counts;

  CASK_DEVICE void operator()(Index) const {
    const Index n = read_count(count);
    counts[0] = n <= most_small ? n : 0;
    counts[1] = n - counts[0];
  }
};

/// A device count may be far below its capacity, and launches with nothing to do are quicker than passes with little.
/// So a count of up to `most_small` goes to the sample sort `Small`.
template <class Small, class Columns>
void sort_in_passes_unless_small(Steps& steps, const SortJob<Columns>& job, Index most_small) {
  const Extent& n = job.items;
  const bool may_be_small = n.device_bytes != 0 || steps.measuring();
  if (!Columns::Order::is_radix || !may_be_small || most_small == 0 || n.capacity < 8 * most_small)
    return detail::sort_in_passes(steps, job.of_first(frozen(steps, n)));
  auto* const counts = steps.take<Index>(2);
  const auto share = [&](Index capacity, int which) {
    return job.of_first({capacity, counts == nullptr ? nullptr : counts + which, sizeof(Index), true});
  };
  detail::for_each(steps, Extent{1}, DealCount{n, most_small, counts});
  Small::enqueue(steps, share(most_small, 0), small_tiles);
  detail::sort_in_passes(steps, share(n.capacity, 1));
}

template <class Columns>
void sort_in_many_blocks(Steps& steps, const SortJob<Columns>& job) {
  const auto settled = [&](const Extent& n) { return job.of_first(frozen(steps, n)); };
  // The blocks of a sample sort are too large to run a comparison that may be linked in.
  if constexpr (!Columns::Order::is_radix && with_callers_code(1024) < 1024) {
    detail::sort_in_passes(steps, settled(job.items));
  } else {
    using Small = SplitSort<Columns, std::decay_t<decltype(small_tiles)>>;
    using Large = SplitSort<Columns, std::decay_t<decltype(large_sample)>>;
    const Thresholds& table = steps.thresholds();
    const Index most = detail::most_sampled_items(steps, job.columns),
                most_small = Small::reach(steps, smaller(most, table.small_tile_items));
    steps.choose(
        job.items,
        detail::up_to(table.read_all_items, [&](const Extent& n) { detail::sort_reading_all(steps, settled(n)); }),
        detail::up_to(most_small, [&](const Extent& n) { Small::enqueue(steps, settled(n), small_tiles); }),
        detail::up_to(Large::reach(steps, smaller(most, table.small_sample_items)),
                      [&](const Extent& n) { Large::enqueue(steps, settled(n), small_sample); }),
        detail::up_to(Large::reach(steps, smaller(most, table.sample_items)),
                      [&](const Extent& n) { Large::enqueue(steps, settled(n), large_sample); }),
        detail::beyond(
            [&](const Extent& n) { detail::sort_in_passes_unless_small<Small>(steps, job.of_first(n), most_small); }));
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
  // Many blocks are faster than a full one, unless they need another launch first.
  if constexpr (Columns::Order::is_radix) {
    if (job.items.capacity > SmallBlockShape::capacity / 4 && job.items.capacity <= SmallBlockShape::capacity &&
        job.items.device_bytes == 0 && !job.in_place())
      return detail::sort_reading_all(steps, job);
  }
  steps.choose(job.items,
               detail::up_to(SmallBlockShape::capacity,
                             [&](const Extent& n) { detail::sort_in_one_block(steps, job.columns, n); }),
               detail::beyond([&](const Extent& n) { detail::sort_in_many_blocks(steps, job.of_first(n)); }));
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
