// Histograms. Each writes all `num_bins` counts, in any integer type that holds `n`.
#pragma once

#include <cask/core.hpp>
#include <cask/detail/histogram/dispatch.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// Counts how often each integer in [0, num_bins) occurs. Other items are left out.
template <class In, class OutCounts>
cudaError_t Bincount(In in, OutCounts out_counts, Count n, std::int64_t num_bins, const Options& options = {}) {
  return detail::bincount(in, out_counts, n, num_bins, options);
}

/// Counts the items in `num_bins` even bins from `lo` to `hi`, of which the last includes `hi`. Items outside them and
/// NaN are left out. The edges are exact if the items and both bounds are integers, and else are rounded to double.
template <class In, class OutCounts, class Low, class High>
cudaError_t Histogram(In in, OutCounts out_counts, Count n, std::int64_t num_bins, Low lo, High hi,
                      const Options& options = {}) {
  return detail::even_histogram(in, out_counts, n, num_bins, lo, hi, options);
}

}  // namespace CASK_BUILD
}  // namespace cask
