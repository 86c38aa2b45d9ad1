// Reductions and scans over a block of `Warps` whole warps, a power of two. All its threads must call them, and pass a
// barrier before they use `totals`, which has a place for each warp, again.
#pragma once

#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Folds one value from each warp, in order. Every thread gets the total.
template <int Warps, class Monoid, class Value>
CASK_DEVICE Value reduce_warp_totals(const Monoid& monoid, const Value& warp_total, Value* totals) {
  if (lane_index() == 0) totals[warp_index()] = warp_total;
  __syncthreads();
  return warp_reduce<Warps>(monoid, totals[lane_index() % Warps]);
}

/// Scans one value from each warp. Every thread gets its warp's result.
template <int Warps, class Monoid, class Value>
CASK_DEVICE Scanned<Value> scan_warp_totals(const Monoid& monoid, const Value& warp_total, Value* totals) {
  if (lane_index() == 0) totals[warp_index()] = warp_total;
  __syncthreads();
  const Scanned<Value> warps = warp_scan<Warps>(monoid, totals[lane_index() % Warps]);
  return {shuffle_from(warps.before, warp_index()), warps.total};
}

template <int Warps, class Monoid, class Value>
CASK_DEVICE Value block_reduce(const Monoid& monoid, const Value& value, Value* totals) {
  return reduce_warp_totals<Warps>(monoid, warp_reduce(monoid, value), totals);
}

template <int Warps, class Monoid, class Value>
CASK_DEVICE Scanned<Value> block_scan(const Monoid& monoid, const Value& value, Value* totals) {
  const Scanned<Value> lanes = warp_scan(monoid, value);
  const Scanned<Value> warps = scan_warp_totals<Warps>(monoid, lanes.total, totals);
  return {monoid(warps.before, lanes.before), warps.total};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
