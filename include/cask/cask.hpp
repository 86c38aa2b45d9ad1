// cask for plain C++: every call that takes no functor, from the library cask::compiled. No nvcc is needed.
//
// Arrays are pointers to bool, integers, __half, __nv_bfloat16, float or double. Sums go from integers to any integers,
// and from floats to any floats; counts and indices go to any integers; other outputs have their input's type.
//
// In a file that also includes a family's own header, cask::Sum is that header's, and cask::compiled::Sum this one's.
#pragma once

#include <cask/call.hpp>
#include <cask/detail/compiled/erase.hpp>

namespace cask {
namespace compiled {
inline namespace CASK_BUILD {

// As in <cask/reduce.cuh>.

template <class T, class Out>
cudaError_t Sum(T* in, Out out, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::sum, in, n).one_sum(in, out).run(options);
}

template <class T, class Out>
cudaError_t Min(T* in, Out out, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::min, in, n).to_one(in, out).run(options);
}

template <class T, class Out>
cudaError_t Max(T* in, Out out, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::max, in, n).to_one(in, out).run(options);
}

template <class T, class OutValue, class OutIndex>
cudaError_t ArgMin(T* in, OutValue out_value, OutIndex out_index, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::arg_min, in, n).to_one(in, out_value).one_index(out_index).run(options);
}

template <class T, class OutValue, class OutIndex>
cudaError_t ArgMax(T* in, OutValue out_value, OutIndex out_index, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::arg_max, in, n).to_one(in, out_value).one_index(out_index).run(options);
}

// As in <cask/scan.cuh>.

template <class T, class Out>
cudaError_t InclusiveSum(T* in, Out out, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::inclusive_sum, in, n).sums(in, out).run(options);
}

template <class T, class Out>
cudaError_t ExclusiveSum(T* in, Out out, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::exclusive_sum, in, n).sums(in, out).run(options);
}

template <class T, class Out>
cudaError_t Offsets(T* counts, Out out, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::offsets, counts, n).sums(counts, out).run(options);
}

template <class Key, class In, class Out>
cudaError_t InclusiveSumByKey(Key* keys, In in, Out out, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::inclusive_sum_by_key, in, n).by(keys).sums(in, out).run(options);
}

template <class Key, class In, class Out>
cudaError_t ExclusiveSumByKey(Key* keys, In in, Out out, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::exclusive_sum_by_key, in, n).by(keys).sums(in, out).run(options);
}

// As in <cask/select.cuh>.

template <class T, class Flags, class Out, class OutCount>
cudaError_t FlaggedSelect(T* in, Flags flags, Out out, OutCount out_count, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::flagged_select, in, n).by(flags).to(in, out).count(out_count).run(options);
}

template <class Flag, class OutIndices, class OutCount>
cudaError_t Nonzero(Flag* flags, OutIndices out_indices, OutCount out_count, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::nonzero, flags, n).indices(out_indices).count(out_count).run(options);
}

template <class T, class Out, class OutCount>
cudaError_t Unique(T* in, Out out, OutCount out_count, Count n, const Options& options = {}) {
  return detail::Erasing(detail::Operation::unique, in, n).to(in, out).count(out_count).run(options);
}

template <class Key, class Values, class OutKeys, class OutValues, class OutCount>
cudaError_t UniqueByKey(Key* keys, Values values, OutKeys out_keys, OutValues out_values, OutCount out_count, Count n,
                        const Options& options = {}) {
  return detail::Erasing(detail::Operation::unique_by_key, keys, n)
      .to(keys, out_keys)
      .values(values, out_values)
      .count(out_count)
      .run(options);
}

template <class T, class OutValues, class OutLengths, class OutCount>
cudaError_t RunLengthEncode(T* in, OutValues out_values, OutLengths out_lengths, OutCount out_count, Count n,
                            const Options& options = {}) {
  return detail::Erasing(detail::Operation::run_length_encode, in, n)
      .to(in, out_values)
      .indices(out_lengths)
      .count(out_count)
      .run(options);
}

// As in <cask/sort.cuh>.

template <class T, class Out>
cudaError_t RadixSort(T* in, Out out, Count n, Order order, const Options& options = {}) {
  return detail::Erasing(detail::Operation::sort, in, n).to(in, out).in_order(order).run(options);
}
template <class T, class Out>
cudaError_t RadixSort(T* in, Out out, Count n, const Options& options = {}) {
  return compiled::RadixSort(in, out, n, ascending, options);
}

template <class Key, class OutKeys, class Values, class OutValues>
cudaError_t RadixSortPairs(Key* keys, OutKeys out_keys, Values values, OutValues out_values, Count n, Order order,
                           const Options& options = {}) {
  return detail::Erasing(detail::Operation::sort_pairs, keys, n)
      .to(keys, out_keys)
      .values(values, out_values)
      .in_order(order)
      .run(options);
}
template <class Key, class OutKeys, class Values, class OutValues>
cudaError_t RadixSortPairs(Key* keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                           const Options& options = {}) {
  return compiled::RadixSortPairs(keys, out_keys, values, out_values, n, ascending, options);
}

template <class Key, class OutIndices>
cudaError_t ArgSort(Key* keys, OutIndices out_indices, Count n, Order order, const Options& options = {}) {
  return detail::Erasing(detail::Operation::arg_sort, keys, n).indices(out_indices).in_order(order).run(options);
}
template <class Key, class OutIndices>
cudaError_t ArgSort(Key* keys, OutIndices out_indices, Count n, const Options& options = {}) {
  return compiled::ArgSort(keys, out_indices, n, ascending, options);
}

template <class T, class OutValues, class OutIndices>
cudaError_t TopK(T* in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k, Order order,
                 const Options& options = {}) {
  return detail::Erasing(detail::Operation::top_k, in, n)
      .to(in, out_values)
      .indices(out_indices)
      .slots(k)
      .in_order(order)
      .run(options);
}
template <class T, class OutValues, class OutIndices>
cudaError_t TopK(T* in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k,
                 const Options& options = {}) {
  return compiled::TopK(in, out_values, out_indices, n, k, descending, options);
}

template <class Key, class OutIndices, class OutOffsets>
cudaError_t CountingSort(Key* keys, OutIndices out_indices, OutOffsets out_offsets, Count n, std::int64_t num_buckets,
                         const Options& options = {}) {
  return detail::Erasing(detail::Operation::counting_sort, detail::integers(keys), n)
      .indices(out_indices, &detail::Request::out)
      .indices(out_offsets)
      .slots(num_buckets)
      .run(options);
}

// As in <cask/segment.cuh>.

template <class T, class Out, class Segments>
cudaError_t SegmentSum(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::Erasing(detail::Operation::sum, in, 0).sums(in, out).each(offsets, num_segments).run(options);
}

template <class T, class Out, class Segments>
cudaError_t SegmentInclusiveSum(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::Erasing(detail::Operation::inclusive_sum, in, 0)
      .sums(in, out)
      .each(offsets, num_segments)
      .run(options);
}

template <class T, class Out, class Segments>
cudaError_t SegmentExclusiveSum(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::Erasing(detail::Operation::exclusive_sum, in, 0)
      .sums(in, out)
      .each(offsets, num_segments)
      .run(options);
}

template <class T, class Out, class Segments>
cudaError_t SegmentMin(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::Erasing(detail::Operation::min, in, 0).to(in, out).each(offsets, num_segments).run(options);
}

template <class T, class Out, class Segments>
cudaError_t SegmentMax(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::Erasing(detail::Operation::max, in, 0).to(in, out).each(offsets, num_segments).run(options);
}

template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMin(T* in, OutValues out_values, OutIndices out_indices, Segments offsets, Count num_segments,
                          const Options& options = {}) {
  return detail::Erasing(detail::Operation::arg_min, in, 0)
      .to(in, out_values)
      .indices(out_indices)
      .each(offsets, num_segments)
      .run(options);
}

template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMax(T* in, OutValues out_values, OutIndices out_indices, Segments offsets, Count num_segments,
                          const Options& options = {}) {
  return detail::Erasing(detail::Operation::arg_max, in, 0)
      .to(in, out_values)
      .indices(out_indices)
      .each(offsets, num_segments)
      .run(options);
}

template <class T, class Out, class Segments>
cudaError_t SegmentSort(T* in, Out out, Count n, Segments offsets, Count num_segments, Order order,
                        const Options& options = {}) {
  return detail::Erasing(detail::Operation::sort, in, n)
      .to(in, out)
      .each(offsets, num_segments)
      .in_order(order)
      .run(options);
}
template <class T, class Out, class Segments>
cudaError_t SegmentSort(T* in, Out out, Count n, Segments offsets, Count num_segments, const Options& options = {}) {
  return compiled::SegmentSort(in, out, n, offsets, num_segments, ascending, options);
}

template <class Key, class OutKeys, class Values, class OutValues, class Segments>
cudaError_t SegmentSortPairs(Key* keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                             Segments offsets, Count num_segments, Order order, const Options& options = {}) {
  return detail::Erasing(detail::Operation::sort_pairs, keys, n)
      .to(keys, out_keys)
      .values(values, out_values)
      .each(offsets, num_segments)
      .in_order(order)
      .run(options);
}
template <class Key, class OutKeys, class Values, class OutValues, class Segments>
cudaError_t SegmentSortPairs(Key* keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                             Segments offsets, Count num_segments, const Options& options = {}) {
  return compiled::SegmentSortPairs(keys, out_keys, values, out_values, n, offsets, num_segments, ascending, options);
}

template <class Key, class OutIndices, class Segments>
cudaError_t SegmentArgSort(Key* keys, OutIndices out_indices, Count n, Segments offsets, Count num_segments,
                           Order order, const Options& options = {}) {
  return detail::Erasing(detail::Operation::arg_sort, keys, n)
      .indices(out_indices)
      .each(offsets, num_segments)
      .in_order(order)
      .run(options);
}
template <class Key, class OutIndices, class Segments>
cudaError_t SegmentArgSort(Key* keys, OutIndices out_indices, Count n, Segments offsets, Count num_segments,
                           const Options& options = {}) {
  return compiled::SegmentArgSort(keys, out_indices, n, offsets, num_segments, ascending, options);
}

template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentTopK(T* in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                        Count num_segments, std::int64_t k, Order order, const Options& options = {}) {
  return detail::Erasing(detail::Operation::top_k, in, n)
      .to(in, out_values)
      .indices(out_indices)
      .slots(k)
      .each(offsets, num_segments)
      .in_order(order)
      .run(options);
}
template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentTopK(T* in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                        Count num_segments, std::int64_t k, const Options& options = {}) {
  return compiled::SegmentTopK(in, out_values, out_indices, n, offsets, num_segments, k, descending, options);
}

// As in <cask/histogram.cuh>.

template <class T, class OutCounts>
cudaError_t Bincount(T* in, OutCounts out_counts, Count n, std::int64_t num_bins, const Options& options = {}) {
  return detail::Erasing(detail::Operation::bincount, detail::integers(in), n)
      .indices(out_counts, &detail::Request::out)
      .slots(num_bins)
      .run(options);
}

template <class T, class OutCounts, class Low, class High>
cudaError_t Histogram(T* in, OutCounts out_counts, Count n, std::int64_t num_bins, Low lo, High hi,
                      const Options& options = {}) {
  return detail::Erasing(detail::Operation::histogram, in, n)
      .indices(out_counts, &detail::Request::out)
      .slots(num_bins)
      .bound(&detail::Request::low, lo)
      .bound(&detail::Request::high, hi)
      .run(options);
}

}  // namespace CASK_BUILD
}  // namespace compiled

using namespace compiled;

}  // namespace cask
