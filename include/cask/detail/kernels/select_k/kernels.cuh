// The search for ranks, by a block or by many blocks for each row.
#pragma once

#include <cask/detail/kernels/select_k/goals.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The progress of a launch on long rows.
struct SearchProgress {
  alignas(128) Word tickets;
  alignas(128) Word finished;  // searches
};

/// A search that many blocks share.
template <class Order>
struct SearchState {
  alignas(128) Word passes;  // that may begin, or `ended`
  alignas(128) Word arrivals;
  Interval<typename Order::Code> range;
  Index rank;
  Tally tally;
  alignas(16) Word histogram[rank_bins];
  Array<typename Order::Entry, Shortlist<Order>::capacity> entries;

  static constexpr Word ended = ~Word{0};

  /// By a whole block.
  CASK_DEVICE void prepare(const Interval<typename Order::Code>& next) {
    if (!next.collects) {
      for (int bin = thread_index(); bin < rank_bins; bin += Shortlist<Order>::threads) histogram[bin] = 0;
    }
    if (thread_index() != 0) return;
    range = next;
    tally = {};
  }
};

template <class Goal>
using SearchFor = RankSearch<typename Goal::Order, !Goal::from_least>;

/// A small block for each row. It lists the row whole if there are several queries.
template <class Goal>
struct SmallRanksKernel {
  using Search = RankSearch<typename Goal::Order, !Goal::from_least, true>;
  using List = typename Search::List;
  using Shared = typename Search::Shared;
  static constexpr int threads = List::threads, blocks_per_multiprocessor = List::blocks_per_multiprocessor;

  Goal goal;
  Pieces rows;

  static int longest(const Goal& goal) {
    if (goal.sorts_more_than(List::Sort::capacity)) return List::Sort::capacity;
    return goal.queries > 1 ? List::capacity : longest_for_small_search;
  }

  CASK_DEVICE void operator()(Shared& shared) const {
    Pieces settled = rows;
    settled.count = Extent{read_count_for_block(rows.count, &shared)};
    for (Index index = blockIdx.x, count = settled.size(); index < count; index += gridDim.x) {
      const Piece row = settled[index];
      const Index rank =
          row.length <= List::capacity ? 0 : read_for_block(&shared, [&] { return goal.rank(row.length, 0); });
      if (rank < 0) continue;
      const Search search(goal.order(),
                          {goal.keys() + row.begin, row.length, rank, Goal::from_least, goal.wants_next()}, shared);
      static_cast<void>(search.settle(search.start(noise())));
      goal.template finish<List>(row, {shared.tally, 0, 0, goal.queries}, shared.list);
      __syncthreads();
    }
  }
};

/// A block for each search. Of the long rows' it makes only the start, and one block answers all queries of a short
/// row. For the top-k of a few middle rows, several blocks take the same sample and share the first pass, which is
/// nearly always the only one; the last of them goes on.
template <class Goal>
struct RowRanksKernel {
  using Search = SearchFor<Goal>;
  using State = SearchState<typename Goal::Order>;
  static constexpr int threads = Search::threads, blocks_per_multiprocessor = 2;
  static constexpr int longest_short = Search::List::Sort::capacity;

  struct Task {
    Piece piece;
    Index rank;
    int first_query, end_query;  // the same if the block has no more tasks
    State* state;                // of a long row
    Rounds part;                 // that the first pass reads
    unsigned meeting;
  };

  struct Shared {
    typename Search::Shared search;
    Task task;
    unsigned first_place;
  };

  Goal goal;
  Pieces short_rows{}, middle_rows{}, long_rows{};
  SearchProgress* progress = nullptr;
  State* states = nullptr;
  unsigned parts = 1, seed = 0;  // for middle rows
  Control* control = nullptr;
  typename Goal::Order::Entry* gathered = nullptr;  // a shortlist for each

  CASK_DEVICE void operator()(Shared& shared) const {
    if (progress != nullptr && blockIdx.x == 0 && thread_index() == 0) progress->tickets = progress->finished = 0;
    for (Index index = blockIdx.x;; index += gridDim.x) {
      if (thread_index() == 0) shared.task = task_at(index);
      __syncthreads();
      const Task& task = shared.task;
      if (task.first_query == task.end_query) return;
      if (task.rank >= 0) run(task, shared);
      __syncthreads();
    }
  }

 private:
  CASK_DEVICE static Index size_of(const Pieces& rows) { return rows.count.capacity == 0 ? 0 : rows.size(); }

  /// The longest come first.
  [[nodiscard]] CASK_DEVICE Task task_at(Index index) const {
    const unsigned blocks_each = Goal::from_least ? parts : goal.queries;
    const Index longs = size_of(long_rows) * goal.queries, middles = size_of(middle_rows) * blocks_each;
    Task task{{}, -1, 0, 0, nullptr, {}, 0};
    if (index >= longs + middles) {
      if (index >= longs + middles + size_of(short_rows)) return task;
      task.piece = short_rows[index - longs - middles];
      task.rank = task.piece.length > 0 ? 0 : -1;
      task.end_query = goal.queries;
      return task;
    }
    const bool is_long = index < longs;
    const Index number = is_long ? index : index - longs, each = is_long ? goal.queries : blocks_each;
    const Index row = each == 1 ? number : number / each, turn = number - row * each;
    task.piece = is_long ? long_rows[row] : middle_rows[row];
    const Index length = task.piece.length;
    task.first_query = Goal::from_least ? 0 : static_cast<int>(turn);
    task.end_query = task.first_query + 1;
    task.rank = length > 0 ? goal.rank(length, task.first_query) : -1;
    if (is_long) {
      task.state = states + index;
      task.state->passes = task.rank < 0 ? State::ended : 1;
      task.state->arrivals = 0;
      task.state->rank = task.rank;
      return task;
    }
    if (Goal::from_least && parts > 1) {
      const Index rounds = length <= Search::capacity ? 1 : divide_up<Index>(length, Search::round_items);
      task.part = {static_cast<int>(turn), static_cast<int>(smaller<Index>(rounds, parts))};
      task.meeting = static_cast<unsigned>(row);
      if (turn >= rounds) task.rank = -1;
    }
    return task;
  }

  CASK_DEVICE void run(const Task& task, Shared& shared) const {
    const Search search(
        goal.order(),
        {goal.keys() + task.piece.begin, task.piece.length, task.rank, Goal::from_least, goal.wants_next()},
        shared.search);
    const bool shares = Goal::from_least && task.part.step > 1;
    auto range = search.start(shares ? seed + (task.meeting << 12) : noise());
    if (task.state != nullptr) return task.state->prepare(range);
    if (shares) range = {0, range.high, 0, range.last, true};
    if (!search.settle(range, task.part, [&]() CASK_INLINE { return !shares || join(task, shared); })) return;
    goal.finish(task.piece, {shared.search.tally, search.base_of(range), task.first_query, task.end_query},
                shared.search.list);
  }

  /// Returns true in the block that comes last, which then has the entries of all. One word counts the blocks, and
  /// above them the entries.
  CASK_DEVICE bool join(const Task& task, Shared& shared) const {
    constexpr unsigned entry = 1U << 8, capacity = Search::capacity;
    unsigned* const counter = control->arrivals + task.meeting;
    auto* const all = gathered + task.meeting * capacity;
    Tally& tally = shared.search.tally;
    const auto own = static_cast<unsigned>(smaller<Word>(tally.picked, capacity + 1));
    if (thread_index() == 0) shared.first_place = atomicAdd(counter, own * entry) / entry;
    __syncthreads();
    for (unsigned i = thread_index(); i < own && shared.first_place + i < capacity; i += threads)
      all[shared.first_place + i] = shared.search.list.lists.entries[static_cast<int>(i)];
    __syncthreads();
    bool is_last = false;
    if (thread_index() == 0) {
      __threadfence();
      const unsigned counts = atomicAdd(counter, 1U);
      is_last = counts % entry + 1 == static_cast<unsigned>(task.part.step);
      tally.picked = counts / entry;
      if (is_last) {
        __threadfence();
        *counter = 0;
      }
    }
    if (__syncthreads_count(is_last) == 0) return false;
    Search::List::fill(shared.search.list, static_cast<int>(smaller<Word>(tally.picked, capacity)),
                       [&](int i) { return all[i]; });
    return true;
  }
};

/// Many blocks share each row, through all passes in one launch. Tickets run through the tiles of each pass in turn; so
/// a block only ever waits for earlier tickets, whose holders have started.
template <class Goal>
struct LongRanksKernel {
  using Search = SearchFor<Goal>;
  using State = SearchState<typename Goal::Order>;
  static constexpr int threads = Search::threads, blocks_per_multiprocessor = 2;

  struct Task {
    Index search;    // a row and a query; -1 when there is none left
    int pass;        // from 1
    PieceTile tile;  // which only stands for a share of the row
    Rounds rounds;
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
  State* states;
  typename Goal::Order::Code* floors;  // only for a single search
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    if (thread_index() == 0) shared.quota = quota();
    for (;;) {
      __syncthreads();
      if (thread_index() == 0) shared.task = next_task(shared);
      __syncthreads();
      const Task& task = shared.task;
      if (task.search < 0) return;
      State& state = states[task.search];
      const Piece& piece = task.tile.piece;
      const Search search(goal.order(),
                          {goal.keys() + piece.begin, piece.length, state.rank, Goal::from_least, goal.wants_next()},
                          shared.search);
      const auto range = state.range;
      if (state.rank < 0) {
        if (thread_index() == 0 && task.tile.origin == 0) atomicAdd(&progress->finished, Word{1});
        continue;
      }
      search.pass(range, task.rounds, {floors, task.pass > 1});
      if (!add_to_state(task, range.collects, state, shared)) continue;
      const Tally tally = state.tally;
      if (!search.is_settled(range, tally) && task.pass < Search::most_passes) {
        const auto next = search.narrowed(range, tally, state.histogram);
        __syncthreads();
        state.prepare(next);
        __syncthreads();
        if (thread_index() != 0) continue;
        __threadfence();
        store_relaxed(&state.passes, task.pass + 1);
        continue;
      }
      if (thread_index() == 0) {
        atomicAdd(&progress->finished, Word{1});
        store_relaxed(&state.passes, State::ended);
      }
      const auto query = static_cast<int>(goal.queries == 1 ? 0 : task.search % goal.queries);
      const Settled settled{tally, search.base_of(range), query, query + 1};
      Search::List::fill(shared.search.list, settled.listed(Search::capacity), [&](int i) { return state.entries[i]; });
      goal.finish(piece, settled, shared.search.list);
    }
  }

 private:
  /// The usual two passes are only an estimate of the tickets, so the last or only shift must take whatever is left.
  [[nodiscard]] CASK_DEVICE unsigned quota() const {
    const Index usual = 2 * rows.tiles() * goal.queries;
    const unsigned share = shifts.quota(usual);
    return share == 0 || shifts.staggers(usual) ? share : ~0U;
  }

  /// Waits until the task may begin.
  CASK_DEVICE Task next_task(Shared& shared) const {
    const Index searches = rows.pieces.size() * goal.queries, each_pass = rows.tiles() * goal.queries;
    while (shared.quota > 0) {
      --shared.quota;
      const auto finished = static_cast<Index>(load_relaxed(&progress->finished));
      auto index = static_cast<Index>(atomicAdd(&progress->tickets, Word{1}));
      if (finished >= searches || index >= each_pass * Search::most_passes) break;
      int pass = 1;
      for (; index >= each_pass; index -= each_pass) ++pass;
      // A tile's queries follow each other, so that all but the first find it in the cache.
      const Index number = goal.queries == 1 ? index : index / goal.queries;
      const PieceTile tile = rows.tile(number);
      if (tile.items <= 0) continue;
      const Task task{(tile.number - number) * goal.queries + index,
                      pass,
                      tile,
                      {static_cast<int>(number - tile.piece.first_tile),
                       static_cast<int>(divide_up<Index>(tile.piece.length, rows.tile_items))}};
      if (pass == 1) return task;
      Word passes = 0;
      while ((passes = load_relaxed(&states[task.search].passes)) < static_cast<Word>(pass)) back_off();
      if (passes == State::ended) continue;
      __threadfence();
      return task;
    }
    return {-1, 0, {}, {}};
  }

  /// Returns true in the block that comes last, which then sees what all have added.
  CASK_DEVICE bool add_to_state(const Task& task, bool collects, State& state, Shared& shared) const {
    const Tally& own = shared.search.tally;
    const auto& lists = shared.search.list.lists;
    if (thread_index() == 0) {
      if (own.below != 0) atomicAdd(&state.tally.below, own.below);
      if constexpr (!Goal::from_least) {
        atomicMax(&state.tally.inverted_next, own.inverted_next);
        atomicMax(&state.tally.greatest, own.greatest);
      }
      shared.first_place = own.picked == 0 ? 0 : atomicAdd(&state.tally.picked, own.picked);
    }
    if (collects) {
      __syncthreads();
      for (Word i = thread_index(); i < own.picked && shared.first_place + i < Search::capacity; i += threads)
        state.entries[static_cast<int>(shared.first_place + i)] = lists.entries[static_cast<int>(i)];
    } else {
      for (int bin = thread_index(); bin < rank_bins; bin += threads) {
        if (lists.histogram[bin] != 0) atomicAdd(state.histogram + bin, Word{lists.histogram[bin]});
      }
    }
    __syncthreads();
    bool is_last = false;
    if (thread_index() == 0) {
      __threadfence();
      // Each tile adds its items.
      is_last = atomicAdd(&state.arrivals, static_cast<Word>(task.tile.items)) + task.tile.items ==
                static_cast<Word>(task.tile.piece.length) * task.pass;
      if (is_last) __threadfence();
    }
    return __syncthreads_count(is_last) != 0;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
