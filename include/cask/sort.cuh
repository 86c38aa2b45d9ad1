// Sorts. All are stable, descending too, and work in place. -0 equals +0, every NaN is equal to every other and larger
// than +inf, and keys keep their bits. Without an `order` they sort ascending.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/cub_forms.hpp>
#include <cask/detail/calls/sort.cuh>
#include <cask/detail/nested/by_side.cuh>
#include <cask/detail/nested/radix_sort.cuh>
#include <cask/order.hpp>
#include <cask/top_k.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// Sorts integers, floats or enums, or pairs or tuples of such keys in lexicographic order.
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t RadixSort(In in, Out out, Count n, Order order, const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::RadixSort, detail::OfKeys<detail::RadixSorting>,
                                       detail::RadixSortingInKernel>(options, in, out, extent_of(n), order);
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
  return detail::invoke<detail::declare::RadixSortPairs, detail::OfPairs<detail::RadixSorting>>(
      options, keys, out_keys, values, out_values, extent_of(n), order);
}
template <class Keys, class OutKeys, class Values, class OutValues>
cudaError_t RadixSortPairs(Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                           const Options& options = {}) {
  return cask::RadixSortPairs(keys, out_keys, values, out_values, n, ascending, options);
}

/// Sorts `keys.Current()` in place, with `keys.Alternate()` as scratch. It takes anything in the shape of
/// cub::DoubleBuffer.
template <class Keys, detail::if_double_buffer_t<Keys> = 0>
cudaError_t RadixSort(Keys keys, Count n, Order order, const Options& options = {}) {
  return detail::invoke<detail::declare::RadixSortInBuffers, detail::SortingInBuffers>(
      options, keys.Current(), keys.Current(), keys.Alternate(), extent_of(n), order);
}

template <class Keys, detail::if_double_buffer_t<Keys> = 0>
cudaError_t RadixSort(Keys keys, Count n, const Options& options = {}) {
  return cask::RadixSort(keys, n, ascending, options);
}

template <class Keys, class Values, detail::if_double_buffer_t<Keys> = 0>
cudaError_t RadixSortPairs(Keys keys, Values values, Count n, Order order, const Options& options = {}) {
  return detail::invoke<detail::declare::RadixSortPairsInBuffers, detail::SortingInBuffers>(
      options, keys.Current(), keys.Current(), keys.Alternate(), values.Current(), values.Current(), values.Alternate(),
      extent_of(n), order);
}

template <class Keys, class Values, detail::if_double_buffer_t<Keys> = 0>
cudaError_t RadixSortPairs(Keys keys, Values values, Count n, const Options& options = {}) {
  return cask::RadixSortPairs(keys, values, n, ascending, options);
}

/// Writes the indices that would sort the keys.
template <class Keys, class OutIndices>
cudaError_t ArgSort(Keys keys, OutIndices out_indices, Count n, Order order, const Options& options = {}) {
  return detail::invoke<detail::declare::ArgSort, detail::OfIndices<detail::RadixSorting>>(options, keys, out_indices,
                                                                                           extent_of(n), order);
}
template <class Keys, class OutIndices>
cudaError_t ArgSort(Keys keys, OutIndices out_indices, Count n, const Options& options = {}) {
  return cask::ArgSort(keys, out_indices, n, ascending, options);
}

/// Sorts items of any type by `less`, which must be a strict weak order.
template <class In, class Out, class Less>
cudaError_t MergeSort(In in, Out out, Count n, Less less, const Options& options = {}) {
  return detail::invoke<detail::declare::MergeSort, detail::OfKeys<detail::MergeSorting>>(options, in, out,
                                                                                          extent_of(n), less);
}

template <class Keys, class OutKeys, class Values, class OutValues, class Less>
cudaError_t MergeSortPairs(Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n, Less less,
                           const Options& options = {}) {
  return detail::invoke<detail::declare::MergeSortPairs, detail::OfPairs<detail::MergeSorting>>(
      options, keys, out_keys, values, out_values, extent_of(n), less);
}

/// Groups the indices of integer keys by key, each group in order, and writes the groups' num_buckets + 1 offsets.
/// Keys outside [0, num_buckets) are left out. It does not work in place.
template <class Keys, class OutIndices, class OutOffsets>
cudaError_t CountingSort(Keys keys, OutIndices out_indices, OutOffsets out_offsets, Count n, std::int64_t num_buckets,
                         const Options& options = {}) {
  return detail::invoke<detail::declare::CountingSort, detail::CountingSorting>(options, keys, out_indices, out_offsets,
                                                                                extent_of(n), num_buckets);
}

CASK_REFUSE_BIT_RANGE(RadixSort, 3)
CASK_REFUSE_BIT_RANGE(RadixSortPairs, 5)
CASK_REFUSE_BIT_RANGE(ArgSort, 3)

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
