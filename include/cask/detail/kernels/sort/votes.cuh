// Stable ranks by an 8-bit digit, from a warp's votes.
#pragma once

#include <cask/detail/simt/block.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr int digit_bits = 8;
constexpr int digit_values = 1 << digit_bits;

/// The lanes whose digit is this lane's. From one vote on each bit, lane i works out which lanes have i as the low half
/// of their digit and which as the high half; then each looks up its own two.
CASK_DEVICE unsigned lanes_with(unsigned digit) {
  // Given constant masks, ptxas 13.0 moves whole digits into predicates, runs out of them and stops with error C7600.
  const unsigned one = blockDim.y;
  unsigned with_low = all_lanes, with_high = all_lanes;
  CASK_UNROLL
  for (int bit = 0; bit < digit_bits / 2; ++bit) {
    const unsigned invert = (lane_index() >> bit & 1U) - 1;
    with_low &= ballot((digit & one << bit) != 0) ^ invert;
    with_high &= ballot((digit & one << (bit + 4)) != 0) ^ invert;
  }
  return detail::shuffle_from(with_low, static_cast<int>(digit)) &
         detail::shuffle_from(with_high, static_cast<int>(digit >> 4));
}

/// Gives this lane the next number from its digit's counter, in the order of the lanes. Only `counted_lanes` take one.
template <class Counter>
CASK_DEVICE unsigned rank_by_votes(Counter* counters, unsigned digit, unsigned counted_lanes) {
  const unsigned peers = lanes_with(digit) & counted_lanes;
  __syncwarp(all_lanes);
  const unsigned rank = counters[digit] + __popc(peers & lanes_below(lane_index()));
  __syncwarp(all_lanes);
  if (peers >> lane_index() == 1) counters[digit] = static_cast<Counter>(rank + 1);
  return rank;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
