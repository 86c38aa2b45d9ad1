// Selection without a full sort, by the rules of RadixSort. Rows may have a stride here.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/cub_forms.hpp>
#include <cask/detail/calls/top_k.cuh>
#include <cask/order.hpp>
#include <cask/sampling.hpp>
#include <cask/segments.hpp>

namespace cask {
inline namespace CASK_BUILD {

/// Writes the first `k` items of the sort, in order, with their indices. Slots past `n` get the index -1 and no value.
/// Without an `order` they are the largest; with `order.unsorted()` they may come in any order.
template <class In, class OutValues, class OutIndices>
cudaError_t TopK(In in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k, Order order,
                 const Options& options = {}) {
  return detail::invoke<detail::declare::TopK, detail::OfKeysAndIndices<detail::SelectingFirstK>>(
      options, in, out_values, out_indices, extent_of(n), k, order);
}
template <class In, class OutValues, class OutIndices>
cudaError_t TopK(In in, OutValues out_values, OutIndices out_indices, Count n, std::int64_t k,
                 const Options& options = {}) {
  return cask::TopK(in, out_values, out_indices, n, k, descending, options);
}

/// TopK of each segment, into `k` slots for each. Slots past a segment's length get the index -1 and no value.
template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentTopK(In in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                        Count num_segments, std::int64_t k, Order order, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentTopK, detail::OfKeysAndIndices<detail::SelectingFirstK>>(
      options, in, out_values, out_indices, extent_of(n), detail::segments_of(offsets, num_segments), k, order);
}
template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentTopK(In in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                        Count num_segments, std::int64_t k, const Options& options = {}) {
  return cask::SegmentTopK(in, out_values, out_indices, n, offsets, num_segments, k, descending, options);
}

/// Writes the item at place `k`, from 0, of the sort, and its index: -1 and no value if there is none. Without an
/// `order` the sort is ascending.
template <class In, class OutValue, class OutIndex>
cudaError_t Kth(In in, OutValue out_value, OutIndex out_index, Count n, std::int64_t k, Order order,
                const Options& options = {}) {
  return detail::invoke<detail::declare::Kth, detail::FindingKth>(options, in, out_value, out_index, extent_of(n), k,
                                                                  order);
}

template <class In, class OutValue, class OutIndex>
cudaError_t Kth(In in, OutValue out_value, OutIndex out_index, Count n, std::int64_t k, const Options& options = {}) {
  return cask::Kth(in, out_value, out_index, n, k, ascending, options);
}

template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentKth(In in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                       Count num_segments, std::int64_t k, Order order, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentKth, detail::FindingKth>(
      options, in, out_values, out_indices, extent_of(n), detail::segments_of(offsets, num_segments), k, order);
}

template <class In, class OutValues, class OutIndices, class Segments>
cudaError_t SegmentKth(In in, OutValues out_values, OutIndices out_indices, Count n, Segments offsets,
                       Count num_segments, std::int64_t k, const Options& options = {}) {
  return cask::SegmentKth(in, out_values, out_indices, n, offsets, num_segments, k, ascending, options);
}

/// Writes NumPy's linear quantile for each of the `num_q` floats at `q`, on the device. It is NaN if an item is, if
/// there is none, or if that `q` is outside [0, 1].
template <class In, class Out, class Shares>
cudaError_t Quantiles(In in, Out out, Count n, Shares q, std::int64_t num_q, const Options& options = {}) {
  return detail::invoke<detail::declare::Quantiles, detail::FindingQuantiles>(options, in, out, extent_of(n), q, num_q);
}

/// Quantiles of each segment, into `num_q` slots for each.
template <class In, class Out, class Segments, class Shares>
cudaError_t SegmentQuantiles(In in, Out out, Count n, Segments offsets, Count num_segments, Shares q,
                             std::int64_t num_q, const Options& options = {}) {
  return detail::invoke<detail::declare::SegmentQuantiles, detail::FindingQuantiles>(
      options, in, out, extent_of(n), detail::segments_of(offsets, num_segments), q, num_q);
}

/// Draws one index from the softmax of each row, as `sampling` narrows it: -1 for a row with a NaN, or with only -inf.
/// A draw depends on nothing but its row, its settings and its 64-bit seed.
template <class Logits, class OutIndices, class Segments, class Seeds>
cudaError_t Sample(Logits logits, OutIndices out_indices, Segments rows, Count num_rows, Seeds seeds,
                   const Sampling& sampling, const Options& options = {}) {
  const auto& [temperature, top_k, top_p, min_p] = settings_in(sampling);
  return detail::invoke<detail::declare::Sample, detail::Drawing>(
      options, logits, out_indices, detail::segments_of(rows, num_rows), seeds, temperature, top_k, top_p, min_p);
}

CASK_REFUSE_TWO_OFFSETS(SegmentTopK, 4)

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
