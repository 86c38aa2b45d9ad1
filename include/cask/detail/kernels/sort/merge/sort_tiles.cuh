// The first step of a merge sort, and the only one of a short array.
#pragma once

#include <cask/detail/kernels/sort/merge/tile.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Sorts each tile. It works in place.
template <class Columns, class Shape>
struct SortTilesKernel {
  using Tile = MergeTile<typename Columns::Order, Columns::has_values, Shape>;
  using Shared = typename Tile::Shared;
  static constexpr int threads = Tile::threads, blocks_per_multiprocessor = Shape::blocks_per_multiprocessor;

  Columns columns;
  Extent count;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index origin = Index{blockIdx.x} * Tile::items, left = read_count_for_block(count, &shared) - origin;
    if (left <= 0) return;
    const Tile tile(columns.order, static_cast<int>(smaller<Index>(left, Tile::items)), shared);
    tile.load(columns.keys + origin);
    tile.sort();

    Array<typename Columns::Key, Tile::n> keys;
    [[maybe_unused]] Array<typename Columns::Value, Tile::n> values;
    tile.each_slot([&](int i, int slot) {
      keys[i] = tile.key_at(slot);
      if constexpr (Columns::has_values) values[i] = columns.value({}, origin + tile.origin_at(slot));
    });
    __syncthreads();
    tile.each_slot([&](int i, int slot) {
      if (columns.wants_keys) detail::write_key(columns.out_keys, origin + slot, keys[i]);
      if constexpr (Columns::has_values) detail::write(columns.out_values, origin + slot, values[i]);
    });
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
