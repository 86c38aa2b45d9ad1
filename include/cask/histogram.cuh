// Histograms. Each writes all `num_bins` counts, in any integer type that holds `n`.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/histogram.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// Counts how often each integer in [0, num_bins) occurs. Other items are left out.
template <class In, class OutCounts>
cudaError_t Bincount(In in, OutCounts out_counts, Count n, std::int64_t num_bins, const Options& options = {}) {
  return detail::invoke<detail::declare::Bincount, detail::CountingIntegers>(options, in, out_counts, extent_of(n),
                                                                             num_bins);
}

/// Counts the items in `num_bins` even bins from `lo` to `hi`, of which the last includes `hi`. Items outside them and
/// NaN are left out. The edges are exact if the items and both bounds are integers. Else they are NumPy's: found in
/// double, and rounded to the items' type if that is a float.
template <class In, class OutCounts, class Low, class High>
cudaError_t Histogram(In in, OutCounts out_counts, Count n, std::int64_t num_bins, Low lo, High hi,
                      const Options& options = {}) {
  return detail::invoke<detail::declare::Histogram, detail::CountingEvenBins>(options, in, out_counts, extent_of(n),
                                                                              num_bins, lo, hi);
}

/// Counts the items between num_bins + 1 rising `edges` on the device. The last bin includes its end. Items outside
/// them and NaN are left out.
template <class In, class OutCounts, class Edges>
cudaError_t HistogramByEdges(In in, OutCounts out_counts, Count n, std::int64_t num_bins, Edges edges,
                             const Options& options = {}) {
  return detail::invoke<detail::declare::HistogramByEdges, detail::CountingBetweenEdges>(options, in, out_counts,
                                                                                         extent_of(n), num_bins, edges);
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
