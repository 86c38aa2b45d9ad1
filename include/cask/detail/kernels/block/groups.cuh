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

constexpr int most_rakers = 4;

/// The fewest warps that share the values of `warps` evenly, with at most `each` for a lane; 0 if none do. More for a
/// lane would take registers from the caller's kernel.
CASK_HOST_DEVICE constexpr int rakers_for(int warps, int each = 8) {
  for (int rakers = 1; rakers <= most_rakers; ++rakers) {
    if (warps % rakers == 0 && warps / rakers <= each) return rakers;
  }
  return 0;
}

/// A value from each thread of a block of whole warps, in shared memory. A few warps rake them: each lane folds a
/// stretch of neighbours. That spares the other warps all shuffles. The next call may follow at once, since until its
/// first barrier a thread writes only its own place.
template <int Threads, class Value>
class RakedValues {
  using Lanes = LaneGroup<warp_size>;
  static constexpr int warps = Threads / warp_size, gap = 16 / sizeof(Value);

 public:
  template <class Monoid>
  CASK_DEVICE Value reduce(const Monoid& monoid, const Value& value) {
    constexpr int rakers = larger(rakers_for(warps), is_word_sum<Monoid> ? rakers_for(warps, 4) : 0),
                  each = warps / rakers;
    place(own_rank()) = value;
    __syncthreads();
    if (own_rank() < rakers * warp_size) {
      Array<Value, each> own;
      move_stretch<true>(own);
      CASK_UNROLL
      for (int distance = 1; distance < each; distance *= 2) {
        CASK_UNROLL
        for (int i = 0; i + distance < each; i += 2 * distance) own[i] = monoid(own[i], own[i + distance]);
      }
      const Value total = Monoid::commutative ? Lanes::reduce(monoid, own[0]) : Lanes::through(monoid, own[0]);
      if (own_rank() % warp_size == warp_size - 1) totals_[own_rank() / warp_size] = total;
    }
    __syncthreads();
    return join<rakers>(monoid).total;
  }

  template <bool Inclusive, class Monoid>
  CASK_DEVICE Scanned<Value> scan(const Monoid& monoid, const Value& value) {
    constexpr int rakers = rakers_for(warps), each = warps / rakers;
    place(own_rank()) = value;
    __syncthreads();
    if (own_rank() < rakers * warp_size) {
      Array<Value, each> own;
      move_stretch<true>(own);
      CASK_UNROLL
      for (int i = 1; i < each; ++i) own[i] = monoid(own[i - 1], own[i]);
      const Value stretch = own[each - 1];
      CASK_UNROLL
      for (int i = each - 1; i > 0 && !Inclusive; --i) own[i] = own[i - 1];
      move_stretch<false>(own);
      const Value through = Lanes::through(monoid, stretch);
      before_stretch_.items[own_rank() + 1] = through;
      if (rakers > 1 && own_rank() % warp_size == warp_size - 1) totals_[own_rank() / warp_size] = through;
    }
    __syncthreads();

    Value own = place(own_rank());
    const Value before = before_stretch_.items[own_rank() / each];
    const unsigned rank_in_raker = own_rank() % (each * warp_size);
    if (rank_in_raker >= each) own = Inclusive || own_rank() % each > 0 ? monoid(before, own) : before;
    if constexpr (rakers == 1) {
      return {own, before_stretch_[warp_size]};
    } else {
      const Scanned<Value> earlier = join<rakers>(monoid);
      if (own_rank() < each * warp_size) return {own, earlier.total};
      return {Inclusive || rank_in_raker > 0 ? monoid(earlier.before, own) : earlier.before, earlier.total};
    }
  }

 private:
  /// A warp adds these up in one instruction.
  template <class Monoid>
  static constexpr bool is_word_sum =
      std::is_same_v<Monoid, Addition<Value>> && std::is_integral_v<Value> && sizeof(Value) == 4;

  /// A gap of 16 bytes follows each 128, so that the lanes' stretches start in different banks.
  CASK_DEVICE Value& place(unsigned thread) { return places_.items[thread + thread / (8 * gap) * gap]; }

  template <bool Loads, int Each>
  CASK_DEVICE void move_stretch(Array<Value, Each>& own) {
    constexpr int width = smaller<int>(Each & -Each, 16 / sizeof(Value)), bytes = width * sizeof(Value);
    CASK_UNROLL
    for (int i = 0; i < Each; i += width) {
      Value* const piece = &place(own_rank() * Each + i);
      unsigned words[bytes / 4];
      if constexpr (Loads) {
        detail::load_words<bytes, Reuse::likely>(piece, words);
        CASK_UNROLL
        for (int j = 0; j < width; ++j) own[i + j] = detail::from_bytes<Value>(words + j * words_in<Value>);
      } else {
        ::memcpy(words, own.items + i, bytes);
        detail::store_words<bytes, Reuse::likely>(piece, words);
      }
    }
  }

  /// The block's total, and that of the rakers before the one that has this thread's value.
  template <int Rakers, class Monoid>
  [[nodiscard]] CASK_DEVICE Scanned<Value> join(const Monoid& monoid) const {
    Scanned<Value> result{totals_[0], totals_[0]};
    CASK_UNROLL
    for (int raker = 1; raker < Rakers; ++raker) {
      if (raker == static_cast<int>(own_rank() / (Threads / Rakers))) result.before = result.total;
      result.total = monoid(result.total, totals_[raker]);
    }
    return result;
  }

  alignas(16) Array<Value, Threads + Threads / 8> places_;
  alignas(16) Array<Value, most_rakers> totals_;
  Array<Value, rakers_for(warps) * warp_size + 1> before_stretch_;  // within its raker's share
};

/// A block of whole warps. Small values are raked. Of others each warp joins all warps' totals for itself, so none
/// waits for another to do it.
template <int Threads>
struct WholeWarps {
  static constexpr int warps = Threads / warp_size;

  CASK_DEVICE static unsigned rank() { return own_rank(); }

  template <class Monoid, class Value>
  CASK_DEVICE static Value reduce(const Monoid& monoid, const Value& value) {
    if constexpr (rakes<Value>) {
      return static_shared<RakedValues<Threads, Value>>().reduce(monoid, value);
    } else {
      return join(monoid, LaneGroup<warp_size>::reduce(monoid, value)).total;
    }
  }

  template <bool Inclusive, class Monoid, class Value>
  CASK_DEVICE static Scanned<Value> scan(const Monoid& monoid, const Value& value) {
    if constexpr (rakes<Value>) {
      return static_shared<RakedValues<Threads, Value>>().template scan<Inclusive>(monoid, value);
    } else {
      const Value in_warp = LaneGroup<warp_size>::through(monoid, value),
                  own = Inclusive ? in_warp : detail::shuffle_up(in_warp, 1);
      const Scanned<Value> earlier = join(monoid, in_warp);
      if (rank() < warp_size) return {own, earlier.total};
      return {Inclusive || rank() % warp_size > 0 ? monoid(earlier.before, own) : earlier.before, earlier.total};
    }
  }

 private:
  template <class Value>
  static constexpr bool rakes = warps > 1 && rakers_for(warps) > 0 && (sizeof(Value) == 4 || sizeof(Value) == 8);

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
