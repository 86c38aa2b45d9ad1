// CountingSort into at most 256 buckets, in two launches and with no look-back: each block counts its stretch of the
// keys, and then adds up the counts of all to learn where its own go.
#pragma once

#include <cask/detail/simt/search.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/sort/digit_ranks.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A key's bucket, or `buckets` for one that is left out.
template <class Keys>
struct BucketOf {
  Keys keys;
  Index buckets;

  CASK_DEVICE Index operator()(Index i) const {
    return static_cast<Index>(smaller(static_cast<std::uint64_t>(read(keys, i)), static_cast<std::uint64_t>(buckets)));
  }
};

struct Stretches {
  static constexpr int threads = 1024, rows = 4, most = 128;
  using Ranks = DigitRanks<threads, rows>;

  Extent count;      // below 2^32
  unsigned* counts;  // [block][bucket]

  /// This block's items, in whole tiles.
  [[nodiscard]] CASK_DEVICE Span own() const {
    const auto n = static_cast<unsigned>(read_count(count));
    const Index items = Index{divide_up(divide_up<unsigned>(n, Ranks::tile_items), gridDim.x)} * Ranks::tile_items;
    return {smaller<Index>(blockIdx.x * items, n), smaller<Index>((blockIdx.x + 1) * items, n)};
  }
};

template <class Keys>
struct CountBucketsKernel {
  static constexpr int threads = Stretches::threads, blocks_per_multiprocessor = 1;
  using Shared = Array<unsigned, digit_values + 1>;

  BucketOf<Keys> bucket_of;
  Stretches stretches;

  CASK_DEVICE void operator()(Shared& counts) const {
    if (thread_index() <= digit_values) counts[thread_index()] = 0;
    __syncthreads();
    const Span span = stretches.own();
    for (Index first = span.begin + thread_index(); first < span.end; first += Index{8} * threads) {
      int buckets[8];
      CASK_UNROLL
      for (int i = 0; i < 8; ++i) {
        const Index index = first + Index{i} * threads;
        buckets[i] = static_cast<int>(index < span.end ? bucket_of(index) : bucket_of.buckets);
      }
      CASK_UNROLL
      for (const int bucket : buckets) {
        if (bucket < bucket_of.buckets) atomicAdd(&counts[bucket], 1U);
      }
    }
    __syncthreads();
    if (thread_index() < digit_values)
      stretches.counts[blockIdx.x * digit_values + thread_index()] = counts[thread_index()];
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
    unsigned grouped[Ranks::tile_items];                // a bucket, and a place in the tile
  };

  BucketOf<Keys> bucket_of;
  Stretches stretches;
  OutIndices out_indices;
  OutOffsets out_offsets;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Span span = stretches.own();
    int buckets[rows];
    load(span, buckets);
    find_starts(shared);
    for (Index origin = span.begin; origin < span.end; origin += Ranks::tile_items) {
      int upcoming[rows];
      load({origin + Ranks::tile_items, span.end}, upcoming);
      place_tile(origin, buckets, shared);
      memcpy(buckets, upcoming, sizeof buckets);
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
    CASK_UNROLL
    for (unsigned i = 0; i < Stretches::most / (threads / digit_values); ++i) {
      const unsigned block = i * (threads / digit_values) + t / digit_values;
      const unsigned count = block < gridDim.x ? stretches.counts[block * digit_values + bucket] : 0;
      total += count;
      before += block < blockIdx.x ? count : 0;
    }
    __syncthreads();
    atomicAdd(&shared.totals[bucket], total);
    atomicAdd(&shared.next[bucket], before);
    __syncthreads();
    const unsigned start = block_scan<threads / warp_size>(
                               Addition<unsigned>{}, t < digit_values ? shared.totals[t] : 0, shared.ranks.warp_totals)
                               .before;
    if (t < digit_values) shared.next[t] += start;
    if (blockIdx.x == 0 && t <= bucket_of.buckets) write(out_offsets, t, start);
  }

  CASK_DEVICE void place_tile(Index origin, const int* buckets, Shared& shared) const {
    const int t = thread_index();
    Ranks ranks(
        shared.ranks, [&](int row) { return static_cast<unsigned>(buckets[row]) % digit_values; },
        [&](int row) { return ballot(buckets[row] >= 0); });
    const unsigned count = ranks.own_count();
    const Scanned<unsigned> starts =
        block_scan<threads / warp_size>(Addition<unsigned>{}, count, shared.ranks.warp_totals);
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
      write(out_indices, shared.shifts[shared.grouped[slot] >> 16] + slot, origin + (shared.grouped[slot] & 0xffffU));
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
    if (static_cast<Index>(sorted[i]) < buckets) write(out_indices, i, positions[i]);
  }
};

template <class OutOffsets>
struct FindOffset {
  const unsigned* sorted;
  Extent count;
  OutOffsets out_offsets;

  CASK_DEVICE void operator()(Index bucket) const {
    const auto is_below = [&](Index i) { return static_cast<Index>(sorted[i]) < bucket; };
    write(out_offsets, bucket, first_failing<Index>(0, read_count(count), is_below));
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
