// Groups indices by a small integer key: by counting where the buckets are few, and else by a sort.
#pragma once

#include <cask/detail/kernels/sort/counting/kernels.cuh>
#include <cask/detail/steps/rising_search.cuh>
#include <cask/detail/steps/sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Keys, class OutIndices, class OutOffsets>
void count_and_place(Steps& steps, const BucketOf<Keys>& bucket_of, const Extent& n, OutIndices out_indices,
                     OutOffsets out_offsets) {
  const Index rounds =
      clamped<Index>(divide_up(n.capacity, Stretches::at_once * steps.thresholds().counting_block_items), 1, 8);
  const Index blocks =
      clamped<Index>(divide_up<Index>(n.capacity, Stretches::Ranks::tile_items), 1, rounds * Stretches::at_once);
  const Stretches stretches{n, steps.take<unsigned>(blocks * digit_values)};
  steps.launch(CountBucketsKernel<Keys>{bucket_of, stretches}, blocks);
  steps.launch(PlaceBucketsKernel<Keys, OutIndices, OutOffsets>{bucket_of, stretches, out_indices, out_offsets},
               blocks);
}

template <class Keys, class OutIndices, class OutOffsets>
void sort_by_bucket(Steps& steps, const BucketOf<Keys>& bucket_of, const Extent& n, OutIndices out_indices,
                    OutOffsets out_offsets) {
  using Position = unsigned_t<sizeof(output_t<OutIndices, Index>)>;
  auto* const sorted = steps.take<unsigned>(n.capacity);
  const Generated<unsigned, BucketOf<Keys>> buckets{{}, bucket_of};
  const auto order = radix_order<unsigned>(ordering_of(ascending.bits(0, 64 - __builtin_clzll(bucket_of.buckets))));
  if constexpr (is_discard<OutIndices>) {
    detail::sort_arrays(steps, order, detail::arrays_to_sort(buckets, sorted), n);
  } else {
    auto* const positions = steps.take<Position>(n.capacity);
    detail::sort_arrays(steps, order, detail::arrays_to_sort(buckets, sorted, OwnIndices{}, positions), n);
    detail::for_each(steps, n, CopyGrouped<Position, OutIndices>{sorted, positions, bucket_of.buckets, out_indices});
  }
  if constexpr (!is_discard<OutOffsets>)
    detail::search_rising(steps,
                          StartsOfBuckets<const unsigned*, OutOffsets>{sorted, n, bucket_of.buckets, out_offsets},
                          bucket_of.buckets + 1);
}

template <class Keys, class OutIndices, class OutOffsets>
void counting_sort(Steps& steps, const Keys& keys, OutIndices out_indices, OutOffsets out_offsets, const Extent& n,
                   Index buckets) {
  const BucketOf<Keys> bucket_of{keys, buckets};
  const auto by_sorting = [&](const Extent& count) {
    detail::sort_by_bucket(steps, bucket_of, frozen(steps, count), out_indices, out_offsets);
  };
  // The counting blocks are too large to run the code of a caller's iterator, if that may be linked in.
  constexpr bool are_pointers =
      std::is_pointer_v<Keys> && std::is_pointer_v<OutIndices> && std::is_pointer_v<OutOffsets>;
  if constexpr (are_pointers || with_callers_code(Stretches::threads) == Stretches::threads) {
    const auto by_counting = [&](const Extent& count) {
      detail::count_and_place(steps, bucket_of, count, out_indices, out_offsets);
    };
    steps.choose(n, detail::up_to(buckets <= digit_values ? highest_number<int> : 0, by_counting),
                 detail::beyond(by_sorting));
  } else {
    by_sorting(n);
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
