// Selects and runs, in one launch. They keep the items' order, work in place, and write nothing past the count.
// `out_count` is one integer: a device pointer, which may be the one in a DeviceCount, an iterator or a HostResult.
#pragma once

#include <cask/core.hpp>
#include <cask/detail/nested/by_side.cuh>
#include <cask/detail/select/dispatch.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// Keeps the items whose flag is not zero.
CASK_EITHER_SIDE
template <class In, class Flags, class Out, class OutCount>
CASK_HOST_DEVICE cudaError_t FlaggedSelect(In in, Flags flags, Out out, OutCount out_count, Count n,
                                           const Options& options = {}) {
  return CASK_BY_SIDE(detail::flagged_select(in, flags, out, out_count, n, options),
                      flagged_select(in, flags, out, out_count, n, options));
}

/// Keeps the items for which `predicate(item)` holds.
template <class In, class Out, class OutCount, class Predicate>
cudaError_t SelectIf(In in, Out out, OutCount out_count, Count n, Predicate predicate, const Options& options = {}) {
  return detail::select_if(in, out, out_count, n, predicate, options);
}

/// Writes the indices of the flags that are not zero.
template <class Flags, class OutIndices, class OutCount>
cudaError_t Nonzero(Flags flags, OutIndices out_indices, OutCount out_count, Count n, const Options& options = {}) {
  return detail::nonzero(flags, out_indices, out_count, n, options);
}

/// SelectIf that also writes the other items, in order, to `out_false`. One of the two outputs may be `in`.
template <class In, class OutTrue, class OutFalse, class OutCount, class Predicate>
cudaError_t PartitionIf(In in, OutTrue out_true, OutFalse out_false, OutCount out_true_count, Count n,
                        Predicate predicate, const Options& options = {}) {
  return detail::partition_if(in, out_true, out_false, out_true_count, n, predicate, options);
}

/// Keeps the first item of each run of equal neighbours. NaN equals nothing.
template <class In, class Out, class OutCount>
cudaError_t Unique(In in, Out out, OutCount out_count, Count n, const Options& options = {}) {
  return detail::unique(in, out, out_count, n, options);
}

/// Keeps the first key and the first value of each run of equal keys.
template <class Keys, class Values, class OutKeys, class OutValues, class OutCount>
cudaError_t UniqueByKey(Keys keys, Values values, OutKeys out_keys, OutValues out_values, OutCount out_count, Count n,
                        const Options& options = {}) {
  return detail::unique_by_key(detail::Column<Keys, OutKeys>{keys, out_keys},
                               detail::Column<Values, OutValues>{values, out_values}, out_count, n, options);
}

/// Writes the first item and the length of each run of equal neighbours.
template <class In, class OutValues, class OutLengths, class OutCount>
cudaError_t RunLengthEncode(In in, OutValues out_values, OutLengths out_lengths, OutCount out_count, Count n,
                            const Options& options = {}) {
  return detail::run_length_encode(in, out_values, out_lengths, out_count, n, options);
}

/// Writes the first key of each run of equal keys, and its values folded with `op`, which must be associative.
template <class Keys, class Values, class OutKeys, class OutValues, class OutCount, class Op>
cudaError_t ReduceByKey(Keys keys, Values values, OutKeys out_keys, OutValues out_values, OutCount out_count, Count n,
                        Op op, const Options& options = {}) {
  return detail::reduce_by_key(detail::Column<Keys, OutKeys>{keys, out_keys},
                               detail::Column<Values, OutValues>{values, out_values}, out_count, n, op, options);
}

}  // namespace CASK_BUILD
}  // namespace cask
