// The first launch of a segmented sort. A warp takes a batch of segments. It lists the long ones for later launches,
// and sorts the others in registers, several at a time, each with as many lanes as the longest of them needs.
#pragma once

#include <cask/detail/sort/columns.cuh>
#include <cask/detail/sort/network.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The pieces of more items than the class before holds, and of at most `longest`.
struct LengthClass {
  Index longest = 0;
  Pieces pieces;
};

struct LongSegments {
  static constexpr int classes = 3;  // two for one block, and the rest

  LengthClass by_length[classes];
  int tile_items = 1;
  Index most_tiles = 0;
  unsigned* piece_of_tile = nullptr;

  /// Lists this lane's piece if it is longer than `shortest`. A whole warp calls it. The lists have room for all,
  /// unless segments overlap; then some are dropped.
  CASK_DEVICE void add(Piece piece, Index shortest) const {
    Index number = 0, tiles = 0;
    CASK_UNROLL
    for (int i = 0; i < classes; ++i) {
      const Pieces& pieces = by_length[i].pieces;
      const bool belongs = piece.length > shortest && piece.length <= by_length[i].longest;
      shortest = larger(shortest, by_length[i].longest);
      if (!belongs) continue;
      constexpr Word count_limit = Word{1} << Pieces::count_bits;
      if (i < classes - 1) {
        number = static_cast<Index>(atomicAdd(pieces.listed, Word{1}));
      } else if (static_cast<Index>(load_relaxed(pieces.listed) % count_limit) < pieces.count.capacity) {
        tiles = divide_up<Index>(piece.length, tile_items);
        const Word earlier = atomicAdd(pieces.listed, tiles * count_limit + 1);
        number = static_cast<Index>(earlier % count_limit);
        piece.first_tile = static_cast<Index>(earlier / count_limit);
        if (piece.first_tile + tiles > most_tiles) piece.length = 0;
      } else {
        continue;
      }
      if (number < pieces.count.capacity) pieces.list[number] = piece;
    }
    for (unsigned lanes = ballot(tiles > 0); lanes != 0; lanes &= lanes - 1) {
      const int lane = first_lane(lanes);
      const Index first = shuffle_from(piece.first_tile, lane),
                  last = smaller(first + shuffle_from(tiles, lane), most_tiles);
      const auto owner = static_cast<unsigned>(shuffle_from(number, lane));
      for (Index tile = first + lane_index(); tile < last; tile += warp_size) piece_of_tile[tile] = owner;
    }
  }
};

constexpr int short_sort_items = 8;  // for each lane
constexpr int longest_short_segment = short_sort_items * warp_size;

/// `Bare` sorts the codes alone, which is enough if they keep all bits and there are no values.
template <class Columns, class Spans, bool Bare>
struct ShortSortKernel {
  using Order = typename Columns::Order;
  using Item = std::conditional_t<Bare, typename Order::Code, typename Order::Entry>;
  static constexpr int threads = 128, warps = threads / warp_size, n = short_sort_items;
  static constexpr int blocks_per_multiprocessor = sizeof(Item) <= 4 ? 10 : sizeof(Item) <= 8 ? 8 : 6;

  struct WarpShared {
    Array<Item, warp_size*(n + 1)> sorted;  // a spare place for each lane keeps them in different banks
    int owners[warp_size];
  };
  struct Shared {
    WarpShared of_warp[warps];
  };

  Columns columns;
  Spans spans;
  Extent count;
  Extent array;
  int batch;  // segments for each warp
  LongSegments long_segments;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index segments = read_count(count), step = Index{gridDim.x} * warps * batch;
    for (Index first = (Index{blockIdx.x} * warps + warp_index()) * batch; first < segments; first += step) {
      Piece own{0, 0, first + lane_index(), 0};
      if (lane_index() < batch && own.segment < segments) {
        const Span span = clipped(spans(own.segment), read_count(array));
        own.begin = span.begin;
        own.length = span.end - span.begin;
      }
      if (ballot(own.length > longest_short_segment) != 0) long_segments.add(own, longest_short_segment);
      sort_batch(own.begin, own.length > longest_short_segment ? 0 : static_cast<int>(own.length), first,
                 shared.of_warp[warp_index()]);
    }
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
      const int owner = has_segment ? shared.owners[lane >> shift] : 0, owner_length = shuffle_from(length, owner);
      sort_group<n, false>({shuffle_from(begin, owner), has_segment ? owner_length : 0, first_segment + owner, 0},
                           shift, shared);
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
        if (member + (i << shift) < length) write(columns.out_keys, piece.begin + member + (i << shift), key);
      }
      __syncwarp(all_lanes);
    } else {
      Ranked<Item, Items> ranked{own, {}};
      CASK_UNROLL
      for (int i = 0; i < Items; ++i) ranked.ranks[i] = member + (i << shift);
      emit(columns, piece, 0, ranked, [] { __syncwarp(all_lanes); });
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
