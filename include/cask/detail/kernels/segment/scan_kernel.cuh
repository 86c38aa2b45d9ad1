// Segmented scans in which each block takes a share of the path. Where segments are cut, tickets hand out the shares. A
// block then folds what it has of its last segment, looks back for what others have of its first, and scans.
#pragma once

#include <cask/detail/kernels/chain/look_back.cuh>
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

  using Seams = Segmented<typename Carry::Monoid>;
  using States = TileStates<typename Seams::Value>;

  struct Shared {
    typename Walk::Shared walk;
    Index distances[warps][warp_size];
    Array<Value, warps> warp_totals[2];  // rounds take turns, so that one barrier serves
    typename LookBack<Seams>::Shared look_back;
    Array<Wide, 1> carried;
    Ticket ticket;
  };

  In in;
  Path path;
  Fold fold;
  Extent count;
  States states;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    Walk walk(in, path, shared.walk);
    const Share& share = walk.share();
    const Index segments = read_count_for_block(count, &shared);
    bool has_ticket = false;
    walk.find_share(segments, shifts, [&] {
      if (thread_index() == 0) shared.ticket = states.take_ticket();
      has_ticket = true;
      __syncthreads();
      return shared.ticket.tile;
    });
    if (thread_index() == threads - 1) leave();
    int turn = 0;
    const Wide carried = has_ticket ? join_seams(share, segments, turn, shared) : Carry::Monoid::identity();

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
  /// The last block ends the epoch. If the ranges change under the call, only some blocks may have taken tickets.
  CASK_DEVICE void leave() const {
    if (!arrive(states.control->arrivals, gridDim.x)) return;
    if (const Ticket next = states.next_ticket(); next.tile > 0) states.end_epoch(next.epoch, next.tile);
  }

  /// Returns what the blocks before this one have of its first segment.
  [[nodiscard]] CASK_DEVICE Wide join_seams(const Share& share, Index segments, int& turn, Shared& shared) const {
    const Index last = share.to.segment;
    const Span open = read_for_block(
        shared.distances, [&] { return last < segments ? share.part_of(last, path.spans(last)) : Span{0, 0}; });
    const typename Seams::Value seam{pass_over<false>(open, Carry::Monoid::identity(), turn, shared),
                                     last > share.from.segment || last >= segments};
    if (thread_index() == 0) LookBack<Seams>::announce(states, shared.ticket, false, seam);
    // No later block looks past a head.
    if (share.from.segment >= segments && seam.heads) return seam.value;
    if (warp_index() == 0) {
      __syncwarp(all_lanes);
      const auto before = LookBack<Seams>::run({Carry::monoid(fold.monoid)}, states, shared.ticket, false, false, seam,
                                               shared.look_back);
      if (lane_index() == 0) shared.carried[0] = before.value;
    }
    __syncthreads();
    return shared.carried[0];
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
