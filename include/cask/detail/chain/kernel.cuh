// One pass over the items in one launch, in which each warp learns the total of all that comes before its chunk.
// The scans, the selects and the runs are all such passes. A pass has
//   Tuning                            threads, blocks_per_multiprocessor, Layout (a Chunk), tiles_ahead
//   Monoid, monoid()
//   WarpShared
//   span()                            its items; it may read device memory
//   prefetch(first, items)
//   run(chunk, warp_shared, link)     calls link(chunk_total) once, after its last read, and gets what comes before
//   finish(total, span)               called by one thread, after every block has called span()
#pragma once

#include <cask/detail/chain/look_back.cuh>
#include <cask/detail/runtime/launch.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Pass>
struct ChainKernel {
  using Monoid = typename Pass::Monoid;
  using Value = typename Monoid::Value;
  using Layout = typename Pass::Tuning::Layout;
  static constexpr int threads = Pass::Tuning::threads;
  static constexpr int blocks_per_multiprocessor = Pass::Tuning::blocks_per_multiprocessor;
  static constexpr int warps = threads / warp_size;
  static constexpr int tile_items = warps * Layout::items;

  struct Shared {
    typename Pass::WarpShared of_warp[warps];
    typename LookBack<Monoid>::Shared look_back;
    Array<Value, warps> warp_totals;
    Array<Value, 1> before_tile;
    Span span;
    Ticket ticket;
  };

  Pass pass;
  TileStates<Value> states;
  bool looping;  // only the device knows the number of tiles, so blocks take tickets until none is left

  CASK_DEVICE void operator()(Shared& shared) const {
    if (thread_index() == 0) {
      shared.span = pass.span();
      if (looping) __threadfence();  // the count may be overwritten once all tickets are taken
    }
    do {
      if (thread_index() == 0) shared.ticket = start_tile(shared.span);
      __syncthreads();
      if (shared.ticket.tile >= tiles_in(shared.span)) return;
      const Index origin = tile_origin(shared.span, shared.ticket.tile) + warp_index() * Layout::items;
      pass.run(Layout::within(shared.span, origin), shared.of_warp[warp_index()],
               [&](const Value& chunk_total) { return link(chunk_total, shared); });
    } while (looping);
  }

 private:
  /// At least one, so that finish() has a total.
  [[nodiscard]] CASK_DEVICE unsigned tiles_in(Span span) const {
    if (!looping) return gridDim.x;
    return static_cast<unsigned>(static_cast<std::uint64_t>(larger<Index>(span.end - first_origin(span), 1) - 1) /
                                 tile_items) +
           1;
  }

  CASK_DEVICE static Index tile_origin(Span span, Index tile) { return first_origin(span) + tile * tile_items; }

  /// Order comes from the ticket and not from blockIdx: a block may only wait for blocks that have started.
  [[nodiscard]] CASK_DEVICE Ticket start_tile(Span span) const {
    if (states.control == nullptr) return {0, 0};
    const unsigned tiles = tiles_in(span), tickets = looping ? tiles + gridDim.x : tiles;
    const Ticket ticket = states.take_ticket(tiles, tickets);
    if (looping && ticket.tile == tickets - 1) pass.finish(states.await_prefix({tiles - 1, ticket.epoch}), span);

    if constexpr (Pass::Tuning::tiles_ahead > 0) {
      const Index ahead = tile_origin(span, Index{ticket.tile} + Pass::Tuning::tiles_ahead);
      // Reading ahead would only evict the rest of an input that the cache may well hold.
      if (tiles > 32U * Pass::Tuning::tiles_ahead && ahead + tile_items <= span.end) pass.prefetch(ahead, tile_items);
    }
    return ticket;
  }

  CASK_DEVICE Value link(const Value& chunk_total, Shared& shared) const {
    const Monoid monoid = pass.monoid();
    const Scanned<Value> chunks = scan_warp_totals<warps>(monoid, chunk_total, shared.warp_totals.items);
    if (warp_index() == 0) {
      Value before = Monoid::identity();
      if (states.control != nullptr) {
        before = LookBack<Monoid>::run(monoid, states, shared.ticket, chunks.total, shared.look_back);
      }
      if (lane_index() == 0) {
        shared.before_tile[0] = before;
        if (!looping && shared.ticket.tile == gridDim.x - 1) pass.finish(monoid(before, chunks.total), shared.span);
      }
    }
    __syncthreads();
    return monoid(shared.before_tile[0], chunks.before);
  }
};

/// What the host knows of a pass's items, which start at 0 unless their number is open.
struct ChainSize {
  Index most_items = 0;
  bool open = false;   // the device settles the number
  int ring_bits = 16;  // past this many tiles, states are used again

  CASK_HOST_DEVICE static ChainSize of(const Extent& n) { return {n.capacity, n.device_bytes != 0}; }
  CASK_HOST_DEVICE static ChainSize unknown() { return {largest_index, true, 13}; }
};

template <class Pass>
class Chain {
  using Kernel = ChainKernel<Pass>;
  using States = TileStates<typename Kernel::Value>;

 public:
  CASK_HOST_DEVICE explicit Chain(ChainSize size)
      : tiles_(larger<Index>(divide_up<Index>(size.most_items, Kernel::tile_items), 1)),
        looping_(size.open && tiles_ > 1),
        ring_bits_(size.ring_bits) {}

  [[nodiscard]] CASK_HOST_DEVICE std::size_t state_bytes() const {
    return tiles_ == 1 ? 0 : States::bytes_for(tiles_, ring_bits_);
  }

  /// Needs `call.begin()` with at least `state_bytes()`.
  CASK_EITHER_SIDE
  template <class Call>
  CASK_HOST_DEVICE void enqueue(Call& call, const Pass& pass) const {
    States states{nullptr, 0, ring_bits_};
    if (tiles_ > 1) {
      const Buffer& state = call.scratch().state;
      states.control = static_cast<Control*>(state.pointer);
      states.capacity = static_cast<unsigned>((state.bytes - sizeof(Control)) / sizeof(Word));
    }
    const bool looping = looping_ || tiles_ > highest_number<int>;
    launch(call, Kernel{pass, states, looping}, looping ? smaller(tiles_, full_grid<Kernel>(call)) : tiles_);
  }

 private:
  Index tiles_;
  bool looping_;
  int ring_bits_;
};

/// Runs a call that is one pass.
CASK_EITHER_SIDE
template <class Call, class Pass>
CASK_HOST_DEVICE cudaError_t run_chain(Call& call, const Pass& pass, ChainSize size) {
  const Chain<Pass> chain(size);
  if (call.begin({chain.state_bytes()})) chain.enqueue(call, pass);
  return call.finish();
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
