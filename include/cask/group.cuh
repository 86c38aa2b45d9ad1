// Calls on items that belong together but lie anywhere.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/distinct.cuh>
#include <cask/detail/calls/scatter.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// Writes, for each id in [0, num_out), the sum of the items that have it. Other items are left out. A sum of floats is
/// exact before it is rounded, and so does not depend on their order. `in` may be a Matrix, whose rows are added in
/// order.
template <class In, class Ids, class Out>
cudaError_t ScatterSum(In in, Ids ids, Out out, Count n, std::int64_t num_out, const Options& options = {}) {
  return detail::invoke<detail::declare::ScatterSum, detail::Scattering<Plus>>(options, in, ids, out, extent_of(n),
                                                                               num_out);
}

/// An id without items gets what Min writes for none.
template <class In, class Ids, class Out>
cudaError_t ScatterMin(In in, Ids ids, Out out, Count n, std::int64_t num_out, const Options& options = {}) {
  return detail::invoke<detail::declare::ScatterMin, detail::Scattering<Minimum>>(options, in, ids, out, extent_of(n),
                                                                                  num_out);
}

template <class In, class Ids, class Out>
cudaError_t ScatterMax(In in, Ids ids, Out out, Count n, std::int64_t num_out, const Options& options = {}) {
  return detail::invoke<detail::declare::ScatterMax, detail::Scattering<Maximum>>(options, in, ids, out, extent_of(n),
                                                                                  num_out);
}

/// Writes the distinct items in rising order, each item's place among them, how often each occurs, and their number.
/// Items are equal as they are in a sort: -0 and +0, and all NaNs. The first of them in `in` stands for the others.
template <class In, class OutValues, class OutInverse, class OutCounts, class OutCount>
cudaError_t Distinct(In in, OutValues out_values, OutInverse out_inverse, OutCounts out_counts, OutCount out_count,
                     Count n, const Options& options = {}) {
  return detail::invoke<detail::declare::Distinct, detail::FindingDistinct>(options, in, out_values, out_inverse,
                                                                            out_counts, out_count, extent_of(n));
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
