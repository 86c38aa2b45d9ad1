// Selects and runs, in one launch. They keep the items' order, work in place, and write nothing past the count.
// `out_count` is one integer: a device pointer, which may be the one in a DeviceCount, an iterator or a HostResult.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/select.cuh>
#include <cask/detail/nested/by_side.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// Keeps the items whose flag is not zero.
CASK_EITHER_SIDE
template <class In, class Flags, class Out, class OutCount>
CASK_HOST_DEVICE cudaError_t FlaggedSelect(In in, Flags flags, Out out, OutCount out_count, Count n,
                                           const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::FlaggedSelect, detail::SelectingByFlags>(
      options, in, flags, out, out_count, extent_of(n));
}

/// Keeps the items for which `predicate(item)` holds.
template <class In, class Out, class OutCount, class Predicate>
cudaError_t SelectIf(In in, Out out, OutCount out_count, Count n, Predicate predicate, const Options& options = {}) {
  return detail::invoke<detail::declare::SelectIf, detail::SelectingByPredicate>(options, in, out, out_count,
                                                                                 extent_of(n), predicate);
}

/// Writes the indices of the flags that are not zero.
template <class Flags, class OutIndices, class OutCount>
cudaError_t Nonzero(Flags flags, OutIndices out_indices, OutCount out_count, Count n, const Options& options = {}) {
  return detail::invoke<detail::declare::Nonzero, detail::SelectingByFlags>(options, flags, out_indices, out_count,
                                                                            extent_of(n));
}

/// SelectIf that also writes the other items, in order, to `out_false`. One of the two outputs may be `in`.
template <class In, class OutTrue, class OutFalse, class OutCount, class Predicate>
cudaError_t PartitionIf(In in, OutTrue out_true, OutFalse out_false, OutCount out_true_count, Count n,
                        Predicate predicate, const Options& options = {}) {
  return detail::invoke<detail::declare::PartitionIf, detail::SelectingByPredicate>(
      options, in, out_true, out_false, out_true_count, extent_of(n), predicate);
}

/// Keeps the first item of each run of equal neighbours. NaN equals nothing.
template <class In, class Out, class OutCount>
cudaError_t Unique(In in, Out out, OutCount out_count, Count n, const Options& options = {}) {
  return detail::invoke<detail::declare::Unique, detail::SelectingFirsts>(options, in, out, out_count, extent_of(n));
}

/// Keeps the first key and the first value of each run of equal keys.
template <class Keys, class Values, class OutKeys, class OutValues, class OutCount>
cudaError_t UniqueByKey(Keys keys, Values values, OutKeys out_keys, OutValues out_values, OutCount out_count, Count n,
                        const Options& options = {}) {
  return detail::invoke<detail::declare::UniqueByKey, detail::SelectingFirsts>(options, keys, values, out_keys,
                                                                               out_values, out_count, extent_of(n));
}

/// Writes the first item and the length of each run of equal neighbours.
template <class In, class OutValues, class OutLengths, class OutCount>
cudaError_t RunLengthEncode(In in, OutValues out_values, OutLengths out_lengths, OutCount out_count, Count n,
                            const Options& options = {}) {
  return detail::invoke<detail::declare::RunLengthEncode, detail::FoldingRuns>(options, in, out_values, out_lengths,
                                                                               out_count, extent_of(n));
}

/// Writes the first key of each run of equal keys, and its values folded with `op`, which must be associative.
template <class Keys, class Values, class OutKeys, class OutValues, class OutCount, class Op>
cudaError_t ReduceByKey(Keys keys, Values values, OutKeys out_keys, OutValues out_values, OutCount out_count, Count n,
                        Op op, const Options& options = {}) {
  return detail::invoke<detail::declare::ReduceByKey, detail::FoldingRuns>(options, keys, values, out_keys, out_values,
                                                                           out_count, extent_of(n), op);
}

// The same, with runs of neighbours for which `equal(earlier, later)` holds.

template <class In, class Out, class OutCount, class Equal, detail::if_not_options_t<Equal> = 0>
cudaError_t Unique(In in, Out out, OutCount out_count, Count n, Equal equal, const Options& options = {}) {
  return detail::invoke<detail::declare::WithEquality<detail::declare::Unique>, detail::SelectingFirsts>(
      options, in, out, out_count, extent_of(n), equal);
}

template <class Keys, class Values, class OutKeys, class OutValues, class OutCount, class Equal,
          detail::if_not_options_t<Equal> = 0>
cudaError_t UniqueByKey(Keys keys, Values values, OutKeys out_keys, OutValues out_values, OutCount out_count, Count n,
                        Equal equal, const Options& options = {}) {
  return detail::invoke<detail::declare::WithEquality<detail::declare::UniqueByKey>, detail::SelectingFirsts>(
      options, keys, values, out_keys, out_values, out_count, extent_of(n), equal);
}

template <class In, class OutValues, class OutLengths, class OutCount, class Equal, detail::if_not_options_t<Equal> = 0>
cudaError_t RunLengthEncode(In in, OutValues out_values, OutLengths out_lengths, OutCount out_count, Count n,
                            Equal equal, const Options& options = {}) {
  return detail::invoke<detail::declare::WithEquality<detail::declare::RunLengthEncode>, detail::FoldingRuns>(
      options, in, out_values, out_lengths, out_count, extent_of(n), equal);
}

template <class Keys, class Values, class OutKeys, class OutValues, class OutCount, class Op, class Equal,
          detail::if_not_options_t<Equal> = 0>
cudaError_t ReduceByKey(Keys keys, Values values, OutKeys out_keys, OutValues out_values, OutCount out_count, Count n,
                        Op op, Equal equal, const Options& options = {}) {
  return detail::invoke<detail::declare::WithEquality<detail::declare::ReduceByKey>, detail::FoldingRuns>(
      options, keys, values, out_keys, out_values, out_count, extent_of(n), op, equal);
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
