// Searches of a sorted array. `order` is that of its sort, ascending unless told, or a comparison. If the array is not
// sorted, each needle still gets some place in it. The output may be the needles themselves.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/search.cuh>
#include <cask/order.hpp>

namespace cask {
inline namespace CASK_BUILD {

/// Writes, for each needle, how many items come before it.
template <class Sorted, class Needles, class OutIndices, class Ordering, detail::if_not_options_t<Ordering> = 0>
cudaError_t LowerBound(Sorted sorted, Count n, Needles needles, OutIndices out_indices, Count num_needles,
                       Ordering order, const Options& options = {}) {
  return detail::invoke_in_order<detail::declare::LowerBound, detail::Searching<detail::Bound::lower>>(
      options, order, sorted, extent_of(n), needles, out_indices, extent_of(num_needles));
}

template <class Sorted, class Needles, class OutIndices>
cudaError_t LowerBound(Sorted sorted, Count n, Needles needles, OutIndices out_indices, Count num_needles,
                       const Options& options = {}) {
  return cask::LowerBound(sorted, n, needles, out_indices, num_needles, ascending, options);
}

/// Writes, for each needle, how many items do not come after it.
template <class Sorted, class Needles, class OutIndices, class Ordering, detail::if_not_options_t<Ordering> = 0>
cudaError_t UpperBound(Sorted sorted, Count n, Needles needles, OutIndices out_indices, Count num_needles,
                       Ordering order, const Options& options = {}) {
  return detail::invoke_in_order<detail::declare::UpperBound, detail::Searching<detail::Bound::upper>>(
      options, order, sorted, extent_of(n), needles, out_indices, extent_of(num_needles));
}

template <class Sorted, class Needles, class OutIndices>
cudaError_t UpperBound(Sorted sorted, Count n, Needles needles, OutIndices out_indices, Count num_needles,
                       const Options& options = {}) {
  return cask::UpperBound(sorted, n, needles, out_indices, num_needles, ascending, options);
}

/// Writes, for each needle, 1 if an item is equal to it in the order, and else 0.
template <class Sorted, class Needles, class OutFlags, class Ordering, detail::if_not_options_t<Ordering> = 0>
cudaError_t Contains(Sorted sorted, Count n, Needles needles, OutFlags out_flags, Count num_needles, Ordering order,
                     const Options& options = {}) {
  return detail::invoke_in_order<detail::declare::Contains, detail::Searching<detail::Bound::presence>>(
      options, order, sorted, extent_of(n), needles, out_flags, extent_of(num_needles));
}

template <class Sorted, class Needles, class OutFlags>
cudaError_t Contains(Sorted sorted, Count n, Needles needles, OutFlags out_flags, Count num_needles,
                     const Options& options = {}) {
  return cask::Contains(sorted, n, needles, out_flags, num_needles, ascending, options);
}

/// Writes where each key from 0 through `num_buckets` begins among rising integers: cell starts, or the rows of a CSR
/// matrix.
template <class Keys, class OutOffsets>
cudaError_t BucketOffsets(Keys sorted_keys, OutOffsets out_offsets, Count n, std::int64_t num_buckets,
                          const Options& options = {}) {
  return detail::invoke<detail::declare::BucketOffsets, detail::FindingBucketOffsets>(options, sorted_keys, out_offsets,
                                                                                      extent_of(n), num_buckets);
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
