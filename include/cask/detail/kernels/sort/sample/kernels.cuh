// Sample sorts, for a few thousand to about a million items, in one or two launches. Every block sorts the same sample,
// so all agree on the splitters without talking. The sample's positions change from call to call: no input is always
// unlucky, and the result never depends on them. The outputs must not be the inputs.
#pragma once

#include <cask/detail/kernels/sort/block/gather_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct Sampling {
  int samples, buckets;  // powers of two
  unsigned seed;
  unsigned* replay_seed = nullptr;  // adds to it in a graph, where the host's stays the same

  /// Sorts the sample into `shared.entries`. Returns its size.
  template <class Sort, class Columns>
  CASK_DEVICE int sort(const Columns& columns, const Piece& piece, typename Sort::Shared& shared) const {
    const int n = static_cast<int>(piece.length), count = smaller(samples, 1 << log2_of(n));
    const unsigned moved = seed + (replay_seed == nullptr ? 0 : *replay_seed);
    const auto own = Sort::sort(columns.order, count, shared,
                                [&](int i) { return columns.entry(piece, sample_position(i, count, n, moved)); });
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < Sort::items_per_thread; ++i) {
      if (own.ranks[i] >= 0) shared.entries[own.ranks[i]] = own.entries[i];
    }
    __syncthreads();
    return count;
  }

  /// The rank, in a sorted sample of `count`, of the first entry of `bucket`.
  [[nodiscard]] CASK_DEVICE int splitter(int bucket, int count) const { return bucket * count >> log2_of(buckets); }
};

/// One launch: each block reads all keys, keeps its bucket's, and counts the smaller ones to learn where they go.
template <class Columns>
struct ReadAllKernel {
  using Entry = typename Columns::Entry;
  static constexpr int threads = 512, blocks_per_multiprocessor = 2, keys_at_once = 8;
  using Gather = GatherSort<typename Columns::Order, threads, 2>;
  using SampleSort = BlockSort<typename Columns::Order, threads, 1>;

  struct Shared {
    typename Gather::Shared gather;
    typename SampleSort::Shared sample;
    int below;
  };

  Columns columns;
  Extent count;
  Sampling sampling;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Piece piece{0, read_count(count), 0, 0};
    const int n = static_cast<int>(piece.length), bucket = static_cast<int>(blockIdx.x);
    if (n == 0) return;
    const Gather gather(columns.order, shared.gather);
    gather.clear();
    if (thread_index() == 0) shared.below = 0;

    const int samples = sampling.sort<SampleSort>(columns, piece, shared.sample);
    const bool first = bucket == 0, last = bucket == sampling.buckets - 1;
    const Entry low = shared.sample.entries[sampling.splitter(bucket, samples)];
    const Entry high = shared.sample.entries[last ? 0 : sampling.splitter(bucket + 1, samples)];
    const auto is_below = [&](const Entry& entry) { return !first && columns.order.less(entry, low); };
    const auto is_above = [&](const Entry& entry) { return !last && !columns.order.less(entry, high); };

    unsigned below = 0;
    for (int base = thread_index(); base < n; base += keys_at_once * threads) {
      Array<Entry, keys_at_once> entries;
      CASK_UNROLL
      for (int i = 0; i < keys_at_once; ++i) entries[i] = columns.entry(piece, smaller(base + i * threads, n - 1));
      CASK_UNROLL
      for (int i = 0; i < keys_at_once; ++i) {
        if (base + i * threads >= n) continue;
        if (is_below(entries[i])) {
          ++below;
        } else if (!is_above(entries[i])) {
          gather.pick(entries[i]);
        }
      }
    }
    below = warp_add(below);
    if (lane_index() == 0) atomicAdd(&shared.below, static_cast<int>(below));

    const auto candidate = [&](int position, Entry* entry) CASK_INLINE {
      *entry = columns.entry(piece, position);
      return !is_below(*entry) && !is_above(*entry);
    };
    gather.sort_all(gather.picked(), n, candidate, [&](int done, const auto& own) CASK_INLINE {
      detail::emit(columns, piece, shared.below + done, own, [] {});
    });
  }
};

/// The scratch between the two launches of a larger sample sort.
template <class Entry>
struct SplitTiles {
  static constexpr int threads = 1024, most_tiles = 128, most_buckets = 256;

  Entry* entries;    // each tile's, grouped by bucket
  unsigned* starts;  // [bucket][tile]: where that bucket begins within the tile
  int tile_items;
};

/// The first launch: each block groups its tile, of up to `Rows` items a thread, by bucket. None waits for another.
template <class Order, int SampleRows, int Rows>
struct SplitKernel {
  using Entry = typename Order::Entry;
  using Tiles = SplitTiles<Entry>;
  static constexpr int threads = Tiles::threads, blocks_per_multiprocessor = 1;
  using SampleSort = BlockSort<Order, threads, SampleRows>;

  struct Shared {
    union {
      typename SampleSort::Shared sample;
      Array<Entry, threads * Rows> grouped;
    };
    Splitters<Entry, Tiles::most_buckets> splitters;
    unsigned starts[threads + 1], warp_totals[threads / warp_size];
  };

  Order order;
  const typename Order::Key* keys;
  Extent count;
  Sampling sampling;
  Tiles tiles;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Piece piece{0, read_count(count), 0, 0};
    const Columns<Order, None> columns{order, keys, nullptr, nullptr, nullptr};
    const int t = thread_index(), origin = static_cast<int>(blockIdx.x) * tiles.tile_items;
    const int items = smaller(static_cast<int>(piece.length) - origin, tiles.tile_items);
    if (items <= 0) return;
    Array<Entry, Rows> own;
    CASK_UNROLL
    for (int i = 0; i < Rows; ++i) own[i] = columns.entry(piece, origin + smaller(i * threads + t, items - 1));
    shared.starts[t] = 0;

    const int samples = sampling.sort<SampleSort>(columns, piece, shared.sample);
    if (t > 0 && t < sampling.buckets) {
      shared.splitters.at(t, sampling.buckets) = shared.sample.entries[sampling.splitter(t, samples)];
    }
    __syncthreads();

    unsigned places[Rows];  // a node of the heap; then the bucket, and the order of arrival in it
    CASK_UNROLL
    for (int i = 0; i < Rows; ++i) places[i] = 1;
    for (int width = sampling.buckets; width > 1; width /= 2) {
      CASK_UNROLL
      for (int i = 0; i < Rows; ++i) {
        if (i * threads >= items) continue;
        places[i] = shared.splitters.descend(columns.order, own[i], places[i]);
      }
    }
    CASK_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (i * threads + t >= items) continue;
      const unsigned bucket = places[i] - sampling.buckets;
      places[i] = bucket << 16 | atomicAdd(shared.starts + bucket, 1U);
    }
    __syncthreads();
    scan_counters<threads, 1>(shared.starts, shared.warp_totals);
    if (t <= sampling.buckets) tiles.starts[t * Tiles::most_tiles + blockIdx.x] = shared.starts[t];
    CASK_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (i * threads + t < items)
        shared.grouped[static_cast<int>(shared.starts[places[i] >> 16] + (places[i] & 0xffffU))] = own[i];
    }
    __syncthreads();
    for (int slot = t; slot < items; slot += threads) tiles.entries[origin + slot] = shared.grouped[slot];
  }
};

/// The second: each block gathers its bucket's part of every tile, and sorts them. The parts' starts add up to its
/// place.
template <class Columns, int Threads, int N>
struct BucketKernel {
  using Entry = typename Columns::Entry;
  using Tiles = SplitTiles<Entry>;
  using Sort = BlockSort<typename Columns::Order, Threads, N>;
  using Gather = GatherSort<typename Columns::Order, Threads, 2>;
  static constexpr int threads = Threads, blocks_per_multiprocessor = 1024 / Threads;

  struct Shared {
    union {
      typename Sort::Shared sort;
      typename Gather::Shared gather;
    };
    int first_slots[Tiles::most_tiles], sources[Tiles::most_tiles];
    int warp_sizes[Tiles::most_tiles / warp_size], warp_starts[Tiles::most_tiles / warp_size];
  };

  Columns columns;
  Extent count;
  Tiles tiles;
  unsigned* replay_seed;

  CASK_DEVICE void operator()(Shared& shared) const {
    if (replay_seed != nullptr && blockIdx.x == 0 && thread_index() == threads - 1) atomicAdd(replay_seed, 0x10001U);
    const Piece piece{0, read_count(count), 0, 0};
    constexpr int warps = Tiles::most_tiles / warp_size;  // that look at the tiles
    const int t = thread_index();
    int from = 0, first_slot = 0;
    if (warp_index() < warps) {
      int to = 0;
      if (t * tiles.tile_items < piece.length) {
        from = static_cast<int>(tiles.starts[blockIdx.x * Tiles::most_tiles + t]);
        to = static_cast<int>(tiles.starts[(blockIdx.x + 1) * Tiles::most_tiles + t]);
      }
      const Scanned<int> parts = detail::warp_scan(Addition<int>{}, to - from);
      const int starts = detail::warp_reduce(Addition<int>{}, from);
      first_slot = parts.before;
      if (lane_index() == 0) {
        shared.warp_sizes[warp_index()] = parts.total;
        shared.warp_starts[warp_index()] = starts;
      }
    }
    __syncthreads();
    int size = 0, first_rank = 0;
    CASK_UNROLL
    for (int warp = 0; warp < warps; ++warp) {
      if (warp == warp_index()) first_slot += size;
      size += shared.warp_sizes[warp];
      first_rank += shared.warp_starts[warp];
    }
    if (t < Tiles::most_tiles) {
      shared.first_slots[t] = first_slot;
      shared.sources[t] = t * tiles.tile_items + from - first_slot;
    }
    __syncthreads();

    const auto entry_at = [&](int slot) {
      int tile = 0;
      CASK_UNROLL
      for (int step = Tiles::most_tiles / 2; step > 0; step /= 2)
        tile += shared.first_slots[tile + step] <= slot ? step : 0;
      return tiles.entries[shared.sources[tile] + slot];
    };
    const auto candidate = [&](int slot, Entry* entry) CASK_INLINE {
      *entry = entry_at(slot);
      return true;
    };
    const auto emit_from = [&](int done, const auto& own)
                               CASK_INLINE { detail::emit(columns, piece, first_rank + done, own, [] {}); };
    if (size > Sort::capacity) return Gather(columns.order, shared.gather).sort_all(size, size, candidate, emit_from);
    emit_from(0, Sort::sort(columns.order, size, shared.sort, entry_at));
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
