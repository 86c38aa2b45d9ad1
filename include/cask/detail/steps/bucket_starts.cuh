#pragma once

#include <cask/detail/kernels/search/bucket_starts.cuh>
#include <cask/detail/runtime/steps.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Writes `buckets + 1` offsets.
template <class Keys, class OutOffsets>
void find_bucket_starts(Steps& steps, const Keys& keys, const Extent& n, Index buckets, const OutOffsets& out_offsets) {
  using Kernel = BucketStartsKernel<Keys, OutOffsets>;
  steps.launch_in_shifts(Kernel{keys, n, buckets + 1, out_offsets},
                         {Kernel::units(n.capacity, buckets + 1), Kernel::warps * Kernel::Window::items * 4});
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
