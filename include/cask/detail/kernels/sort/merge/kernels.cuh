// A stable merge sort of any length. Blocks sort tiles, and each pass then merges each two neighbouring runs into one.
// Merge paths share the work out: a search finds where each tile of the output starts in the two runs, and another
// where each thread does. Every index is kept in range by itself, so a comparison that is no order only gives a wrong
// one.
#pragma once

#include <cask/detail/kernels/sort/merge/tile.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Sorts each tile. It works in place.
template <class Columns>
struct SortTilesKernel {
  using Tuning = typename MergeTile<typename Columns::Order, Columns::has_values>::Tuning;
  static constexpr int joined =
      with_callers_code(Tuning::first_threads) / Tuning::threads;  // tiles of a pass: each doubling saves one pass
  using Tile = MergeTile<typename Columns::Order, Columns::has_values, joined>;
  using Shared = typename Tile::Shared;
  static constexpr int threads = Tile::threads,
                       blocks_per_multiprocessor = Tile::Tuning::blocks_per_multiprocessor / joined;

  Columns columns;
  Extent count;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index origin = Index{blockIdx.x} * Tile::items, left = read_count(count) - origin;
    if (left <= 0) return;
    const Tile tile(columns.order, static_cast<int>(smaller<Index>(left, Tile::items)), shared);
    tile.load([&](int slot) { return columns.keys + origin + slot; });
    tile.sort();

    Array<typename Columns::Key, Tile::n> keys;
    [[maybe_unused]] Array<typename Columns::Value, Tile::n> values;
    tile.each_slot([&](int i, int slot) {
      keys[i] = tile.key_at(slot);
      if constexpr (Columns::has_values) values[i] = columns.values[origin + tile.origin_at(slot)];
    });
    __syncthreads();
    tile.each_slot([&](int i, int slot) {
      columns.out_keys[origin + slot] = keys[i];
      if constexpr (Columns::has_values) columns.out_values[origin + slot] = values[i];
    });
  }
};

/// The two runs from which a tile of the output comes.
struct RunPair {
  Index begin, middle, end;

  /// The runs have `run_tiles`, a power of two.
  CASK_DEVICE static RunPair of(Index tile, Index run_tiles, Index tile_items, Index n) {
    const Index begin = (tile & -(2 * run_tiles)) * tile_items, run = run_tiles * tile_items;
    return {smaller(begin, n), smaller(begin + run, n), smaller(begin + 2 * run, n)};
  }

  /// Where in the left run the output from `origin` on can start.
  [[nodiscard]] CASK_DEVICE Span left_starts(Index origin) const {
    return {larger(begin, origin - (end - middle)), smaller(middle, origin)};
  }
};

/// Finds where each tile of a pass starts in its left run.
template <class Order, int TileItems, int Lanes>
struct SplitRunsKernel {
  static constexpr int threads = 128, blocks_per_multiprocessor = 8, tiles = threads / Lanes;
  using Shared = None;

  Order order;
  const typename Order::Key* keys;
  Extent count;
  Index run_tiles;
  Index* splits;

  CASK_DEVICE void operator()(Shared&) const {
    const Index n = read_count(count), tile = Index{blockIdx.x} * tiles + thread_index() / Lanes;
    const Index origin = smaller(tile * TileItems, n);
    const RunPair runs = RunPair::of(tile, run_tiles, TileItems, n);
    LaneSearch<Lanes> search{runs.left_starts(origin).begin, runs.left_starts(origin).end};
    while (ballot(!search.done()) != 0) {
      search.narrow(
          search.probe([&](Index i) { return !order.precedes(keys[runs.middle + origin - 1 - i], keys[i]); }));
    }
    if (origin < n && thread_index() % Lanes == 0) splits[tile] = search.low;
  }
};

/// The outputs must not be the inputs.
template <class Columns>
struct MergePassKernel {
  using Tile = MergeTile<typename Columns::Order, Columns::has_values>;
  using Shared = typename Tile::Shared;
  static constexpr int threads = Tile::threads, blocks_per_multiprocessor = Tile::Tuning::blocks_per_multiprocessor;

  Columns columns;
  Extent count;
  Index run_tiles;
  const Index* splits;  // one for each block

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index n = read_count(count), origin = Index{blockIdx.x} * Tile::items;
    if (origin >= n) return;
    const RunPair runs = RunPair::of(blockIdx.x, run_tiles, Tile::items, n);
    const int items = static_cast<int>(smaller<Index>(Tile::items, n - origin));
    const Index split = splits[blockIdx.x],
                next_split = origin + items < runs.end ? splits[blockIdx.x + 1] : runs.middle;
    const Index left = clamped(split, runs.left_starts(origin).begin, runs.left_starts(origin).end);
    const Index right = runs.middle + (origin - left);
    const int left_items = static_cast<int>(
        clamped(next_split, left + larger<Index>(items - (runs.end - right), 0), smaller(left + items, runs.middle)) -
        left);
    const auto source = [&](const auto* array, int slot) {
      return array + (slot < left_items ? left : right - left_items) + slot;
    };

    const Tile tile(columns.order, items, shared);
    tile.load([&](int slot) { return source(columns.keys, slot); });
    tile.template merge<false>(0, left_items, items);

    [[maybe_unused]] Array<typename Columns::Value, Tile::n> values;
    constexpr bool reads_ahead = Columns::has_values && sizeof(typename Columns::Value) <= 8;
    if constexpr (reads_ahead)
      tile.each_slot([&](int i, int slot) { values[i] = *source(columns.values, tile.origin_at(slot)); });
    tile.each_slot([&]([[maybe_unused]] int i, int slot) {
      detail::write(columns.out_keys, origin + slot, tile.key_at(slot));
      if constexpr (reads_ahead) {
        detail::write(columns.out_values, origin + slot, values[i]);
      } else if constexpr (Columns::has_values) {
        detail::write(columns.out_values, origin + slot, *source(columns.values, tile.origin_at(slot)));
      }
    });
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
