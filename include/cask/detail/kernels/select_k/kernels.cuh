// The search for ranks, by a warp, by a block, or by many blocks for each row.
#pragma once

#include <cask/detail/kernels/select_k/goals.cuh>
#include <cask/detail/kernels/sort/network.cuh>
#include <cask/detail/kernels/sort/short/long_segments.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A warp sorts a segment of up to 256 items in its registers, and lists a longer one.
template <class Order, class Spans>
struct ShortRanksKernel {
  using Entry = typename Order::Entry;
  static constexpr int threads = 128, blocks_per_multiprocessor = 6, warps = threads / warp_size, n = short_sort_items;
  using Shared = None;

  AtRanks<Order> goal;
  Spans spans;
  Extent count, array;
  LongSegments long_segments;

  CASK_DEVICE void operator()(Shared&) const {
    const Index segments = detail::shuffle_from(read_count(count), 0);
    for (Index segment = Index{blockIdx.x} * warps + warp_index(); segment < segments;
         segment += Index{gridDim.x} * warps) {
      const Span span = detail::shuffle_from(clipped(spans(segment), read_count(array)), 0);
      const Piece piece{span.begin, span.end - span.begin, segment, 0};
      if (piece.length > n * warp_size) {
        long_segments.add(detail::either(lane_index() == 0, piece, Piece{}), n * warp_size);
      } else if (piece.length > 0) {
        answer(piece);
      }
    }
  }

 private:
  CASK_DEVICE void answer(const Piece& piece) const {
    const int length = static_cast<int>(piece.length), lanes = 1 << (32 - __clz((length - 1) / n));
    Ranked<Entry, n> own;
    typename Order::Code greatest = 0;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      const int position = i * lanes + lane_index();
      own.entries[i] = Order::last_entry();
      own.ranks[i] = lane_index() * n + i < length ? lane_index() * n + i : -1;
      if (lane_index() >= lanes || position >= length) continue;
      own.entries[i] = goal.key_order.entry(goal.items[piece.begin + position], position);
      greatest = larger(greatest, own.entries[i].code());
    }
    sort_in_lanes(own.entries, lanes);
    const Settled settled{{0, static_cast<Word>(length), 0, ~warp_least(~greatest)}, 0};
    for (int query = 0; query < goal.queries; ++query) goal.finish(piece, query, own, settled);
  }
};

/// A block for each row and query. A row that fits is sorted once for all its queries.
template <class Goal>
struct RowRanksKernel {
  using Search = RankSearch<typename Goal::Order, Goal::from_least>;
  using Shared = typename Search::Shared;
  static constexpr int threads = Search::threads, blocks_per_multiprocessor = 2;

  Goal goal;
  Pieces rows;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    Pieces settled = rows;
    settled.count = Extent{read_count_for_block(rows.count, &shared)};
    const Index count = settled.size();
    const Sweep sweep = shifts.sweep(count * goal.queries);
    for (Index index = sweep.first; index < sweep.end; index += sweep.step) {
      const auto query = static_cast<int>(goal.queries == 1 ? 0 : index / count);
      const Piece piece = settled[index - query * count];
      const bool fits = piece.length <= Search::capacity;
      if (piece.length == 0 || (fits && query > 0)) continue;
      const Index rank = fits ? 0 : detail::read_for_block(&shared, [&] { return goal.rank(piece.length, query); });
      if (rank < 0) continue;
      const Search search(goal.order(), goal.keys() + piece.begin, piece.length, rank, shared);
      const Index base = search.base_of(search.settle());
      const Tally tally = shared.tally;
      const auto own = search.sort_collected(tally);
      for (int each = query; each < (fits ? goal.queries : query + 1); ++each)
        goal.finish(piece, each, own, {tally, base});
      __syncthreads();
    }
  }
};

/// The progress of a launch on long rows. It is zero at the start.
struct SearchProgress {
  alignas(128) Word tickets;
  alignas(128) Word finished;  // searches
  Word listed[LongSegments::classes];
};

/// Many blocks share each row, through all passes in one launch. Tickets run through the starts of all searches, and
/// then through the tiles of each pass in turn; so a block only ever waits for earlier tickets, whose holders have
/// started.
template <class Goal>
struct LongRanksKernel {
  using Search = RankSearch<typename Goal::Order, Goal::from_least>;
  using Entry = typename Goal::Order::Entry;
  static constexpr int threads = Search::threads, blocks_per_multiprocessor = 2;
  static constexpr Word ended = ~Word{0};

  /// Zero at the start.
  struct Stage {
    Word passes;  // that may begin, or `ended`
    Word arrivals;
  };

  struct State {
    typename Search::Range range;
    Index rank;
    Tally tally;
    Word counts[Search::bins];
    Array<Entry, Search::capacity> entries;
  };

  struct Task {
    Index search;  // a row and a query; -1 when there is none left
    int pass;      // 0 for the start
    PieceTile tile;
  };

  struct Shared {
    typename Search::Shared search;
    Task task;
    Word first_place;
    unsigned quota;
  };

  Goal goal;
  TiledPieces rows;
  SearchProgress* progress;
  Stage* stages;
  State* states;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    if (thread_index() == 0) shared.quota = quota();
    for (;;) {
      __syncthreads();
      if (thread_index() == 0) shared.task = next_task(shared);
      __syncthreads();
      const Task task = shared.task;
      if (task.search < 0) return;
      State& state = states[task.search];
      const Piece& piece = task.tile.piece;
      const Search search(goal.order(), goal.keys() + piece.begin, piece.length, state.rank, shared.search);
      typename Search::Range range;
      if (task.pass == 0) {
        range = search.start();
      } else {
        range = state.range;
        search.pass(range, {task.tile.origin, task.tile.origin + task.tile.items});
        if (!add_to_state(task, state, shared)) continue;
        const Tally tally = state.tally;
        if (search.is_settled(range, tally) || task.pass == Search::most_passes) {
          for (int i = thread_index(); i < static_cast<int>(smaller<Word>(tally.picked, Search::capacity));
               i += threads)
            shared.search.sort.entries[i] = state.entries[i];
          goal.finish(piece, static_cast<int>(task.search % goal.queries), search.sort_collected(tally),
                      {tally, search.base_of(range)});
          if (thread_index() == 0) end_search(task.search);
          continue;
        }
        range = search.narrowed(range, tally.below, [&](int bin) { return state.counts[bin]; });
      }
      open_pass(task, range, state);
    }
  }

 private:
  /// The usual two passes are only an estimate of the tickets, so the last or only shift must take whatever is left.
  [[nodiscard]] CASK_DEVICE unsigned quota() const {
    const Index usual = (rows.pieces.size() + 2 * rows.tiles()) * goal.queries;
    const unsigned share = shifts.quota(usual);
    return share == 0 || shifts.staggers(usual) ? share : ~0U;
  }

  CASK_DEVICE void end_search(Index search) const {
    store_relaxed(&stages[search].passes, ended);
    atomicAdd(&progress->finished, Word{1});
  }

  /// Waits until the task may begin.
  CASK_DEVICE Task next_task(Shared& shared) const {
    const Index searches = rows.pieces.size() * goal.queries, each_pass = rows.tiles() * goal.queries;
    while (shared.quota > 0 && static_cast<Index>(load_relaxed(&progress->finished)) < searches) {
      --shared.quota;
      const auto ticket = static_cast<Index>(atomicAdd(&progress->tickets, Word{1}));
      if (ticket < searches) {
        const Piece piece = rows.pieces[ticket / goal.queries];
        states[ticket].rank = goal.rank(piece.length, static_cast<int>(ticket % goal.queries));
        if (states[ticket].rank >= 0) return {ticket, 0, {piece, 0, 0, 0}};
        end_search(ticket);
        continue;
      }
      if (ticket - searches >= each_pass * Search::most_passes) break;
      // A tile's queries follow each other, so that all but the first find it in the cache.
      const Index index = (ticket - searches) % each_pass;
      const PieceTile tile = rows.tile(index / goal.queries);
      if (tile.items <= 0) continue;
      const Task task{tile.number * goal.queries + index % goal.queries,
                      static_cast<int>((ticket - searches) / each_pass) + 1, tile};
      Word passes = 0;
      while ((passes = load_relaxed(&stages[task.search].passes)) < static_cast<Word>(task.pass)) back_off();
      __threadfence();
      if (passes != ended) return task;
    }
    return {-1, 0, {}};
  }

  /// Returns true in the block that comes last, which then sees what all have added.
  CASK_DEVICE bool add_to_state(const Task& task, State& state, Shared& shared) const {
    const Tally own = shared.search.tally;
    if (thread_index() == 0) {
      shared.first_place = atomicAdd(&state.tally.picked, own.picked);
      atomicAdd(&state.tally.below, own.below);
      atomicMax(&state.tally.inverted_next, own.inverted_next);
      atomicMax(&state.tally.greatest, own.greatest);
    }
    for (int bin = thread_index(); bin < Search::bins; bin += threads) {
      if (shared.search.sort.starts[bin] != 0) atomicAdd(state.counts + bin, Word{shared.search.sort.starts[bin]});
    }
    __syncthreads();
    for (Word i = thread_index(); i < own.picked && shared.first_place + i < Search::capacity; i += threads)
      state.entries[static_cast<int>(shared.first_place + i)] = shared.search.sort.entries[static_cast<int>(i)];
    __syncthreads();
    bool is_last = false;
    if (thread_index() == 0) {
      __threadfence();
      const auto tiles = static_cast<Word>(divide_up<Index>(task.tile.piece.length, rows.tile_items));
      is_last = atomicAdd(&stages[task.search].arrivals, Word{1}) + 1 == tiles * task.pass;
      __threadfence();
    }
    return __syncthreads_count(is_last) != 0;
  }

  CASK_DEVICE void open_pass(const Task& task, const typename Search::Range& range, State& state) const {
    __syncthreads();
    for (int bin = thread_index(); bin < Search::bins; bin += threads) state.counts[bin] = 0;
    if (thread_index() == 0) {
      state.range = range;
      state.tally = {};
    }
    __syncthreads();
    if (thread_index() != 0) return;
    __threadfence();
    store_relaxed(&stages[task.search].passes, task.pass + 1);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
