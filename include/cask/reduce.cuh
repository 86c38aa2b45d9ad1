// Reductions of a whole array, in one launch. Each output is one item: a device pointer, an iterator or a HostResult.
#pragma once

#include <cask/core.hpp>
#include <cask/detail/nested/by_side.cuh>
#include <cask/detail/reduce/dispatch.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// Writes the sum of `n` items to `*out`: 0 if there are none. Integers wrap.
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t Sum(In in, Out out, Count n, const Options& options = {}) {
  return CASK_BY_SIDE(detail::sum("Sum", detail::WholeArray(n), in, out, options),
                      reduce<Plus>("Sum", in, out, n, options));
}

/// Writes the least item to `*out`. That is NaN if any item is, and +inf or the output's largest value if `n` is 0.
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t Min(In in, Out out, Count n, const Options& options = {}) {
  return CASK_BY_SIDE(detail::extreme<Minimum>("Min", detail::WholeArray(n), in, out, options),
                      reduce<Minimum>("Min", in, out, n, options));
}

/// Writes the greatest item to `*out`. That is NaN if any item is, and -inf or the output's lowest value if `n` is 0.
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t Max(In in, Out out, Count n, const Options& options = {}) {
  return CASK_BY_SIDE(detail::extreme<Maximum>("Max", detail::WholeArray(n), in, out, options),
                      reduce<Maximum>("Max", in, out, n, options));
}

/// Writes the first NaN, or else the first least item, and its index: -1 if `n` is 0.
template <class In, class OutValue, class OutIndex>
cudaError_t ArgMin(In in, OutValue out_value, OutIndex out_index, Count n, const Options& options = {}) {
  return detail::arg_extreme<Minimum>("ArgMin", detail::WholeArray(n), in, out_value, out_index, options);
}

/// Writes the first NaN, or else the first greatest item, and its index: -1 if `n` is 0.
template <class In, class OutValue, class OutIndex>
cudaError_t ArgMax(In in, OutValue out_value, OutIndex out_index, Count n, const Options& options = {}) {
  return detail::arg_extreme<Maximum>("ArgMax", detail::WholeArray(n), in, out_value, out_index, options);
}

/// Writes init op in[0] op in[1] ... to `*out`. `op` must be associative, and need not commute.
template <class In, class Out, class Op, class Init>
cudaError_t Reduce(In in, Out out, Count n, Op op, Init init, const Options& options = {}) {
  return detail::reduce("Reduce", detail::WholeArray(n), in, out, op, init, options);
}

/// Reduce over `transform(in[i])`.
template <class In, class Out, class Op, class Transform, class Init>
cudaError_t TransformReduce(In in, Out out, Count n, Op op, Transform transform, Init init,
                            const Options& options = {}) {
  return detail::transform_reduce(detail::WholeArray(n), in, out, op, transform, init, options);
}

}  // namespace CASK_BUILD
}  // namespace cask
