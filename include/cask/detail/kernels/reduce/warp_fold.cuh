// A warp's running total of the chunks that it reads.
#pragma once

#include <cask/detail/kernels/reduce/folds.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Monoid>
constexpr bool is_first_extreme = false;
template <class T, class Op>
constexpr bool is_first_extreme<FirstExtreme<T, Op>> = true;

/// Whether lanes and blocks may take the items in any pattern, so long as each goes through its own in order. An
/// extreme has its index to tell which came first.
template <class Monoid>
constexpr bool is_order_free = Monoid::commutative || is_first_extreme<Monoid>;

/// The total of two such shares.
template <class Monoid, class Value>
CASK_DEVICE Value join_shares(const Monoid& monoid, const Value& first, const Value& second) {
  if constexpr (is_first_extreme<Monoid>) {
    const bool in_order = first.index < second.index;
    return monoid(detail::either(in_order, first, second), detail::either(in_order, second, first));
  } else {
    return monoid(first, second);
  }
}

/// Among numbers, it is faster to find the extreme first, and then the least index that has it.
template <class T, class Op>
CASK_DEVICE Indexed<T> first_extreme_of_lanes(const FirstExtreme<T, Op>&, const Indexed<T>& own) {
  using Extreme = Numeric<T, Op>;
  const T extreme = detail::warp_reduce(Extreme{}, own.index < 0 ? Extreme::identity() : own.item);
  const auto index = static_cast<std::uint64_t>(detail::prefers<Op>(extreme, own.item) ? -1 : own.index);
  const std::uint64_t least = warp_least(index);
  return {detail::shuffle_from(own.item, log2_of(ballot(index == least))), static_cast<Index>(least)};
}

/// Gives lane 0 the total of the first `Lanes`, which the others repeat. A small call spends much of its time fetching
/// instructions, so this is unrolled only for our own operators, which are short.
template <int Lanes = warp_size, class Monoid, class Value>
CASK_DEVICE Value join_lanes(const Monoid& monoid, Value value) {
  if constexpr (is_numeric<Monoid>) {
    return detail::warp_reduce<Lanes>(monoid, value);
  } else if constexpr (is_first_extreme<Monoid> && std::is_arithmetic_v<typename Monoid::Item>) {
    return detail::first_extreme_of_lanes(monoid, value);
  } else {
    CASK_NO_UNROLL
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const Value later = detail::shuffle_xor(value, distance);
      if ((lane_index() & (2 * distance - 1)) == 0) value = detail::join_shares(monoid, value, later);
    }
    return value;
  }
}

/// Each lane reads `Items` at a time. Where order is free they are spread over rows, so that each load is contiguous,
/// and lanes keep their totals apart. Otherwise they are neighbours, and after each chunk lane 0 takes over the total.
template <class Item, class Fold, int Items>
class WarpFold {
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  using Carry = LongRun<Monoid>;
  static constexpr int width = is_order_free<Monoid> ? smaller(Items, items_within(16, sizeof(Item))) : Items;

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
        // An extreme's index counts from the lane's first place for now, which makes it a small constant.
        const Index index =
            is_first_extreme<Monoid> ? row * Layout::row_items + i : chunk.origin + Layout::place(row, i);
        if (chunk.full() || chunk.holds(Layout::place(row, i)))
          sum = fold_.monoid(sum, fold_.lift(items(row, i), index));
      }
    }
    if constexpr (is_first_extreme<Monoid>) {
      const auto offset = static_cast<int>(sum.index);
      sum.index = chunk.full() || offset >= 0 ? chunk.origin + Layout::place(0) + offset : -1;
    }
    if constexpr (!is_order_free<Monoid>) {
      if (chunk.full()) {
        sum.item = detail::join_lanes(detail::bare(fold_.monoid), sum.item);
      } else {
        sum = detail::join_lanes(fold_.monoid, sum);
      }
      if (lane_index() != 0) return;
    }
    total_ = Carry::monoid(fold_.monoid)(total_, Carry::widen(sum));
  }

  /// This lane's share of the total.
  [[nodiscard]] CASK_DEVICE Value share() const { return Carry::narrow(total_); }

  [[nodiscard]] CASK_DEVICE Value total() const {
    return detail::shuffle_from(is_order_free<Monoid> ? detail::join_lanes(fold_.monoid, share()) : share(), 0);
  }

 private:
  const Fold& fold_;
  typename Carry::Value total_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
