// The threads that make a call together inside a caller's kernel: a block of any size, a block of a size that is known,
// or a group of lanes. Each has rank(), reduce(monoid, value) and scan<Inclusive>(monoid, value), none of which needs
// an identity. In an exclusive scan the first thread's result means nothing.
#pragma once

#include <cask/detail/base/requirements.hpp>
#include <cask/detail/simt/block.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

CASK_DEVICE unsigned own_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
CASK_DEVICE unsigned own_threads() { return blockDim.x * blockDim.y * blockDim.z; }

/// Each group and operator has its own: calls that use it in different ways could not follow each other without a
/// barrier.
template <class Group, class Monoid>
struct WarpTotals {
  Array<typename Monoid::Value, warp_size> places;
};

/// Blocks of whole warps get code of their own.
struct AnyBlock {
  CASK_DEVICE static unsigned rank() { return own_rank(); }

  template <class Monoid, class Value>
  CASK_DEVICE static Value reduce(const Monoid& monoid, const Value& value) {
    return in_block<Monoid>([&](auto block, Value* totals) { return block.reduce(monoid, value, totals); });
  }

  template <bool Inclusive, class Monoid, class Value>
  CASK_DEVICE static Scanned<Value> scan(const Monoid& monoid, const Value& value) {
    return in_block<Monoid>(
        [&](auto block, Value* totals) { return block.template scan<Inclusive>(monoid, value, totals); });
  }

 private:
  template <class Monoid, class Body>
  CASK_DEVICE static auto in_block(Body body) {
    auto* const totals = static_shared<WarpTotals<AnyBlock, Monoid>>().places.items;
    if (own_threads() % warp_size == 0) return body(Block<true>{own_rank(), own_threads()}, totals);
    return body(Block<false>{own_rank(), own_threads()}, totals);
  }
};

/// `Width` neighbouring lanes. The other groups of their warp need not take part.
template <int Width>
struct LaneGroup {
  static_assert(Width >= 1 && Width <= warp_size && (Width & (Width - 1)) == 0,
                "cask: the width of a warp call must be a power of two up to 32");

  CASK_DEVICE static unsigned rank() { return own_rank() % Width; }

  template <class Monoid, class Value>
  CASK_DEVICE static Value reduce(const Monoid& monoid, Value value) {
    if constexpr (Width == warp_size) {
      return detail::warp_reduce(monoid, value, static_cast<int>(rank()));
    } else {
      return scan<true>(monoid, value).total;
    }
  }

  template <bool Inclusive, class Monoid, class Value>
  CASK_DEVICE static Scanned<Value> scan(const Monoid& monoid, const Value& value) {
    const Value own = through(monoid, value);
    return {Inclusive ? own : detail::shuffle_up(own, 1, mask()),
            detail::shuffle_from(own, first_lane() + Width - 1, mask())};
  }

  template <class Monoid, class Value>
  CASK_DEVICE static Value through(const Monoid& monoid, Value value) {
    if constexpr (Width == warp_size) {
      return detail::scan_through(monoid, value, static_cast<int>(rank()), warp_size);
    } else {
      CASK_UNROLL_BY(unrolling<Value>)
      for (int distance = 1; distance < Width; distance *= 2) {
        const Value earlier =
            detail::shuffle_from(value, first_lane() + larger(static_cast<int>(rank()) - distance, 0), mask());
        if (static_cast<int>(rank()) >= distance) value = monoid(earlier, value);
      }
      return value;
    }
  }

 private:
  CASK_DEVICE static int first_lane() { return static_cast<int>(own_rank() % warp_size) & -Width; }
  CASK_DEVICE static unsigned mask() { return all_lanes >> (warp_size - Width) << first_lane(); }
};

/// A block of whole warps. Each warp joins all their totals for itself, so none waits for another to do it.
template <int Threads>
struct WholeWarps {
  static constexpr int warps = Threads / warp_size;

  CASK_DEVICE static unsigned rank() { return own_rank(); }

  template <class Monoid, class Value>
  CASK_DEVICE static Value reduce(const Monoid& monoid, const Value& value) {
    return join(monoid, LaneGroup<warp_size>::reduce(monoid, value)).total;
  }

  template <bool Inclusive, class Monoid, class Value>
  CASK_DEVICE static Scanned<Value> scan(const Monoid& monoid, const Value& value) {
    const Value in_warp = LaneGroup<warp_size>::through(monoid, value),
                own = Inclusive ? in_warp : detail::shuffle_up(in_warp, 1);
    const Scanned<Value> earlier = join(monoid, in_warp);
    if (rank() < warp_size) return {own, earlier.total};
    return {Inclusive || rank() % warp_size > 0 ? monoid(earlier.before, own) : earlier.before, earlier.total};
  }

 private:
  /// From the total in each warp's last lane.
  template <class Monoid, class Value>
  CASK_DEVICE static Scanned<Value> join(const Monoid& monoid, const Value& warp_total) {
    auto& totals = static_shared<WarpTotals<WholeWarps<warp_size>, Monoid>>().places;
    const int warp = static_cast<int>(rank() / warp_size), lane = static_cast<int>(rank() % warp_size);
    if (lane == warp_size - 1) totals[warp] = warp_total;
    __syncthreads();
    Scanned<Value> result{totals[0], totals[0]};
    if constexpr (warps <= 8) {
      CASK_UNROLL_BY(unrolling<Value>)
      for (int other = 1; other < warps; ++other) {
        if (other == warp) result.before = result.total;
        result.total = monoid(result.total, totals[other]);
      }
    } else {
      const Value through = detail::scan_through(monoid, totals[smaller(lane, warps - 1)], lane, warps);
      result = {detail::shuffle_from(through, larger(warp - 1, 0)), detail::shuffle_from(through, warps - 1)};
    }
    __syncthreads();
    return result;
  }
};

/// `Threads` is 0 if it is not known.
template <int Threads>
using block_of_t =
    std::conditional_t<(Threads > 0 && Threads <= 1024 && Threads % warp_size == 0), WholeWarps<Threads>, AnyBlock>;

}  // namespace CASK_BUILD
}  // namespace cask::detail
