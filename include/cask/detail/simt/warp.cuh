// Shuffles, reductions and scans of any type. All 32 lanes of a warp must call them, or all those in `mask`.
#pragma once

#include <cask/detail/simt/monoids.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T>
constexpr int words_in = static_cast<int>((sizeof(T) + 3) / 4);

/// Such a value does not stay in registers anyway, and unrolling the loops that move it would take minutes to compile.
template <class T>
constexpr bool is_bulky = sizeof(T) > 160;
template <class T>
constexpr int unrolling = is_bulky<T> ? 1 : 40;

template <class T>
struct Words {
  unsigned words[words_in<T>];
};

// A type with 64-bit members is cut at those first: copied straight to 32-bit words, it would go through local memory.
template <class T>
CASK_DEVICE Words<T> to_words(const T& value) {
  Words<T> parts{};
  if constexpr (alignof(T) >= 8 && !is_bulky<T>) {
    Word wide[sizeof(T) / 8];
    ::memcpy(wide, &value, sizeof(T));
    CASK_UNROLL
    for (int i = 0; i < words_in<T>; ++i) parts.words[i] = static_cast<unsigned>(wide[i / 2] >> (i % 2 * 32));
  } else {
    ::memcpy(parts.words, &value, sizeof(T));
  }
  return parts;
}

template <class T>
CASK_DEVICE T from_words(const Words<T>& parts) {
  if constexpr (alignof(T) >= 8 && !is_bulky<T>) {
    Word wide[sizeof(T) / 8];
    CASK_UNROLL
    for (int i = 0; i < words_in<T>; i += 2) wide[i / 2] = Word{parts.words[i + 1]} << 32 | parts.words[i];
    return detail::from_bytes<T>(wide);
  } else {
    return detail::from_bytes<T>(parts.words);
  }
}

template <class T, class Shuffle>
CASK_DEVICE T shuffle_words(const T& value, Shuffle shuffle) {
  Words<T> parts = detail::to_words(value);
  CASK_UNROLL_BY(unrolling<T>)
  for (int i = 0; i < words_in<T>; ++i) parts.words[i] = shuffle(parts.words[i]);
  return detail::from_words<T>(parts);
}

template <class T>
CASK_DEVICE T shuffle_from(const T& value, int lane, unsigned mask = all_lanes) {
  return detail::shuffle_words(value, [=](unsigned word) { return __shfl_sync(mask, word, lane); });
}

/// The value of the lane `distance` below; its own where there is none.
template <class T>
CASK_DEVICE T shuffle_up(const T& value, int distance, unsigned mask = all_lanes) {
  return detail::shuffle_words(value, [=](unsigned word) { return __shfl_up_sync(mask, word, distance); });
}

template <class T>
CASK_DEVICE T shuffle_xor(const T& value, int mask) {
  return detail::shuffle_words(value, [mask](unsigned word) { return __shfl_xor_sync(all_lanes, word, mask); });
}

CASK_DEVICE unsigned ballot(bool vote) { return __ballot_sync(all_lanes, vote); }

/// The place of the lowest bit that is set, or 32.
CASK_DEVICE int lowest_bit(unsigned bits) { return __popc(~bits & (bits - 1)); }

/// The lowest lane in `lanes`, or 32.
CASK_DEVICE int first_lane(unsigned lanes) { return lowest_bit(lanes); }

/// Rounded down. Unless it is a Word, the number must be below 2^32.
template <class Integer>
CASK_DEVICE int log2_of(Integer number) {
  if constexpr (std::is_same_v<Integer, Word>) {
    if (number >> 32 != 0) return 63 - __clz(static_cast<int>(number >> 32));
  }
  return 31 - __clz(static_cast<int>(number));
}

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
    CASK_UNROLL_BY(unrolling<Value>)
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const Value other = detail::shuffle_xor(value, distance);
      const bool other_first = !Monoid::commutative && ((lane & distance) != 0) != Backwards;
      value = monoid(detail::either(other_first, other, value), detail::either(other_first, value, other));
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
  CASK_UNROLL_BY(unrolling<Value>)
  for (int distance = 1; distance < warp_size; distance *= 2) {
    if (distance >= lanes) break;
    if constexpr (std::is_same_v<Monoid, Addition<Value>> && sizeof(Value) == 4) {
      value = add_from_below(value, distance, lane);
    } else {
      const Value earlier = detail::shuffle_up(value, distance);
      if (lane >= distance && lane < lanes) value = monoid(earlier, value);
    }
  }
  return value;
}

/// Scans the first `Lanes` lanes. The others get only `total`.
template <int Lanes = warp_size, class Monoid>
CASK_DEVICE Scanned<typename Monoid::Value> warp_scan(const Monoid& monoid, typename Monoid::Value value) {
  value = detail::scan_through(monoid, value, lane_index(), Lanes);
  const auto before = detail::shuffle_up(value, 1);
  return {detail::either(lane_index() == 0, Monoid::identity(), before), detail::shuffle_from(value, Lanes - 1)};
}

/// The heads travel in one ballot instead of in every shuffle.
template <int Lanes = warp_size, class Inner>
CASK_DEVICE Scanned<typename Segmented<Inner>::Value> warp_scan(const Segmented<Inner>& monoid,
                                                                typename Segmented<Inner>::Value own) {
  const int lane = lane_index();
  const unsigned heads = ballot(own.heads && lane < Lanes);
  const int reach = lane < Lanes ? __clz(static_cast<int>((heads | 1U) << (warp_size - 1 - lane))) : 0;
  auto value = own.value;
  CASK_UNROLL_BY(unrolling<decltype(value)>)
  for (int distance = 1; distance < Lanes; distance *= 2) {
    const auto earlier = detail::shuffle_up(value, distance);
    if (distance <= reach) value = monoid.inner(earlier, value);
  }
  const auto before = detail::shuffle_up(value, 1);
  return {{detail::either(lane == 0, Inner::identity(), before), (heads & lanes_below(lane)) != 0},
          {detail::shuffle_from(value, Lanes - 1), heads != 0}};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
