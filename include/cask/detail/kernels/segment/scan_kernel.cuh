// Segmented scans in which each block takes a share of the path. Blocks with whole segments finish in the first launch.
// Where segments are cut, that one only folds what each block has of its last segment, and a second scans.
#pragma once

#include <cask/detail/kernels/segment/crew_scan.cuh>
#include <cask/detail/kernels/segment/walk.cuh>
#include <cask/detail/simt/block.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The `fold` has the operator, the output and, unless the scan is `Inclusive`, the init.
template <bool Inclusive, class In, class Path, class Fold>
struct SegmentScanKernel {
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  using T = typename Monoid::Item;
  using Carry = LongRun<Monoid>;
  using Wide = typename Carry::Value;
  using Tuning = SegmentScanTuning<In, Monoid>;
  using Walk = SegmentWalk<In, Path, Tuning>;
  static constexpr int threads = Tuning::threads;
  static constexpr int blocks_per_multiprocessor = Tuning::blocks_per_multiprocessor;
  static constexpr int warps = threads / warp_size;

  /// What a block of the first launch leaves for the second.
  struct Seam {
    Share share;
    Wide last_total;
  };

  struct Shared {
    typename Walk::Shared walk;
    Index distances[warps][warp_size];
    Array<Value, warps> warp_totals[2];  // rounds take turns, so that one barrier serves
    Array<Wide, warps> wide_totals;
  };

  In in;
  Path path;
  Fold fold;
  Extent count;
  Seam* seams;
  bool is_second = false;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    Walk walk(in, path, shared.walk);
    const Share& share = walk.share();
    Wide carried = Carry::Monoid::identity();
    int turn = 0;
    if (is_second) {
      if (!seams[blockIdx.x].share.has_cuts() || seams[blockIdx.x].share.segments == 0) return;
      walk.take_share(seams[blockIdx.x].share);
      carried = total_before(share.from.segment, shared);
    } else {
      const Index segments = read_count_for_block(count, &shared);
      walk.find_share(segments, shifts);
      if (thread_index() == threads - 1) seams[blockIdx.x].share = share;
      if (share.has_cuts()) {
        const Index last = share.to.segment;
        const Span open = read_for_block(
            shared.distances, [&] { return last < segments ? share.part_of(last, path.spans(last)) : Span{0, 0}; });
        const Wide total = pass_over<false>(open, carried, turn, shared);
        if (thread_index() == 0) seams[blockIdx.x].last_total = total;
        return;
      }
    }

    const auto before = [&](Index segment) {
      return detail::either(segment == share.from.segment, carried, Carry::Monoid::identity());
    };
    walk.run(
        [&](Index, Index begin, int length) {
          detail::scan_end_to_end<Inclusive>(in, fold, begin, length, from_init(Monoid::identity()),
                                             shared.distances[warp_index()]);
        },
        [&](Index segment, Index begin, int length, int bits) {
          write(begin, length, bits, Carry::narrow(before(segment)));
        },
        [&](Index segment, Span span) { static_cast<void>(pass_over<true>(span, before(segment), turn, shared)); });
  }

 private:
  /// What the blocks before this one have of `segment`.
  [[nodiscard]] CASK_DEVICE Wide total_before(Index segment, Shared& shared) const {
    const auto monoid = Carry::monoid(fold.monoid);
    const int blocks = static_cast<int>(blockIdx.x), each = divide_up(blocks, threads);
    Wide total = Carry::Monoid::identity();
    for (int block = thread_index() * each; block < smaller((thread_index() + 1) * each, blocks); ++block) {
      if (seams[block].share.to.segment == segment) total = monoid(total, seams[block].last_total);
    }
    return detail::reduce_warp_totals<warps>(monoid, detail::warp_reduce(monoid, total), shared.wide_totals.items);
  }

  /// The block's way through a long segment. In each round a warp reads its piece twice, the second time from the
  /// cache.
  template <bool Writes>
  [[nodiscard]] CASK_DEVICE Wide pass_over(Span span, Wide carried, int& turn, Shared& shared) const {
    constexpr int piece = warp_size * Tuning::lane_items * (Writes ? 1 : 4), round = warps * piece;
    const auto wide = Carry::monoid(fold.monoid);
    CASK_NO_UNROLL
    for (Index origin = first_origin(span); origin < span.end; origin += round) {
      if (thread_index() == 0 && origin + round < span.end && Writes)
        detail::prefetch_items(in, origin + round, static_cast<int>(smaller<Index>(span.end - origin - round, round)));
      const Index begin = larger(origin + warp_index() * piece, span.begin);
      const int length =
          static_cast<int>(clamped<Index>(smaller(origin + (warp_index() + 1) * piece, span.end) - begin, 0, piece));
      const Value total = detail::reduce_in_crew<Tuning::units>(in, fold, begin, length, warp_bits);
      const Scanned<Value> pieces =
          detail::scan_warp_totals<warps>(fold.monoid, total, shared.warp_totals[turn ^= 1].items);
      if constexpr (Writes) write(begin, length, warp_bits, Carry::narrow(wide(carried, Carry::widen(pieces.before))));
      carried = wide(carried, Carry::widen(pieces.total));
    }
    return carried;
  }

  [[nodiscard]] CASK_DEVICE Value from_init(const Value& total) const {
    if constexpr (Inclusive) {
      return total;
    } else {
      return fold.monoid(Monoid::lift(detail::read_init<T>(fold.init)), total);
    }
  }

  CASK_DEVICE void write(Index begin, int length, int bits, const Value& before) const {
    detail::scan_in_crew<Inclusive, Tuning::units>(in, fold, begin, length, bits, from_init(before));
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
