// The scan across the totals of a chunk's stretches. The lanes that have items are neighbours, so one vote tells how
// far back each may reach. No flag has to travel with the values, and a caller's operator still sees real items only.
#pragma once

#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A value of `bare(monoid)` as one of the monoid, and back.
template <class Monoid, class Held>
CASK_DEVICE typename Monoid::Value dressed(const Held& held, bool present) {
  if constexpr (is_lifted<Monoid>) {
    return {held, present};
  } else {
    return present ? held : Monoid::identity();
  }
}
template <class Monoid>
CASK_DEVICE auto undressed(const typename Monoid::Value& value) {
  if constexpr (is_lifted<Monoid>) {
    return value.item;
  } else {
    return value;
  }
}

/// Whether undressed(value) may go to the operator.
template <class Monoid>
CASK_DEVICE bool is_operand([[maybe_unused]] const typename Monoid::Value& value) {
  if constexpr (is_lifted<Monoid>) {
    return value.present;
  } else {
    return true;
  }
}

/// `sum` is the total of this lane's items from its last head on. Only lanes with items get a `before`.
template <class Inner, class Held>
CASK_DEVICE Scanned<Open<typename Inner::Value, bool>> scan_stretches(const Inner& inner, Held sum, bool has_items,
                                                                      unsigned lanes_with_heads) {
  const auto op = detail::bare(inner);
  const int lane = lane_index();
  const unsigned holders = ballot(has_items), follow_holders = holders << 1;
  const int reach = __clz(static_cast<int>((lanes_with_heads | ~(holders & follow_holders)) << (warp_size - 1 - lane)));
  CASK_UNROLL_BY(unrolling<Held>)
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const Held earlier = detail::shuffle_up(sum, distance);
    if (distance <= reach) sum = op(earlier, sum);
  }
  return {
      {detail::dressed<Inner>(detail::shuffle_up(sum, 1), (follow_holders >> lane & 1U) != 0),
       (lanes_with_heads & lanes_below(lane)) != 0},
      {detail::dressed<Inner>(detail::shuffle_from(sum, log2_of(holders | 1U)), holders != 0), lanes_with_heads != 0}};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
