// Scans of segments within a warp, all of whose lanes call these functions. The `fold` has the operator and the output.
#pragma once

#include <cask/detail/kernels/segment/crew.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Fold>
using scan_result_t = std::conditional_t<std::is_pointer_v<decltype(Fold::out)>, item_t<decltype(Fold::out)>,
                                         typename Fold::Monoid::Item>;

/// Gives each lane the total of the `reach` lanes below it and itself. No lane reaches as far as `lanes`.
template <class Monoid, class Value>
CASK_DEVICE Value scan_back(const Monoid& monoid, Value value, int reach, int lanes) {
  CASK_UNROLL_BY(unrolling<Value>)
  for (int distance = 1; distance < warp_size; distance *= 2) {
    if (distance == 8 && lanes <= 8) break;
    const Value earlier = detail::shuffle_up(value, distance);
    if (distance <= reach) value = monoid(earlier, value);
  }
  return value;
}

/// Scans each lane's short segment, from `start`. Their items are laid end to end across the warp, since lanes that
/// each wrote their own would fill sectors bit by bit. `distances`, from there to their true places, is shared memory
/// for a warp.
template <bool Inclusive, class In, class Fold>
CASK_DEVICE void scan_end_to_end(const In& in, const Fold& fold, Index begin, int length,
                                 const typename Fold::Value& start, Index* distances) {
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  constexpr int rows = sizeof(item_t<In>) <= 8 ? 4 : 1;
  const int lane = lane_index();
  const Scanned<int> places = detail::warp_scan(Addition<int>{}, length);
  const int own_rank = __popc(ballot(length > 0) & lanes_below(lane));
  __syncwarp(all_lanes);
  if (length > 0) distances[own_rank] = begin - places.before;
  __syncwarp(all_lanes);

  const auto head = static_cast<unsigned>(length > 0 ? places.before : -1);
  Value open = start;
  int rank = -1;
  CASK_NO_UNROLL
  for (int origin = 0; origin < places.total; origin += rows * warp_size) {
    Array<item_t<In>, rows> items;
    Index indices[rows];
    unsigned heads[rows];  // from this lane's, in the highest bit, down
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      const int first = origin + row * warp_size;
      const unsigned all_heads = warp_add(head - first < warp_size ? 1U << (head - first) : 0);
      heads[row] = all_heads << (warp_size - 1 - lane);
      indices[row] = distances[rank + __popc(heads[row])] + (first + lane);
      rank += __popc(all_heads);
      items.set(row, first + lane < places.total ? detail::read(in, indices[row]) : blank<item_t<In>>());
    }
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      const bool holds = origin + row * warp_size + lane < places.total;
      Value total = Monoid::identity();
      if (holds) total = fold.lift(items[row], 0);
      total = detail::scan_back(fold.monoid, total, heads[row] != 0 ? __clz(static_cast<int>(heads[row])) : lane,
                                warp_size);
      total = fold.monoid(detail::either(heads[row] != 0, start, open), total);
      Value result = total;
      if constexpr (!Inclusive) {
        result = detail::either(lane == 0, open, detail::shuffle_up(total, 1));
        if (heads[row] >> (warp_size - 1) != 0) result = start;
      }
      open = detail::shuffle_from(total, warp_size - 1);
      if (holds) detail::write(fold.out, indices[row], detail::convert<scan_result_t<Fold>>(Monoid::lower(result)));
    }
  }
}

/// Each crew scans its segment, going on from `running`.
template <bool Inclusive, int Count, class In, class Fold>
CASK_DEVICE void scan_in_crew(const In& in, const Fold& fold, Index begin, int length, int bits,
                              typename Fold::Value running) {
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  using Result = scan_result_t<Fold>;
  constexpr int width = unit_width<In>;
  const int lanes = 1 << bits, member = lane_index() & (lanes - 1);
  const Parts<width> parts(begin, length);

  const auto result_of = [&](Value& total, const auto& item) {
    const Value before = total;
    total = fold.monoid(total, fold.lift(item, 0));
    return detail::convert<Result>(Monoid::lower(detail::either(Inclusive, total, before)));
  };
  const auto scan_edge = [&](Index first, int count) {
    if (member != 0 || count == 0) return;
    detail::visit_edge<width>(in, first, count,
                              [&](const auto& item, Index i) { detail::write(fold.out, i, result_of(running, item)); });
  };

  Index first = parts.body + member * width;
  int left = parts.units - member;
  bool is_first = true;
  CASK_NO_UNROLL
  do {
    const Units<In, Count> own(in, first, lanes, left);
    if (width > 1 && is_first) {
      is_first = false;
      scan_edge(begin, parts.front);
      running = detail::shuffle_from(running, lane_index() - member);
    }
    CASK_UNROLL
    for (int unit = 0; unit < Count; ++unit) {
      if (ballot(own.holds(unit)) == 0) break;
      Value sum = Monoid::identity();
      if (own.holds(unit)) {
        CASK_UNROLL
        for (int i = 0; i < width; ++i) sum = fold.monoid(sum, fold.lift(own(unit, i), 0));
      }
      sum = detail::scan_back(fold.monoid, sum, member, lanes);
      const Value before = detail::shuffle_up(sum, 1);
      Value total = member > 0 ? fold.monoid(running, before) : running;
      running = fold.monoid(running, detail::shuffle_from(sum, lane_index() | (lanes - 1)));
      if (!own.holds(unit)) continue;
      Array<Result, width> results;
      CASK_UNROLL
      for (int i = 0; i < width; ++i) results.set(i, result_of(total, own(unit, i)));
      own.store(unit, fold.out, results);
    }
    first += lanes * Count * width;
    left -= lanes * Count;
  } while (ballot(left > 0) != 0);
  scan_edge(parts.body_end(), parts.back);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
