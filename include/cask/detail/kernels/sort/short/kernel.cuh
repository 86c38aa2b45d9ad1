// The first launch of a segmented sort. A warp takes a batch of segments. It lists the long ones for later launches,
// and sorts the others in registers, several at a time, each with as many lanes as the longest of them needs.
#pragma once

#include <cask/detail/kernels/sort/network.cuh>
#include <cask/detail/kernels/sort/short/batches.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr int longest_short_segment = short_sort_items * warp_size;

/// `Bare` sorts the codes alone, which is enough if they keep all bits, all are wanted, and there are no values.
template <class Columns, class Spans, bool Bare>
struct ShortSortKernel {
  using Order = typename Columns::Order;
  using Item = std::conditional_t<Bare, typename Order::Code, typename Order::Entry>;
  using Batches = SegmentBatches<Spans>;
  static constexpr int threads = Batches::threads, n = short_sort_items;
  static constexpr int blocks_per_multiprocessor = sizeof(Item) <= 4 ? 10 : sizeof(Item) <= 8 ? 8 : 6;

  struct WarpShared {
    Array<Item, warp_size*(n + 1)> sorted;  // a spare place for each lane keeps them in different banks
    int owners[warp_size];
  };
  struct Shared {
    WarpShared of_warp[Batches::warps];
  };

  Columns columns;
  Batches batches;

  CASK_DEVICE void operator()(Shared& shared) const {
    batches.each([&](Index first_segment, Index begin, int length)
                     CASK_INLINE { sort_batch(begin, length, first_segment, shared.of_warp[warp_index()]); });
  }

 private:
  CASK_DEVICE void sort_batch(Index begin, int length, Index first_segment, WarpShared& shared) const {
    const int lane = lane_index();
    for (;;) {
      const int longest = static_cast<int>(~warp_least(~static_cast<unsigned>(length)));
      if (longest == 0) return;
      if (longest <= n / 2) return sort_group<n / 2, true>({begin, length, first_segment + lane, 0}, 0, shared);
      const int shift = 32 - __clz((longest - 1) / n), lanes = 1 << shift;

      // Those that need this many lanes go first, and shorter ones fill the round.
      const unsigned large = ballot(length > lanes * n / 2), small = ballot(length > 0) & ~large;
      const int group = (large >> lane & 1U) != 0 ? __popc(large & lanes_below(lane))
                                                  : __popc(large) + __popc(small & lanes_below(lane));
      const bool chosen = length > 0 && group < warp_size >> shift;
      if (chosen) shared.owners[group] = lane;
      __syncwarp(all_lanes);
      const bool has_segment = lane >> shift < __popc(ballot(chosen));
      const int owner = has_segment ? shared.owners[lane >> shift] : 0,
                owner_length = detail::shuffle_from(length, owner);
      sort_group<n, false>(
          {detail::shuffle_from(begin, owner), has_segment ? owner_length : 0, first_segment + owner, 0}, shift,
          shared);
      if (chosen) length = 0;
    }
  }

  /// With 2^shift lanes of `Items` each; `Alone` says that it is one lane.
  template <int Items, bool Alone>
  CASK_DEVICE void sort_group(const Piece& piece, int shift, [[maybe_unused]] WarpShared& shared) const {
    const int lanes = 1 << shift, member = lane_index() & (lanes - 1), length = static_cast<int>(piece.length);
    const auto* const keys = columns.keys + piece.begin + member;
    Array<Item, Items> own;
    CASK_UNROLL
    for (int i = 0; i < Items; ++i) {
      const int position = member + (i << shift);
      own[i] = item_of(position < length ? columns.order.entry(keys[i << shift], position) : Order::last_entry());
    }
    sort_in_lanes(own, lanes);

    // Neighbouring lanes take neighbouring ranks, for the sake of the writes.
    if constexpr (!Alone) {
      CASK_UNROLL
      for (int i = 0; i < n; ++i) shared.sorted[lane_index() * (n + 1) + i] = own[i];
      __syncwarp(all_lanes);
      CASK_UNROLL
      for (int i = 0; i < n; ++i) {
        const auto rank = static_cast<unsigned>(member + (i << shift));
        own[i] = shared.sorted[(lane_index() - member) * (n + 1) + static_cast<int>(rank + rank / n)];
      }
    }
    if constexpr (Bare) {
      CASK_UNROLL
      for (int i = 0; i < Items; ++i) {
        const auto key = static_cast<typename Order::Key>(own[i] ^ columns.order.flip);
        if (member + (i << shift) < length) detail::write(columns.out_keys, piece.begin + member + (i << shift), key);
      }
      __syncwarp(all_lanes);
    } else {
      Ranked<Item, Items> ranked{own, {}};
      CASK_UNROLL
      for (int i = 0; i < Items; ++i) ranked.ranks[i] = member + (i << shift);
      detail::emit(columns, piece, 0, ranked, [] { __syncwarp(all_lanes); });
    }
  }

  CASK_DEVICE static Item item_of(const typename Order::Entry& entry) {
    if constexpr (Bare) {
      return entry.code();
    } else {
      return entry;
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
