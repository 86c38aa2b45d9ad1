// Decoupled look-back: one warp finds the total of all tiles before its own, from the nearest finished prefix and the
// totals of the tiles in between.
#pragma once

#include <cask/detail/chain/tile_states.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Monoid>
class LookBack {
  using Value = typename Monoid::Value;
  static constexpr int room = clamped<int>(8192 / sizeof(Value), 1, 256);
  static constexpr int window = Monoid::exact ? warp_size : smaller(room, warp_size);  // tiles read at once
  static constexpr int reach = room / window * window;

 public:
  using Shared = Array<Value, Monoid::exact ? 1 : reach>;

  /// Publishes the tile's total, then its prefix, and returns what comes before it.
  CASK_DEVICE static Value run(const Monoid& monoid, const TileStates<Value>& states, Ticket ticket, const Value& total,
                               Shared& shared) {
    if (lane_index() == 0) states.publish(ticket, ticket.tile == 0 ? Status::prefix : Status::total, total);
    if (ticket.tile == 0) return Monoid::identity();

    Value before = Monoid::identity();
    if constexpr (Monoid::exact) {
      before = fold_as_found(monoid, states, ticket);
    } else {
      before = fold_in_order(monoid, states, ticket, shared);
    }
    if (lane_index() == 0) states.publish(ticket, Status::prefix, monoid(before, total));
    return before;
  }

 private:
  /// Gives lane i the state of the tile `skipped + 1 + i` back, as far as the nearest prefix. Returns that one's lane,
  /// or 32 if the window has none.
  CASK_DEVICE static int read_window(const TileStates<Value>& states, Ticket ticket, unsigned skipped, Value* value) {
    const unsigned back = skipped + 1 + lane_index();
    const bool exists = lane_index() < window && back <= ticket.tile;
    Status status = exists ? Status::missing : Status::total;
    for (int nearest = warp_size;; back_off()) {
      if (status == Status::missing && lane_index() < nearest) {
        status = states.observe({ticket.tile - back, ticket.epoch}, value);
      }
      nearest = first_lane(ballot(status == Status::prefix));
      if (first_lane(ballot(status == Status::missing)) >= nearest) return nearest;
    }
  }

  CASK_DEVICE static Value fold_as_found(const Monoid& monoid, const TileStates<Value>& states, Ticket ticket) {
    Value before = Monoid::identity();
    for (unsigned skipped = 0;; skipped += window) {
      Value value = Monoid::identity();
      const int nearest = read_window(states, ticket, skipped, &value);
      if (lane_index() > nearest) value = Monoid::identity();
      before = monoid(warp_reduce<warp_size, true>(monoid, value), before);
      if (nearest < warp_size) return before;
    }
  }

  /// Every prefix is the one before it plus one total. Folding left to right from any of them gives the same bits, so
  /// the result does not depend on which one happened to be finished.
  CASK_DEVICE static Value fold_in_order(const Monoid& monoid, const TileStates<Value>& states, Ticket ticket,
                                         Shared& seen) {
    int farthest = -1;
    for (int skipped = 0; farthest < 0; skipped = (skipped + window) % reach) {
      Value value = Monoid::identity();
      const int nearest = read_window(states, ticket, skipped, &value);
      if (lane_index() < window) seen[skipped + lane_index()] = value;
      if (nearest < warp_size) farthest = skipped + nearest;
    }
    __syncwarp(all_lanes);
    Value before = seen[farthest];
    for (int i = farthest - 1; i >= 0; --i) before = monoid(before, seen[i]);
    return before;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
