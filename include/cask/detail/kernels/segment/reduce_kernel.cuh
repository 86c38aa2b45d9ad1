// Segmented reductions in one launch. Think of a path that takes each item and, after the last of a segment, that
// segment's end. Warps get equal shares of it, so the cost does not depend on the segments' shape, empty ones included.
// A segment that spans shares is finished by its block or, failing that, by the last block to arrive, always in order.
#pragma once

#include <cask/detail/kernels/segment/walk.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/tuning/reduce.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Bounds, class Fold>
struct SegmentReduceKernel {
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  using Runs = Segmented<Monoid>;
  using Tuning = SegmentTuning<sizeof(item_t<In>), sizeof(Value)>;
  using Walk = SegmentWalk<In, Bounds, Fold, Tuning::lane_items>;
  static constexpr int threads = Tuning::threads;
  static constexpr int blocks_per_multiprocessor = Tuning::blocks_per_multiprocessor;
  static constexpr int warps = threads / warp_size;

  /// What a block leaves open at its two ends.
  struct Seam {
    Value last_total;   // the items after its last end
    int ends;           // not 0 if there is an end
    Value first_total;  // the items before its first end
    Index first_segment;

    [[nodiscard]] CASK_DEVICE typename Runs::Value last() const { return {last_total, ends != 0}; }
  };

  struct Shared {
    typename Walk::Shared walks[warps];
    Array<typename Runs::Value, warps> warp_totals;
  };

  In in;
  Bounds bounds;
  Fold fold;
  Extent count;
  Control* control;
  Seam* seams;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index segments = read_count_for_block(count, &shared);
    const Span own_items = detail::items_of(bounds, segments);  // on its way while the segments are looked at
    if (segments <= smaller<Index>(Tuning::few_segments, all_warps()) && all_short(segments)) {
      arrive_unseen();
      return reduce_one_each(segments);
    }
    const Span items = detail::read_for_block(&shared, [&] { return own_items; });

    const Index steps = items.end - items.begin + segments,
                units = divide_up<Index>(steps, Tuning::least_share * warps);
    Index first_step = 0, warp_steps = 0;
    int blocks = static_cast<int>(shifts.working(units));
    if (shifts.staggers(units)) {
      const Span own = shifts.share(units);
      first_step = own.begin * Tuning::least_share * warps;
      warp_steps = (own.end - own.begin) * Tuning::least_share;
    } else {
      warp_steps = larger<Index>(divide_up(steps, Index{blocks} * warps), Tuning::least_share);
      first_step = Index{blockIdx.x} * warps * warp_steps;
      blocks = static_cast<int>(divide_up(steps, warp_steps * warps));
    }
    first_step += warp_index() * warp_steps;

    if (blocks <= 1) arrive_unseen();
    if (static_cast<int>(blockIdx.x) < blocks) {
      walk(find_share(segments, items, {smaller(steps, first_step), smaller(steps, first_step + warp_steps)}), shared);
    }
    if (blocks <= 1) return;
    __syncthreads();
    if (is_last_block(control, gridDim.x)) join_seams(blocks, segments, shared);
  }

 private:
  /// Every block arrives, also where it sees no need: if the offsets change under the call, blocks differ on that, and
  /// the counter must still come back to 0 for the next call.
  CASK_DEVICE void arrive_unseen() const {
    if (thread_index() == 0) atomicInc(control->arrivals, gridDim.x - 1);
  }

  CASK_DEVICE void walk(const Share& share, Shared& shared) const {
    typename Walk::Shared& own = shared.walks[warp_index()];
    const bool closes = share.segments.end > share.segments.begin;
    const Value open = Walk(in, bounds, fold, share, own).run();

    const auto shares = detail::scan_warp_totals<warps>(Runs{fold.monoid}, typename Runs::Value{open, closes},
                                                        shared.warp_totals.items);
    Seam& seam = seams[blockIdx.x];
    if (closes && lane_index() == 0) {
      const Value total = fold.monoid(shares.before.value, own.first_total[0]);
      if (shares.before.heads || blockIdx.x == 0) {
        finish(share.segments.begin, total);
      } else {
        seam.first_total = total;
        seam.first_segment = share.segments.begin;
      }
    }
    if (thread_index() != 0) return;
    seam.last_total = shares.total.value;
    seam.ends = shares.total.heads;
  }

  CASK_DEVICE static Index own_warp() { return Index{blockIdx.x} * warps + warp_index(); }
  CASK_DEVICE static Index all_warps() { return Index{gridDim.x} * warps; }

  CASK_DEVICE void finish(Index segment, const Value& total) const {
    fold.finish(segment, total, {bounds[segment], bounds[segment + 1]});
  }

  [[nodiscard]] CASK_DEVICE bool all_short(Index segments) const {
    bool is_long = false;
    CASK_UNROLL
    for (int k = thread_index(); k < Tuning::few_segments; k += threads) {
      if (k < segments) is_long |= static_cast<std::uint64_t>(bounds[k + 1] - bounds[k]) > Tuning::short_segment;
    }
    return __syncthreads_count(is_long) == 0;
  }

  CASK_DEVICE void reduce_one_each(Index segments) const {
    if (own_warp() >= segments) return;
    const Span span{bounds[own_warp()], bounds[own_warp() + 1]};
    WarpFold<item_t<In>, Fold, Tuning::lane_items> sum(fold);
    using Layout = typename decltype(sum)::Layout;
    const auto& items = detail::from_segment(in, own_warp());
    CASK_NO_UNROLL
    for (Index origin = first_origin(span); origin < span.end; origin += Layout::items) {
      sum.add(items, Layout::within(span, origin));
    }
    const Value total = sum.total();
    if (lane_index() == 0) fold.finish(own_warp(), total, span);
  }

  /// The clamps matter only to offsets that are out of order: the share is then wrong, but within the items, and short.
  [[nodiscard]] CASK_DEVICE Share find_share(Index segments, Span items, Span steps) const {
    Span ending = bounds.ending_in(segments, items.begin, steps);
    ending.end = smaller(ending.end, ending.begin + (steps.end - steps.begin));
    const Index begin = clamped(items.begin + steps.begin - ending.begin, items.begin, items.end);
    return {{begin, clamped(items.begin + steps.end - ending.end, begin, items.end)}, ending};
  }

  CASK_DEVICE void join_seams(int blocks, Index segments, Shared& shared) const {
    const Runs runs{fold.monoid};
    const int each = divide_up(blocks, threads), first = thread_index() * each, last = smaller(first + each, blocks);
    typename Runs::Value total = Runs::identity();
    for (int block = first; block < last; ++block) total = runs(total, seams[block].last());

    typename Runs::Value before = detail::block_scan<warps>(runs, total, shared.warp_totals.items).before;
    for (int block = first; block < last; ++block) {
      const Seam seam = seams[block];
      if (seam.ends != 0 && block > 0 && static_cast<Word>(seam.first_segment) < static_cast<Word>(segments)) {
        finish(seam.first_segment, fold.monoid(before.value, seam.first_total));
      }
      before = runs(before, seam.last());
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
