// One pass over the items in one launch, in which each warp learns the total of all that comes before its chunk.
// The scans, the selects and the runs are all such passes. A pass has
//   Tuning                            as in tuning/chain.cuh
//   Monoid, monoid()
//   WarpShared
//   span()                            its items; it may read device memory
//   prefetch(first, items)
//   run(chunk, warp_shared, link)     calls link(chunk_total) once, after its last read, and gets what comes before
//   finish(total, span)               called by one thread, after every block has called span()
#pragma once

#include <cask/detail/kernels/chain/look_back.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/chunk.cuh>
#include <cask/detail/simt/shifts.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Pass>
struct ChainKernel {
  using Monoid = typename Pass::Monoid;
  using Value = typename Monoid::Value;
  using Carry = LongRun<Monoid>;
  using States = TileStates<typename Carry::Value>;
  using Layout = typename Pass::Tuning::Layout;
  static constexpr int threads = Pass::Tuning::threads;
  static constexpr int blocks_per_multiprocessor = Pass::Tuning::blocks_per_multiprocessor;
  static constexpr int warps = threads / warp_size;
  static constexpr int tile_items = warps * Layout::items;

  struct Shared {
    typename Pass::WarpShared of_warp[warps];
    typename LookBack<typename Carry::Monoid>::Shared look_back;
    Array<Value, warps> warp_totals;
    Array<Value, 1> before_tile;
    Span span;
    Ticket ticket;
    unsigned tiles, quota;  // where blocks loop
  };

  Pass pass;
  States states;
  bool looping;     // only the device knows the number of tiles, so blocks take tickets until none is left
  int tiles_ahead;  // blocks spend much of their time waiting for each other, so the L2 cache reads this far ahead
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    if (thread_index() == 0) shared.span = pass.span();
    for (bool first = true; first || looping; first = false) {
      if (thread_index() == 0) shared.ticket = start_tile(first, shared);
      __syncthreads();
      if (looping && shared.ticket.tile >= shared.tiles) {
        if (thread_index() == 0) leave(shared.span);
        return;
      }
      const Index origin = tile_origin(shared.span, shared.ticket.tile) + warp_index() * Layout::items;
      pass.run(Layout::within(shared.span, origin), shared.of_warp[warp_index()],
               [&](const Value& chunk_total) { return link(chunk_total, shared); });
    }
  }

 private:
  /// At least one, so that finish() has a total.
  CASK_DEVICE static unsigned tiles_in(Span span) {
    return static_cast<unsigned>(static_cast<Word>(larger<Index>(span.end - first_origin(span), 1) - 1) / tile_items) +
           1;
  }

  CASK_DEVICE static Index tile_origin(Span span, Index tile) { return first_origin(span) + tile * tile_items; }

  /// Order comes from the ticket and not from blockIdx: a block may only wait for blocks that have started.
  [[nodiscard]] CASK_DEVICE Ticket start_tile(bool first, Shared& shared) const {
    if (states.control == nullptr) return {0, 0};
    const Span span = shared.span;
    if (looping && first) shared.quota = shifts.quota(shared.tiles = tiles_in(span));
    if (looping && shared.quota-- == 0) return {~0U, 0};

    const Ticket ticket = states.take_ticket();
    if (looping && first) shared.tiles = states.agree_on(shared.tiles);
    const unsigned tiles = looping ? shared.tiles : gridDim.x;
    if (!looping && ticket.tile == tiles - 1) states.end_epoch(ticket.epoch, tiles);
    states.await_room(ticket, tiles);

    // Reading ahead would only evict the rest of an input that the cache may well hold.
    if (tiles_ahead > 0 && tiles > 32U * tiles_ahead) {
      const Index ahead = tile_origin(span, Index{ticket.tile} + tiles_ahead);
      if (ahead + tile_items <= span.end) pass.prefetch(ahead, tile_items);
    }
    return ticket;
  }

  /// The last of the looping blocks ends the pass. All have read the count by then, so finish() may overwrite it.
  CASK_DEVICE void leave(Span span) const {
    if (!arrive(states.control->arrivals, gridDim.x)) return;
    const unsigned tiles = states.end_agreement();
    const Ticket next = states.next_ticket();
    // Only blocks that saw a changing count leave tiles out.
    if (next.tile >= tiles) pass.finish(Carry::narrow(states.await_settled({tiles - 1, next.epoch})), span);
    states.end_epoch(next.epoch, smaller(next.tile, tiles));
  }

  CASK_DEVICE Value link(const Value& chunk_total, Shared& shared) const {
    const Monoid monoid = pass.monoid();
    const Scanned<Value> chunks = detail::scan_warp_totals<warps>(monoid, chunk_total, shared.warp_totals.items);
    if (warp_index() == 0) {
      const auto carry = Carry::monoid(monoid);
      const auto total = Carry::widen(chunks.total);
      auto before = Carry::Monoid::identity();
      if (states.control != nullptr) {
        before = LookBack<typename Carry::Monoid>::run(
            carry, states, shared.ticket, looping && shared.ticket.tile == shared.tiles - 1, total, shared.look_back);
      }
      if (lane_index() == 0) {
        shared.before_tile[0] = Carry::narrow(before);
        if (!looping && shared.ticket.tile == gridDim.x - 1)
          pass.finish(Carry::narrow(carry(before, total)), shared.span);
      }
    }
    __syncthreads();
    return monoid(shared.before_tile[0], chunks.before);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
