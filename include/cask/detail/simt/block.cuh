// Reductions and scans over a block, for our own kernels and the caller's. All its threads must call them. `totals` has
// a place for each warp.
#pragma once

#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A thread's place in its block. Unless `WholeWarps`, the last warp may lack lanes.
template <bool WholeWarps>
struct Block {
  unsigned thread, threads;

  [[nodiscard]] CASK_DEVICE int lane() const { return static_cast<int>(thread % warp_size); }
  [[nodiscard]] CASK_DEVICE int warp() const { return static_cast<int>(thread / warp_size); }
  [[nodiscard]] CASK_DEVICE int warps() const { return static_cast<int>((threads + warp_size - 1) / warp_size); }
  [[nodiscard]] CASK_DEVICE int lanes() const {
    return WholeWarps ? warp_size : smaller(warp_size, static_cast<int>(threads) - warp() * warp_size);
  }
  [[nodiscard]] CASK_DEVICE unsigned mask() const { return all_lanes >> (warp_size - lanes()); }

  /// Every thread gets the total. This and scan() need no identity, and `totals` may serve the next at once.
  template <class Monoid, class Value>
  CASK_DEVICE Value reduce(const Monoid& monoid, const Value& value, Value* totals) const {
    if constexpr (WholeWarps) {
      join_warps(monoid, warp_reduce(monoid, value, lane()), totals);
    } else {
      join_warps(monoid, scan_through(monoid, value, lane(), lanes(), mask()), totals);
    }
    return totals[0];
  }

  /// If `Inclusive`, `before` includes the thread's own value; if not, that of thread 0 means nothing.
  template <bool Inclusive, class Monoid, class Value>
  CASK_DEVICE Scanned<Value> scan(const Monoid& monoid, const Value& value, Value* totals) const {
    const Value through = scan_through(monoid, value, lane(), lanes(), mask());
    Value own = through;
    if constexpr (!Inclusive && std::is_integral_v<Value> && std::is_same_v<Monoid, Addition<Value>>) {
      own = static_cast<Value>(static_cast<Word>(through) - static_cast<Word>(value));
    } else if constexpr (!Inclusive) {
      own = shuffle_up(through, 1, mask());
    }
    join_warps(monoid, through, totals);
    if (warp() > 0) own = !Inclusive && lane() == 0 ? totals[warp()] : monoid(totals[warp()], own);
    return {own, totals[0]};
  }

 private:
  /// From the total in each warp's last lane, leaves in a warp's place what comes before it, and in the first place the
  /// block's total. Until the first barrier a warp writes only a place that it alone reads.
  template <class Monoid, class Value>
  CASK_DEVICE void join_warps(const Monoid& monoid, const Value& warp_total, Value* totals) const {
    __syncwarp(mask());
    if (lane() == lanes() - 1 && warp() > 0) totals[warp()] = warp_total;
    __syncthreads();
    if (warp() == 0) {
      Value value = shuffle_from(warp_total, lanes() - 1, mask());
      if (lane() > 0 && lane() < warps()) value = totals[lane()];
      value = scan_through(monoid, value, lane(), warps(), mask());
      __syncwarp(mask());
      if (lane() < warps()) totals[lane() + 1 == warps() ? 0 : lane() + 1] = value;
    }
    __syncthreads();
  }
};

// For blocks of `Warps` whole warps in one dimension.

template <int Warps, class Monoid, class Value>
CASK_DEVICE Value block_reduce(const Monoid& monoid, const Value& value, Value* totals) {
  return Block<true>{threadIdx.x, Warps * warp_size}.reduce(monoid, value, totals);
}

template <int Warps, class Monoid, class Value>
CASK_DEVICE Scanned<Value> block_scan(const Monoid& monoid, const Value& value, Value* totals) {
  const Scanned<Value> own = Block<true>{threadIdx.x, Warps * warp_size}.scan<false>(monoid, value, totals);
  return {either(thread_index() == 0, Monoid::identity(), own.before), own.total};
}

// For one value from each warp, with one barrier. `Warps` is a power of two, and another barrier must pass before
// `totals` is used again.

template <int Warps, class Monoid, class Value>
CASK_DEVICE Value reduce_warp_totals(const Monoid& monoid, const Value& warp_total, Value* totals) {
  if (lane_index() == 0) totals[warp_index()] = warp_total;
  __syncthreads();
  return warp_reduce<Warps>(monoid, totals[lane_index() % Warps]);
}

template <int Warps, class Monoid, class Value>
CASK_DEVICE Scanned<Value> scan_warp_totals(const Monoid& monoid, const Value& warp_total, Value* totals) {
  if (lane_index() == 0) totals[warp_index()] = warp_total;
  __syncthreads();
  const Scanned<Value> warps = warp_scan<Warps>(monoid, totals[lane_index() % Warps]);
  return {shuffle_from(warps.before, warp_index()), warps.total};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
