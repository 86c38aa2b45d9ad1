// Groups indices by a small integer key: in one block, by one or two counting passes, or else by a sort.
#pragma once

#include <cask/detail/kernels/sort/counting/in_block.cuh>
#include <cask/detail/steps/bucket_starts.cuh>
#include <cask/detail/steps/counting_passes.cuh>
#include <cask/detail/steps/sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Keys, class OutIndices, class OutOffsets>
void count_and_place(Steps& steps, const BucketOf<Keys>& bucket_of, const Extent& n, OutIndices out_indices,
                     OutOffsets out_offsets) {
  using Pass = GroupPass<Keys, OutIndices, OutOffsets>;
  const CountingPasses<Pass> plan(steps, n.capacity, 0, 63 - __builtin_clzll(2 * bucket_of.buckets - 1));
  Pass first{bucket_of, out_indices, out_offsets, plan.field(0)}, second = first;
  if (plan.passes() == 2) {
    first.to = {steps.take<unsigned>(larger<Index>(n.capacity, 1)), steps.take<unsigned>(n.capacity)};
    first.starts = steps.take<unsigned>(plan.digits() + 1);
  }
  plan.enqueue(first, n);
  if (plan.passes() == 1) return;

  second.field = plan.field(1);
  second.keys = first.to.keys;
  second.values = first.to.values;
  const Extent kept{n.capacity, first.starts == nullptr ? nullptr : first.starts + plan.digits(), sizeof(int), true};
  plan.enqueue(second, kept);
  if constexpr (!is_discard<OutOffsets>) {
    steps.launch(GroupOffsetsKernel<OutOffsets>{plan.tiles_of(kept), second.field, second.keys, first.starts,
                                                bucket_of.buckets, out_offsets},
                 1 << second.field.first);
  }
}

template <bool IntoScratch, class Keys, class OutIndices, class OutOffsets>
void sort_by_bucket(Steps& steps, const BucketOf<Keys>& bucket_of, const Extent& n, OutIndices out_indices,
                    OutOffsets out_offsets) {
  using Position = unsigned_t<sizeof(output_t<OutIndices, Index>)>;
  auto* const sorted = steps.take<unsigned>(n.capacity);
  const Generated<unsigned, BucketOf<Keys>> buckets{{}, bucket_of};
  const auto order = radix_order<unsigned>(ordering_of(ascending.bits(0, 64 - __builtin_clzll(bucket_of.buckets))));
  if constexpr (is_discard<OutIndices>) {
    detail::sort_arrays(steps, order, detail::arrays_to_sort(buckets, sorted), n);
  } else if constexpr (IntoScratch) {
    detail::sort_arrays(steps, order, detail::arrays_to_sort(buckets, sorted, OwnIndices{}, out_indices), n);
  } else {
    auto* const positions = steps.take<Position>(n.capacity);
    detail::sort_arrays(steps, order, detail::arrays_to_sort(buckets, sorted, OwnIndices{}, positions), n);
    detail::for_each(steps, n, CopyGrouped<Position, OutIndices>{sorted, positions, bucket_of.buckets, out_indices});
  }
  if constexpr (!is_discard<OutOffsets>)
    detail::find_bucket_starts<const unsigned*>(steps, sorted, n, bucket_of.buckets, out_offsets);
}

/// `IntoScratch` allows any indices after those of the last bucket, which saves a copy.
template <bool IntoScratch = false, class Keys, class OutIndices, class OutOffsets>
void counting_sort(Steps& steps, const Keys& keys, OutIndices out_indices, OutOffsets out_offsets, const Extent& n,
                   Index buckets) {
  const BucketOf<Keys> bucket_of{keys, buckets};
  const auto by_sorting = [&](const Extent& count) {
    detail::sort_by_bucket<IntoScratch>(steps, bucket_of, frozen(steps, count), out_indices, out_offsets);
  };
  const auto by_counting = [&](const Extent& count) {
    detail::count_and_place(steps, bucket_of, count, out_indices, out_offsets);
  };
  using InBlock = GroupInBlockKernel<Keys, OutIndices, OutOffsets>;
  const auto in_block = [&](const Extent& count) {
    const Index blocks =
        is_discard<OutOffsets> ? 1 : smaller<Index>(buckets / InBlock::threads + 1, steps.multiprocessors());
    steps.launch(InBlock{radix_order<unsigned>({}), bucket_of, count, out_indices, out_offsets}, blocks);
  };
  const Index most_in_block =
      !steps.fit<InBlock>() ? 0 : InBlock::Sort::capacity / (buckets > 1 << CountingTuning::bits ? 1 : 4);
  // Two passes cost too much for few items, unless the buckets are fewer still.
  const Index few = buckets > 1 << CountingTuning::bits ? smaller(2 * buckets, steps.thresholds().small_tile_items) : 0;
  steps.choose(n, detail::up_to(most_in_block, in_block), detail::up_to(few, by_sorting),
               detail::up_to(buckets <= 1 << 2 * CountingTuning::bits ? highest_number<int> : 0, by_counting),
               detail::beyond(by_sorting));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
