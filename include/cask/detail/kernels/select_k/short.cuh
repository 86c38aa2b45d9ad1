// Ranks and top-k of segments that a warp can deal with alone. Longer ones are listed for later launches.
#pragma once

#include <cask/detail/kernels/select_k/goals.cuh>
#include <cask/detail/kernels/sort/network.cuh>
#include <cask/detail/kernels/sort/short/batches.cuh>
#include <cask/detail/simt/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Groups of lanes each sort a segment's codes, without positions, which takes a third of the instructions. Where a
/// position is wanted, they then count their way to it among the equal codes.
template <class Order, class Spans>
struct ShortRanksKernel {
  using Code = typename Order::Code;
  using Batches = SegmentBatches<Spans>;
  static constexpr int threads = Batches::threads, blocks_per_multiprocessor = 6;
  static constexpr int n = 64 / sizeof(Code), longest = n * warp_size;

  struct Shared {
    Code sorted[threads * (n + 1)];  // a spare place for each lane keeps them in different banks
  };

  AtRanks<Order> goal;
  Batches batches;

  CASK_DEVICE void operator()(Shared& shared) const {
    batches.template in_groups<n>([&](const Piece& piece, int shift) CASK_INLINE { answer(piece, shift, shared); });
  }

 private:
  CASK_DEVICE void answer(const Piece& piece, int shift, Shared& shared) const {
    const int lanes = 1 << shift, member = lane_index() & (lanes - 1), length = static_cast<int>(piece.length);
    const auto* const keys = goal.items + piece.begin + member;
    Array<Code, n> codes, own;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) codes[i] = member + (i << shift) < length ? keys[i << shift] : 0;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      const Code code = goal.key_order.code(static_cast<typename Order::Key>(codes[i]));
      own[i] = codes[i] = member + (i << shift) < length ? code : ~Code{0};
    }
    sort_in_lanes(own, lanes);
    __syncwarp(all_lanes);
    CASK_UNROLL
    for (int i = 0; i < n; ++i) shared.sorted[thread_index() * (n + 1) + i] = own[i];
    __syncwarp(all_lanes);
    const Code* const sorted = shared.sorted + (thread_index() - member) * (n + 1);
    const auto code_at = [&](int rank) { return sorted[rank + static_cast<unsigned>(rank) / n]; };

    if (goal.wants_next()) {
      for (int query = member; query < goal.queries && length > 0; query += lanes) {
        const auto rank = static_cast<int>(goal.rank(length, query));
        if (rank < 0) continue;
        goal.note(piece.segment * goal.queries + query, code_at(rank), 0, code_at(smaller(rank + 1, length - 1)),
                  code_at(length - 1));
      }
      return;
    }
    const auto rank = static_cast<int>(larger<Index>(goal.rank(length, 0), -1));
    const Code code = code_at(larger(rank, 0));
    int skipped = 0;  // equal codes that come before it
    if (rank > 0 && code_at(rank - 1) == code)
      skipped = rank - detail::first_failing(0, rank - 1, [&](int other) { return code_at(other) < code; });
    unsigned equal = 0;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) equal |= codes[i] == code ? 1U << i : 0;
    int position = -1;
    if (ballot(skipped > 0) == 0) {
      position = equal == 0 ? longest : member + (lowest_bit(equal) << shift);
      for (int distance = 1; distance < lanes; distance *= 2)
        position = smaller(position, detail::shuffle_xor(position, distance));
      if (member != 0) position = -1;
    } else {
      const unsigned group = all_lanes >> (warp_size - lanes) << (lane_index() - member);
      CASK_NO_UNROLL
      for (int i = 0; i < n; ++i) {
        const bool is_equal = (equal >> i & 1U) != 0;
        const unsigned votes = ballot(is_equal) & group;
        if (is_equal && __popc(votes & lanes_below(lane_index())) == skipped) position = member + (i << shift);
        skipped -= __popc(votes);
      }
    }
    if (rank >= 0 && position >= 0) goal.note(piece.segment, code, position, 0, 0);
  }
};

/// For k up to 32. Each lane knows the least of its keys that is not yet taken. The least of those is next, and the
/// whole warp then finds its successor among that lane's keys, in the cache.
template <class Columns, class Spans>
struct ShortTopKKernel {
  using Order = typename Columns::Order;
  using Entry = typename Order::Entry;
  using Code = typename Order::Code;
  using Batches = SegmentBatches<Spans>;
  using Shared = None;
  static constexpr int threads = Batches::threads, blocks_per_multiprocessor = 12;
  static constexpr int largest_k = warp_size;

  Columns columns;
  Batches batches;

  CASK_DEVICE void operator()(Shared&) const {
    batches.each([&](Index first_segment, Index begin, int length) CASK_INLINE {
      for (unsigned left = ballot(length > 0); left != 0; left &= left - 1) {
        const int owner = first_lane(left);
        select({detail::shuffle_from(begin, owner), detail::shuffle_from(length, owner), first_segment + owner, 0});
      }
    });
  }

 private:
  CASK_DEVICE static Entry least_in_warp(const Entry& own) {
    const Code code = warp_least(own.code());
    return Entry::of(code, warp_least(own.code() == code ? own.position : ~0U));
  }

  CASK_DEVICE void select(const Piece& piece) const {
    const auto* const keys = columns.keys + piece.begin;
    const auto length = static_cast<unsigned>(piece.length);
    Entry least = Order::last_entry();
    constexpr int batch = 8;
    CASK_NO_UNROLL
    for (unsigned first = lane_index(); first < length; first += batch * warp_size) {
      Array<typename Order::Key, batch> own;
      CASK_UNROLL
      for (int i = 0; i < batch; ++i) own[i] = first + i * warp_size < length ? keys[first + i * warp_size] : 0;
      if (first < warp_size) least.position = first;
      CASK_UNROLL
      for (int i = 0; i < batch; ++i) {
        const Entry entry = columns.order.entry(own[i], first + i * warp_size);
        if (entry.position < length && entry.code() < least.code()) least = entry;
      }
    }

    Ranked<Entry, 1> own{{}, {-1}};
    own.entries[0] = least;
    const auto slots = static_cast<int>(columns.slots(piece));
    CASK_NO_UNROLL
    for (int rank = 0;; ++rank) {
      const Entry taken = least_in_warp(least);
      if (rank == lane_index() && taken.position < length) {  // only keys that change can run out
        own.entries[0] = taken;
        own.ranks[0] = rank;
      }
      if (rank + 1 == slots) break;
      const unsigned owner = taken.position % warp_size;
      Entry next = Order::last_entry();
      CASK_NO_UNROLL
      for (unsigned position = owner + lane_index() * warp_size; position < length; position += warp_size * warp_size) {
        const Entry entry = columns.order.entry(keys[position], position);
        if (taken < entry && entry < next) next = entry;
      }
      next = least_in_warp(next);
      if (static_cast<unsigned>(lane_index()) == owner) least = next;
    }
    detail::emit(columns, piece, 0, own, [] { __syncwarp(all_lanes); });
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
