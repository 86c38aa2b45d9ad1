// A warp's running total of the chunks that it reads.
#pragma once

#include <cask/detail/kernels/reduce/folds.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Each lane reads `Items` at a time. Where order is free they are spread over rows, so that each load is contiguous,
/// and lanes keep their totals apart to the end. Otherwise they are neighbours, and the warp folds after each chunk.
template <class Item, class Fold, int Items>
class WarpFold {
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  using Carry = LongRun<Monoid>;
  static constexpr int width = Monoid::commutative ? smaller(Items, items_within(16, sizeof(Item))) : Items;

 public:
  using Layout = Chunk<Items / width, width>;

  CASK_DEVICE explicit WarpFold(const Fold& fold) : fold_(fold), total_(Carry::Monoid::identity()) {}

  template <class In>
  CASK_DEVICE void add(const In& in, const Layout& chunk) {
    Fragment<Item, Layout> items;
    items.load(in, chunk);
    Value sum = Monoid::identity();
    CASK_UNROLL
    for (int row = 0; row < Layout::rows; ++row) {
      CASK_UNROLL
      for (int i = 0; i < width; ++i) {
        const int place = Layout::place(row, i);
        if (chunk.full() || chunk.holds(place))
          sum = fold_.monoid(sum, fold_.lift(items(row, i), chunk.origin + place));
      }
    }
    if constexpr (!Monoid::commutative) sum = join_lanes(sum, chunk.full());
    total_ = Carry::monoid(fold_.monoid)(total_, Carry::widen(sum));
  }

  [[nodiscard]] CASK_DEVICE Value total() const {
    if constexpr (Monoid::commutative) {
      return detail::warp_reduce(fold_.monoid, Carry::narrow(total_));
    } else {
      return Carry::narrow(total_);
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE Value join_lanes(const Value& own, [[maybe_unused]] bool all_have_items) const {
    if constexpr (is_lifted<Monoid>) {
      if (all_have_items) return {detail::warp_reduce(detail::bare(fold_.monoid), own.item), true};
    }
    return detail::warp_reduce(fold_.monoid, own);
  }
  const Fold& fold_;
  typename Carry::Value total_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
