// Enqueues counting passes.
#pragma once

#include <cask/detail/kernels/sort/counting/passes.cuh>
#include <cask/detail/steps/sort_job.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Some bits, shared evenly among the fewest passes.
template <class Pass>
class CountingPasses {
  using Place = PlaceDigitsKernel<Pass>;
  using Tuning = CountingTuning;

 public:
  CountingPasses(Steps& steps, Index capacity, int first_bit, int bits)
      : steps_(steps), first_bit_(first_bit), bits_(bits), passes_(larger(divide_up(bits, Tuning::bits), 1)) {
    constexpr int unit = Place::Tile::batch_items;
    const auto room = static_cast<std::size_t>(smaller(steps.device().shared_bytes_per_block, Tuning::shared_bytes));
    int most = Place::most_items;
    while (Place::shared_bytes(most) > room) most -= unit;

    // Equal tiles, in whole waves. A workspace has to serve any smaller count, which never has more tiles than these.
    const Index items = larger<Index>(capacity, 1), wave = steps.device().multiprocessors;
    const Index most_tiles =
        smaller(divide_up<Index>(items, Tuning::least_items), divide_up(items, wave * most) * wave);
    tiles_.tile_items = static_cast<int>(divide_up(items, most_tiles * unit)) * unit;
    tiles_.tiles = static_cast<int>(divide_up<Index>(items, tiles_.tile_items));
    tiles_.digits = larger(1 << divide_up(bits, passes_), CountedTiles::team);
    tiles_.are_summed = tiles_.tiles > Tuning::unsummed_tiles;
    tiles_.counts = steps.take<unsigned>((most_tiles + 1) * tiles_.digits);
  }

  [[nodiscard]] int passes() const { return passes_; }
  [[nodiscard]] int digits() const { return tiles_.digits; }

  [[nodiscard]] BitField field(int pass) const {
    const int first = bits_ * pass / passes_;
    return {first_bit_ + first, bits_ * (pass + 1) / passes_ - first};
  }

  [[nodiscard]] CountedTiles tiles_of(const Extent& count) const {
    CountedTiles tiles = tiles_;
    tiles.count = count;
    return tiles;
  }

  void enqueue(const Pass& pass, const Extent& count) const {
    const CountedTiles tiles = tiles_of(count);
    steps_.launch(CountDigitsKernel<Pass>{pass, tiles}, tiles.tiles);
    if (tiles.are_summed)
      steps_.launch(SumCountsKernel<Tuning::summing_threads>{tiles}, tiles.digits / CountedTiles::team);
    steps_.launch(Place{pass, tiles}, tiles.tiles, Place::shared_bytes(tiles.tile_items));
  }

 private:
  Steps& steps_;
  int first_bit_, bits_, passes_;
  CountedTiles tiles_{};
};

/// For plain outputs, and bits for at most two passes. The job's count must not change.
template <class Order, class Value>
void sort_by_counting(Steps& steps, const SortJob<Columns<Order, Value>>& job) {
  using Pass = SortPass<Order, Value>;
  const Order& order = job.columns.order;
  const CountingPasses<Pass> plan(steps, job.items.capacity, order.mask == 0 ? 0 : __builtin_ctzll(order.mask),
                                  __builtin_popcountll(order.mask));
  const auto columns = plan.passes() == 1 ? job.detached(steps).columns : job.columns;
  Pass pass{order, plan.field(0), columns.keys, columns.values, {}};
  if (plan.passes() == 2) {
    pass.to = job.spare_buffers(steps);
    plan.enqueue(pass, job.items);
    pass = {order, plan.field(1), pass.to.keys, pass.to.values, {}};
  }
  pass.to = {columns.out_keys, columns.out_values};
  plan.enqueue(pass, job.items);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
