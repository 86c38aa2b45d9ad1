// Segmented reductions in one launch. Think of a path that takes each item and, after the last of a segment, that
// segment's end. Warps get equal shares of it, so the cost does not depend on the segments' shape, empty ones included.
// A segment that spans shares is finished by its block or, failing that, by the last block to arrive, always in order.
#pragma once

#include <cask/detail/segment/walk.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <std::size_t ItemBytes, std::size_t ValueBytes>
struct SegmentTuning {
  static constexpr int threads = ValueBytes <= 128 ? 256 : ValueBytes <= 512 ? 64 : 32;
  static constexpr int blocks_per_multiprocessor = ValueBytes <= 4 ? 4 : ValueBytes <= 8 ? 3 : 2;
  static constexpr int lane_items = items_within(64, larger(ItemBytes, ValueBytes / 2));
  static constexpr int least_share = lane_items * warp_size;  // in steps of the path
  static constexpr int most_blocks = 1024;
  // Up to this many segments, none longer than this, each goes to one warp, and warps need not meet.
  static constexpr int few_segments = 4 * threads;
  static constexpr int short_segment = 4 * least_share;
};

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
    typename Runs::Value last;  // the items after its last end, and whether there is an end
    Value first_total;          // the items before its first end
    Index first_segment;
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

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index segments = read_count(count);
    const Span items = items_of(bounds, segments);
    if (segments <= smaller<Index>(Tuning::few_segments, all_warps()) && all_short(segments)) {
      return reduce_one_each(segments);
    }

    const Index steps = items.end - items.begin + segments;
    const Index share_steps = larger<Index>(divide_up(steps, all_warps()), Tuning::least_share);
    const int blocks = static_cast<int>(divide_up(steps, share_steps * warps));
    if (static_cast<int>(blockIdx.x) >= blocks) return;

    const Share share = find_share(
        segments, items, {smaller(steps, own_warp() * share_steps), smaller(steps, (own_warp() + 1) * share_steps)});
    typename Walk::Shared& own = shared.walks[warp_index()];
    const bool closes = share.segments.end > share.segments.begin;
    const Value open = Walk(in, bounds, fold, share, own).run();

    const auto shares =
        scan_warp_totals<warps>(Runs{fold.monoid}, typename Runs::Value{open, closes}, shared.warp_totals.items);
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
    if (blocks == 1) return;
    if (thread_index() == 0) seam.last = shares.total;
    __syncthreads();
    if (is_last_block(control, blocks)) join_seams(blocks, shared);
  }

 private:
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
    CASK_NO_UNROLL
    for (Index origin = first_origin(span); origin < span.end; origin += Layout::items) {
      sum.add(in, Layout::within(span, origin));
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

  CASK_DEVICE void join_seams(int blocks, Shared& shared) const {
    const Runs runs{fold.monoid};
    const int each = divide_up(blocks, threads), first = thread_index() * each, last = smaller(first + each, blocks);
    typename Runs::Value total = Runs::identity();
    for (int block = first; block < last; ++block) total = runs(total, seams[block].last);

    typename Runs::Value before = block_scan<warps>(runs, total, shared.warp_totals.items).before;
    for (int block = first; block < last; ++block) {
      const Seam seam = seams[block];
      if (seam.last.heads && block > 0) finish(seam.first_segment, fold.monoid(before.value, seam.first_total));
      before = runs(before, seam.last);
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
