#pragma once

#include <cask/detail/kernels/histogram/kernel.cuh>
#include <cask/detail/kernels/histogram/partition.cuh>
#include <cask/detail/steps/each.cuh>
#include <numeric>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Returns false, and enqueues nothing, if the bins are too many for it or the items too few.
template <class In, class BinOf, class Counter>
bool count_by_partition(Steps& steps, const In& in, const BinOf& bin_of, const Extent& n, Counter* totals, Index bins) {
  using Tuning = PartitionTuning;
  using Count = CountGroupedKernel<Counter>;
  int shift = 0;
  while (shift < Tuning::most_bucket_shift && Index{Tuning::few_buckets} << shift < bins &&
         Count::shared_bytes(shift + 1) <= static_cast<std::size_t>(steps.device().shared_bytes_per_block))
    ++shift;
  const Index buckets = divide_up(bins, Index{1} << shift);
  if (buckets > Tuning::most_buckets || n.capacity <= steps.thresholds().cached_histogram_items) return false;
  // Its grid would be as long as the capacity of a count on the device.
  if (n.device_bytes != 0 && !steps.measuring()) return false;

  constexpr Index tile_items = GroupedTiles::tile_items;
  const Index most_tiles = divide_up(smaller(n.capacity, Tuning::batch_items), tile_items);
  const GroupedTiles grouped{steps.take<unsigned short>(most_tiles * tile_items),
                             steps.take<unsigned short>(most_tiles * (buckets + 1)), steps.take<unsigned>(buckets),
                             static_cast<int>(buckets), shift};
  if (steps.measuring()) return true;
  detail::clear(steps, totals, bins);
  for (Index first = 0; first < n.capacity; first += Tuning::batch_items) {
    const Span batch{first, smaller(first + Tuning::batch_items, n.capacity)};
    const auto tiles = static_cast<int>(divide_up(batch.end - first, tile_items));
    int tile_step = tiles * 618 / 1000;  // the golden ratio spreads any stretch most evenly
    while (std::gcd(tile_step, tiles) != 1) ++tile_step;
    detail::clear(steps, grouped.sizes, buckets);
    steps.launch(GroupBinsKernel<In, BinOf>{in, bin_of, batch, bins, grouped}, tiles);
    steps.launch(Count{grouped, tiles, tile_step, totals}, steps.device().multiprocessors, Count::shared_bytes(shift));
  }
  return true;
}

template <class In, class BinOf, class Counter>
void count_in_place(Steps& steps, const In& in, const BinOf& bin_of, const Extent& n, Counter* totals, Index bins) {
  using Kernel = HistogramKernel<In, BinOf, Counter>;
  using Tuning = typename Kernel::Tuning;
  const Index room =
      smaller<Index>((steps.device().shared_bytes_per_block - Kernel::bytes_before_counters) / sizeof(unsigned) - 4,
                     Tuning::most_counters);
  if (bins > room && detail::count_by_partition(steps, in, bin_of, n, totals, bins)) return;
  int copies = bins > room ? 0 : 1;
  const Index most_copied = smaller<Index>(
      Tuning::most_copied_counters,
      larger<Index>(smaller<Index>(n.capacity, Kernel::tile_items), n.capacity / steps.device().multiprocessors) / 4);
  while (copies != 0 && copies < warp_size && 2 * bins * copies <= most_copied) copies *= 2;
  const int counters =
      copies == 0 ? 2 * Tuning::cached_bins : Kernel::Counters::words_for(static_cast<int>(bins) + 1, copies);

  // A block should read more items than it has counters to add up. No shift is long enough to overflow one.
  const Index worthwhile = divide_up<Index>(n.capacity, larger(Kernel::tile_items, counters));
  const bool alone = worthwhile == 1 && copies != 0 && bins <= Tuning::most_copied_counters;
  const bool meets = worthwhile > 1 && bins <= Tuning::most_cleared_bins && steps.keeps_state();
  const Kernel kernel{in, bin_of, n, totals, bins, copies, alone || meets, meets ? steps.control() : nullptr};
  const std::size_t shared_bytes = Kernel::bytes_before_counters + counters * sizeof(unsigned);
  if (!kernel.clears) detail::clear(steps, totals, bins);
  if (worthwhile <= steps.device().multiprocessors) return steps.launch(kernel, worthwhile, shared_bytes);
  // An atomic addition in device memory takes about as long as moving a sector.
  const Load load{divide_up<Index>(n.capacity, Kernel::tile_items),
                  Kernel::tile_items * (copies == 0 ? 32 : larger(sizeof(item_t<In>), BinOf::cost))};
  steps.launch_in_shifts(kernel, load, shared_bytes);
}

/// Writes how many items have each value of `bin_of` below `bins`.
template <class In, class BinOf, class Out>
void count_bins(Steps& steps, const In& in, const BinOf& bin_of, const Extent& n, const Out& out, Index bins) {
  if constexpr (std::is_pointer_v<Out> && sizeof(item_t<Out>) >= 4) {
    using Counter = std::conditional_t<sizeof(item_t<Out>) == 4, unsigned, Word>;
    detail::count_in_place(steps, in, bin_of, n, reinterpret_cast<Counter*>(out), bins);
  } else {
    Word* const totals = steps.take<Word>(bins);
    detail::count_in_place(steps, in, bin_of, n, totals, bins);
    detail::for_each(steps, Extent{bins}, CopyItem<const Word*, Out>{totals, out});
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
