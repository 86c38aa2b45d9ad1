// Look-back on two levels: one warp finds the total of all tiles before its own, in one round of reads.
//
// Tiles form groups of 32. Each publishes its total; the last of a group also publishes the group's total, and later the
// group's inclusive prefix. A tile folds the totals in its own group and in the one before by a fixed tree. Earlier
// groups have had time to finish: it folds their totals from left to right onto the nearest prefix. Each prefix is the
// one before it plus one group, so the bits do not depend on which one happened to be finished.
#pragma once

#include <cask/detail/chain/tile_states.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

#ifndef KNOB
#define KNOB(i, value) value
#endif

/// Publishes what later tiles need of this one, and returns the total of all before it.
template <class Monoid, class Value>
CASK_DEVICE Value look_back(const Monoid& monoid, const TileStates<Value>& states, Ticket ticket, unsigned tiles,
                            const Value& total) {
  const unsigned groups_in_view = KNOB(0, 8);
  const unsigned direct = KNOB(1, 1);
  const unsigned lane = lane_index(), place = ticket.tile % group_tiles, group = ticket.tile / group_tiles;
  const unsigned first_tile = ticket.tile - place;
  const bool leads = place == group_tiles - 1;
  if (lane == 0) states.publish(Of::tile, ticket, Status::total, total);

  Value near = Monoid::identity(), previous = Monoid::identity(), far = Monoid::identity();
  Status of_near = lane < place ? Status::missing : Status::total;
  Status of_previous = group > 0 && direct ? Status::missing : Status::total;
  Status of_far = group <= direct ? Status::prefix : Status::missing;
  const bool sees_far = lane < groups_in_view && lane + direct < group;
  const auto look_far = [&] { of_far = states.observe(Of::group, {first_tile - (lane + direct) * group_tiles - 1, ticket.epoch}, &far); };
  const auto look_previous = [&] {
    if (of_previous == Status::missing) of_previous = states.observe(Of::tile, {first_tile - group_tiles + lane, ticket.epoch}, &previous);
  };

  for (bool first = true;; first = false) {
    if (of_near == Status::missing) of_near = states.observe(Of::tile, {first_tile + lane, ticket.epoch}, &near);
    look_previous();
    if (sees_far && (first ? KNOB(4, 1) : KNOB(3, 0) && of_far == Status::missing)) look_far();
    if (ballot(of_near == Status::missing) == 0) break;
    __nanosleep(KNOB(2, 20));
  }
  const Value in_group = warp_reduce(monoid, near);
  Value of_group = Monoid::identity();
  if (leads) {
    of_group = warp_reduce(monoid, either(lane == place, total, near));
    if (lane == 0) states.publish(Of::group, ticket, group == 0 ? Status::prefix : Status::total, of_group);
  }

  int nearest = 0;
  for (bool first = true;; first = false) {
    nearest = first_lane(ballot(of_far == Status::prefix));
    const bool has_far = nearest < first_lane(ballot(of_far == Status::missing));
    if (has_far && ballot(of_previous == Status::missing) == 0) break;
    if (!first) __nanosleep(KNOB(2, 20));
    look_previous();
    if (sees_far && !has_far && (nearest == warp_size || (of_far == Status::missing && static_cast<int>(lane) < nearest))) look_far();
  }
  Value before_group = shuffle_from(far, nearest);
  for (int back = nearest - 1; back >= 0; --back) before_group = monoid(before_group, shuffle_from(far, back));
  if (direct) before_group = monoid(before_group, warp_reduce(monoid, previous));

  const Value before = monoid(before_group, in_group);
  if (lane == 0) {
    if (leads) states.publish(Of::group, ticket, Status::prefix, monoid(before_group, of_group));
    if (ticket.tile == tiles - 1) {
      states.publish(Of::tile, ticket, Status::prefix, monoid(before, total));
    } else if (states.wraps(tiles)) {
      states.publish(Of::tile, ticket, Status::prefix, total);  // only to say that it has finished looking
    }
  }
  return before;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
