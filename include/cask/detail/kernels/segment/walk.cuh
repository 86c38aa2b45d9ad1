// One warp's walk along its share of the items and segment ends. A chunk in which no segment ends costs what it does in
// a plain reduction. In any other, the ends are marked, each lane folds its neighbouring items, and the warp joins
// them.
#pragma once

#include <cask/detail/kernels/reduce/warp_fold.cuh>
#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/simt/marks.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct Share {
  Span items;
  Span segments;  // those that end here
};

template <class In, class Bounds, class Fold, int LaneItems>
class SegmentWalk {
  using Item = item_t<In>;
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  using Sum = WarpFold<Item, Fold, LaneItems>;
  using Blocked = Chunk<1, LaneItems>;
  using Striped = Chunk<LaneItems, 1>;
  static constexpr int chunk_items = Blocked::items;
  static constexpr int ends_at_once = 4;  // for each lane

 public:
  struct Shared {
    MarkBoard<Blocked> last_items;
    Array<Value, chunk_items + warp_size> values;  // a spare place for each lane keeps them in different banks
    Array<Value, 1> first_total;                   // what the share holds of the first segment that ends in it
  };

  CASK_DEVICE SegmentWalk(const In& in, const Bounds& bounds, const Fold& fold, const Share& share, Shared& shared)
      : in_(detail::from_segment(in, share.segments.begin)),
        bounds_(bounds),
        fold_(fold),
        share_(share),
        shared_(shared),
        segment_(share.segments.begin) {}

  /// Finishes each segment that ends in the share but the first. Returns the total of the items after the last end.
  CASK_DEVICE Value run() {
    shared_.last_items.clear();
    Value open = Monoid::identity();
    Index origin = first_origin(share_.items);
    Index next_end = segment_ < share_.segments.end ? bounds_[segment_ + 1] : largest_index;
    do {
      if (next_end > smaller(origin + chunk_items, share_.items.end)) {
        Sum sum(fold_);
        CASK_NO_UNROLL
        do {
          if (origin >= share_.items.begin && origin + chunk_items <= share_.items.end) {
            sum.add(in_, Sum::Layout::whole(origin));
          } else {
            sum.add(in_, Sum::Layout::within(share_.items, origin));
          }
          origin += chunk_items;
        } while (origin < share_.items.end && next_end > smaller(origin + chunk_items, share_.items.end));
        open = fold_.monoid(open, sum.total());
      } else {
        open = close_segments(Blocked::within(share_.items, origin), open, &next_end);
        origin += chunk_items;
      }
    } while (origin < share_.items.end);
    return open;
  }

 private:
  CASK_DEVICE Value& value_at(unsigned place) const { return shared_.values[place + place / LaneItems]; }

  CASK_DEVICE Value close_segments(const Blocked& chunk, const Value& open, Index* next_end) {
    if (lane_index() == 0 && chunk.origin + 2 * chunk_items <= share_.items.end) {
      detail::prefetch_items(in_, chunk.origin + chunk_items, chunk_items);
    }
    Fragment<Item, Blocked> items;
    const bool in_registers = Fragment<Item, Blocked>::vectorizes(in_, chunk);
    if (in_registers) {
      items.load_vectors(in_, chunk);
    } else {
      stage(chunk);
    }
    const int closing = mark_ends(chunk);
    *next_end = segment_ + closing < share_.segments.end ? bounds_[segment_ + closing + 1] : largest_index;
    const Marks<Blocked> last_items = shared_.last_items.take();

    Value* const own = &value_at(Blocked::place(0));
    Value sum = Monoid::identity();
    const auto fold_items = [&](auto item) {
      CASK_UNROLL
      for (int i = 0; i < LaneItems; ++i) {
        sum = fold_.monoid(sum, item(i));
        if (last_items(0, i)) {
          own[i] = sum;
          sum = Monoid::identity();
        }
      }
    };
    if (in_registers) {
      fold_items([&](int i) { return fold_.lift(items(0, i), chunk.origin + Blocked::place(0, i)); });
    } else {
      fold_items([&](int i) { return own[i]; });
    }

    const Segmented<Monoid> runs{fold_.monoid};
    const unsigned own_ends = last_items.in_row(0);
    const auto lanes = detail::warp_scan(runs, {sum, own_ends != 0});
    if (own_ends != 0) {
      Value& first = own[lowest_bit(own_ends)];
      first = fold_.monoid(runs({open, false}, lanes.before).value, first);
    }
    __syncwarp(all_lanes);
    write_totals(chunk, closing);
    __syncwarp(all_lanes);
    return runs({open, false}, lanes.total).value;
  }

  /// Reads items that no vector load can, side by side across the warp, into the places of their lanes.
  CASK_DEVICE void stage(const Blocked& chunk) const {
    const Striped striped{chunk.origin, chunk.begin, chunk.end};
    Fragment<Item, Striped> items;
    items.load(in_, striped);
    CASK_UNROLL
    for (int row = 0; row < LaneItems; ++row) {
      const int place = Striped::place(row);
      Value value = Monoid::identity();
      if (striped.holds(place)) value = fold_.lift(items(row, 0), chunk.origin + place);
      value_at(place) = value;
    }
  }

  /// Marks the last item of each segment that ends in the chunk, and returns how many end there.
  [[nodiscard]] CASK_DEVICE int mark_ends(const Blocked& chunk) const {
    constexpr int batch = ends_at_once * warp_size;
    const int left = static_cast<int>(smaller<Index>(share_.segments.end - segment_, Index{1} << 30));
    for (int first = 0;; first += batch) {
      if (lane_index() == 0 && first + 4 * batch <= left) bounds_.prefetch(segment_ + first + 2 * batch, 2 * batch);
      int ends[ends_at_once];
      CASK_UNROLL
      for (int j = 0; j < ends_at_once; ++j) {
        const int k = first + j * warp_size + lane_index();
        ends[j] = k < left ? bounds_.end_from(chunk.origin, segment_, k) : far_away;
      }
      CASK_UNROLL
      for (int j = 0; j < ends_at_once; ++j) {
        if (chunk.holds(ends[j] - 1)) shared_.last_items.mark(ends[j] - 1);
        const unsigned beyond = ballot(ends[j] > chunk.end);
        if (beyond != 0) return first + j * warp_size + first_lane(beyond);
      }
    }
  }

  CASK_DEVICE void write_totals(const Blocked& chunk, int closing) {
    const auto total_of = [&](int k) {
      const int last = bounds_.end_from(chunk.origin, segment_, k) - 1;
      Value total = Monoid::identity();
      if (!bounds_.is_empty(segment_ + k) && chunk.holds(last)) total = value_at(last);
      return total;
    };
    int k = lane_index();
    if (k == 0 && closing > 0 && segment_ == share_.segments.begin) {
      shared_.first_total[0] = total_of(0);
      k += warp_size;
    }
    for (; k < closing; k += warp_size) {
      fold_.finish(segment_ + k, total_of(k), {bounds_[segment_ + k], bounds_[segment_ + k + 1]});
    }
    segment_ += closing;
  }

  decltype(detail::from_segment(std::declval<const In&>(), 0)) in_;
  const Bounds& bounds_;
  const Fold& fold_;
  const Share share_;
  Shared& shared_;
  Index segment_;  // the next to end
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
