// A crew is the 2^bits neighbouring lanes that take one segment. A whole warp calls these functions, with the same
// `bits`; a crew that has no segment passes a length of 0.
#pragma once

#include <cask/detail/kernels/segment/units.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr int warp_bits = 5;

/// The value of another lane that is known to have items. A caller's operator then needs no test for that.
template <class Value>
CASK_DEVICE Value total_of_lane(const Value& value, int mask) {
  return detail::shuffle_xor(value, mask);
}
template <class T>
CASK_DEVICE Maybe<T> total_of_lane(const Maybe<T>& value, int mask) {
  return {detail::shuffle_xor(value.item, mask), true};
}

template <class Value>
CASK_DEVICE Value with_items(const Value& value) {
  return value;
}
template <class T>
CASK_DEVICE Maybe<T> with_items(const Maybe<T>& value) {
  return {value.item, true};
}

template <class Value>
constexpr bool has_index = false;
template <class T>
constexpr bool has_index<Indexed<T>> = true;

/// The total of a lane's units, of which it has at least one.
template <class Fold, class In, int Count>
CASK_DEVICE typename Fold::Value total_of_units(const Fold& fold, const Units<In, Count>& own) {
  using Value = typename Fold::Value;
  constexpr int width = unit_width<In>;
  // An index is cheaper to carry while it is a small constant.
  const auto lift = [&](int unit, int i) {
    return fold.lift(own(unit, i), has_index<Value> ? unit * width + i : own.index_of(unit) + i);
  };
  Value sum = lift(0, 0);
  CASK_UNROLL
  for (int unit = 0; unit < Count; ++unit) {
    if (unit > 0 && !own.holds(unit)) continue;
    CASK_UNROLL
    for (int i = unit == 0 ? 1 : 0; i < width; ++i) sum = fold.monoid(sum, lift(unit, i));
  }
  if constexpr (has_index<Value>) {
    const auto place = static_cast<unsigned>(sum.index);
    sum.index = (own.index_of(place / width) + place % width) & largest_index;
  }
  return sum;
}

/// Gives the first lane of each crew its segment's total. Where order is free, up to eight lanes take turns with the
/// units, and else each has `Count` neighbours in a round.
template <int Count, class In, class Fold>
CASK_DEVICE typename Fold::Value reduce_in_crew(const In& in, const Fold& fold, Index begin, int length, int bits) {
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  constexpr int width = unit_width<In>;
  constexpr bool in_turns = Monoid::commutative;
  const int lanes = 1 << bits, member = lane_index() & (lanes - 1), step = in_turns ? 1 << smaller(bits, 3) : 1;
  const int skipped = (member & -step) * Count + (member & (step - 1));
  const Parts<width> parts(begin, length);

  Value total = Monoid::identity(), of_back = Monoid::identity();
  bool takes_edges = member == 0 && parts.front + parts.back > 0;
  Index first = parts.body + skipped * width;
  int left = parts.units - skipped;
  CASK_NO_UNROLL
  do {
    const Units<In, Count> own(in, first, step, left);
    if (takes_edges) {  // while the units are on their way
      takes_edges = false;
      Value& last = in_turns ? total : of_back;
      detail::visit_edge<width>(in, begin, parts.front,
                                [&](const auto& item, Index i) { total = fold.monoid(total, fold.lift(item, i)); });
      detail::visit_edge<width>(in, parts.body_end(), parts.back,
                                [&](const auto& item, Index i) { last = fold.monoid(last, fold.lift(item, i)); });
    }
    Value sum = detail::with_items(Monoid::identity());
    if (left > 0) sum = detail::total_of_units(fold, own);
    if constexpr (!in_turns) {
      CASK_UNROLL_BY(unrolling<Value>)
      for (int distance = 1; distance < warp_size; distance *= 2) {
        if (distance >= lanes) break;
        const Value later = detail::total_of_lane(sum, distance);
        if (member % (2 * distance) == 0 && left > distance * Count) sum = fold.monoid(sum, later);
      }
    }
    if (left > 0 && (in_turns || member == 0)) total = fold.monoid(total, sum);
    first += lanes * Count * width;
    left -= lanes * Count;
  } while (in_turns || bits == 0 ? left > 0 : ballot(left > 0) != 0);

  if constexpr (in_turns) {
    CASK_UNROLL_BY(unrolling<Value>)
    for (int distance = 1; distance < warp_size; distance *= 2) {
      if (distance >= lanes) break;
      total = fold.monoid(total, detail::shuffle_xor(total, distance));
    }
    return total;
  } else {
    return width > 1 ? fold.monoid(total, of_back) : total;
  }
}

/// The part of `span` for one of 2^bits warps, whose parts follow each other and meet between units.
template <int Width>
CASK_DEVICE Span stretch_of(Span span, int warp, int bits) {
  constexpr Index row = Index{warp_size} * Width;
  const Index origin = span.begin & -Index{Width};
  const Index each = (((span.end - origin - 1) >> bits) + row) & -row;
  const Index begin = larger(origin + warp * each, span.begin);
  return {begin, larger(begin, smaller(origin + (warp + 1) * each, span.end))};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
