// cask for plain C++: every call that takes no functor, from the library cask::compiled. No nvcc is needed.
//
// Arrays are pointers to bool, integers, __half, __nv_bfloat16, float or double. Sums go from integers to any integers,
// and from floats to any floats; counts and indices go to any integers; other outputs have their input's type.
//
// In a file that also includes a family's own header, cask::Sum is that header's, and cask::compiled::Sum this one's.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/call.hpp>
#include <cask/detail/calls/cub_forms.hpp>
#include <cask/detail/compiled/erase.hpp>

namespace cask {
namespace compiled {
inline namespace CASK_BUILD {

// As in <cask/reduce.cuh>.

template <class T, class Out>
cudaError_t Sum(T* in, Out out, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Sum>(options, in, out, n);
}

template <class T, class Out>
cudaError_t Min(T* in, Out out, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Min>(options, in, out, n);
}

template <class T, class Out>
cudaError_t Max(T* in, Out out, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Max>(options, in, out, n);
}

template <class T, class OutValue, class OutIndex>
cudaError_t ArgMin(T* in, OutValue out_value, OutIndex out_index, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::ArgMin>(options, in, out_value, out_index, n);
}

template <class T, class OutValue, class OutIndex>
cudaError_t ArgMax(T* in, OutValue out_value, OutIndex out_index, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::ArgMax>(options, in, out_value, out_index, n);
}

// As in <cask/scan.cuh>.

template <class T, class Out>
cudaError_t InclusiveSum(T* in, Out out, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::InclusiveSum>(options, in, out, n);
}

template <class T, class Out>
cudaError_t ExclusiveSum(T* in, Out out, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::ExclusiveSum>(options, in, out, n);
}

template <class T, class Out>
cudaError_t Offsets(T* counts, Out out, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Offsets>(options, counts, out, n);
}

template <class Key, class In, class Out>
cudaError_t InclusiveSumByKey(Key* keys, In in, Out out, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::InclusiveSumByKey>(options, keys, in, out, n);
}

template <class Key, class In, class Out>
cudaError_t ExclusiveSumByKey(Key* keys, In in, Out out, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::ExclusiveSumByKey>(options, keys, in, out, n);
}

// As in <cask/select.cuh>.

template <class T, class Flags, class Out, class OutCount>
cudaError_t FlaggedSelect(T* in, Flags flags, Out out, OutCount out_count, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::FlaggedSelect>(options, in, flags, out, out_count, n);
}

template <class Flag, class OutIndices, class OutCount>
cudaError_t Nonzero(Flag* flags, OutIndices out_indices, OutCount out_count, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Nonzero>(options, flags, out_indices, out_count, n);
}

template <class T, class Out, class OutCount>
cudaError_t Unique(T* in, Out out, OutCount out_count, Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Unique>(options, in, out, out_count, n);
}

template <class Key, class Values, class OutKeys, class OutValues, class OutCount>
cudaError_t UniqueByKey(Key* keys, Values values, OutKeys out_keys, OutValues out_values, OutCount out_count, Count n,
                        const Options& options = {}) {
  return detail::call_compiled<detail::declare::UniqueByKey>(options, keys, values, out_keys, out_values, out_count, n);
}

template <class T, class OutValues, class OutLengths, class OutCount>
cudaError_t RunLengthEncode(T* in, OutValues out_values, OutLengths out_lengths, OutCount out_count, Count n,
                            const Options& options = {}) {
  return detail::call_compiled<detail::declare::RunLengthEncode>(options, in, out_values, out_lengths, out_count, n);
}

// As in <cask/sort.cuh> and <cask/top_k.cuh>.

template <class T, class Out>
cudaError_t RadixSort(T* in, Out out, Count n, Order order, const Options& options = {}) {
  return detail::call_compiled<detail::declare::RadixSort>(options, in, out, n, order);
}
template <class T, class Out>
cudaError_t RadixSort(T* in, Out out, Count n, const Options& options = {}) {
  return compiled::RadixSort(in, out, n, ascending, options);
}

template <class Key, class OutKeys, class Values, class OutValues>
cudaError_t RadixSortPairs(Key* keys, OutKeys out_keys, Values values, OutValues out_values, Count n, Order order,
                           const Options& options = {}) {
  return detail::call_compiled<detail::declare::RadixSortPairs>(options, keys, out_keys, values, out_values, n, order);
}
template <class Key, class OutKeys, class Values, class OutValues>
cudaError_t RadixSortPairs(Key* keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                           const Options& options = {}) {
  return compiled::RadixSortPairs(keys, out_keys, values, out_values, n, ascending, options);
}

// Here the second halves of DoubleBuffers are left alone, and scratch comes from where it always does.
template <class Keys, detail::if_double_buffer_t<Keys> = 0>
cudaError_t RadixSort(Keys keys, Count n, Order order, const Options& options = {}) {
  return compiled::RadixSort(keys.Current(), keys.Current(), n, order, options);
}

template <class Keys, detail::if_double_buffer_t<Keys> = 0>
cudaError_t RadixSort(Keys keys, Count n, const Options& options = {}) {
  return compiled::RadixSort(keys, n, ascending, options);
}

template <class Keys, class Values, detail::if_double_buffer_t<Keys> = 0>
cudaError_t RadixSortPairs(Keys keys, Values values, Count n, Order order, const Options& options = {}) {
  return compiled::RadixSortPairs(keys.Current(), keys.Current(), values.Current(), values.Current(), n, order,
                                  options);
}

template <class Keys, class Values, detail::if_double_buffer_t<Keys> = 0>
cudaError_t RadixSortPairs(Keys keys, Values values, Count n, const Options& options = {}) {
  return compiled::RadixSortPairs(keys, values, n, ascending, options);
}

template <class Key, class OutIndices>
cudaError_t ArgSort(Key* keys, OutIndices out_indices, Count n, Order order, const Options& options = {}) {
  return detail::call_compiled<detail::declare::ArgSort>(options, keys, out_indices, n, order);
}
template <class Key, class OutIndices>
cudaError_t ArgSort(Key* keys, OutIndices out_indices, Count n, const Options& options = {}) {
  return compiled::ArgSort(keys, out_indices, n, ascending, options);
}

template <class T, class OutValues, class OutIndices>
cudaError_t TopK(T* in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k, Order order,
                 const Options& options = {}) {
  return detail::call_compiled<detail::declare::TopK>(options, in, out_values, out_indices, n, k, order);
}
template <class T, class OutValues, class OutIndices>
cudaError_t TopK(T* in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k,
                 const Options& options = {}) {
  return compiled::TopK(in, out_values, out_indices, n, k, descending, options);
}

template <class Key, class OutIndices, class OutOffsets>
cudaError_t CountingSort(Key* keys, OutIndices out_indices, OutOffsets out_offsets, Count n, std::int64_t num_buckets,
                         const Options& options = {}) {
  return detail::call_compiled<detail::declare::CountingSort>(options, keys, out_indices, out_offsets, n, num_buckets);
}

// As in <cask/segment.cuh>.

template <class T, class Out, class Segments>
cudaError_t SegmentSum(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentSum>(options, in, out, detail::counted(offsets, num_segments));
}

template <class T, class Out, class Segments>
cudaError_t SegmentMean(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentMean>(options, in, out, detail::counted(offsets, num_segments));
}

template <class T, class Out, class Segments>
cudaError_t SegmentInclusiveSum(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentInclusiveSum>(options, in, out,
                                                                     detail::counted(offsets, num_segments));
}

template <class T, class Out, class Segments>
cudaError_t SegmentExclusiveSum(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentExclusiveSum>(options, in, out,
                                                                     detail::counted(offsets, num_segments));
}

template <class T, class Segments>
cudaError_t SegmentIds(T* out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentIds>(options, out, detail::counted(offsets, num_segments));
}

template <class T, class Out, class Segments>
cudaError_t SegmentFill(T* values, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentFill>(options, values, out,
                                                             detail::counted(offsets, num_segments));
}

template <class T, class Out, class Segments>
cudaError_t SegmentMin(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentMin>(options, in, out, detail::counted(offsets, num_segments));
}

template <class T, class Out, class Segments>
cudaError_t SegmentMax(T* in, Out out, Segments offsets, Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentMax>(options, in, out, detail::counted(offsets, num_segments));
}

template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMin(T* in, OutValues out_values, OutIndices out_indices, Segments offsets, Count num_segments,
                          const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentArgMin>(options, in, out_values, out_indices,
                                                               detail::counted(offsets, num_segments));
}

template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMax(T* in, OutValues out_values, OutIndices out_indices, Segments offsets, Count num_segments,
                          const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentArgMax>(options, in, out_values, out_indices,
                                                               detail::counted(offsets, num_segments));
}

template <class T, class Out, class Segments>
cudaError_t SegmentSort(T* in, Out out, Count n, Segments offsets, Count num_segments, Order order,
                        const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentSort>(options, in, out, n,
                                                             detail::counted(offsets, num_segments), order);
}
template <class T, class Out, class Segments>
cudaError_t SegmentSort(T* in, Out out, Count n, Segments offsets, Count num_segments, const Options& options = {}) {
  return compiled::SegmentSort(in, out, n, offsets, num_segments, ascending, options);
}

template <class Key, class OutKeys, class Values, class OutValues, class Segments>
cudaError_t SegmentSortPairs(Key* keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                             Segments offsets, Count num_segments, Order order, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentSortPairs>(options, keys, out_keys, values, out_values, n,
                                                                  detail::counted(offsets, num_segments), order);
}
template <class Key, class OutKeys, class Values, class OutValues, class Segments>
cudaError_t SegmentSortPairs(Key* keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                             Segments offsets, Count num_segments, const Options& options = {}) {
  return compiled::SegmentSortPairs(keys, out_keys, values, out_values, n, offsets, num_segments, ascending, options);
}

template <class Key, class OutIndices, class Segments>
cudaError_t SegmentArgSort(Key* keys, OutIndices out_indices, Count n, Segments offsets, Count num_segments,
                           Order order, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentArgSort>(options, keys, out_indices, n,
                                                                detail::counted(offsets, num_segments), order);
}
template <class Key, class OutIndices, class Segments>
cudaError_t SegmentArgSort(Key* keys, OutIndices out_indices, Count n, Segments offsets, Count num_segments,
                           const Options& options = {}) {
  return compiled::SegmentArgSort(keys, out_indices, n, offsets, num_segments, ascending, options);
}

template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentTopK(T* in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                        Count num_segments, std::int64_t k, Order order, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentTopK>(options, in, out_values, out_indices, n,
                                                             detail::counted(offsets, num_segments), k, order);
}
template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentTopK(T* in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                        Count num_segments, std::int64_t k, const Options& options = {}) {
  return compiled::SegmentTopK(in, out_values, out_indices, n, offsets, num_segments, k, descending, options);
}

// As in <cask/top_k.cuh>.

template <class T, class OutValue, class OutIndex>
cudaError_t Kth(T* in, OutValue out_value, OutIndex out_index, Count n, std::int64_t k, Order order,
                const Options& options = {}) {
  return detail::call_compiled<detail::declare::Kth>(options, in, out_value, out_index, n, k, order);
}

template <class T, class OutValue, class OutIndex>
cudaError_t Kth(T* in, OutValue out_value, OutIndex out_index, Count n, std::int64_t k, const Options& options = {}) {
  return compiled::Kth(in, out_value, out_index, n, k, ascending, options);
}

template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentKth(T* in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                       Count num_segments, std::int64_t k, Order order, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentKth>(options, in, out_values, out_indices, n,
                                                            detail::counted(offsets, num_segments), k, order);
}

template <class T, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentKth(T* in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                       Count num_segments, std::int64_t k, const Options& options = {}) {
  return compiled::SegmentKth(in, out_values, out_indices, n, offsets, num_segments, k, ascending, options);
}

template <class T, class Out, class Shares>
cudaError_t Quantiles(T* in, Out out, Count n, Shares q, std::int64_t num_q, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Quantiles>(options, in, out, n, q, num_q);
}

template <class T, class Out, class Segments, class Shares>
cudaError_t SegmentQuantiles(T* in, Out out, Count n, Segments offsets, Count num_segments, Shares q,
                             std::int64_t num_q, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentQuantiles>(options, in, out, n,
                                                                  detail::counted(offsets, num_segments), q, num_q);
}

template <class T, class OutIndices, class Segments, class Seeds>
cudaError_t Sample(T* logits, OutIndices out_indices, Segments rows, Count num_rows, Seeds seeds,
                   const Sampling& sampling, const Options& options = {}) {
  const auto& [temperature, top_k, top_p, min_p] = settings_in(sampling);
  return detail::call_compiled<detail::declare::Sample>(options, logits, out_indices, detail::counted(rows, num_rows),
                                                        seeds, temperature, top_k, top_p, min_p);
}

// As in <cask/histogram.cuh>.

template <class T, class OutCounts>
cudaError_t Bincount(T* in, OutCounts out_counts, Count n, std::int64_t num_bins, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Bincount>(options, in, out_counts, n, num_bins);
}

template <class T, class OutCounts, class Low, class High>
cudaError_t Histogram(T* in, OutCounts out_counts, Count n, std::int64_t num_bins, Low lo, High hi,
                      const Options& options = {}) {
  return detail::call_compiled<detail::declare::Histogram>(options, in, out_counts, n, num_bins, lo, hi);
}

template <class T, class OutCounts, class Edges>
cudaError_t HistogramByEdges(T* in, OutCounts out_counts, Count n, std::int64_t num_bins, Edges edges,
                             const Options& options = {}) {
  return detail::call_compiled<detail::declare::HistogramByEdges>(options, in, out_counts, n, num_bins, edges);
}

// As in <cask/search.cuh> and <cask/merge.cuh>.

template <class T, class Needles, class OutIndices>
cudaError_t LowerBound(T* sorted, Count n, Needles needles, OutIndices out_indices, Count num_needles, Order order,
                       const Options& options = {}) {
  return detail::call_compiled<detail::declare::LowerBound>(options, sorted, n, needles, out_indices, num_needles,
                                                            order);
}

template <class T, class Needles, class OutIndices>
cudaError_t LowerBound(T* sorted, Count n, Needles needles, OutIndices out_indices, Count num_needles,
                       const Options& options = {}) {
  return compiled::LowerBound(sorted, n, needles, out_indices, num_needles, ascending, options);
}

template <class T, class Needles, class OutIndices>
cudaError_t UpperBound(T* sorted, Count n, Needles needles, OutIndices out_indices, Count num_needles, Order order,
                       const Options& options = {}) {
  return detail::call_compiled<detail::declare::UpperBound>(options, sorted, n, needles, out_indices, num_needles,
                                                            order);
}

template <class T, class Needles, class OutIndices>
cudaError_t UpperBound(T* sorted, Count n, Needles needles, OutIndices out_indices, Count num_needles,
                       const Options& options = {}) {
  return compiled::UpperBound(sorted, n, needles, out_indices, num_needles, ascending, options);
}

template <class T, class Needles, class OutFlags>
cudaError_t Contains(T* sorted, Count n, Needles needles, OutFlags out_flags, Count num_needles, Order order,
                     const Options& options = {}) {
  return detail::call_compiled<detail::declare::Contains>(options, sorted, n, needles, out_flags, num_needles, order);
}

template <class T, class Needles, class OutFlags>
cudaError_t Contains(T* sorted, Count n, Needles needles, OutFlags out_flags, Count num_needles,
                     const Options& options = {}) {
  return compiled::Contains(sorted, n, needles, out_flags, num_needles, ascending, options);
}

template <class Key, class OutOffsets>
cudaError_t BucketOffsets(Key* sorted_keys, OutOffsets out_offsets, Count n, std::int64_t num_buckets,
                          const Options& options = {}) {
  return detail::call_compiled<detail::declare::BucketOffsets>(options, sorted_keys, out_offsets, n, num_buckets);
}

template <class T, class B, class Out>
cudaError_t Merge(T* a, Count n_a, B b, Count n_b, Out out, Order order, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Merge>(options, a, n_a, b, n_b, out, order);
}

template <class T, class B, class Out>
cudaError_t Merge(T* a, Count n_a, B b, Count n_b, Out out, const Options& options = {}) {
  return compiled::Merge(a, n_a, b, n_b, out, ascending, options);
}

template <class Key, class ValuesA, class KeysB, class ValuesB, class OutKeys, class OutValues>
cudaError_t MergePairs(Key* keys_a, ValuesA values_a, Count n_a, KeysB keys_b, ValuesB values_b, Count n_b,
                       OutKeys out_keys, OutValues out_values, Order order, const Options& options = {}) {
  return detail::call_compiled<detail::declare::MergePairs>(options, keys_a, values_a, n_a, keys_b, values_b, n_b,
                                                            out_keys, out_values, order);
}

template <class Key, class ValuesA, class KeysB, class ValuesB, class OutKeys, class OutValues>
cudaError_t MergePairs(Key* keys_a, ValuesA values_a, Count n_a, KeysB keys_b, ValuesB values_b, Count n_b,
                       OutKeys out_keys, OutValues out_values, const Options& options = {}) {
  return compiled::MergePairs(keys_a, values_a, n_a, keys_b, values_b, n_b, out_keys, out_values, ascending, options);
}

template <class T, class B, class Out, class OutCount>
cudaError_t SetUnion(T* a, Count n_a, B b, Count n_b, Out out, OutCount out_count, Order order,
                     const Options& options = {}) {
  return detail::call_compiled<detail::declare::SetUnion>(options, a, n_a, b, n_b, out, out_count, order);
}

template <class T, class B, class Out, class OutCount>
cudaError_t SetUnion(T* a, Count n_a, B b, Count n_b, Out out, OutCount out_count, const Options& options = {}) {
  return compiled::SetUnion(a, n_a, b, n_b, out, out_count, ascending, options);
}

template <class T, class B, class Out, class OutCount>
cudaError_t SetIntersection(T* a, Count n_a, B b, Count n_b, Out out, OutCount out_count, Order order,
                            const Options& options = {}) {
  return detail::call_compiled<detail::declare::SetIntersection>(options, a, n_a, b, n_b, out, out_count, order);
}

template <class T, class B, class Out, class OutCount>
cudaError_t SetIntersection(T* a, Count n_a, B b, Count n_b, Out out, OutCount out_count, const Options& options = {}) {
  return compiled::SetIntersection(a, n_a, b, n_b, out, out_count, ascending, options);
}

template <class T, class B, class Out, class OutCount>
cudaError_t SetDifference(T* a, Count n_a, B b, Count n_b, Out out, OutCount out_count, Order order,
                          const Options& options = {}) {
  return detail::call_compiled<detail::declare::SetDifference>(options, a, n_a, b, n_b, out, out_count, order);
}

template <class T, class B, class Out, class OutCount>
cudaError_t SetDifference(T* a, Count n_a, B b, Count n_b, Out out, OutCount out_count, const Options& options = {}) {
  return compiled::SetDifference(a, n_a, b, n_b, out, out_count, ascending, options);
}

// As in <cask/group.cuh>.

template <class T, class Ids, class Out>
cudaError_t ScatterSum(T* in, Ids ids, Out out, Count n, std::int64_t num_out, const Options& options = {}) {
  return detail::call_compiled<detail::declare::ScatterSum>(options, in, ids, out, n, num_out);
}

template <class T, class Ids, class Out>
cudaError_t ScatterMin(T* in, Ids ids, Out out, Count n, std::int64_t num_out, const Options& options = {}) {
  return detail::call_compiled<detail::declare::ScatterMin>(options, in, ids, out, n, num_out);
}

template <class T, class Ids, class Out>
cudaError_t ScatterMax(T* in, Ids ids, Out out, Count n, std::int64_t num_out, const Options& options = {}) {
  return detail::call_compiled<detail::declare::ScatterMax>(options, in, ids, out, n, num_out);
}

template <class T, class OutValues, class OutInverse, class OutCounts, class OutCount>
cudaError_t Distinct(T* in, OutValues out_values, OutInverse out_inverse, OutCounts out_counts, OutCount out_count,
                     Count n, const Options& options = {}) {
  return detail::call_compiled<detail::declare::Distinct>(options, in, out_values, out_inverse, out_counts, out_count,
                                                          n);
}

// The same calls on a Matrix.

template <class... Parts, class Out, class Segments>
cudaError_t SegmentSum(const Matrix<Parts...>& in, Out out, Segments offsets, Count num_segments,
                       const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentSum>(options, in, out, detail::counted(offsets, num_segments));
}

template <class... Parts, class Out, class Segments>
cudaError_t SegmentMean(const Matrix<Parts...>& in, Out out, Segments offsets, Count num_segments,
                        const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentMean>(options, in, out, detail::counted(offsets, num_segments));
}

template <class... Parts, class Out, class Segments>
cudaError_t SegmentMin(const Matrix<Parts...>& in, Out out, Segments offsets, Count num_segments,
                       const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentMin>(options, in, out, detail::counted(offsets, num_segments));
}

template <class... Parts, class Out, class Segments>
cudaError_t SegmentMax(const Matrix<Parts...>& in, Out out, Segments offsets, Count num_segments,
                       const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentMax>(options, in, out, detail::counted(offsets, num_segments));
}

template <class... Parts, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMin(const Matrix<Parts...>& in, OutValues out_values, OutIndices out_indices, Segments offsets,
                          Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentArgMin>(options, in, out_values, out_indices,
                                                               detail::counted(offsets, num_segments));
}

template <class... Parts, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentArgMax(const Matrix<Parts...>& in, OutValues out_values, OutIndices out_indices, Segments offsets,
                          Count num_segments, const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentArgMax>(options, in, out_values, out_indices,
                                                               detail::counted(offsets, num_segments));
}

template <class... Parts, class Out, class Segments>
cudaError_t SegmentInclusiveSum(const Matrix<Parts...>& in, Out out, Segments offsets, Count num_segments,
                                const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentInclusiveSum>(options, in, out,
                                                                     detail::counted(offsets, num_segments));
}

template <class... Parts, class Out, class Segments>
cudaError_t SegmentExclusiveSum(const Matrix<Parts...>& in, Out out, Segments offsets, Count num_segments,
                                const Options& options = {}) {
  return detail::call_compiled<detail::declare::SegmentExclusiveSum>(options, in, out,
                                                                     detail::counted(offsets, num_segments));
}

template <class... Parts, class Ids, class Out>
cudaError_t ScatterSum(const Matrix<Parts...>& in, Ids ids, Out out, Count n, std::int64_t num_out,
                       const Options& options = {}) {
  return detail::call_compiled<detail::declare::ScatterSum>(options, in, ids, out, n, num_out);
}

template <class... Parts, class Ids, class Out>
cudaError_t ScatterMin(const Matrix<Parts...>& in, Ids ids, Out out, Count n, std::int64_t num_out,
                       const Options& options = {}) {
  return detail::call_compiled<detail::declare::ScatterMin>(options, in, ids, out, n, num_out);
}

template <class... Parts, class Ids, class Out>
cudaError_t ScatterMax(const Matrix<Parts...>& in, Ids ids, Out out, Count n, std::int64_t num_out,
                       const Options& options = {}) {
  return detail::call_compiled<detail::declare::ScatterMax>(options, in, ids, out, n, num_out);
}

CASK_REFUSE_BIT_RANGE(RadixSort, 3)
CASK_REFUSE_BIT_RANGE(RadixSortPairs, 5)
CASK_REFUSE_BIT_RANGE(ArgSort, 3)
CASK_REFUSE_TWO_OFFSETS(SegmentSum, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentMean, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentMin, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentMax, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentArgMin, 3)
CASK_REFUSE_TWO_OFFSETS(SegmentArgMax, 3)
CASK_REFUSE_TWO_OFFSETS(SegmentInclusiveSum, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentExclusiveSum, 2)
CASK_REFUSE_TWO_OFFSETS(SegmentSort, 3)
CASK_REFUSE_TWO_OFFSETS(SegmentSortPairs, 5)
CASK_REFUSE_TWO_OFFSETS(SegmentArgSort, 3)
CASK_REFUSE_TWO_OFFSETS(SegmentTopK, 4)

}  // namespace CASK_BUILD
}  // namespace compiled

using namespace compiled;

}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
