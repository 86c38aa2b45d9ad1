// Sorts. All are stable, descending too, and work in place. -0 equals +0, every NaN is equal to every other and larger
// than +inf, and keys keep their bits. Without an `order` they sort ascending, and TopK takes the largest.
#pragma once

#include <cask/core.hpp>
#include <cask/detail/nested/by_side.cuh>
#include <cask/detail/sort/dispatch.cuh>
#include <cask/order.hpp>

namespace cask {
inline namespace CASK_BUILD {

/// Sorts integers or floats.
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t RadixSort(In in, Out out, Count n, Order order, const Options& options = {}) {
  return CASK_BY_SIDE(detail::radix_sort("RadixSort", detail::sort_arrays(in, out), n, order, options),
                      radix_sort(in, out, n, order, options));
}
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t RadixSort(In in, Out out, Count n, const Options& options = {}) {
  return cask::RadixSort(in, out, n, Order(detail::Ordering{}), options);
}

/// RadixSort that moves a value of any type with each key.
template <class Keys, class OutKeys, class Values, class OutValues>
cudaError_t RadixSortPairs(Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n, Order order,
                           const Options& options = {}) {
  return detail::radix_sort("RadixSortPairs", detail::sort_arrays(keys, out_keys, values, out_values), n, order,
                            options);
}
template <class Keys, class OutKeys, class Values, class OutValues>
cudaError_t RadixSortPairs(Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                           const Options& options = {}) {
  return cask::RadixSortPairs(keys, out_keys, values, out_values, n, ascending, options);
}

/// Writes the indices that would sort the keys.
template <class Keys, class OutIndices>
cudaError_t ArgSort(Keys keys, OutIndices out_indices, Count n, Order order, const Options& options = {}) {
  const auto arrays = detail::sort_arrays(keys, detail::None{}, detail::OwnIndices{}, out_indices);
  return detail::radix_sort("ArgSort", arrays, n, order, options);
}
template <class Keys, class OutIndices>
cudaError_t ArgSort(Keys keys, OutIndices out_indices, Count n, const Options& options = {}) {
  return cask::ArgSort(keys, out_indices, n, ascending, options);
}

/// Sorts items of any type by `less`, which must be a strict weak order.
template <class In, class Out, class Less>
cudaError_t MergeSort(In in, Out out, Count n, Less less, const Options& options = {}) {
  return detail::merge_sort("MergeSort", detail::sort_arrays(in, out), n, less, options);
}

template <class Keys, class OutKeys, class Values, class OutValues, class Less>
cudaError_t MergeSortPairs(Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n, Less less,
                           const Options& options = {}) {
  return detail::merge_sort("MergeSortPairs", detail::sort_arrays(keys, out_keys, values, out_values), n, less,
                            options);
}

/// Writes the first `k` items of the sort, in order, with their indices. Slots past `n` get the index -1 and no value.
template <class In, class OutValues, class OutIndices>
cudaError_t TopK(In in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k, Order order,
                 const Options& options = {}) {
  return detail::top_k(detail::sort_arrays(in, out_values, detail::OwnIndices{}, out_indices), n, k, order, options);
}
template <class In, class OutValues, class OutIndices>
cudaError_t TopK(In in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k,
                 const Options& options = {}) {
  return cask::TopK(in, out_values, out_indices, n, k, descending, options);
}

/// Groups the indices of integer keys by key, each group in order, and writes the groups' num_buckets + 1 offsets.
/// Keys outside [0, num_buckets) are left out. It does not work in place.
template <class Keys, class OutIndices, class OutOffsets>
cudaError_t CountingSort(Keys keys, OutIndices out_indices, OutOffsets out_offsets, Count n, std::int64_t num_buckets,
                         const Options& options = {}) {
  return detail::counting_sort(keys, out_indices, out_offsets, n, num_buckets, options);
}

}  // namespace CASK_BUILD
}  // namespace cask
