// Shuffles, reductions and scans of any type. All 32 lanes of a warp must call them, or all those in `mask`.
#pragma once

#include <cask/detail/simt/monoids.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T>
constexpr int words_in = static_cast<int>((sizeof(T) + 3) / 4);

template <class T>
struct Pieces32 {
  unsigned words[words_in<T>];
};

// A type with 64-bit members is cut at those first: copied straight to 32-bit words, it would go through local memory.
template <class T>
CASK_DEVICE Pieces32<T> to_pieces(const T& value) {
  Pieces32<T> pieces{};
  if constexpr (alignof(T) >= 8) {
    Word wide[sizeof(T) / 8];
    memcpy(wide, &value, sizeof(T));
    CASK_UNROLL
    for (int i = 0; i < words_in<T>; ++i) pieces.words[i] = static_cast<unsigned>(wide[i / 2] >> (i % 2 * 32));
  } else {
    memcpy(pieces.words, &value, sizeof(T));
  }
  return pieces;
}

template <class T>
CASK_DEVICE T from_pieces(const Pieces32<T>& pieces) {
  if constexpr (alignof(T) >= 8) {
    Word wide[sizeof(T) / 8];
    CASK_UNROLL
    for (int i = 0; i < words_in<T>; i += 2) wide[i / 2] = Word{pieces.words[i + 1]} << 32 | pieces.words[i];
    return from_bytes<T>(wide);
  } else {
    return from_bytes<T>(pieces.words);
  }
}

template <class T, class Shuffle>
CASK_DEVICE T shuffle_words(const T& value, Shuffle shuffle) {
  Pieces32<T> pieces = to_pieces(value);
  CASK_UNROLL
  for (int i = 0; i < words_in<T>; ++i) pieces.words[i] = shuffle(pieces.words[i]);
  return from_pieces<T>(pieces);
}

template <class T>
CASK_DEVICE T shuffle_from(const T& value, int lane, unsigned mask = all_lanes) {
  return shuffle_words(value, [=](unsigned word) { return __shfl_sync(mask, word, lane); });
}

/// The value of the lane `distance` below; its own where there is none.
template <class T>
CASK_DEVICE T shuffle_up(const T& value, int distance, unsigned mask = all_lanes) {
  return shuffle_words(value, [=](unsigned word) { return __shfl_up_sync(mask, word, distance); });
}

template <class T>
CASK_DEVICE T shuffle_xor(const T& value, int mask) {
  return shuffle_words(value, [mask](unsigned word) { return __shfl_xor_sync(all_lanes, word, mask); });
}

CASK_DEVICE unsigned ballot(bool vote) { return __ballot_sync(all_lanes, vote); }

/// The lowest lane in `lanes`, or 32.
CASK_DEVICE int first_lane(unsigned lanes) { return __popc(~lanes & (lanes - 1)); }

CASK_DEVICE unsigned lanes_below(int lane) { return (1U << lane) - 1; }

/// Every lane gets the total of its group of `Lanes`, folded in lane order or, if `Backwards`, against it.
template <int Lanes = warp_size, bool Backwards = false, class Monoid>
CASK_DEVICE typename Monoid::Value warp_reduce(const Monoid& monoid, typename Monoid::Value value,
                                               int lane = lane_index()) {
  using Value = typename Monoid::Value;
  if constexpr (Lanes == warp_size && std::is_same_v<Monoid, Addition<Value>> && std::is_integral_v<Value> &&
                sizeof(Value) <= 4) {
    return static_cast<Value>(warp_add(static_cast<unsigned>(value)));
  } else {
    CASK_UNROLL
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const Value other = shuffle_xor(value, distance);
      const bool other_first = !Monoid::commutative && ((lane & distance) != 0) != Backwards;
      value = monoid(either(other_first, other, value), either(other_first, value, other));
    }
    return value;
  }
}

template <class Value>
struct Scanned {
  Value before;  // the total of the lanes or threads below this one
  Value total;
};

/// Gives each of the first `lanes` lanes the total through itself. It needs no identity.
template <class Monoid, class Value>
CASK_DEVICE Value scan_through(const Monoid& monoid, Value value, int lane, int lanes) {
  CASK_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    if (distance >= lanes) break;
    if constexpr (std::is_same_v<Monoid, Addition<Value>> && sizeof(Value) == 4) {
      value = add_from_below(value, distance, lane);
    } else {
      const Value earlier = shuffle_up(value, distance);
      if (lane >= distance && lane < lanes) value = monoid(earlier, value);
    }
  }
  return value;
}

/// Scans the first `Lanes` lanes. The others get only `total`.
template <int Lanes = warp_size, class Monoid>
CASK_DEVICE Scanned<typename Monoid::Value> warp_scan(const Monoid& monoid, typename Monoid::Value value) {
  value = scan_through(monoid, value, lane_index(), Lanes);
  const auto before = shuffle_up(value, 1);
  return {either(lane_index() == 0, Monoid::identity(), before), shuffle_from(value, Lanes - 1)};
}

/// The heads travel in one ballot instead of in every shuffle.
template <int Lanes = warp_size, class Inner>
CASK_DEVICE Scanned<typename Segmented<Inner>::Value> warp_scan(const Segmented<Inner>& monoid,
                                                                typename Segmented<Inner>::Value own) {
  const int lane = lane_index();
  const unsigned heads = ballot(own.heads && lane < Lanes);
  const int reach = lane < Lanes ? __clz(static_cast<int>((heads | 1U) << (warp_size - 1 - lane))) : 0;
  auto value = own.value;
  CASK_UNROLL
  for (int distance = 1; distance < Lanes; distance *= 2) {
    const auto earlier = shuffle_up(value, distance);
    if (distance <= reach) value = monoid.inner(earlier, value);
  }
  const auto before = shuffle_up(value, 1);
  return {{either(lane == 0, Inner::identity(), before), (heads & lanes_below(lane)) != 0},
          {shuffle_from(value, Lanes - 1), heads != 0}};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
