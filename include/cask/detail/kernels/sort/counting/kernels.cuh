// CountingSort into at most 256 buckets, in two launches and with no look-back: each block counts its stretch of the
// keys, and then adds up the counts of all to learn where its own go.
#pragma once

#include <cask/detail/kernels/sort/counting/ranks.cuh>
#include <cask/detail/simt/counters.cuh>

#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A key's bucket, or `buckets` for one that is left out.
template <class Keys>
struct BucketOf {
  Keys keys;
  Index buckets;

  CASK_DEVICE Index operator()(Index i) const {
    return static_cast<Index>(
        smaller(detail::convert<std::uint64_t>(detail::read(keys, i)), static_cast<std::uint64_t>(buckets)));
  }
};

struct Stretches {
  static constexpr int threads = 1024, rows = 4;
  static constexpr int at_once = 128;  // blocks
  using Ranks = DigitRanks<threads, rows>;

  Extent count;      // below 2^32
  unsigned* counts;  // [block][bucket]

  /// This block's items, in whole tiles.
  [[nodiscard]] CASK_DEVICE Span own(Index all) const {
    const auto n = static_cast<unsigned>(all);
    const Index items = Index{divide_up(divide_up<unsigned>(n, Ranks::tile_items), gridDim.x)} * Ranks::tile_items;
    return {smaller<Index>(blockIdx.x * items, n), smaller<Index>((blockIdx.x + 1) * items, n)};
  }
};

template <class Keys>
struct CountBucketsKernel {
  static constexpr int threads = Stretches::threads, blocks_per_multiprocessor = 1;
  static constexpr int copies = 4;
  using Shared = Array<unsigned, digit_values * copies>;

  BucketOf<Keys> bucket_of;
  Stretches stretches;

  CASK_DEVICE void operator()(Shared& shared) const {
    const SharedCounters<threads> counters(shared.items, digit_values, copies);
    const Span span = stretches.own(read_count(stretches.count));
    for (Index first = span.begin + thread_index(); first < span.end; first += Index{8} * threads) {
      int buckets[8];
      CASK_UNROLL
      for (int i = 0; i < 8; ++i) {
        const Index index = first + Index{i} * threads;
        buckets[i] = static_cast<int>(index < span.end ? bucket_of(index) : bucket_of.buckets);
      }
      CASK_UNROLL
      for (const int bucket : buckets) {
        if (bucket < bucket_of.buckets) counters.add(bucket);
      }
    }
    __syncthreads();
    if (thread_index() < digit_values)
      stretches.counts[blockIdx.x * digit_values + thread_index()] = counters.total(thread_index());
  }
};

template <class Keys, class OutIndices, class OutOffsets>
struct PlaceBucketsKernel {
  using Ranks = Stretches::Ranks;
  static constexpr int threads = Stretches::threads, blocks_per_multiprocessor = 1, rows = Stretches::rows;

  struct Shared {
    typename Ranks::Shared ranks;
    unsigned totals[digit_values], next[digit_values];  // the second: where this block's next item of a bucket goes
    unsigned shifts[digit_values];                      // that, less the item's rank in the tile
    unsigned counted;                                   // the items that are not left out
    unsigned grouped[Ranks::tile_items];                // a bucket, and a place in the tile
  };

  BucketOf<Keys> bucket_of;
  Stretches stretches;
  OutIndices out_indices;
  OutOffsets out_offsets;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Span span = stretches.own(read_count_for_block(stretches.count, &shared));
    int buckets[rows];
    load(span, buckets);
    find_starts(shared);
    if constexpr (!is_discard<OutIndices>) {
      for (Index origin = span.begin; origin < span.end; origin += Ranks::tile_items) {
        int upcoming[rows];
        load({origin + Ranks::tile_items, span.end}, upcoming);
        place_tile(origin, buckets, shared);
        ::memcpy(buckets, upcoming, sizeof buckets);
      }
    }
  }

 private:
  /// -1 for a key that is left out.
  CASK_DEVICE void load(Span span, int* buckets) const {
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      const Index index = span.begin + Ranks::place(row),
                  bucket = index < span.end ? bucket_of(index) : bucket_of.buckets;
      buckets[row] = bucket < bucket_of.buckets ? static_cast<int>(bucket) : -1;
    }
  }

  CASK_DEVICE void find_starts(Shared& shared) const {
    const int t = thread_index(), bucket = t % digit_values;
    if (t < digit_values) shared.totals[t] = shared.next[t] = 0;
    unsigned total = 0, before = 0;
    for (unsigned first = t / digit_values; first < gridDim.x; first += Stretches::at_once) {
      CASK_UNROLL
      for (unsigned i = 0; i < Stretches::at_once; i += threads / digit_values) {
        const unsigned block = first + i,
                       count = block < gridDim.x ? stretches.counts[block * digit_values + bucket] : 0;
        total += count;
        before += block < blockIdx.x ? count : 0;
      }
    }
    __syncthreads();
    atomicAdd(&shared.totals[bucket], total);
    atomicAdd(&shared.next[bucket], before);
    __syncthreads();
    const unsigned start = detail::block_scan<threads / warp_size>(
                               Addition<unsigned>{}, t < digit_values ? shared.totals[t] : 0, shared.ranks.warp_totals)
                               .before;
    if (t < digit_values) shared.next[t] += start;
    if (t == digit_values) shared.counted = static_cast<unsigned>(smaller<Index>(start, stretches.count.capacity));
    if (blockIdx.x == 0 && t <= bucket_of.buckets) detail::write(out_offsets, t, start);
  }

  CASK_DEVICE void place_tile(Index origin, const int* buckets, Shared& shared) const {
    const int t = thread_index();
    Ranks ranks(
        shared.ranks, [&](int row) { return static_cast<unsigned>(buckets[row]) % digit_values; },
        [&](int row) { return ballot(buckets[row] >= 0); });
    const unsigned count = ranks.own_count();
    const Scanned<unsigned> starts =
        detail::block_scan<threads / warp_size>(Addition<unsigned>{}, count, shared.ranks.warp_totals);
    ranks.start_at(starts.before);
    if (t < digit_values) {
      shared.shifts[t] = shared.next[t] - starts.before;
      shared.next[t] += count;
    }
    __syncthreads();
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      ranks.settle(row);
      if (buckets[row] >= 0) shared.grouped[ranks.rank(row)] = buckets[row] << 16 | Ranks::place(row);
    }
    __syncthreads();
    for (unsigned slot = t; slot < starts.total; slot += threads) {
      // Keys that have changed since they were counted would run past the end.
      const unsigned target = shared.shifts[shared.grouped[slot] >> 16] + slot;
      if (target < shared.counted) detail::write(out_indices, target, origin + (shared.grouped[slot] & 0xffffU));
    }
  }
};

/// The end of a CountingSort into more buckets, which sorts: copies the indices of the keys that are not left out.
template <class Position, class OutIndices>
struct CopyGrouped {
  const unsigned* sorted;
  const Position* positions;
  Index buckets;
  OutIndices out_indices;

  CASK_DEVICE void operator()(Index i) const {
    if (static_cast<Index>(sorted[i]) < buckets) detail::write(out_indices, i, positions[i]);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
