// Scans, in one launch. Each works in place (`out == in`), and gives the same float bits on every run.
#pragma once

#include <cask/core.hpp>
#include <cask/detail/nested/by_side.cuh>
#include <cask/detail/scan/dispatch.cuh>

namespace cask {
inline namespace CASK_BUILD {

/// out[i] = in[0] + ... + in[i]
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t InclusiveSum(In in, Out out, Count n, const Options& options = {}) {
  return CASK_BY_SIDE(detail::scan_sum<detail::ScanKind::inclusive>("InclusiveSum", in, out, n, options),
                      scan<detail::ScanKind::inclusive>("InclusiveSum", detail::None{}, in, out, n, options));
}

/// out[i] = 0 + in[0] + ... + in[i - 1]
CASK_EITHER_SIDE
template <class In, class Out>
CASK_HOST_DEVICE cudaError_t ExclusiveSum(In in, Out out, Count n, const Options& options = {}) {
  return CASK_BY_SIDE(detail::scan_sum<detail::ScanKind::exclusive>("ExclusiveSum", in, out, n, options),
                      scan<detail::ScanKind::exclusive>("ExclusiveSum", detail::None{}, in, out, n, options));
}

/// out[i] = in[0] op ... op in[i]. `op` must be associative, and need not commute.
template <class In, class Out, class Op>
cudaError_t InclusiveScan(In in, Out out, Count n, Op op, const Options& options = {}) {
  using T = detail::accumulator_t<In, Out>;
  return detail::scan<detail::ScanKind::inclusive, T>("InclusiveScan", in, out, n, op, detail::None{}, options);
}

/// out[i] = init op in[0] op ... op in[i - 1]
template <class In, class Out, class Op, class Init>
cudaError_t ExclusiveScan(In in, Out out, Count n, Op op, Init init, const Options& options = {}) {
  using T = detail::accumulator_t<In, Out, Init>;
  return detail::scan<detail::ScanKind::exclusive, T>("ExclusiveScan", in, out, n, op, init, options);
}

/// Turns `n` segment lengths into the n + 1 offsets that the segment calls take: from 0 to the total.
CASK_EITHER_SIDE
template <class Counts, class Out>
CASK_HOST_DEVICE cudaError_t Offsets(Counts counts, Out out, Count n, const Options& options = {}) {
  return CASK_BY_SIDE(detail::scan_sum<detail::ScanKind::exclusive_with_total>("Offsets", counts, out, n, options),
                      scan<detail::ScanKind::exclusive_with_total>("Offsets", detail::None{}, counts, out, n, options));
}

/// An InclusiveSum that starts afresh at each key that differs from the one before it. `out` may not be `keys`.
CASK_EITHER_SIDE
template <class Keys, class In, class Out>
CASK_HOST_DEVICE cudaError_t InclusiveSumByKey(Keys keys, In in, Out out, Count n, const Options& options = {}) {
  return CASK_BY_SIDE(detail::sum_by_key<detail::ScanKind::inclusive>("InclusiveSumByKey", keys, in, out, n, options),
                      scan<detail::ScanKind::inclusive>("InclusiveSumByKey", keys, in, out, n, options));
}

/// The same for ExclusiveSum.
CASK_EITHER_SIDE
template <class Keys, class In, class Out>
CASK_HOST_DEVICE cudaError_t ExclusiveSumByKey(Keys keys, In in, Out out, Count n, const Options& options = {}) {
  return CASK_BY_SIDE(detail::sum_by_key<detail::ScanKind::exclusive>("ExclusiveSumByKey", keys, in, out, n, options),
                      scan<detail::ScanKind::exclusive>("ExclusiveSumByKey", keys, in, out, n, options));
}

}  // namespace CASK_BUILD
}  // namespace cask
