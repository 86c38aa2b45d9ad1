// Each tile is grouped into buckets by the top bits of its ids, and left in one piece. A block of a later launch can
// then gather one bucket's items from all tiles.
#pragma once

#include <cask/detail/kernels/scatter/words.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Zero at first.
struct BucketSurvey {
  static constexpr int most_buckets = 1024, most_planes = 512;

  Reach reach;
  unsigned sizes[most_buckets];
  unsigned votes[most_planes];
};

/// The scratch between the two launches.
template <class Item>
struct GroupedItems {
  static constexpr int threads = with_callers_code(512), each = 16, tile_items = threads * each;
  static constexpr Index most_items = Index{1} << 30;

  Item* items;               // [tile][place]
  unsigned short* low_bits;  // of their ids
  unsigned short* starts;    // [tile][bucket], and then the tile's end
  BucketSurvey* survey;      // may be null if nothing is to be tallied
  int buckets, bucket_shift;

  [[nodiscard]] CASK_DEVICE unsigned short* starts_of(int tile) const { return starts + Index{tile} * (buckets + 1); }

  /// The whole block calls this, for every `step`th tile of `n` items from the `first` on. Whole warps call
  /// `visit(turn, exists, low_bits, item)`, in rounds of a few turns.
  template <int Threads, class Visit>
  CASK_DEVICE void each_item(int bucket, int first, int step, Index n, Visit visit) const {
    const auto tiles = static_cast<int>(divide_up<Index>(n, tile_items));
    CASK_NO_UNROLL
    for (int tile = first + warp_index() * step; tile < tiles; tile += Threads * step)
      visit_runs(bucket, tile + lane_index() * (Threads / warp_size) * step, tiles, visit);
  }

 private:
  template <class T>
  struct alignas(smaller<std::size_t>(4 * sizeof(T), 16)) Quad {
    T four[4];
  };

  /// Each lane names the bucket's run in one tile, and the warp shares out the aligned quads that those runs touch.
  template <class Visit>
  CASK_DEVICE void visit_runs(int bucket, int tile, int tiles, Visit& visit) const {
    constexpr int at_once = 2;
    unsigned begin = 0, end = 0;
    if (tile < tiles) {
      begin = tile * tile_items + starts_of(tile)[bucket];
      end = tile * tile_items + starts_of(tile)[bucket + 1];
    }
    const auto quads = detail::warp_scan(Addition<unsigned>{}, begin == end ? 0 : (end + 3) / 4 - begin / 4);
    CASK_NO_UNROLL
    for (unsigned done = 0; done < quads.total; done += at_once * warp_size) {
      Quad<Item> own[at_once];
      Quad<unsigned short> own_bits[at_once];
      unsigned in_run[at_once], lengths[at_once];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        // Lanes past the last quad read that again.
        const unsigned wanted = done + i * warp_size + lane_index(), quad = smaller(wanted, quads.total - 1);
        int owner = 0;
        CASK_UNROLL
        for (int step = warp_size / 2; step > 0; step /= 2) {
          if (detail::shuffle_from(quads.before, owner + step) <= quad) owner += step;
        }
        const unsigned start = detail::shuffle_from(begin, owner), earlier = detail::shuffle_from(quads.before, owner);
        in_run[i] = 4 * (wanted - earlier) - start % 4;
        lengths[i] = detail::shuffle_from(end - begin, owner);
        own[i] = reinterpret_cast<const Quad<Item>*>(items)[start / 4 + quad - earlier];
        own_bits[i] = reinterpret_cast<const Quad<unsigned short>*>(low_bits)[start / 4 + quad - earlier];
      }
      CASK_UNROLL
      for (int i = 0; i < 4 * at_once; ++i)
        visit(i, in_run[i / 4] + i % 4 < lengths[i / 4], own_bits[i / 4].four[i % 4], own[i / 4].four[i % 4]);
    }
  }
};

template <class In, class Ids, class Tally>
struct GroupItemsKernel {
  using Item = typename Tally::Item;
  using Grouped = GroupedItems<Item>;
  using Layout = Chunk<Grouped::each / 4, 4>;
  static constexpr int threads = Grouped::threads, blocks_per_multiprocessor = 2, counters = 4 * threads;

  struct Shared {
    alignas(16) unsigned next[counters + 1];  // a bucket has several, so that lanes seldom meet at one
    unsigned warp_totals[threads / warp_size];
    alignas(16) unsigned short low_bits[Grouped::tile_items];
    alignas(16) Item items[Grouped::tile_items];
  };

  In in;
  Ids ids;
  Extent count;
  Tally tally;
  Index outputs;
  Grouped grouped;

  CASK_DEVICE void operator()(Shared& shared) const {
    constexpr unsigned left_out = ~0U;
    const Index all = read_count(count), origin = Index{blockIdx.x} * Grouped::tile_items;
    if (origin >= all) return;
    const Layout chunk = Layout::within({0, all}, origin + warp_index() * Layout::items);
    Fragment<item_t<Ids>, Layout> given;
    given.template load<Reuse::none>(ids, chunk);
    unsigned own_ids[Grouped::each];
    CASK_UNROLL
    for (int i = 0; i < Grouped::each; ++i) {
      const auto id = static_cast<Word>(detail::convert<Index>(given(i / 4, i % 4)));
      const bool counts = chunk.holds(Layout::place(i / 4, i % 4)) && id < static_cast<Word>(outputs);
      own_ids[i] = counts ? static_cast<unsigned>(id) : left_out;
    }
    Fragment<item_t<In>, Layout> own;
    own.template load<Reuse::none>(in, chunk);
    const auto item = [&](int i) { return detail::convert<Item>(own(i / 4, i % 4)); };
    const unsigned zeros[4] = {};
    store_words<16, Reuse::likely>(shared.next + 4 * thread_index(), zeros);
    __syncthreads();

    const int copies = smaller(1 << log2_of(counters / grouped.buckets), warp_size);
    const auto counter_of = [&](unsigned id) {
      return shared.next + (lane_index() & (copies - 1)) + (id >> grouped.bucket_shift) * copies;
    };
    CASK_UNROLL
    for (const unsigned id : own_ids) {
      if (id != left_out) atomicAdd(counter_of(id), 1U);
    }
    __syncthreads();
    const unsigned total = scan_counters<threads, 4>(shared.next, shared.warp_totals);
    CASK_UNROLL
    for (int i = 0; i < Grouped::each; ++i) {
      if (own_ids[i] == left_out) continue;
      const unsigned place = atomicAdd(counter_of(own_ids[i]), 1U);
      shared.low_bits[place] = static_cast<unsigned short>(own_ids[i] & ((1U << grouped.bucket_shift) - 1));
      shared.items[place] = item(i);
    }
    if constexpr (Tally::has_planes) note_planes(item);
    __syncthreads();

    // Each counter has come to the end of its items.
    const auto start_of = [&](int bucket) { return bucket == 0 ? 0 : shared.next[bucket * copies - 1]; };
    for (int bucket = thread_index(); bucket <= grouped.buckets; bucket += threads) {
      grouped.starts_of(static_cast<int>(blockIdx.x))[bucket] = static_cast<unsigned short>(start_of(bucket));
      const unsigned size = bucket < grouped.buckets ? start_of(bucket + 1) - start_of(bucket) : 0;
      if (size != 0 && grouped.survey != nullptr) atomicAdd(grouped.survey->sizes + bucket, size);
    }
    copy_out(shared.low_bits, grouped.low_bits + origin, total);
    copy_out(shared.items, grouped.items + origin, total);
  }

 private:
  template <class ItemAt>
  CASK_DEVICE void note_planes(ItemAt item) const {
    unsigned below_least = ~0U, inverted_greatest = ~0U;  // zero wraps round, and so does not count
    CASK_UNROLL
    for (int i = 0; i < Grouped::each; ++i) {
      below_least = smaller(below_least, Tally::size_of(item(i)) - 1);
      inverted_greatest = smaller(inverted_greatest, ~Tally::size_of(item(i)));
    }
    const unsigned least = warp_least(below_least) + 1, greatest = ~warp_least(inverted_greatest);
    if (lane_index() != 0 || greatest == 0) return;
    const Planes planes = tally.planes_of(least, greatest);
    Reach& reach = grouped.survey->reach;
    const auto raise = [](unsigned* most, unsigned number) {
      if (number > *most) atomicMax(most, number);  // a stale value is only less
    };
    raise(&reach.from_last, tally.planes - planes.first);
    raise(&reach.end, planes.end);
    CASK_UNROLL
    for (int part = 0; part < Tally::parts; ++part) {
      const auto term = tally.term(item(0), part);
      if (warp_index() < 2 && term.word != 0) atomicAdd(grouped.survey->votes + term.plane, 1U);
    }
  }

  template <class T>
  CASK_DEVICE static void copy_out(const T* from, T* to, unsigned count) {
    for (unsigned i = thread_index(); i * 16 < count * sizeof(T); i += threads)
      reinterpret_cast<Sixteen*>(to)[i] = reinterpret_cast<const Sixteen*>(from)[i];
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
