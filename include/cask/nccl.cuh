// Calls on an array that is split over the ranks of an NCCL communicator, in their order. Each takes the communicator,
// and then its namesake's arguments for this rank's part. Indices count in the whole array. See docs/ranks.md.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/nccl/folds.cuh>
#include <cask/detail/nccl/quantiles.cuh>
#include <cask/detail/nccl/sort.cuh>
#include <cask/detail/nccl/top_k.cuh>

namespace cask::nccl {
inline namespace CASK_BUILD {

// Every rank gets the whole array's result, with the same bits.

template <class In, class Out>
cudaError_t Sum(ncclComm_t comm, In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_across<detail::declare::Sum, detail::Summing<detail::AcrossRanks>>(comm, options, in, out,
                                                                                           extent_of(n));
}

template <class In, class Out>
cudaError_t Min(ncclComm_t comm, In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_across<detail::declare::Min, detail::FindingExtreme<Minimum, detail::AcrossRanks>>(
      comm, options, in, out, extent_of(n));
}

template <class In, class Out>
cudaError_t Max(ncclComm_t comm, In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_across<detail::declare::Max, detail::FindingExtreme<Maximum, detail::AcrossRanks>>(
      comm, options, in, out, extent_of(n));
}

template <class In, class OutValue, class OutIndex>
cudaError_t ArgMin(ncclComm_t comm, In in, OutValue out_value, OutIndex out_index, Count n,
                   const Options& options = {}) {
  return detail::invoke_across<detail::declare::ArgMin, detail::FindingExtreme<Minimum, detail::AcrossRanks>>(
      comm, options, in, out_value, out_index, extent_of(n));
}

template <class In, class OutValue, class OutIndex>
cudaError_t ArgMax(ncclComm_t comm, In in, OutValue out_value, OutIndex out_index, Count n,
                   const Options& options = {}) {
  return detail::invoke_across<detail::declare::ArgMax, detail::FindingExtreme<Maximum, detail::AcrossRanks>>(
      comm, options, in, out_value, out_index, extent_of(n));
}

template <class In, class Out, class Op, class Init>
cudaError_t Reduce(ncclComm_t comm, In in, Out out, Count n, Op op, Init init, const Options& options = {}) {
  return detail::invoke_across<detail::declare::Reduce, detail::Reducing<detail::AcrossRanks>>(comm, options, in, out,
                                                                                               extent_of(n), op, init);
}

template <class In, class OutValues, class OutIndices>
cudaError_t TopK(ncclComm_t comm, In in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k,
                 Order order, const Options& options = {}) {
  return detail::invoke_across<detail::declare::TopK, detail::SelectingFirstKAcross>(
      comm, options, in, out_values, out_indices, extent_of(n), k, order);
}
template <class In, class OutValues, class OutIndices>
cudaError_t TopK(ncclComm_t comm, In in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k,
                 const Options& options = {}) {
  return cask::nccl::TopK(comm, in, out_values, out_indices, n, k, descending, options);
}

template <class In, class OutValue, class OutIndex>
cudaError_t Kth(ncclComm_t comm, In in, OutValue out_value, OutIndex out_index, Count n, std::int64_t k, Order order,
                const Options& options = {}) {
  return detail::invoke_across<detail::declare::Kth, detail::FindingKthAcross>(comm, options, in, out_value, out_index,
                                                                               extent_of(n), k, order);
}
template <class In, class OutValue, class OutIndex>
cudaError_t Kth(ncclComm_t comm, In in, OutValue out_value, OutIndex out_index, Count n, std::int64_t k,
                const Options& options = {}) {
  return cask::nccl::Kth(comm, in, out_value, out_index, n, k, ascending, options);
}

template <class In, class Out, class Shares>
cudaError_t Quantiles(ncclComm_t comm, In in, Out out, Count n, Shares q, std::int64_t num_q,
                      const Options& options = {}) {
  return detail::invoke_across<detail::declare::Quantiles, detail::FindingQuantilesAcross>(comm, options, in, out,
                                                                                           extent_of(n), q, num_q);
}

template <class In, class OutCounts>
cudaError_t Bincount(ncclComm_t comm, In in, OutCounts out_counts, Count n, std::int64_t num_bins,
                     const Options& options = {}) {
  return detail::invoke_across<detail::declare::Bincount, detail::CountingAcross<detail::CountingIntegers>>(
      comm, options, in, out_counts, extent_of(n), num_bins);
}

template <class In, class OutCounts, class Low, class High>
cudaError_t Histogram(ncclComm_t comm, In in, OutCounts out_counts, Count n, std::int64_t num_bins, Low lo, High hi,
                      const Options& options = {}) {
  return detail::invoke_across<detail::declare::Histogram, detail::CountingAcross<detail::CountingEvenBins>>(
      comm, options, in, out_counts, extent_of(n), num_bins, lo, hi);
}

// Every rank holds some columns of every row, and gets the result of each whole row. `rows` is Rows, with or without a
// stride.

template <class In, class OutValues, class OutIndices, class AnyRows, detail::if_rows_t<AnyRows> = 0>
cudaError_t SegmentArgMax(ncclComm_t comm, In in, OutValues out_values, OutIndices out_indices, AnyRows rows,
                          Count num_rows, const Options& options = {}) {
  return detail::invoke_across<detail::declare::SegmentArgMax, detail::FindingExtreme<Maximum, detail::AcrossRanks>>(
      comm, options, in, out_values, out_indices, detail::segments_of(rows, num_rows));
}

template <class In, class OutValues, class OutIndices, class AnyRows, detail::if_rows_t<AnyRows> = 0>
cudaError_t SegmentTopK(ncclComm_t comm, In in, OutValues out_values, OutIndices out_indices, Count n, AnyRows rows,
                        Count num_rows, std::int64_t k, Order order, const Options& options = {}) {
  return detail::invoke_across<detail::declare::SegmentTopK, detail::SelectingFirstKAcross>(
      comm, options, in, out_values, out_indices, extent_of(n), detail::segments_of(rows, num_rows), k, order);
}
template <class In, class OutValues, class OutIndices, class AnyRows, detail::if_rows_t<AnyRows> = 0>
cudaError_t SegmentTopK(ncclComm_t comm, In in, OutValues out_values, OutIndices out_indices, Count n, AnyRows rows,
                        Count num_rows, std::int64_t k, const Options& options = {}) {
  return cask::nccl::SegmentTopK(comm, in, out_values, out_indices, n, rows, num_rows, k, descending, options);
}

// Every rank gets its part of the whole array's scan.

template <class In, class Out>
cudaError_t InclusiveSum(ncclComm_t comm, In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_across<detail::declare::InclusiveSum, detail::SummingUpAcross<detail::ScanKind::inclusive>>(
      comm, options, in, out, extent_of(n));
}

template <class In, class Out>
cudaError_t ExclusiveSum(ncclComm_t comm, In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_across<detail::declare::ExclusiveSum, detail::SummingUpAcross<detail::ScanKind::exclusive>>(
      comm, options, in, out, extent_of(n));
}

template <class In, class Out, class Op>
cudaError_t InclusiveScan(ncclComm_t comm, In in, Out out, Count n, Op op, const Options& options = {}) {
  return detail::invoke_across<detail::declare::InclusiveScan, detail::ScanningAcross>(comm, options, in, out,
                                                                                       extent_of(n), op);
}

template <class In, class Out, class Op, class Init>
cudaError_t ExclusiveScan(ncclComm_t comm, In in, Out out, Count n, Op op, Init init, const Options& options = {}) {
  return detail::invoke_across<detail::declare::ExclusiveScan, detail::ScanningAcross>(comm, options, in, out,
                                                                                       extent_of(n), op, init);
}

// Every rank gets its part of the stable sort, as many items as it gave. These wait once, so they cannot be captured.

template <class In, class Out>
cudaError_t RadixSort(ncclComm_t comm, In in, Out out, Count n, Order order, const Options& options = {}) {
  return detail::invoke_across<detail::declare::RadixSort, detail::SortingAcross>(comm, options, in, out, extent_of(n),
                                                                                  order);
}
template <class In, class Out>
cudaError_t RadixSort(ncclComm_t comm, In in, Out out, Count n, const Options& options = {}) {
  return cask::nccl::RadixSort(comm, in, out, n, ascending, options);
}

template <class Keys, class OutKeys, class Values, class OutValues>
cudaError_t RadixSortPairs(ncclComm_t comm, Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                           Order order, const Options& options = {}) {
  return detail::invoke_across<detail::declare::RadixSortPairs, detail::SortingAcross>(
      comm, options, keys, out_keys, values, out_values, extent_of(n), order);
}
template <class Keys, class OutKeys, class Values, class OutValues>
cudaError_t RadixSortPairs(ncclComm_t comm, Keys keys, OutKeys out_keys, Values values, OutValues out_values, Count n,
                           const Options& options = {}) {
  return cask::nccl::RadixSortPairs(comm, keys, out_keys, values, out_values, n, ascending, options);
}

/// Waits until all ranks have called it. Returns `status` if that is an error, and else the first error of any rank.
/// It takes only the stream from `options`, so that no rank has cause to refuse it.
inline cudaError_t Agree(ncclComm_t comm, cudaError_t status, const Options& options = {}) {
  return detail::agree(comm, status, options.stream());
}

}  // namespace CASK_BUILD
}  // namespace cask::nccl

#include <cask/detail/base/restore_macros.hpp>
