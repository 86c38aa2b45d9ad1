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

  /// Every thread gets the total. This and scan() need no identity, and `totals` may serve the next of that monoid at
  /// once.
  template <class Monoid, class Value>
  CASK_DEVICE Value reduce(const Monoid& monoid, const Value& value, Value* totals) const {
    if constexpr (!WholeWarps || !Monoid::commutative) {
      return join_warps<false>(monoid, through(monoid, value, lanes()), totals).total;
    } else {
      return join_warps<false>(monoid, detail::warp_reduce(monoid, value, lane()), totals).total;
    }
  }

  /// If `Inclusive`, `before` includes the thread's own value; if not, that of thread 0 means nothing.
  template <bool Inclusive, class Monoid, class Value>
  CASK_DEVICE Scanned<Value> scan(const Monoid& monoid, const Value& value, Value* totals) const {
    const Value in_warp = through(monoid, value, lanes());
    Value own = in_warp;
    if constexpr (!Inclusive && is_integer_sum<Monoid, Value>) {
      own = static_cast<Value>(static_cast<Word>(in_warp) - static_cast<Word>(value));
    } else if constexpr (!Inclusive) {
      own = detail::shuffle_up(in_warp, 1, mask());
    }
    const Scanned<Value> earlier = join_warps<true>(monoid, in_warp, totals);
    const bool has_own = Inclusive || is_integer_sum<Monoid, Value> || lane() > 0;
    if (warp() > 0) own = has_own ? monoid(earlier.before, own) : earlier.before;
    return {own, earlier.total};
  }

 private:
  template <class Monoid, class Value>
  static constexpr bool is_integer_sum = std::is_integral_v<Value> && std::is_same_v<Monoid, Addition<Value>>;

  [[nodiscard]] CASK_DEVICE int lane() const { return static_cast<int>(thread % warp_size); }
  [[nodiscard]] CASK_DEVICE int warp() const { return static_cast<int>(thread / warp_size); }
  [[nodiscard]] CASK_DEVICE int warps() const { return static_cast<int>((threads + warp_size - 1) / warp_size); }
  [[nodiscard]] CASK_DEVICE int lanes() const {
    return WholeWarps ? warp_size : smaller(warp_size, static_cast<int>(threads) - warp() * warp_size);
  }
  [[nodiscard]] CASK_DEVICE unsigned mask() const { return all_lanes >> (warp_size - lanes()); }

  /// Gives each of the first `count` lanes the total through itself.
  template <class Monoid, class Value>
  CASK_DEVICE Value through(const Monoid& monoid, Value value, int count) const {
    if constexpr (WholeWarps) {
      return detail::scan_through(monoid, value, lane(), count);
    } else {
      // Unrolled, it would take registers from the usual case.
      CASK_NO_UNROLL
      for (int distance = 1; distance < count; distance *= 2) {
        const Value earlier = detail::shuffle_up(value, distance, mask());
        if (lane() >= distance && lane() < count) value = monoid(earlier, value);
      }
      return value;
    }
  }

  /// From the total in each warp's last lane, finds the block's and, if `Scans`, what comes before any warp but the
  /// first.
  template <bool Scans, class Monoid, class Value>
  CASK_DEVICE Scanned<Value> join_warps(const Monoid& monoid, const Value& warp_total, Value* totals) const {
    constexpr bool is_word_sum = is_integer_sum<Monoid, Value> && sizeof(Value) <= 4;
    if constexpr (WholeWarps && is_word_sum) {  // each warp adds them up in one instruction
      if (lane() == warp_size - 1) totals[warp()] = warp_total;
      __syncthreads();
      const Value seen = lane() < warps() ? totals[lane()] : Value{0};
      __syncthreads();
      return {Scans ? detail::warp_reduce(monoid, lane() < warp() ? seen : Value{0}) : seen,
              detail::warp_reduce(monoid, seen)};
    } else {
      return join_in_first_warp(monoid, warp_total, totals);
    }
  }

  /// Leaves in a warp's place what comes before it, and in the first place the block's total. Until the first barrier a
  /// warp writes only a place that it alone reads.
  template <class Monoid, class Value>
  CASK_DEVICE Scanned<Value> join_in_first_warp(const Monoid& monoid, const Value& warp_total, Value* totals) const {
    __syncwarp(mask());
    if (lane() == lanes() - 1 && warp() > 0) totals[warp()] = warp_total;
    __syncthreads();
    if (warp() == 0) {
      Value value = detail::shuffle_from(warp_total, lanes() - 1, mask());
      if (lane() > 0 && lane() < warps()) value = totals[lane()];
      value = through(monoid, value, warps());
      __syncwarp(mask());
      if (lane() < warps()) totals[lane() + 1 == warps() ? 0 : lane() + 1] = value;
    }
    __syncthreads();
    return {totals[warp()], totals[0]};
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
  return {detail::either(thread_index() == 0, Monoid::identity(), own.before), own.total};
}

/// Replaces `Each` counters for each thread by their exclusive sums, and returns the total. Ends with a barrier.
template <int Threads, int Each>
CASK_DEVICE unsigned scan_counters(unsigned* counters, unsigned* warp_totals) {
  struct alignas(Each % 4 == 0 ? 16 : 4) Row {
    unsigned counts[Each];
  };
  Row& place = reinterpret_cast<Row*>(counters)[thread_index()];
  Row row = place;
  unsigned sum = 0;
  CASK_UNROLL
  for (int i = 0; i < Each; ++i) {
    sum += row.counts[i];
    row.counts[i] = sum - row.counts[i];
  }
  const Scanned<unsigned> threads = detail::block_scan<Threads / warp_size>(Addition<unsigned>{}, sum, warp_totals);
  CASK_UNROLL
  for (int i = 0; i < Each; ++i) row.counts[i] += threads.before;
  place = row;
  if (thread_index() == 0) counters[Threads * Each] = threads.total;
  __syncthreads();
  return threads.total;
}

// For one value from each warp, with one barrier. `Warps` is a power of two, and another barrier must pass before
// `totals` is used again.

template <int Warps, class Monoid, class Value>
CASK_DEVICE Value reduce_warp_totals(const Monoid& monoid, const Value& warp_total, Value* totals) {
  if (lane_index() == 0) totals[warp_index()] = warp_total;
  __syncthreads();
  return detail::warp_reduce<Warps>(monoid, totals[lane_index() % Warps]);
}

template <int Warps, class Monoid, class Value>
CASK_DEVICE Scanned<Value> scan_warp_totals(const Monoid& monoid, const Value& warp_total, Value* totals) {
  if (lane_index() == 0) totals[warp_index()] = warp_total;
  __syncthreads();
  const Scanned<Value> warps = detail::warp_scan<Warps>(monoid, totals[lane_index() % Warps]);
  return {detail::shuffle_from(warps.before, warp_index()), warps.total};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
