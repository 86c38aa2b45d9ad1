// Scatters whose ids are a permutation.
#pragma once

#include <cask/detail/kernels/scatter/groups.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Writes at random are slow, so a block puts the items of a window of them in order, and writes them
/// side by side.
template <class Item, class Out>
struct PlaceBucketKernel {
  using Grouped = GroupedItems<Item>;
  static constexpr int threads = std::is_pointer_v<Out> ? 1024 : with_callers_code(1024), blocks_per_multiprocessor = 1;
  static constexpr int most_window_bits = 15;
  using Shared = Array<Item, 1 << most_window_bits>;  // a launch takes only as many as it needs

  Grouped grouped;
  Extent count;
  Out out;
  int window_bits;  // no more than a bucket's

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index n = read_count(count), first = Index{blockIdx.x} << window_bits;
    if (first >= n) return;
    const auto skipped = static_cast<unsigned>(first) & ((1U << grouped.bucket_shift) - 1);
    const auto length = static_cast<unsigned>(smaller<Index>(n - first, 1 << window_bits));
    const auto bucket = static_cast<int>(first >> grouped.bucket_shift);
    grouped.template each_item<threads>(bucket, 0, 1, n, [&](int, bool exists, unsigned low_bits, Item item) {
      if (exists && low_bits - skipped < length) shared[static_cast<int>(low_bits - skipped)] = item;
    });
    __syncthreads();
    CASK_UNROLL_BY(4)
    for (int i = thread_index(); i < static_cast<int>(length); i += threads)
      detail::write(out, first + i, Index{shared[i]});
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
