// Groups each tile by bucket, stably, and writes it back in one piece. A tile may be written over its own input.
#pragma once

#include <cask/detail/kernels/sort/bucket/plan.cuh>
#include <cask/detail/kernels/sort/bucket/slots.cuh>
#include <cask/detail/simt/shifts.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The splitters as one tile sees them. Keys that equal a splitter pass it from the splitter's own position on, so a
/// common key fills many buckets, in order. Unless that position is in the tile, the codes alone decide.
template <class Order, int Threads>
class TileSplitters {
  using Code = typename Order::Code;
  using Entry = typename Order::Entry;
  static constexpr int most = BucketTuning::most_buckets;

 public:
  struct Shared {
    Code limits[most];          // a heap, which spreads a search over the banks. Greater codes pass
    unsigned short ties[most];  // the place in the tile of the splitter that ends a bucket, if it is there
  };

  /// Ends with a barrier.
  CASK_DEVICE TileSplitters(const Entry* splitters, int buckets, int origin, int items, Shared& shared)
      : splitters_(splitters), depth_(log2_of(2 * buckets - 1)), shared_(shared) {
    Array<Entry, most / Threads> own;
    CASK_UNROLL
    for (int i = 0; i < most / Threads; ++i) {
      const int next = i * Threads + thread_index() + 1;
      own[i] = next < buckets ? splitters[next] : Entry::of(~Code{0}, highest_number<int>);
    }
    CASK_UNROLL
    for (int i = 0; i < most / Threads; ++i) {
      const int next = i * Threads + thread_index() + 1, place = static_cast<int>(own[i].position) - origin;
      const bool is_passed = place < 0, is_passed_by_all = is_passed && own[i].code() == 0;
      if (next < 1 << depth_)
        shared.limits[(next | 1 << depth_) >> (lowest_bit(next) + 1)] =
            own[i].code() - (is_passed && !is_passed_by_all ? 1 : 0);
      shared.ties[next - 1] = static_cast<unsigned short>(is_passed || place >= items ? 0xffff : place);
      least_ += __syncthreads_count(is_passed_by_all);
    }
  }

  /// For `Count` items at once, which are a row apart.
  template <int Count>
  CASK_DEVICE void find(const Code (&codes)[Count], int first_place, unsigned* buckets) const {
    unsigned nodes[Count];  // in bytes, which saves an instruction at each step
    CASK_UNROLL
    for (unsigned& node : nodes) node = sizeof(Code);
    CASK_UNROLL_BY(2)
    for (int level = 0; level < depth_; ++level) {
      CASK_UNROLL
      for (int i = 0; i < Count; ++i) {
        const Code limit = *reinterpret_cast<const Code*>(reinterpret_cast<const char*>(shared_.limits) + nodes[i]);
        nodes[i] = 2 * nodes[i] + (codes[i] > limit ? unsigned{sizeof(Code)} : 0);
      }
    }
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) {
      int bucket = larger(static_cast<int>(nodes[i] / sizeof(Code)) - (1 << depth_), least_);
      const int place = first_place + i * warp_size;
      CASK_NO_UNROLL
      while (shared_.ties[bucket] <= place && splitters_[bucket + 1].code() == codes[i]) ++bucket;
      buckets[i] = bucket;
    }
  }

 private:
  const Entry* splitters_;
  int depth_, least_ = 0;
  Shared& shared_;
};

/// At the second level a tile `Gathers` its items from the runs that the first has left.
template <class Order, class Value, bool Gathers>
struct PartitionKernel {
  using Key = typename Order::Key;
  static constexpr bool has_values = !is_none<Value>;
  static constexpr int item_bytes = sizeof(Key) + (has_values ? sizeof(Value) : 0);
  using Tuning = TileTuning<item_bytes, Gathers>;
  static constexpr int threads = Tuning::threads, blocks_per_multiprocessor = Tuning::blocks_per_multiprocessor;
  static constexpr int rows = Tuning::rows, capacity = threads * rows;
  using Tile = Deal<threads, rows>;
  using Slots = DigitSlots<Tile>;
  using Splitters = TileSplitters<Order, threads>;

  struct Shared {
    typename Splitters::Shared splitters;
    unsigned warp_totals[threads / warp_size];
    int misorders;
    union {
      struct {
        unsigned heads[capacity / warp_size];
        int shifts[capacity];
      } runs;
      typename Slots::Counters counters;
      struct {
        Key keys[capacity];
        Array<Value, has_values ? capacity : 1> values;
        alignas(16) unsigned short places[capacity];
      } staged;
    };
  };

  Columns<Order, Value> columns;
  const BucketPlan* plan;
  BucketLevel<typename Order::Entry> level;
  const GatheredTile* tiles;  // these two are for the second level
  const Run* runs;
  int tiles_ahead;  // that the L2 cache reads
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const Sweep sweep = shifts.sweep(Gathers ? plan->second_tiles : plan->whole.tiles);
    for (auto index = static_cast<int>(sweep.first); index < sweep.end; index += static_cast<int>(sweep.step)) {
      const GatheredTile tile = Gathers ? tiles[index] : plain_tile(index);
      if (tile.items == 0) continue;
      bool by_votes = false;
      while (!stage(index, tile, by_votes, shared) && !by_votes) by_votes = true;
      CASK_UNROLL_BY(4)
      for (int slot = thread_index(); slot < tile.items; slot += threads) {
        columns.out_keys[tile.target + slot] = shared.staged.keys[slot];
        if constexpr (has_values) columns.out_values[tile.target + slot] = shared.staged.values[slot];
      }
      __syncthreads();
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE GatheredTile plain_tile(int index) const {
    const Group whole = plan->whole;
    const int origin = index * whole.tile_items, items = smaller(whole.tile_items, whole.size - origin);
    if (thread_index() == 0) {
      if (columns.values != nullptr) detail::prefetch_items(columns.values, origin, items);
      if (index + tiles_ahead + 1 < whole.tiles)
        detail::prefetch_items(columns.keys, origin + tiles_ahead * whole.tile_items, whole.tile_items);
    }
    return {0, origin, items, origin, 0, 0};
  }

  /// Puts the tile in shared memory by bucket. Returns whether that kept the order within each. Ends with a barrier.
  CASK_DEVICE bool stage(int index, const GatheredTile& tile, bool by_votes, Shared& shared) const {
    const Tile deal(tile.items);
    const int buckets = plan->divisions[Gathers ? 1 : 0].buckets;
    Key keys[rows] = {};
    [[maybe_unused]] Array<Value, rows> values;
    if constexpr (Gathers) {
      map_runs(tile, shared).each_source(deal, [&](int row, int source) CASK_INLINE {
        keys[row] = columns.keys[source];
        if constexpr (has_values) values[row] = columns.values[source];
      });
    } else {
      deal.each_row([&](int row) CASK_INLINE {
        if (deal.holds(row)) keys[row] = (columns.keys + tile.origin + deal.place(0))[row * warp_size];
      });
    }

    const Splitters splitters(level.splitters + tile.group * buckets, buckets, tile.origin, tile.items,
                              shared.splitters);
    if (thread_index() == 0) shared.misorders = 0;
    unsigned slots[rows] = {};
    deal.each_batch([&](int first) CASK_INLINE {
      typename Order::Code codes[Tile::batch];
      CASK_UNROLL
      for (int i = 0; i < Tile::batch; ++i) codes[i] = columns.order.code(keys[first + i]);
      splitters.find(codes, deal.place(first), slots + first);
      CASK_UNROLL
      for (int row = first; row < first + Tile::batch; ++row) slots[row] = deal.holds(row) ? slots[row] : buckets - 1;
    });
    const auto starts = Slots::find(deal, slots, buckets, by_votes, shared.counters, shared.warp_totals);
    if constexpr (has_values && !Gathers) {  // only now, when there are registers for them
      deal.each_row([&](int row) CASK_INLINE {
        values[row] = columns.value({}, tile.origin + smaller(deal.place(row), tile.items - 1));
      });
    }
    CASK_UNROLL
    for (int i = 0; i < Slots::digits_each; ++i) {
      const int bucket = thread_index() * Slots::digits_each + i;
      if (bucket < buckets) level.start(index, bucket) = static_cast<unsigned short>(starts.slots[i]);
    }
    if (thread_index() == 0) level.start(index, buckets) = static_cast<unsigned short>(tile.items);
    __syncthreads();

    deal.each_row([&](int row) CASK_INLINE {
      shared.staged.keys[slots[row]] = keys[row];
      shared.staged.places[slots[row]] = static_cast<unsigned short>(deal.place(row));
    });
    if constexpr (has_values)
      deal.each_row([&](int row) CASK_INLINE { shared.staged.values[slots[row]] = values[row]; });
    __syncthreads();
    return is_stable(divide_up(tile.items, Tile::batch_items) * Tile::batch_items, starts, shared);
  }

  CASK_DEVICE RunMap map_runs(const GatheredTile& tile, Shared& shared) const {
    const RunMap map{shared.runs.heads, shared.runs.shifts};
    const Run* const own = runs + Index{tile.group} * (plan->whole.tiles + 1);
    map.clear(capacity);
    __syncthreads();
    for (int i = tile.first_run + thread_index(); i <= tile.last_run; i += threads)
      map.add(own[i].place - tile.origin, own[i + 1].place - own[i].place, own[i].shift + tile.origin, tile.items);
    __syncthreads();
    return map;
  }

  /// The items' places may fall only where a bucket starts, so it is enough to count both kinds of descent.
  CASK_DEVICE static bool is_stable(int padded_items, const typename Slots::Starts& starts, Shared& shared) {
    const unsigned short* const places = shared.staged.places;
    int misorders = 0;
    for (int first = 8 * thread_index(); first < padded_items; first += 8 * threads) {
      unsigned words[4], previous = places[larger(first - 1, 0)];
      load_words<16, Reuse::likely>(places + first, words);
      CASK_UNROLL
      for (int i = 0; i < 8; ++i) {
        const unsigned place = words[i / 2] >> (i % 2 * 16) & 0xffffU;
        misorders += place < previous ? 1 : 0;
        previous = place;
      }
    }
    CASK_UNROLL
    for (int i = 0; i < Slots::digits_each; ++i) {
      const unsigned start = starts.slots[i];
      if (start > 0 && start < starts.slots[i + 1] && places[start] < places[start - 1]) --misorders;
    }
    misorders = detail::warp_reduce(Addition<int>{}, misorders);
    if (lane_index() == 0) atomicAdd(&shared.misorders, misorders);
    __syncthreads();
    return shared.misorders == 0;
  }
};

/// Between the levels: a block lays the runs of one bucket end to end, and cuts them into tiles.
template <class Entry>
struct CutGroupsKernel {
  static constexpr int threads = 512, blocks_per_multiprocessor = 2, warps = threads / warp_size, at_once = 4;
  using Shared = Array<int, warps>;

  BucketShape shape;
  const BucketPlan* plan;
  BucketLevel<Entry> first_level;
  Group* groups;
  GatheredTile* tiles;
  Run* runs;

  CASK_DEVICE void operator()(Shared& shared) const {
    const int number = static_cast<int>(blockIdx.x);
    if (number >= plan->divisions[1].groups) return;
    const Group whole = plan->whole;

    // The runs' starts add up to the group's place in the result.
    int first = 0, end = 0;
    CASK_UNROLL_BY(at_once)
    for (int tile = thread_index(); tile < whole.tiles; tile += threads) {
      first += first_level.start(tile, number);
      end += first_level.start(tile, number + 1);
    }
    first = detail::block_reduce<warps>(Addition<int>{}, first, shared.items);
    end = detail::block_reduce<warps>(Addition<int>{}, end, shared.items);
    const int size = end - first,
              tile_items = larger(divide_up(size, larger(divide_up(size, shape.tile_items[1]), 1)), 1);
    const Group group{first, size, shape.first_second_tile(number, first), divide_up(size, tile_items), tile_items};

    Run* const own_runs = runs + Index{number} * (whole.tiles + 1);
    GatheredTile* const own_tiles = tiles + group.first_tile;
    if (thread_index() == 0) {
      groups[number] = group;
      own_runs[whole.tiles] = {size, 0};
    }
    for (int i = thread_index(); group.first_tile + i < shape.first_second_tile(number + 1, end); i += threads)
      own_tiles[i] = {number, i * tile_items, clamped(size - i * tile_items, 0, tile_items), first + i * tile_items, 0,
                      0};

    for (int origin = 0, done = 0; origin < whole.tiles; origin += at_once * threads) {
      const int own_first = origin + at_once * thread_index();
      const RunsInTiles<at_once> own(first_level, number, whole, own_first);
      const Scanned<int> places = detail::block_scan<warps>(Addition<int>{}, own.items, shared.items);
      own.each(done + places.before, [&](int i, const Run& run, int length) {
        own_runs[own_first + i] = run;
        for (int tile = run.place / tile_items; length > 0 && tile * tile_items < run.place + length; ++tile) {
          if (tile * tile_items >= run.place) own_tiles[tile].first_run = own_first + i;
          if (smaller((tile + 1) * tile_items, size) <= run.place + length) own_tiles[tile].last_run = own_first + i;
        }
      });
      done += places.total;
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
