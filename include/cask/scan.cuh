// Scans, in one launch. Each works in place (`out == in`), and gives the same float bits on every run.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/scan.cuh>
#include <cask/detail/nested/by_side.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// out[i] = in[0] + ... + in[i]
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t InclusiveSum(In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::InclusiveSum, detail::SummingUp<detail::ScanKind::inclusive>>(
      options, in, out, extent_of(n));
}

/// out[i] = 0 + in[0] + ... + in[i - 1]
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t ExclusiveSum(In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::ExclusiveSum, detail::SummingUp<detail::ScanKind::exclusive>>(
      options, in, out, extent_of(n));
}

/// out[i] = in[0] op ... op in[i]. `op` must be associative, and need not commute.
template <class In, class Out, class Op>
cudaError_t InclusiveScan(In in, Out out, Count n, Op op, const Options& options = {}) {
  return detail::invoke<detail::declare::InclusiveScan, detail::Scanning>(options, in, out, extent_of(n), op);
}

/// out[i] = init op in[0] op ... op in[i - 1]
template <class In, class Out, class Op, class Init>
cudaError_t ExclusiveScan(In in, Out out, Count n, Op op, Init init, const Options& options = {}) {
  return detail::invoke<detail::declare::ExclusiveScan, detail::Scanning>(options, in, out, extent_of(n), op, init);
}

/// Turns `n` segment lengths into the n + 1 offsets that the segment calls take: from 0 to the total.
CASK_EITHER_SIDE
template <class Counts, class Out>
CASK_HOST_DEVICE cudaError_t Offsets(Counts counts, Out out, Count n, const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::Offsets,
                                       detail::SummingUp<detail::ScanKind::exclusive_with_total>>(options, counts, out,
                                                                                                  extent_of(n));
}

/// An InclusiveSum that starts afresh at each key that differs from the one before it. `out` may not be `keys`.
CASK_EITHER_SIDE
template <class Keys, class In, class Out>
CASK_HOST_DEVICE cudaError_t InclusiveSumByKey(Keys keys, In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::InclusiveSumByKey,
                                       detail::SummingUp<detail::ScanKind::inclusive>>(options, keys, in, out,
                                                                                       extent_of(n));
}

/// The same for ExclusiveSum.
CASK_EITHER_SIDE
template <class Keys, class In, class Out>
CASK_HOST_DEVICE cudaError_t ExclusiveSumByKey(Keys keys, In in, Out out, Count n, const Options& options = {}) {
  return detail::invoke_on_either_side<detail::declare::ExclusiveSumByKey,
                                       detail::SummingUp<detail::ScanKind::exclusive>>(options, keys, in, out,
                                                                                       extent_of(n));
}

/// An InclusiveScan that starts afresh at each key that differs from the one before it. `out` may not be `keys`.
template <class Keys, class In, class Out, class Op>
cudaError_t InclusiveScanByKey(Keys keys, In in, Out out, Count n, Op op, const Options& options = {}) {
  return detail::invoke<detail::declare::InclusiveScanByKey, detail::ScanningByKeyInclusively>(options, keys, in, out,
                                                                                               extent_of(n), op);
}

/// The same for ExclusiveScan: each run starts from `init`.
template <class Keys, class In, class Out, class Op, class Init>
cudaError_t ExclusiveScanByKey(Keys keys, In in, Out out, Count n, Op op, Init init, const Options& options = {}) {
  return detail::invoke<detail::declare::ExclusiveScanByKey, detail::ScanningByKey>(options, keys, in, out,
                                                                                    extent_of(n), op, init);
}

// The same, with runs of neighbours for which `equal(earlier, later)` holds.

template <class Keys, class In, class Out, class Op, class Equal, detail::if_not_options_t<Equal> = 0>
cudaError_t InclusiveScanByKey(Keys keys, In in, Out out, Count n, Op op, Equal equal, const Options& options = {}) {
  return detail::invoke<detail::declare::WithEquality<detail::declare::InclusiveScanByKey>,
                        detail::ScanningByKeyInclusively>(options, keys, in, out, extent_of(n), op, equal);
}

template <class Keys, class In, class Out, class Op, class Init, class Equal, detail::if_not_options_t<Equal> = 0>
cudaError_t ExclusiveScanByKey(Keys keys, In in, Out out, Count n, Op op, Init init, Equal equal,
                               const Options& options = {}) {
  return detail::invoke<detail::declare::WithEquality<detail::declare::ExclusiveScanByKey>, detail::ScanningByKey>(
      options, keys, in, out, extent_of(n), op, init, equal);
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
