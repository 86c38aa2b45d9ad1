// Running sums of a whole array along the tree, in one launch that reads each item once.
#pragma once

#include <cask/detail/kernels/chain/tile_states.cuh>
#include <cask/detail/kernels/tree/team.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A tile's number is read in digits of five bits. For each, one warp waits for the totals of the stretches before the
/// tile's own. So a tile publishes one total: its own, or that of the 32, 1,024 or more tiles that end with it.
template <class In, class Inner, class Out>
struct TreeScanKernel {
  using T = typename Inner::Value;
  using Monoid = Columnwise<Inner, 1>;
  using Layout = Chunk<Monoid::bands, 4>;
  static constexpr int threads = 256, warps = threads / warp_size, digit_bits = 5, most_digits = 7;
  static constexpr int blocks_per_multiprocessor = std::is_pointer_v<In> && std::is_pointer_v<Out> ? 4 : 2;
  static constexpr int steps = sizeof(T) <= 4 && sizeof(item_t<In>) <= 4 ? 2 : 1;  // of each warp
  static constexpr int tile_items = warps * steps * Layout::items;

  /// Before a place, one for each of its bits, or the identity.
  struct Siblings {
    T of_bit[digit_bits];
  };

  struct Shared {
    Ticket ticket;
    T warp_totals[warps];
    Siblings of_digit[most_digits];
  };

  In in;
  Inner monoid;
  Out out;
  bool inclusive;
  Extent count;  // which does not change
  TileStates<T> states;
  int tiles_ahead;  // that the L2 cache reads

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index n = read_count(count);
    if (Index{blockIdx.x} * tile_items >= n) return;
    if (thread_index() == 0) shared.ticket = start_tile(n);
    __syncthreads();
    const Ticket ticket = shared.ticket;
    const Index origin = Index{ticket.tile} * tile_items + warp_index() * (steps * Layout::items);
    const auto chunk = [&](int step) { return Layout::within({0, n}, origin + step * Layout::items); };
    Fragment<item_t<In>, Layout> items[steps];
    CASK_UNROLL
    for (int step = 0; step < steps; ++step) items[step].template load<Reuse::none>(in, chunk(step));

    // What lies past the end comes before nothing, and so may be anything.
    const Monoid columns{monoid};
    Array<TreeStep<Monoid>, steps> trees;
    T step_totals[steps];
    CASK_UNROLL
    for (int step = 0; step < steps; ++step) {
      trees.set(step, {columns, Team{0, 5}, [&](auto& own) {
                         CASK_UNROLL
                         for (int i = 0; i < 4 * Layout::rows; ++i)
                           own.set(i, Monoid::of([&](int) { return detail::convert<T>(items[step](i / 4, i % 4)); }));
                       }});
      step_totals[step] = detail::shuffle_from(trees[step].total()[0], warp_size - 1);
    }
    const T before = link(ticket, detail::total_of<steps>(monoid, step_totals), shared);

    CASK_UNROLL
    for (int step = 0; step < steps; ++step) {
      const T before_step = detail::through(monoid, before, step_totals, step);
      trees[step].scan(Monoid::of([&](int) { return before_step; }), [&](int band, const auto& start, const auto* own) {
        write(chunk(step), band, [&](int i) {
          const T earlier = detail::through(columns, start, own, i)[0];
          return monoid(earlier, inclusive ? own[i][0] : T{});
        });
      });
    }
  }

 private:
  /// Order comes from the ticket and not from blockIdx: a block may only wait for blocks that have started.
  [[nodiscard]] CASK_DEVICE Ticket start_tile(Index n) const {
    if (states.control == nullptr) return {0, 0};
    const Ticket ticket = states.take_ticket();
    if ((ticket.tile + Index{1}) * tile_items >= n) states.end_epoch(ticket.epoch, ticket.tile + 1);
    const Index ahead = (Index{ticket.tile} + tiles_ahead) * tile_items;
    if (tiles_ahead > 0 && ahead + tile_items <= n) detail::prefetch_items(in, ahead, tile_items);
    return ticket;
  }

  /// Replaces each lane's `value` by the total of all.
  CASK_DEVICE Siblings join_lanes(T& value, int place) const {
    Siblings siblings;
    CASK_UNROLL
    for (int bit = 0; bit < digit_bits; ++bit) {
      const T sibling = detail::shuffle_from(value, place ^ 1 << bit);
      siblings.of_bit[bit] = (place >> bit & 1) != 0 ? sibling : Inner::identity();
      value = monoid(value, detail::shuffle_from(value, lane_index() ^ 1 << bit));
    }
    return siblings;
  }

  [[nodiscard]] CASK_DEVICE T past(T before, const Siblings& siblings) const {
    CASK_UNROLL
    for (int bit = digit_bits - 1; bit >= 0; --bit) before = monoid(before, siblings.of_bit[bit]);
    return before;
  }

  /// Returns the total before this warp's items.
  CASK_DEVICE T link(Ticket ticket, T total, Shared& shared) const {
    if (lane_index() == 0) shared.warp_totals[warp_index()] = total;
    __syncthreads();
    total = lane_index() < warps ? shared.warp_totals[lane_index()] : Inner::identity();
    const Siblings within_tile = join_lanes(total, warp_index());

    int digits = 0;
    CASK_NO_UNROLL
    for (bool ends_stretch = states.control != nullptr; ends_stretch || Word{ticket.tile} >> digits * digit_bits != 0;
         ++digits) {
      const int shift = digits * digit_bits, digit = static_cast<int>(ticket.tile >> shift) % warp_size;
      if (warp_index() == (ends_stretch ? 0 : digits)) {
        if (ends_stretch && digit != warp_size - 1 && lane_index() == 0) states.publish(ticket, Status::settled, total);
        const unsigned stretch = (ticket.tile >> shift) - digit + lane_index();
        if (lane_index() < digit) total = states.await_settled({((stretch + 1) << shift) - 1, ticket.epoch});
        __syncwarp(all_lanes);
        const Siblings siblings = join_lanes(total, digit);
        if (lane_index() == 0) shared.of_digit[digits] = siblings;
      }
      ends_stretch = ends_stretch && digit == warp_size - 1;
    }
    __syncthreads();
    T before = Inner::identity();
    CASK_NO_UNROLL
    while (digits > 0) before = past(before, shared.of_digit[--digits]);
    return past(before, within_tile);
  }

  template <class ResultOf>
  CASK_DEVICE void write(const Layout& chunk, int band, ResultOf result) const {
    using Stored = std::conditional_t<std::is_pointer_v<Out>, output_t<Out, T>, T>;
    Array<Stored, 4> four;
    CASK_UNROLL
    for (int i = 0; i < 4; ++i) four.set(i, detail::convert<Stored>(result(i)));
    Fragment<Stored, Layout> results;
    results.set_row(band, four);
    results.template store_row<Reuse::none>(band, out, chunk);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
