// Look-back on two levels: one warp finds the total of all tiles before its own without walking back over them.
//
// Tiles form groups of 32. Each publishes its total; the last of a group publishes the group's total in its place, and
// later the group's inclusive prefix. A tile folds the totals before it in its group by a fixed tree, and the groups'
// totals from left to right onto the nearest prefix. Each prefix is the one before it plus one group, so the bits do not
// depend on which one happened to be finished.
#pragma once

#include <cask/detail/chain/tile_states.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Publishes what later tiles need of this one, and returns the total of all before it.
template <class Monoid, class Value>
CASK_DEVICE Value look_back(const Monoid& monoid, const TileStates<Value>& states, Ticket ticket, unsigned tiles,
                            const Value& total) {
  constexpr unsigned groups_in_view = 16;
  const unsigned lane = lane_index(), place = ticket.tile % group_tiles, first_tile = ticket.tile - place;
  const bool leads = place == group_tiles - 1;
  const bool sees_group = lane < smaller(first_tile / group_tiles, groups_in_view);  // the one `lane` + 1 back
  if (lane == 0 && !leads) states.publish(ticket, Status::total, total);

  Value neighbour = Monoid::identity(), group = Monoid::identity(), in_group = Monoid::identity();
  Status of_neighbour = lane < place ? Status::missing : Status::total;
  Status of_group = first_tile == 0 ? Status::prefix : Status::missing;
  bool has_neighbours = false, has_groups = false;
  int nearest = 0;
  for (;; back_off()) {
    if (of_neighbour == Status::missing) of_neighbour = states.observe({first_tile + lane, ticket.epoch}, &neighbour);
    if (!has_groups && sees_group && of_group != Status::prefix) {
      of_group = states.observe({first_tile - 1 - lane * group_tiles, ticket.epoch}, &group);
    }
    if (!has_neighbours && ballot(of_neighbour == Status::missing) == 0) {
      has_neighbours = true;
      in_group = warp_reduce(monoid, neighbour);
      if (lane == 0 && leads) states.publish(ticket, first_tile == 0 ? Status::prefix : Status::total, monoid(in_group, total));
    }
    nearest = first_lane(ballot(of_group == Status::prefix));
    has_groups = nearest < first_lane(ballot(of_group == Status::missing));
    if (has_neighbours && has_groups) break;
  }

  Value before_group = shuffle_from(group, nearest);
  for (int back = nearest - 1; back >= 0; --back) before_group = monoid(before_group, shuffle_from(group, back));

  if (lane == 0) {
    if (leads || ticket.tile == tiles - 1) {
      states.publish(ticket, Status::prefix, monoid(before_group, monoid(in_group, total)));
    } else if (states.wraps(tiles)) {
      states.publish(ticket, Status::prefix, total);  // only to say that it has finished looking
    }
  }
  return monoid(before_group, in_group);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
