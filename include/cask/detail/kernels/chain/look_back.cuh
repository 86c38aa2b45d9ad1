// Decoupled look-back: one warp finds the total of all tiles before its own, from the nearest finished prefix and the
// totals of the tiles in between.
#pragma once

#include <cask/detail/kernels/chain/tile_states.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Value>
CASK_DEVICE bool has_head(const Value&) {
  return false;
}
template <class Value, class Heads>
CASK_DEVICE bool has_head(const Open<Value, Heads>& open) {
  return static_cast<bool>(open.heads);
}

CASK_DEVICE bool has_head(const FlaggedSum& sum) { return sum.has_head(); }

template <class Monoid>
constexpr bool counts_heads = false;
template <class Inner>
constexpr bool counts_heads<Segmented<Inner, Index>> = true;

/// Where regrouping could change a bit, the result must not depend on which prefix happened to be finished. So there
/// tiles come in small teams, of which only the last publishes a prefix: the one before it, plus the team's total. A
/// team is always folded in the same tree, and the teams from left to right.
template <class Monoid>
class LookBack {
  using Value = typename Monoid::Value;
  static constexpr int team = Monoid::exact ? 1 : sizeof(Value) <= 256 ? 8 : warp_size;
  static constexpr int reach = clamped<int>(8192 / sizeof(Value) * team / warp_size, 2, 8) * warp_size;  // in tiles

 public:
  using Shared = Array<Value, Monoid::exact ? 1 : reach / team>;  // the teams' totals, nearest first

  /// One thread publishes the tile's total.
  CASK_DEVICE static void announce(const TileStates<Value>& states, Ticket ticket, bool is_last, const Value& total) {
    states.publish(ticket,
                   ticket.tile > 0        ? Status::total
                   : team == 1 || is_last ? Status::prefix
                                          : Status::settled,
                   total);
  }

  /// Returns what comes before an announced tile, and publishes its prefix if it `is_last` of all or of its team. A
  /// call `laps` if it has more tiles than states.
  CASK_DEVICE static Value run(const Monoid& monoid, const TileStates<Value>& states, Ticket ticket, bool is_last,
                               bool laps, const Value& total, Shared& teams) {
    if (ticket.tile == 0) return Monoid::identity();
    const int later = team - 1 - static_cast<int>(ticket.tile % team);  // in its team
    const int first_back = Monoid::exact ? 1 : -later;                  // lane 0 stands for the last of that team

    Value before = Monoid::identity(), own_team = total;
    int in_order = Monoid::exact ? 0 : -1;  // how many of the nearest tiles to fold by teams, once that is known
    for (int skipped = 0;; skipped += warp_size) {
      if (in_order < 0 && skipped == reach) skipped = 0;
      Value value = Monoid::identity();
      const int nearest = read_window(states, ticket, first_back + skipped, laps, &value);
      if (lane_index() > nearest) value = Monoid::identity();
      if (in_order < 0) {
        const Value sum = detail::warp_reduce<team, true>(monoid, value);
        if (lane_index() % team == 0) teams[(skipped + lane_index()) / team] = sum;
        if (skipped == 0 && later == 0)
          own_team = detail::warp_reduce<team, true>(monoid, detail::either(lane_index() == 0, total, value));

        // Behind a head, order no longer matters.
        const int last = counts_heads<Monoid> ? smaller(nearest, first_lane(ballot(detail::has_head(value)))) : nearest;
        if (last == warp_size) continue;
        in_order = skipped + (last | (team - 1)) + 1;
        if (last == nearest) break;
      }
      if (skipped + lane_index() < in_order) value = Monoid::identity();
      if constexpr (!Monoid::exact && counts_heads<Monoid>) {  // all this lies behind a head, so only its heads matter
        before.heads += detail::warp_reduce(Addition<Index>{}, value.heads);
      } else {
        before = monoid(detail::warp_reduce<warp_size, true>(monoid, value), before);
      }
      if (nearest < warp_size) break;
    }

    Value before_tile = before;
    if constexpr (!Monoid::exact) {
      __syncwarp(all_lanes);
      CASK_UNROLL_BY(4)
      for (int i = in_order / team - 1; i > 0; --i) before = monoid(before, teams[i]);
      before_tile = monoid(before, teams[0]);
    }
    if (lane_index() == 0) {
      if (later == 0 || is_last) {
        states.publish(ticket, Status::prefix, monoid(detail::either(later == 0, before, before_tile), own_team));
      } else if (laps) {
        states.publish(ticket, Status::settled, total);
      }
    }
    return before_tile;
  }

 private:
  /// Gives lane i the state of the tile `first_back + i` back, as far as the nearest prefix. Returns that one's lane,
  /// or 32 if the window has none. The identity stands for the prefix before tile 0.
  CASK_DEVICE static int read_window(const TileStates<Value>& states, Ticket ticket, int first_back, bool laps,
                                     Value* value) {
    const int back = first_back + lane_index();
    Status status = back <= 0                                   ? Status::total
                    : static_cast<unsigned>(back) > ticket.tile ? Status::prefix
                                                                : Status::missing;
    for (int nearest = warp_size;; back_off()) {
      if (status == Status::missing && lane_index() < nearest) {
        status = states.observe({ticket.tile - back, ticket.epoch}, value);
      }
      // Nothing before a head matters, unless heads are counted. But in a ring no tile may pass one that is stalled.
      const bool is_enough = !counts_heads<Monoid> && !laps && status != Status::missing && detail::has_head(*value);
      nearest = first_lane(ballot(status == Status::prefix || is_enough));
      if (first_lane(ballot(status == Status::missing)) >= nearest) return nearest;
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
