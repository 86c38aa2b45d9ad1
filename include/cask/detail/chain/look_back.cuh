// Decoupled look-back: one warp finds the total of all tiles before its own, from the nearest finished prefix and the
// totals of the tiles in between.
#pragma once

#include <cask/detail/chain/tile_states.cuh>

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

template <class Monoid>
constexpr bool counts_heads = false;
template <class Inner>
constexpr bool counts_heads<Segmented<Inner, Index>> = true;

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
                               Shared& seen) {
    if (lane_index() == 0) states.publish(ticket, ticket.tile == 0 ? Status::prefix : Status::total, total);
    if (ticket.tile == 0) return Monoid::identity();

    // Every prefix is the one before it plus one total. Folding left to right from any of them gives the same bits, so
    // the result does not depend on which one happened to be finished. Behind a head, order no longer matters.
    Value before = Monoid::identity();
    int in_order = Monoid::exact ? 0 : -1;  // how many of the nearest tiles to fold so, once that is known
    for (int skipped = 0;; skipped += window) {
      if (in_order < 0 && skipped == reach) skipped = 0;
      Value value = Monoid::identity();
      const int nearest = read_window(states, ticket, skipped, &value);
      if (in_order < 0) {
        const int last = smaller(nearest, first_lane(ballot(has_head(value))));
        if (lane_index() < window) seen[skipped + lane_index()] = value;
        if (last == warp_size) continue;
        in_order = skipped + last + 1;
        if (last == nearest || !counts_heads<Monoid>) break;
      }
      if (lane_index() > nearest || skipped + lane_index() < in_order) value = Monoid::identity();
      before = monoid(warp_reduce<warp_size, true>(monoid, value), before);
      if (nearest < warp_size) break;
    }
    if constexpr (!Monoid::exact) {
      __syncwarp(all_lanes);
      CASK_UNROLL_BY(8)
      for (int i = in_order - 1; i >= 0; --i) before = monoid(before, seen[i]);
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
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
