// Enqueues the search for ranks: of a whole array, of rows, or of segments whose lengths only the device knows.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/kernels/select_k/kernels.cuh>
#include <cask/detail/kernels/select_k/short.cuh>
#include <cask/detail/steps/each.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// How the rows of a call are shared among blocks.
template <class Goal>
class Searches {
  using First = RowRanksKernel<Goal>;
  using Rest = LongRanksKernel<Goal>;
  using Search = typename First::Search;
  using Order = typename Goal::Order;
  using Small = Shortlist<Order, true>;
  static constexpr Index round = Search::round_items, largest_tile = 16 * round, most_small_tiles = 1024;

 public:
  /// For up to `rows` rows of up to `length` items, and `n` in all.
  Searches(Steps& steps, const Goal& goal, Index rows, Index length, Index n)
      : steps_(steps), first_{goal}, rows_(rows), length_(length), n_(n) {
    // Where there are enough searches to fill the GPU, a block keeps a longer row to itself.
    const Index few = few_searches / goal.queries, of_few = steps.thresholds().block_select_items,
                of_many = 16 * of_few;
    longest_alone_ = rows <= few ? of_few : of_many;
    if constexpr (Goal::from_least) share_first_pass();
    long_rows_ = most_longer_than(longest_alone_);
    room_ = steps.measuring() ? larger(most_longer_than(of_many), smaller(most_longer_than(of_few), few)) : long_rows_;
    first_.progress = steps.take<SearchProgress>(room_ > 0 ? 1 : 0);
    first_.states = steps.take<typename First::State>(room_ * goal.queries);

    // About one tile for each block that the device holds, within what a block should read at a time.
    const Index blocks = smaller(resident_blocks(), most_small_tiles);
    tile_items_ = static_cast<int>(clamped(divide_up(n, round * blocks) * round, round, largest_tile));
  }

  /// For one search of a whole array, for a rank up to `k`. Returns the floors that it will leave, or null.
  const typename Order::Code* keep_floors(Index k) {
    constexpr Index chunk = AlignedRow<typename Order::Key>::Layout::items;
    if ((rows_ == 1 || steps_.measuring()) && room_ > 0 && k < 2 * length_ / chunk)
      floors_ = steps_.take<typename Order::Code>(length_ / chunk + 2);
    return floors_;
  }

  /// For rows of one length, or a whole array.
  void run(Pieces rows, bool is_frozen = false) {
    const bool must_freeze = !is_frozen && (long_rows_ > 0 || first_.parts > 1);
    const Extent count = frozen(steps_, must_freeze ? rows.count : Extent{});
    if (must_freeze) rows.count = count;
    Index blocks = rows_ * first_.goal.queries;
    if (long_rows_ > 0) {
      first_.long_rows = rows;
    } else if (length_ > First::longest_short) {
      first_.middle_rows = rows;
      blocks *= first_.parts;
    } else {
      first_.short_rows = rows;
      blocks = rows_;
    }
    steps_.launch(first_, smaller<Index>(blocks, 1 << 20));
    search_long_rows({rows, tile_items_, long_rows_ * divide_up<Index>(length_, tile_items_), nullptr});
  }

  /// For segments. `take_short(lists)` deals with those of up to `shorter` items, and lists the others.
  template <class Spans, class OutIndices, class TakeShort>
  void run(const PadIndices<Spans, OutIndices>& pad, Index shorter, TakeShort take_short) {
    auto prepare = pad.kernel();
    // A measured workspace also serves the smaller calls that list more.
    constexpr Index shortest = short_sort_items * warp_size;
    if (steps_.measuring()) shorter = smaller(shorter, shortest);
    const bool has_lists = length_ > shorter;
    // A few segments are not worth a launch for the short ones.
    prepare.lists_all = has_lists && rows_ <= prepare.threads;
    const int longest_in_small = longest_in_small_blocks();
    if (has_lists) {
      prepare.lists = make_lists(prepare.lists_all ? 0 : shorter, longest_in_small, prepare.threads);
      prepare.zeros = prepare.lists.by_length[0].pieces.listed;
      prepare.zero_count = LongSegments::classes;
    }
    steps_.launch(prepare, prepare.blocks());
    if (!prepare.lists_all) take_short(prepare.lists);
    if (!has_lists) return;

    const LongSegments& lists = prepare.lists;
    if (longest_in_small == 0) {
      first_.short_rows = lists.by_length[0].pieces;
    } else {
      const Pieces& rows = lists.by_length[0].pieces;
      steps_.launch(SmallRanksKernel<Goal>{first_.goal, rows},
                    smaller(rows.most(), larger(n_ >> 11, 3 * resident_blocks())));
    }
    first_.middle_rows = lists.by_length[1].pieces;
    first_.long_rows = lists.by_length[2].pieces;
    const Index each = Index{first_.goal.queries} * first_.parts;
    const Index tasks = first_.short_rows.most() + (first_.middle_rows.most() + long_rows_) * each;
    // The lists may be empty, and a block without work still takes a microsecond.
    const Index blocks = clamped<Index>(n_ / (4 * round), resident_blocks(), 1 << 20);
    steps_.launch(first_, smaller(smaller(tasks, rows_ * each), blocks));
    search_long_rows({first_.long_rows, tile_items_, lists.most_tiles, lists.piece_of_tile});
  }

 private:
  [[nodiscard]] Index resident_blocks() const {
    return First::blocks_per_multiprocessor * steps_.device().multiprocessors;
  }
  [[nodiscard]] Index most_longer_than(Index items) const {
    return length_ > items ? smaller(rows_, n_ / (items + 1)) : 0;
  }

  /// Small blocks take the first list if its rows are many, and likely most of all. Else this is 0.
  [[nodiscard]] int longest_in_small_blocks() const {
    const auto longest = static_cast<int>(smaller<Index>(SmallRanksKernel<Goal>::longest(first_.goal), longest_alone_));
    return rows_ > resident_blocks() && (length_ <= longest || n_ / rows_ <= longest / 2) ? longest : 0;
  }

  /// Of the segments of more than `shorter` items. Each list has room for `few` in any case.
  LongSegments make_lists(Index shorter, int longest_in_small, Index few) {
    LongSegments lists;
    Word* const listed = steps_.take<Word>(LongSegments::classes);
    const Index longest[] = {longest_in_small != 0 ? longest_in_small : First::longest_short, longest_alone_,
                             largest_index};
    for (int i = 0; i < LongSegments::classes; shorter = larger(shorter, longest[i++])) {
      Pieces& pieces = lists.by_length[i].pieces;
      lists.by_length[i].longest = longest[i];
      pieces.has_tiles = i + 1 == LongSegments::classes;
      pieces.count.capacity = most_longer_than(shorter);
      // A measured workspace also serves the smaller calls whose first list ends sooner.
      const Index room = pieces.has_tiles ? room_ : most_longer_than(smaller<Index>(shorter, Small::Sort::capacity));
      pieces.list = steps_.take<Piece>(larger(room, few));
      pieces.listed = listed == nullptr ? nullptr : listed + i;
    }
    lists.tile_items = tile_items_;
    lists.most_tiles = long_rows_ == 0 ? 0 : n_ / tile_items_ + long_rows_;
    const Index whole_tiles = larger(n_ / largest_tile, smaller(n_ / round, most_small_tiles));
    lists.piece_of_tile = steps_.take<unsigned>(room_ == 0 ? 0 : whole_tiles + room_);
    return lists;
  }

  /// Where rows are few, and as long as one pass is likely to find their top-k. Should it not, one block is left with
  /// the row, which also bounds the length.
  void share_first_pass() {
    if (length_ <= Search::capacity) return;
    const Index k = first_.goal.columns.k, meetings = smaller<Index>(rows_, Control::meetings);
    const Index most_parts = smaller<Index>(steps_.device().multiprocessors / rows_, 64);
    const Index parts = rows_ > meetings ? 1 : smaller(most_parts, divide_up(length_, round));
    Index longest = smaller(length_, smaller(64 * steps_.thresholds().block_select_items, parts * largest_tile));
    while (longest > k && !Bracket::around(k - 1, longest, true, Search::capacity).fits) longest /= 2;
    const bool shares = parts > 1 && longest >= smaller(length_, longest_alone_);
    if (!shares && !steps_.measuring()) return;
    first_.control = steps_.control();
    first_.gathered =
        steps_.take<typename Order::Entry>(smaller(meetings, n_ / First::longest_short) * Search::capacity);
    if (!shares) return;
    first_.parts = static_cast<unsigned>(parts);
    first_.seed = next_sample_seed();
    longest_alone_ = larger(longest_alone_, longest);
  }

  void search_long_rows(const TiledPieces& rows) {
    const Load load{2 * rows.most_tiles * first_.goal.queries, rows.tile_items * sizeof(typename Order::Key),
                    rows.pieces.length != 0};
    steps_.launch_in_shifts(Rest{first_.goal, rows, first_.progress, first_.states, floors_}, load);
  }

  Steps& steps_;
  First first_;
  Index rows_, length_, n_;
  Index longest_alone_ = 0, long_rows_ = 0;
  Index room_ = 0;  // for long rows, which a measured workspace also needs for the fewer rows of a smaller call
  int tile_items_ = 0;
  typename Order::Code* floors_ = nullptr;
};

template <class Columns>
void search_rows(Steps& steps, const FirstK<Columns>& goal, const Pieces& rows, bool is_frozen = false) {
  Searches<FirstK<Columns>> searches(steps, goal, rows.most(), rows.length, rows.most() * rows.length);
  searches.keep_floors(goal.columns.k);
  searches.run(rows, is_frozen);
}

/// The most items that the host knows a segment to have.
template <class Spans>
Index longest_of([[maybe_unused]] const Spans& spans, Index n) {
  if constexpr (std::is_same_v<Spans, RowSpans>) return smaller(spans.length, n);
  return n;
}

template <class Kernel, class Job, class Spans>
void launch_on_batches(Steps& steps, const Job& job, const Spans& spans, const Extent& segments, const Extent& n,
                       Index at_once, int longest, const LongSegments& lists) {
  const SegmentBatches<Spans> batches{spans, segments, n, batch_for(at_once, segments.capacity), longest, lists};
  steps.launch(Kernel{job, batches}, batches.blocks());
}

/// Returns the goal, with where its results are. `floors` is given those of the search, or null.
template <class Order>
AtRanks<Order> find_ranks(Steps& steps, const Order& order, const typename Order::Key* keys, const Extent& n,
                          const Ranks& ranks, int queries, const typename Order::Code** floors = nullptr) {
  const AtRanks<Order> goal{order, keys, ranks, queries, steps.take<Found>(queries)};
  if (n.capacity == 0) return goal;
  Searches<AtRanks<Order>> searches(steps, goal, 1, n.capacity, n.capacity);
  const auto* const kept =
      ranks.q.device_bytes == 0 && ranks.on_device == nullptr ? searches.keep_floors(ranks.k) : nullptr;
  if (floors != nullptr) *floors = kept;
  searches.run(Pieces::whole(n));
  return goal;
}

template <class Order, class Spans>
AtRanks<Order> find_ranks(Steps& steps, const Order& order, const typename Order::Key* keys, const Extent& n,
                          const Ranks& ranks, int queries, const Spans& spans, const Extent& segments) {
  using Kernel = ShortRanksKernel<Order, Spans>;
  const AtRanks<Order> goal{order, keys, ranks, queries, steps.take<Found>(segments.capacity * queries)};
  const Index longest = detail::longest_of(spans, n.capacity), mean = smaller(longest, n.capacity / segments.capacity);
  const int at_once = segments_at_once(mean, Kernel::longest);
  Searches<AtRanks<Order>>(steps, goal, segments.capacity, longest, n.capacity)
      .run(PadIndices<Spans, None>{spans, segments, n, 0, {}, 0}, Kernel::longest, [&](const LongSegments& lists) {
        detail::launch_on_batches<Kernel>(steps, goal, spans, segments, n, at_once, Kernel::longest, lists);
      });
  return goal;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
