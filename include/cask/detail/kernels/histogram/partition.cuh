// More bins than shared memory holds, in two launches and with no atomic in device memory for any one item. The first
// groups each tile by its bins. In the second, blocks take equal shares of the buckets, and count them in shared
// memory.
#pragma once

#include <cask/detail/kernels/grouped_tiles.cuh>
#include <cask/detail/simt/counters.cuh>
#include <cask/detail/tuning/histogram.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class BinOf>
struct GroupBinsKernel {
  using Item = item_t<In>;
  static constexpr int threads = GroupedTiles::threads, blocks_per_multiprocessor = 2, each = GroupedTiles::each;
  static constexpr int width = items_within(16, sizeof(Item));
  using Layout = Chunk<each / width, width>;

  struct Shared {
    TileGrouping::Shared grouping;
    alignas(16) unsigned short low_bits[GroupedTiles::tile_items];
  };

  In in;
  BinOf bin_of;
  Span items;
  Index bins;
  GroupedTiles grouped;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index tile_origin = Index{blockIdx.x} * GroupedTiles::tile_items;
    const Layout chunk = Layout::within(items, items.begin + tile_origin + warp_index() * Layout::items);
    Fragment<Item, Layout> own;
    own.template load<Reuse::none>(in, chunk);

    const TileGrouping grouping(grouped, shared.grouping);
    unsigned own_bins[each];
    CASK_UNROLL
    for (int i = 0; i < each; ++i) {
      const bool is_held = chunk.holds(Layout::place(i / width, i % width));
      const std::uint64_t bin = bin_of(detail::convert<widened_t<Item>>(own(i / width, i % width)));
      own_bins[i] =
          is_held && bin < static_cast<std::uint64_t>(bins) ? static_cast<unsigned>(bin) : TileGrouping::left_out;
      grouping.count(own_bins[i]);
    }
    const unsigned total = grouping.add_up();
    CASK_UNROLL
    for (const unsigned bin : own_bins) {
      if (bin != TileGrouping::left_out) shared.low_bits[swizzled(grouping.place_of(bin))] = grouped.low_bits_of(bin);
    }
    grouping.publish();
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

  GroupedTiles grouped;
  int tiles, tile_step;  // which have no factor in common
  Counter* totals;

  CASK_DEVICE void operator()(Shared& shared) const {
    // However few its items, a bucket costs a look at each tile and at each bin.
    const int bins = 1 << grouped.bucket_shift;
    const unsigned items = thread_index() < grouped.buckets ? grouped.sizes[thread_index()] : 0;
    shared.starts[thread_index()] = items == 0 ? 0 : items + Tuning::tile_weight * tiles + bins;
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
        return static_cast<int>(clamped<Index>(item - start, 0, size) * tiles / size);
      };
      const int end = tile_at(share.end);
      for (int first = tile_at(share.begin) + warp_index(); first < end; first += threads) {
        const int turn = first + lane_index() * warps;
        count_runs(RunQuads(grouped, bucket, turn * tile_step % tiles, turn < end), shared.counters);
      }
      __syncthreads();
      for (int bin = thread_index(); bin < bins; bin += threads) {
        if (shared.counters[bin] != 0) atomicAdd(totals + (Index{bucket} * bins + bin), Counter{shared.counters[bin]});
        shared.counters[bin] = 0;
      }
      __syncthreads();
    }
  }

 private:
  CASK_DEVICE void count_runs(const RunQuads& runs, unsigned* counters) const {
    constexpr int at_once = 4;
    for (unsigned done = 0; done < runs.size(); done += at_once * warp_size) {
      RunQuads::Quad quads[at_once];
      unsigned words[at_once][2];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        quads[i] = runs[done + i * warp_size + lane_index()];
        load_words<8, Reuse::none>(grouped.low_bits + 4 * quads[i].number, words[i]);
      }
      CASK_UNROLL
      for (int i = 0; i < 4 * at_once; ++i) {
        if (quads[i / 4].holds(i % 4)) atomicAdd(counters + (words[i / 4][i % 4 / 2] >> (i % 2 * 16) & 0xffffU), 1U);
      }
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
