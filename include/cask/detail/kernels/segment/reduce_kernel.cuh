// Segmented reductions of any shape. A segment that spans blocks is finished by the last of all to arrive, in order.
#pragma once

#include <cask/detail/kernels/segment/walk.cuh>
#include <cask/detail/simt/block.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Path, class Fold>
struct SegmentReduceKernel {
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  using Runs = Segmented<Monoid>;
  using Tuning = SegmentTuning<In, Monoid>;
  using Walk = SegmentWalk<In, Path, Tuning>;
  static constexpr int threads = Tuning::threads;
  static constexpr int blocks_per_multiprocessor = Tuning::blocks_per_multiprocessor;
  static constexpr int warps = threads / warp_size;

  /// What a block leaves open at its two ends.
  struct Seam {
    Value first_total;    // the items before its first end
    Value last_total;     // the items after its last end
    Index first_segment;  // negative if it has no end

    [[nodiscard]] CASK_DEVICE typename Runs::Value last() const { return {last_total, first_segment >= 0}; }
  };

  struct Shared {
    typename Walk::Shared walk;
    Array<typename Runs::Value, warps> warp_totals;
    Array<Value, warps> of_stretches[2];  // segments take turns, so that one barrier serves
  };

  In in;
  Path path;
  Fold fold;
  Extent count;
  Control* control;
  Seam* seams;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index segments = read_count_for_block(count, &shared);
    Walk walk(in, path, shared.walk);
    walk.find_share(segments, shifts, [] { return blockIdx.x; });
    const Share& share = walk.share();
    const bool has_cuts = share.has_cuts();
    if (thread_index() == threads - 1 && !has_cuts) arrive_unseen();
    if (thread_index() == 0 && has_cuts)
      seams[blockIdx.x].first_segment = share.to.segment > share.from.segment ? share.from.segment : -1;

    const auto put = [&](Index segment, const Value& total, Span span) {
      if (has_cuts && segment == share.to.segment) {
        seams[blockIdx.x].last_total = total;
      } else if (has_cuts && segment == share.from.segment) {
        seams[blockIdx.x].first_total = total;
      } else {
        fold.finish(segment, total, span);
      }
    };
    int turn = 0;
    walk.run(
        [&](Index segment, Index begin, int length) {
          const Value total = detail::reduce_in_crew<Tuning::units>(in, fold, begin, length, 0);
          if (segment >= 0) fold.finish(segment, total, {begin, begin + length});
        },
        [&](Index segment, Index begin, int length, int bits) {
          const Value total = detail::reduce_in_crew<Tuning::units>(in, fold, begin, length, bits);
          if (segment >= 0 && (lane_index() & ((1 << bits) - 1)) == 0) put(segment, total, {begin, begin + length});
        },
        [&](Index segment, Span span) {
          const Value total = reduce_in_block(span, shared.of_stretches[turn ^= 1]);
          if (thread_index() == 0) put(segment, total, span);
        });
    if (!has_cuts) return;
    __syncthreads();
    if (is_last_block(control, gridDim.x)) join_seams(share.meeting, segments, shared);
  }

 private:
  /// Every block arrives, also where it sees no need: if the offsets change under the call, blocks differ on that, and
  /// the counter must still come back to 0 for the next call.
  CASK_DEVICE void arrive_unseen() const { atomicInc(control->arrivals, gridDim.x - 1); }

  [[nodiscard]] CASK_DEVICE Value reduce_in_block(Span span, Array<Value, warps>& totals) const {
    Value total = Monoid::identity();
    CASK_NO_UNROLL
    for (Span own = stretch_of<unit_width<In>>(span, warp_index(), log2_of(warps)); own.begin < own.end;
         own.begin += longest_parted) {
      const int length = static_cast<int>(smaller<Index>(own.end - own.begin, longest_parted));
      total = fold.monoid(total, detail::reduce_in_crew<Tuning::units>(in, fold, own.begin, length, warp_bits));
    }
    return detail::reduce_warp_totals<warps>(fold.monoid, total, totals.items);
  }

  /// The last block has no items after its last end, and so has written no total of them.
  CASK_DEVICE void join_seams(int blocks, Index segments, Shared& shared) const {
    const Runs runs{fold.monoid};
    const int each = divide_up(blocks, threads), first = thread_index() * each, last = smaller(first + each, blocks);
    typename Runs::Value total = Runs::identity();
    for (int block = first; block < smaller(last, blocks - 1); ++block) total = runs(total, seams[block].last());

    typename Runs::Value before = detail::block_scan<warps>(runs, total, shared.warp_totals.items).before;
    CASK_NO_UNROLL
    for (int block = first; block < last; ++block) {
      const Seam& seam = seams[block];
      const Index segment = seam.first_segment;
      if (static_cast<Word>(segment) < static_cast<Word>(segments))
        fold.finish(segment, fold.monoid(before.value, seam.first_total), path.spans(segment));
      if (block < blocks - 1) before = runs(before, seam.last());
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
