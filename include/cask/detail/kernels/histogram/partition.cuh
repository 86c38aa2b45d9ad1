// More bins than shared memory holds, in two launches and with no atomic in device memory for any one item. The first
// groups each tile by the top bits of its bins, and leaves it in one piece. In the second, blocks take equal shares of
// those buckets, gather their runs from every tile, and count them in shared memory.
#pragma once

#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/counters.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/tuning/histogram.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The scratch between the two launches.
struct GroupedBins {
  using Tuning = PartitionTuning;

  unsigned short* low_bits;  // [tile][slot]
  unsigned short* starts;    // [tile][bucket], and then the tile's end
  unsigned* sizes;           // of the buckets; zero at first
  int tiles, buckets, bucket_shift;
  int tile_step = 1;  // which has no factor in common with `tiles`

  [[nodiscard]] CASK_DEVICE unsigned short* starts_of(int tile) const { return starts + Index{tile} * (buckets + 1); }
};

template <class In, class BinOf>
struct GroupBinsKernel {
  using Item = item_t<In>;
  using Tuning = PartitionTuning;
  static constexpr int threads = Tuning::threads, blocks_per_multiprocessor = 2, width = items_within(16, sizeof(Item));
  static constexpr int counters = 4 * threads;
  using Layout = Chunk<Tuning::rows / width, width>;

  struct Shared {
    alignas(16) unsigned next[counters + 1];  // a bucket has several, so that lanes seldom meet at one
    unsigned warp_totals[threads / warp_size];
    alignas(16) unsigned short low_bits[Tuning::tile_items];
  };

  In in;
  BinOf bin_of;
  Span items;
  Index bins;
  GroupedBins grouped;

  CASK_DEVICE void operator()(Shared& shared) const {
    constexpr unsigned left_out = ~0U;
    const Index tile_origin = Index{blockIdx.x} * Tuning::tile_items;
    const Layout chunk = Layout::within(items, items.begin + tile_origin + warp_index() * Layout::items);
    Fragment<Item, Layout> own;
    own.template load<Reuse::none>(in, chunk);
    const unsigned zeros[4] = {};
    store_words<16, Reuse::likely>(shared.next + 4 * thread_index(), zeros);
    __syncthreads();

    const int copies = smaller(1 << log2_of(counters / grouped.buckets), warp_size);
    const auto counter_of = [&](unsigned bin) {
      return shared.next + (lane_index() & (copies - 1)) + (bin >> grouped.bucket_shift) * copies;
    };
    unsigned own_bins[Tuning::rows];
    CASK_UNROLL
    for (int i = 0; i < Tuning::rows; ++i) {
      const bool is_held = chunk.holds(Layout::place(i / width, i % width));
      const std::uint64_t bin = bin_of(detail::convert<widened_t<Item>>(own(i / width, i % width)));
      own_bins[i] = is_held && bin < static_cast<std::uint64_t>(bins) ? static_cast<unsigned>(bin) : left_out;
      if (own_bins[i] != left_out) atomicAdd(counter_of(own_bins[i]), 1U);
    }
    __syncthreads();
    const unsigned total = scan_counters<threads, 4>(shared.next, shared.warp_totals);
    CASK_UNROLL
    for (const unsigned bin : own_bins) {
      if (bin != left_out)
        shared.low_bits[swizzled(atomicAdd(counter_of(bin), 1U))] =
            static_cast<unsigned short>(bin % (1U << grouped.bucket_shift));
    }
    __syncthreads();

    // Each counter has come to the end of its items.
    const auto start_of = [&](int bucket) { return bucket == 0 ? 0 : shared.next[bucket * copies - 1]; };
    for (int bucket = thread_index(); bucket <= grouped.buckets; bucket += threads) {
      grouped.starts_of(static_cast<int>(blockIdx.x))[bucket] = static_cast<unsigned short>(start_of(bucket));
      const unsigned size = bucket < grouped.buckets ? start_of(bucket + 1) - start_of(bucket) : 0;
      if (size != 0) atomicAdd(grouped.sizes + bucket, size);
    }
    for (unsigned slot = 8 * thread_index(); slot < total; slot += 8 * threads)
      *reinterpret_cast<Sixteen*>(grouped.low_bits + tile_origin + slot) =
          *reinterpret_cast<Sixteen*>(shared.low_bits + swizzled(slot));
  }

 private:
  /// In a tile with one bucket the lanes' slots are 256 apart, and would all be in one bank.
  CASK_DEVICE static unsigned swizzled(unsigned slot) { return slot ^ (slot >> 5 & 56U); }
};

template <class Counter>
struct CountGroupedKernel {
  using Tuning = PartitionTuning;
  static constexpr int threads = 1024, blocks_per_multiprocessor = 1, warps = threads / warp_size;

  struct Shared {
    unsigned starts[threads + 1];  // of the buckets, were they laid end to end
    unsigned warp_totals[warps];
    alignas(16) unsigned counters[1 << Tuning::most_bucket_shift];  // a launch takes only as many as it needs
  };

  static std::size_t shared_bytes(int bucket_shift) {
    return offsetof(Shared, counters) + (sizeof(unsigned) << bucket_shift);
  }

  GroupedBins grouped;
  Counter* totals;

  CASK_DEVICE void operator()(Shared& shared) const {
    // However few its items, a bucket costs a look at each tile and at each bin.
    const int bins = 1 << grouped.bucket_shift;
    const unsigned items = thread_index() < grouped.buckets ? grouped.sizes[thread_index()] : 0;
    shared.starts[thread_index()] = items == 0 ? 0 : items + Tuning::tile_weight * grouped.tiles + bins;
    const Index all = scan_counters<threads, 1>(shared.starts, shared.warp_totals);
    const Span share{all * blockIdx.x / gridDim.x, all * (blockIdx.x + 1) / gridDim.x};
    const SharedCounters<threads> counters(shared.counters, bins, 1);

    for (int bucket = __syncthreads_count(shared.starts[thread_index() + 1] <= share.begin);
         bucket < grouped.buckets && shared.starts[bucket] < share.end; ++bucket) {
      const Index start = shared.starts[bucket], size = shared.starts[bucket + 1] - start;
      if (size == 0) continue;
      // Blocks that share a bucket divide the tiles. They take them in a scrambled order, since in sorted input all
      // of its items are in a few neighbours.
      const auto tile_at = [&](Index item) {
        return static_cast<int>(clamped<Index>(item - start, 0, size) * grouped.tiles / size);
      };
      const int end = tile_at(share.end);
      for (int first = tile_at(share.begin) + warp_index(); first < end; first += threads)
        count_runs(bucket, first + lane_index() * warps, end, shared.counters);
      __syncthreads();
      for (int bin = thread_index(); bin < bins; bin += threads) {
        if (shared.counters[bin] != 0) atomicAdd(totals + (Index{bucket} * bins + bin), Counter{shared.counters[bin]});
        shared.counters[bin] = 0;
      }
      __syncthreads();
    }
  }

 private:
  /// Each lane names the bucket's run in one tile, and the warp shares out the aligned quads that those runs touch.
  CASK_DEVICE void count_runs(int bucket, int turn, int end_turn, unsigned* counters) const {
    constexpr int at_once = 4;
    int begin = 0, end = 0;
    if (turn < end_turn) {
      const int tile = turn * grouped.tile_step % grouped.tiles;
      begin = tile * Tuning::tile_items + grouped.starts_of(tile)[bucket];
      end = tile * Tuning::tile_items + grouped.starts_of(tile)[bucket + 1];
    }
    const Scanned<int> quads = detail::warp_scan(Addition<int>{}, begin == end ? 0 : (end + 3) / 4 - begin / 4);

    for (int done = 0; done < quads.total; done += at_once * warp_size) {
      unsigned words[at_once][2] = {};
      int skipped[at_once], held[at_once];  // of a quad's places
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const int quad = done + i * warp_size + lane_index();
        int owner = 0;
        CASK_UNROLL
        for (int step = warp_size / 2; step > 0; step /= 2)
          owner += detail::shuffle_from(quads.before, owner + step) <= quad ? step : 0;
        const int first = 4 * (detail::shuffle_from(begin / 4 - quads.before, owner) + quad);
        skipped[i] = detail::shuffle_from(begin, owner) - first;
        held[i] = detail::shuffle_from(end, owner) - first;
        if (quad >= quads.total) held[i] = 0;
        if (held[i] > 0) load_words<8, Reuse::none>(grouped.low_bits + first, words[i]);
      }
      CASK_UNROLL
      for (int i = 0; i < 4 * at_once; ++i) {
        if (i % 4 >= skipped[i / 4] && i % 4 < held[i / 4])
          atomicAdd(counters + (words[i / 4][i % 4 / 2] >> (i % 2 * 16) & 0xffffU), 1U);
      }
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
