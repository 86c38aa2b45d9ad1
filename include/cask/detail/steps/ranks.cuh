// Enqueues the search for ranks: of a whole array, of rows, or of segments whose lengths only the device knows.
#pragma once

#include <cask/detail/kernels/select_k/kernels.cuh>
#include <cask/detail/steps/each.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Zeroed scratch for the searches of `rows` long rows.
template <class Goal>
class LongSearches {
  using Kernel = LongRanksKernel<Goal>;

 public:
  LongSearches(Steps& steps, const Goal& goal, Index rows)
      : steps_(steps), kernel_{goal, {}, nullptr, nullptr, nullptr} {
    constexpr Index progress_words = sizeof(SearchProgress) / sizeof(Word);
    const Index searches = rows * goal.queries,
                words = progress_words + searches * Index{sizeof(typename Kernel::Stage) / sizeof(Word)};
    Word* const zeros = steps.take<Word>(words);
    detail::clear(steps, zeros, words);
    kernel_.progress = reinterpret_cast<SearchProgress*>(zeros);
    kernel_.stages = reinterpret_cast<typename Kernel::Stage*>(zeros == nullptr ? nullptr : zeros + progress_words);
    kernel_.states = steps.take<typename Kernel::State>(searches);
  }

  [[nodiscard]] Word* listed(int length_class) const {
    return kernel_.progress == nullptr ? nullptr : kernel_.progress->listed + length_class;
  }

  /// About one tile for each block that the device holds, within what a block should read at a time.
  static int tile_items(const Steps& steps, Index items) {
    constexpr Index round = RowReader<Kernel::threads, typename Goal::Order::Key>::round_items;
    return static_cast<int>(clamped<Index>(divide_up(items, 2 * round * steps.device().multiprocessors), 1, 32) *
                            round);
  }

  void run(const TiledPieces& rows) {
    kernel_.rows = rows;
    steps_.launch_in_shifts(kernel_, {2 * rows.most_tiles * kernel_.goal.queries,
                                      rows.tile_items * sizeof(typename Goal::Order::Key), rows.pieces.length != 0});
  }

 private:
  Steps& steps_;
  Kernel kernel_;
};

/// For rows of one length, or a whole array.
template <class Goal>
void search_rows(Steps& steps, const Goal& goal, Pieces rows) {
  const Index count = rows.most();
  if (rows.length <= steps.thresholds().block_select_items)
    return steps.launch(RowRanksKernel<Goal>{goal, rows}, smaller<Index>(count * goal.queries, 1 << 20));
  rows.count = frozen(steps, rows.count);
  const int tile_items = LongSearches<Goal>::tile_items(steps, count * rows.length);
  LongSearches<Goal>(steps, goal, count)
      .run({rows, tile_items, count * divide_up<Index>(rows.length, tile_items), nullptr});
}

/// `take_short(lists)` deals with the segments that a warp can hold, and lists the others.
template <class Goal, class TakeShort>
void search_segments(Steps& steps, const Goal& goal, Index n, Index segments, TakeShort take_short) {
  constexpr Index longest_short = short_sort_items * warp_size;
  LongSegments lists;
  if (n <= longest_short) return take_short(lists);
  auto& [unused, by_one_block, by_many] = lists.by_length;
  by_one_block.longest = steps.thresholds().block_select_items;
  by_one_block.pieces.count.capacity = smaller(segments, n / (longest_short + 1));
  by_many.longest = largest_index;
  by_many.pieces.count.capacity = smaller(segments, n / (by_one_block.longest + 1));
  by_many.pieces.has_tiles = true;

  const Index long_rows = by_many.pieces.count.capacity;
  LongSearches<Goal> searches(steps, goal, long_rows);
  for (int i = 0; i < LongSegments::classes; ++i) {
    lists.by_length[i].pieces.list = steps.take<Piece>(lists.by_length[i].pieces.count.capacity);
    lists.by_length[i].pieces.listed = searches.listed(i);
  }
  lists.tile_items = LongSearches<Goal>::tile_items(steps, largest_index) / 4;
  lists.most_tiles = long_rows == 0 ? 0 : n / lists.tile_items + long_rows;
  lists.piece_of_tile = steps.take<unsigned>(lists.most_tiles);

  take_short(lists);
  steps.launch(RowRanksKernel<Goal>{goal, by_one_block.pieces},
               smaller<Index>(by_one_block.pieces.count.capacity * goal.queries, 32 * steps.device().multiprocessors));
  searches.run({by_many.pieces, lists.tile_items, lists.most_tiles, lists.piece_of_tile});
}

/// Returns the goal, with where its results are.
template <class Order>
AtRanks<Order> find_ranks(Steps& steps, const Order& order, const typename Order::Key* keys, const Extent& n,
                          const Ranks& ranks, int queries) {
  const AtRanks<Order> goal{order, keys, ranks, queries, steps.take<Found>(queries)};
  if (n.capacity > 0) detail::search_rows(steps, goal, Pieces::whole(n));
  return goal;
}

template <class Order, class Spans>
AtRanks<Order> find_ranks(Steps& steps, const Order& order, const typename Order::Key* keys, const Extent& n,
                          const Ranks& ranks, int queries, const Spans& spans, const Extent& segments) {
  const AtRanks<Order> goal{order, keys, ranks, queries, steps.take<Found>(segments.capacity * queries)};
  detail::search_segments(steps, goal, n.capacity, segments.capacity, [&](const LongSegments& lists) {
    using Kernel = ShortRanksKernel<Order, Spans>;
    steps.launch(Kernel{goal, spans, segments, n, lists},
                 smaller<Index>(divide_up<Index>(segments.capacity, Kernel::warps), 1 << 20));
  });
  return goal;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
