// One warp's walk along its share of the items and segment ends. A chunk in which no segment ends costs what it does in
// a plain reduction. In any other, the ends are marked, each lane folds its neighbouring items, and the warp joins them.
#pragma once

#include <cask/detail/reduce/warp_fold.cuh>
#include <cask/detail/segment/bounds.cuh>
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
      : in_(in), bounds_(bounds), fold_(fold), share_(share), shared_(shared), segment_(share.segments.begin) {}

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
  CASK_DEVICE Value& value_at(int place) const { return shared_.values[place + place / LaneItems]; }

  /// Where a segment's bound lies in `chunk`; past its end if it is further on.
  CASK_DEVICE static int place_of(Index bound, const Blocked& chunk) {
    return static_cast<int>(clamped<Index>(bound - chunk.origin, chunk.begin, chunk_items + 1));
  }

  CASK_DEVICE Value close_segments(const Blocked& chunk, const Value& open, Index* next_end) {
    if (lane_index() == 0 && chunk.origin + 2 * chunk_items <= share_.items.end) {
      prefetch_items(in_, chunk.origin + chunk_items, chunk_items);
    }
    Fragment<Item, Blocked> items;
    const bool in_registers = Fragment<Item, Blocked>::vectorizes(in_, chunk);
    if (in_registers) {
      items.load_vectors(in_, chunk);
    } else {
      stage(chunk);
    }
    const Index closing = mark_ends(chunk);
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
    const auto lanes = warp_scan(runs, {sum, own_ends != 0});
    if (own_ends != 0) {
      Value& first = own[first_lane(own_ends)];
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
    items.load(narrowed(in_, chunk.span()), striped);
    CASK_UNROLL
    for (int row = 0; row < LaneItems; ++row) {
      const int place = Striped::place(row);
      Value value = Monoid::identity();
      if (striped.holds(place)) value = fold_.lift(items(row, 0), chunk.origin + place);
      value_at(place) = value;
    }
  }

  /// Marks the last item of each segment that ends in the chunk, and returns how many end there.
  [[nodiscard]] CASK_DEVICE Index mark_ends(const Blocked& chunk) const {
    constexpr int batch = ends_at_once * warp_size;
    for (Index first = segment_;; first += batch) {
      const int left = static_cast<int>(smaller<Index>(share_.segments.end - first, 4 * batch));
      if (lane_index() == 0 && left == 4 * batch) bounds_.prefetch(first + 2 * batch, 2 * batch);
      int ends[ends_at_once];
      CASK_UNROLL
      for (int j = 0; j < ends_at_once; ++j) {
        const int k = j * warp_size + lane_index();
        ends[j] = k < left ? place_of(bounds_[first + 1 + k], chunk) : chunk_items + 1;
      }
      CASK_UNROLL
      for (int j = 0; j < ends_at_once; ++j) {
        if (ends[j] > chunk.begin && ends[j] <= chunk.end) shared_.last_items.mark(ends[j] - 1);
        const int found = first_lane(ballot(ends[j] > chunk.end));
        if (found < warp_size) return first - segment_ + (j * warp_size + found);
      }
    }
  }

  CASK_DEVICE void write_totals(const Blocked& chunk, Index closing) {
    const Index stop = segment_ + closing;
    for (Index segment = segment_ + lane_index(); segment < stop; segment += warp_size) {
      const Span span{bounds_[segment], bounds_[segment + 1]};
      const int end = place_of(span.end, chunk);
      Value total = Monoid::identity();
      if (span.end > span.begin && end > chunk.begin) total = value_at(end - 1);
      if (segment == share_.segments.begin) {
        shared_.first_total[0] = total;
      } else {
        fold_.finish(segment, total, span);
      }
    }
    segment_ = stop;
  }

  const In& in_;
  const Bounds& bounds_;
  const Fold& fold_;
  const Share share_;
  Shared& shared_;
  Index segment_;  // the next to end
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
