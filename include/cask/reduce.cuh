// Reductions of a whole array, in one launch. Each output is one item: a device pointer, an iterator or a HostResult.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/reduce.cuh>
#include <cask/detail/nested/by_side.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// Writes the sum of `n` items to `*out`: 0 if there are none. Integers wrap.
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t Sum(In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::Sum, detail::Summing<detail::WholeArray>>(options, in, out,
                                                                                                  extent_of(n));
}

/// Writes the least item to `*out`. That is NaN if any item is, and +inf or the output's largest value if `n` is 0.
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t Min(In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::Min, detail::FindingExtreme<Minimum, detail::WholeArray>>(
      options, in, out, extent_of(n));
}

/// Writes the greatest item to `*out`. That is NaN if any item is, and -inf or the output's lowest value if `n` is 0.
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t Max(In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::Max, detail::FindingExtreme<Maximum, detail::WholeArray>>(
      options, in, out, extent_of(n));
}

/// Writes the first NaN, or else the first least item, and its index: -1 if `n` is 0.
template <class In, class OutValue, class OutIndex>
cudaError_t ArgMin(In in, OutValue out_value, OutIndex out_index, Count n, const Options& options = {}) {
  return detail::invoke<detail::declare::ArgMin, detail::FindingExtreme<Minimum, detail::WholeArray>>(
      options, in, out_value, out_index, extent_of(n));
}

/// Writes the first NaN, or else the first greatest item, and its index: -1 if `n` is 0.
template <class In, class OutValue, class OutIndex>
cudaError_t ArgMax(In in, OutValue out_value, OutIndex out_index, Count n, const Options& options = {}) {
  return detail::invoke<detail::declare::ArgMax, detail::FindingExtreme<Maximum, detail::WholeArray>>(
      options, in, out_value, out_index, extent_of(n));
}

/// Writes init op in[0] op in[1] ... to `*out`. `op` must be associative, and need not commute.
template <class In, class Out, class Op, class Init>
cudaError_t Reduce(In in, Out out, Count n, Op op, Init init, const Options& options = {}) {
  return detail::invoke<detail::declare::Reduce, detail::Reducing<detail::WholeArray>>(options, in, out, extent_of(n),
                                                                                       op, init);
}

/// Reduce over `transform(in[i])`.
template <class In, class Out, class Op, class Transform, class Init>
cudaError_t TransformReduce(In in, Out out, Count n, Op op, Transform transform, Init init,
                            const Options& options = {}) {
  return detail::invoke<detail::declare::TransformReduce, detail::Reducing<detail::WholeArray>>(
      options, in, out, extent_of(n), op, transform, init);
}

/// Writes how many items `predicate(item)` holds for.
template <class In, class OutCount, class Predicate>
cudaError_t CountIf(In in, OutCount out_count, Count n, Predicate predicate, const Options& options = {}) {
  return detail::invoke<detail::declare::CountIf, detail::CountingIf>(options, in, out_count, extent_of(n), predicate);
}

/// Writes the index of the first of them, or -1. It stops soon after it has found one.
template <class In, class OutIndex, class Predicate>
cudaError_t FindIf(In in, OutIndex out_index, Count n, Predicate predicate, const Options& options = {}) {
  return detail::invoke<detail::declare::FindIf, detail::FindingIf>(options, in, out_index, extent_of(n), predicate);
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
