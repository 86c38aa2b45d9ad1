// Groups as many items as one block can sort. Every block sorts them all, and writes a share of the buckets' offsets.
#pragma once

#include <cask/detail/kernels/sort/block/block_sort.cuh>
#include <cask/detail/kernels/sort/counting/passes.cuh>
#include <cask/detail/simt/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Keys, class OutIndices, class OutOffsets>
struct GroupInBlockKernel {
  using Order = decltype(radix_order<unsigned>({}));
  static constexpr int threads = with_callers_code(LargeBlockShape::threads), blocks_per_multiprocessor = 1;
  using Sort = BlockSort<Order, threads, LargeBlockShape::items>;
  using Shared = typename Sort::Shared;

  Order order;
  BucketOf<Keys> bucket_of;
  Extent count;
  OutIndices out_indices;
  OutOffsets out_offsets;

  CASK_DEVICE void operator()(Shared& shared) const {
    const auto n = static_cast<int>(read_count_for_block(count, &shared));
    const auto own =
        Sort::sort(order, n, shared, [&](int i) { return order.entry(static_cast<unsigned>(bucket_of(i)), i); });
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < Sort::items_per_thread; ++i) {
      if (own.ranks[i] < 0) continue;
      shared.entries[own.ranks[i]] = own.entries[i];
      if (blockIdx.x == 0 && own.entries[i].code() < bucket_of.buckets)
        detail::write(out_indices, Index{own.ranks[i]}, Index{own.entries[i].position});
    }
    __syncthreads();
    for (Index bucket = Index{blockIdx.x} * threads + thread_index(); bucket <= bucket_of.buckets;
         bucket += Index{gridDim.x} * threads)
      detail::write(out_offsets, bucket,
                    Index{detail::first_failing(0, n, [&](int i) { return shared.entries[i].code() < bucket; })});
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
