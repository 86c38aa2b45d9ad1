// One pass over the items in one launch, in which each warp learns the total of all that comes before its chunk.
// The scans, the selects and the runs are all such passes. A pass has
//   Tuning                            as in tuning/chain.cuh; with chunk_for(), a small input gets shorter chunks
//   Monoid, monoid()
//   WarpShared
//   span()                            its items; it may read device memory
//   prefetch(first, items)
//   run(chunk, warp_shared, link)     calls link(chunk_total) once, after its last read, and gets what comes before.
//                                     A second argument is work to do while the other tiles' totals are on their way
//   finish(total, span)               called by one thread, after every block has called span()
//   ran_unchained(blocks, warp_shared)   if it has this, the first `blocks` call it first, and are done if it says so
#pragma once

#include <cask/detail/kernels/chain/look_back.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/chunk.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/tuning/chain.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Pass>
using unchained_t = decltype(&Pass::ran_unchained);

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
  static constexpr bool is_staged = compiles<staged_chunks_t, typename Pass::Tuning>;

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
  int chunk_items;  // fewer than the layout has only where blocks do not loop
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    if constexpr (compiles<unchained_t, Pass>) {
      if (blockIdx.x < shifts.blocks &&
          pass.ran_unchained(smaller(gridDim.x, shifts.blocks), shared.of_warp[warp_index()])) {
        if (thread_index() == threads - 1) leave({});
        return;
      }
    }
    if (thread_index() == 0) {
      if (looping) {
        shared.span = pass.span();
        shared.quota = shifts.quota(shared.tiles = tiles_in(shared.span));
      } else {
        shared.ticket = start_only_tile(shared);
      }
    }
    if (thread_index() == threads - 1 && (states.control != nullptr || !is_staged)) prefetch_likely_tile();
    for (bool first = true; first || looping; first = false) {
      if (looping && thread_index() == 0) shared.ticket = start_next_tile(first, shared);
      __syncthreads();
      if (looping && shared.ticket.tile >= shared.tiles) {
        if (thread_index() == 0) leave(shared.span);
        return;
      }
      const Index origin = tile_origin(shared.span, shared.ticket.tile) + warp_index() * chunk_items;
      const int begin = static_cast<int>(larger<Index>(shared.span.begin - origin, 0));
      const int end = static_cast<int>(clamped<Index>(shared.span.end - origin, begin, chunk_items));
      pass.run(Layout{origin, begin, end}, shared.of_warp[warp_index()],
               [&](const Value& chunk_total, auto... meanwhile) { return link(chunk_total, shared, meanwhile...); });
    }
  }

 private:
  /// At least one, so that finish() has a total.
  CASK_DEVICE static unsigned tiles_in(Span span) {
    return static_cast<unsigned>(static_cast<Word>(larger<Index>(span.end - first_origin(span), 1) - 1) / tile_items) +
           1;
  }

  [[nodiscard]] CASK_DEVICE Index tile_origin(Span span, unsigned tile) const {
    return first_origin(span) + static_cast<Index>(Word{tile} * static_cast<unsigned>(warps * chunk_items));
  }

  /// Reading ahead would only evict the rest of an input that the cache may well hold.
  [[nodiscard]] CASK_DEVICE bool reads_ahead(unsigned tiles) const {
    return tiles_ahead > 0 && tiles > 32U * tiles_ahead;
  }

  /// While its ticket is on the way, a block asks for the tile of its own number, which one of its neighbours will get.
  CASK_DEVICE void prefetch_likely_tile() const {
    if (states.control != nullptr) states.prefetch(blockIdx.x);
    if (!ChainTuning::asks_early(gridDim.x, is_staged && !looping) || reads_ahead(gridDim.x)) return;
    const Span span = pass.span();
    const Index first = tile_origin(span, blockIdx.x);
    if (first < span.end) pass.prefetch(first, static_cast<int>(smaller<Index>(span.end - first, warps * chunk_items)));
  }

  /// Order comes from the ticket and not from blockIdx: a block may only wait for blocks that have started.
  [[nodiscard]] CASK_DEVICE Ticket start_only_tile(Shared& shared) const {
    const Ticket ticket = states.control == nullptr ? Ticket{0, 0} : states.take_ticket();
    shared.span = pass.span();
    if (states.control == nullptr) return ticket;
    prepare(ticket, gridDim.x, shared.span);
    return ticket;
  }

  [[nodiscard]] CASK_DEVICE Ticket start_next_tile(bool first, Shared& shared) const {
    if (shared.quota-- == 0) return {~0U, 0};
    const Ticket ticket = states.take_ticket();
    if (first) shared.tiles = states.agree_on(shared.tiles);
    prepare(ticket, shared.tiles, shared.span);
    return ticket;
  }

  CASK_DEVICE void prepare(Ticket ticket, unsigned tiles, Span span) const {
    states.await_room(ticket, tiles);
    if (!reads_ahead(tiles)) return;
    const Index ahead = tile_origin(span, ticket.tile + tiles_ahead);
    if (ahead + tile_items <= span.end) pass.prefetch(ahead, tile_items);
  }

  /// The last of the looping blocks ends the pass. All have read the count by then, so finish() may overwrite it.
  CASK_DEVICE void leave(Span span) const {
    if (!arrive(states.control->arrivals, gridDim.x)) return;
    const unsigned tiles = states.end_agreement();
    if (compiles<unchained_t, Pass> && tiles == 0) return;
    const Ticket next = states.next_ticket();
    // Only blocks that saw a changing count leave tiles out.
    if (next.tile >= tiles) pass.finish(Carry::narrow(states.await_settled({tiles - 1, next.epoch})), span);
    states.end_epoch(next.epoch, smaller(next.tile, tiles));
  }

  template <class... Work>
  CASK_DEVICE Value link(const Value& chunk_total, Shared& shared, Work... meanwhile) const {
    const Monoid monoid = pass.monoid();
    const Scanned<Value> chunks = detail::scan_warp_totals<warps>(monoid, chunk_total, shared.warp_totals.items);
    const bool is_last = looping && shared.ticket.tile == shared.tiles - 1;
    if (thread_index() == 0 && states.control != nullptr)
      LookBack<typename Carry::Monoid>::announce(states, shared.ticket, is_last, Carry::widen(chunks.total));
    (meanwhile(), ...);
    if (warp_index() == 0) {
      const auto carry = Carry::monoid(monoid);
      const auto total = Carry::widen(chunks.total);
      auto before = Carry::Monoid::identity();
      if (states.control != nullptr) {
        const bool laps = states.is_lapped_by(looping ? shared.tiles : gridDim.x);
        before =
            LookBack<typename Carry::Monoid>::run(carry, states, shared.ticket, is_last, laps, total, shared.look_back);
      }
      if (lane_index() == 0) {
        shared.before_tile[0] = Carry::narrow(before);
        if (!looping && shared.ticket.tile == gridDim.x - 1)
          pass.finish(Carry::narrow(carry(before, total)), shared.span);
      }
    }
    // Another warp, which would only wait, does what is not urgent.
    if (thread_index() == threads - 1 && !looping && states.control != nullptr && shared.ticket.tile == gridDim.x - 1)
      states.end_epoch(shared.ticket.epoch, gridDim.x);
    __syncthreads();
    return monoid(shared.before_tile[0], chunks.before);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
