// Groups each tile by bucket, stably, and writes it back in one piece. A tile may be written over its own input.
#pragma once

#include <cask/detail/kernels/sort/bucket/plan.cuh>
#include <cask/detail/kernels/sort/bucket/slots.cuh>
#include <cask/detail/simt/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Reads an item that the caches need not keep.
template <class T>
CASK_DEVICE T load_once(const T* item) {
  if constexpr (copies_directly<T>) {
    unsigned words[sizeof(T) / 4];
    load_words<sizeof(T), Reuse::none>(item, words);
    return detail::from_bytes<T>(words);
  } else {
    return *item;
  }
}

/// The splitters as one tile sees them. Keys that equal a splitter pass it from the splitter's own position on, so a
/// common key fills many buckets, in order. Unless that position is in the tile, the codes alone decide.
template <class Order, int Threads, int Bits>
class TileSplitters {
  using Code = typename Order::Code;
  using Entry = typename Order::Entry;
  static constexpr int most = 1 << Bits, least_depth = 4;

 public:
  struct Shared {
    Code limits[most];          // a heap, which spreads a search over the banks. Greater codes pass
    unsigned short ties[most];  // the place in the tile of the splitter that ends a bucket, if it is there
  };

  /// Ends with a barrier.
  CASK_DEVICE TileSplitters(const Entry* splitters, int buckets, int origin, int items, Shared& shared)
      : splitters_(splitters), depth_(larger(log2_of(2 * buckets - 1), least_depth)), shared_(shared) {
    int passed_by_all = 0;
    bool has_tie = false;
    CASK_NO_UNROLL
    for (int next = thread_index() + 1; next <= 1 << depth_; next += Threads) {
      const Entry own = next < buckets ? splitters[next] : Entry::of(~Code{0}, highest_number<int>);
      const int place = static_cast<int>(own.position & ~splits_tile) - origin;
      const bool is_passed = place < ((own.position & splits_tile) != 0 ? 0 : items);
      if (next < 1 << depth_)
        shared.limits[(next | 1 << depth_) >> (lowest_bit(next) + 1)] =
            own.code() - (is_passed && own.code() != 0 ? 1 : 0);
      shared.ties[next - 1] = static_cast<unsigned short>(is_passed || place >= items ? 0xffff : place);
      passed_by_all += is_passed && own.code() == 0 ? 1 : 0;
      has_tie |= !is_passed && place < items;
    }
    codes_decide_ = __syncthreads_count(has_tie || passed_by_all != 0) == 0;
    for (int i = 0; i < most / Threads && !codes_decide_; ++i) least_ += __syncthreads_count(passed_by_all > i);
  }

  /// For `Count` items at once, which are a row apart.
  template <int Count>
  CASK_DEVICE void find(const Code (&codes)[Count], int first_place, unsigned* buckets) const {
    // A node is its address, so a child's is twice that, and a constant.
    const unsigned heap = shared_address(shared_.limits);
    unsigned left = 0 - heap, right = left + sizeof(Code), nodes[Count];
    forget_origin(left);
    forget_origin(right);
    CASK_UNROLL
    for (unsigned& node : nodes) node = heap + sizeof(Code);
    CASK_UNROLL
    for (int level = 0; 1 << level < most; ++level) {
      if (level >= least_depth && level >= depth_) break;
      CASK_UNROLL
      for (int i = 0; i < Count; ++i) nodes[i] = 2 * nodes[i] + (codes[i] > in_shared<Code>(nodes[i]) ? right : left);
    }
    const unsigned first_leaf = heap + (sizeof(Code) << depth_);
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) buckets[i] = (nodes[i] - first_leaf) / sizeof(Code);
    if (codes_decide_) return;
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) {
      const int place = first_place + i * warp_size;
      buckets[i] = larger<unsigned>(buckets[i], least_);
      CASK_NO_UNROLL
      while (shared_.ties[buckets[i]] <= place && splitters_[buckets[i] + 1].code() == codes[i]) ++buckets[i];
    }
  }

 private:
  const Entry* splitters_;
  int depth_, least_ = 0;
  bool codes_decide_ = true;
  Shared& shared_;
};

/// Items on their way from shared memory to an array. They lie at the same offset from a 16-byte boundary in both.
template <class T, int Capacity>
struct alignas(16) Outbox {
  static constexpr bool in_bulk = 16 % sizeof(T) == 0 && alignof(T) == sizeof(T);
  static constexpr int each = in_bulk ? 16 / sizeof(T) : 1;

  Array<T, Capacity + each> room;

  CASK_DEVICE static int offset(const T* to) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(to) / sizeof(T) % each);
  }
  CASK_DEVICE T* items(const T* to) { return room.items + offset(to); }

  template <int Threads>
  CASK_DEVICE void send(T* to, int count) {
    const T* const from = items(to);
    if constexpr (in_bulk) {
      const int head = smaller((each - offset(to)) % each, count), vectors = (count - head) / each;
      detail::store_in_bulk<Threads>(reinterpret_cast<Sixteen*>(to + head),
                                     reinterpret_cast<const Sixteen*>(from + head), vectors);
      const int rest = thread_index() + (thread_index() < head ? 0 : vectors * each);
      if (rest < count) to[rest] = from[rest];
    } else {
      for (int i = thread_index(); i < count; i += Threads) to[i] = from[i];
    }
  }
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
  using Slots = DigitSlots<Tile, Tuning::bits>;
  using Splitters = TileSplitters<Order, threads, Tuning::bits>;

  struct Shared {
    typename Splitters::Shared splitters;
    unsigned warp_totals[threads / warp_size];
    int misorders;
    alignas(16) unsigned heads[Gathers ? capacity / warp_size : 1];
    union {
      typename Slots::Counters counters;
      struct {
        Outbox<Key, capacity> keys;
        Outbox<Value, has_values ? capacity : 1> values;
      } staged;
    };
    union {
      alignas(16) unsigned short places[capacity];  // in the tile, of the staged items
      int shifts[Gathers ? capacity : 1];
    };
  };

  Columns<Order, Value> columns;
  const BucketPlan* plan;
  BucketLevel<typename Order::Entry> level;
  const GatheredTile* tiles;  // these two are for the second level
  const Run* runs;
  std::conditional_t<Gathers, Waves, Shifts> shifts{};

  /// A tile leaves shared memory while the next is read and searched.
  CASK_DEVICE void operator()(Shared& shared) const {
    const Sweep sweep = shifts.sweep(Gathers ? plan->second_tiles : plan->whole.tiles);
    const auto end = static_cast<int>(sweep.end), step = static_cast<int>(sweep.step);
    bool by_votes = false;
    for (auto index = static_cast<int>(sweep.first); index < end; index += by_votes ? 0 : step) {
      const GatheredTile tile = tile_at(index);
      if (tile.items == 0) continue;
      by_votes = !stage(index, tile, index + step < end ? index + step : -1, by_votes, shared) && !by_votes;
      if (by_votes) continue;
      shared.staged.keys.template send<threads>(columns.out_keys + tile.target, tile.items);
      if constexpr (has_values)
        shared.staged.values.template send<threads>(columns.out_values + tile.target, tile.items);
    }
    await_bulk_stores();
  }

 private:
  [[nodiscard]] CASK_DEVICE GatheredTile tile_at(int index) const {
    if constexpr (Gathers) {
      return tiles[index];
    } else {
      const int origin = index * plan->whole.tile_items;
      return {0, origin, smaller(plan->whole.tile_items, plan->whole.size - origin), origin, 0, 0};
    }
  }

  [[nodiscard]] CASK_DEVICE const Run* runs_of(const GatheredTile& tile) const {
    return runs + Index{tile.group} * (plan->whole.tiles + 1);
  }

  /// Puts the tile in shared memory by bucket. Returns whether that kept the order within each. Ends with a barrier.
  CASK_DEVICE bool stage(int index, const GatheredTile& tile, int next, bool by_votes, Shared& shared) const {
    const Tile deal(tile.items);
    const int buckets = plan->divisions[Gathers ? 1 : 0].buckets;
    Key keys[rows] = {};
    [[maybe_unused]] Array<Value, rows> values{};
    if constexpr (Gathers) {
      const RunMap map = map_runs(tile, shared);
      map.each_source(deal, [&](int row, unsigned source) CASK_INLINE {
        keys[row] = columns.keys[source];
        if constexpr (has_values) values[row] = columns.values[source];
      });
    } else {
      const Key* const own = columns.keys + tile.origin + deal.place(0);
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        if (deal.has(row)) keys[row] = detail::load_once(own + row * warp_size);
      }
    }

    const Splitters splitters(level.splitters + tile.group * buckets, buckets, tile.origin, tile.items,
                              shared.splitters);
    if (thread_index() == 0) shared.misorders = 0;
    if constexpr (has_values && !Gathers) {
      if (thread_index() == 0 && columns.values != nullptr)
        detail::prefetch_items(columns.values, tile.origin, tile.items);
    }
    unsigned slots[rows] = {};
    deal.each_batch([&](int first) CASK_INLINE {
      typename Order::Code codes[Tile::batch];
      CASK_UNROLL
      for (int i = 0; i < Tile::batch; ++i) codes[i] = columns.order.code(keys[first + i]);
      splitters.find(codes, deal.place(first), slots + first);
      CASK_UNROLL
      for (int row = first; row < first + Tile::batch; ++row) slots[row] = deal.holds(row) ? slots[row] : buckets - 1;
    });
    await_bulk_stores();
    __syncthreads();
    Slots::clear(buckets, shared.counters);
    __syncthreads();
    const auto starts = Slots::find(deal, slots, buckets, by_votes, shared.counters, shared.warp_totals);
    if (!Gathers && thread_index() == threads - 1 && next >= 0)
      detail::prefetch_items(columns.keys, tile_at(next).origin, tile_at(next).items);
    write_starts(index, buckets, tile.items, starts);
    deal.each_row([&](int row)
                      CASK_INLINE { shared.places[slots[row]] = static_cast<unsigned short>(deal.place(row)); });
    __syncthreads();

    if constexpr (has_values && !Gathers) fetch_values(tile, deal, slots, shared);
    Key* const staged_keys = shared.staged.keys.items(columns.out_keys + tile.target);
    deal.each_row([&](int row) CASK_INLINE { staged_keys[slots[row]] = keys[row]; });
    count_misorders(deal.padded_items(), starts, shared);
    if constexpr (has_values && Gathers) {
      Value* const staged_values = shared.staged.values.items(columns.out_values + tile.target);
      deal.each_row([&](int row) CASK_INLINE { staged_values[slots[row]] = values[row]; });
    }
    await_copies();
    release_to_bulk_stores();
    __syncthreads();
    return shared.misorders == 0;
  }

  /// The padding is cut off, so that the start after the last is the tile's end.
  CASK_DEVICE void write_starts(int index, int buckets, int items, const typename Slots::Starts& starts) const {
    const int first = thread_index() * Slots::digits_each;
    struct alignas(2 * Slots::digits_each) Own {
      unsigned short starts[Slots::digits_each];
    } own{};
    if (first > buckets) return;
    CASK_UNROLL
    for (int i = 0; i < Slots::digits_each; ++i)
      own.starts[i] = static_cast<unsigned short>(smaller<unsigned>(starts.slots[i], items));
    reinterpret_cast<Own&>(level.start(index, first)) = own;
    if (thread_index() == threads - 1 && first + Slots::digits_each == buckets)
      level.start(index, buckets) = static_cast<unsigned short>(items);
  }

  /// Straight to their slots, since there are no registers for them. The thread must then call await_copies().
  CASK_DEVICE void fetch_values(const GatheredTile& tile, const Tile& deal, const unsigned (&slots)[rows],
                                Shared& shared) const {
    Value* const staged = shared.staged.values.items(columns.out_values + tile.target);
    const int first = tile.origin + deal.place(0);
    if constexpr (std::is_integral_v<Value>) {
      if (columns.values == nullptr)
        return deal.each_row([&](int row) CASK_INLINE {
          const int index = first + row * warp_size;
          staged[slots[row]] = static_cast<Value>(index);
        });
    }
    const Value* const own = columns.values + first;
    deal.each_row([&](int row) CASK_INLINE {
      if (deal.holds(row)) detail::copy_to_shared(staged + slots[row], own + row * warp_size);
    });
  }

  CASK_DEVICE RunMap map_runs(const GatheredTile& tile, Shared& shared) const {
    const RunMap map{shared.heads, shared.shifts};
    const Run* const own = runs_of(tile);
    map.clear(capacity);
    __syncthreads();
    for (int i = tile.first_run + thread_index(); i <= tile.last_run; i += threads)
      map.add(own[i].place - tile.origin, own[i + 1].place - own[i].place, own[i].shift + tile.origin, tile.items);
    __syncthreads();
    return map;
  }

  /// The items' places may fall only where a bucket starts, so it is enough to count both kinds of descent.
  CASK_DEVICE static void count_misorders(int padded_items, const typename Slots::Starts& starts, Shared& shared) {
    const unsigned short* const places = shared.places;
    int misorders = 0;
    for (int first = 8 * thread_index(); first < padded_items; first += 8 * threads) {
      unsigned words[4], previous = unsigned{places[larger(first - 1, 0)]} << 16, rises = 0;
      load_words<16, Reuse::likely>(places + first, words);
      CASK_UNROLL
      for (const unsigned word : words) {  // in each half, the top bit of the difference survives a rise
        rises += (word + 0x80008000U - (word << 16 | previous >> 16)) >> 15 & 0x10001U;
        previous = word;
      }
      misorders += 8 - static_cast<int>(rises * 0x10001U >> 16);
    }
    CASK_UNROLL
    for (int i = 0; i < Slots::digits_each; ++i) {
      const unsigned start = starts.slots[i];
      if (start > 0 && start < starts.slots[i + 1] && places[start] < places[start - 1]) --misorders;
    }
    misorders = detail::warp_reduce(Addition<int>{}, misorders);
    if (lane_index() == 0) atomicAdd(&shared.misorders, misorders);
  }
};

/// Between the levels: a block lays the runs of one bucket end to end, and cuts them into tiles.
template <class Entry>
struct CutGroupsKernel {
  static constexpr int threads = 1024, blocks_per_multiprocessor = 1, warps = threads / warp_size, at_once = 8;
  using Shared = Array<Word, warps>;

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

    // Each warp takes a stretch of the tiles. The runs' starts add up to the group's place in the result.
    const int stretch = divide_up(whole.tiles, threads) * warp_size, own_first = warp_index() * stretch,
              own_end = smaller(own_first + stretch, whole.tiles);
    unsigned starts = 0, ends = 0;
    CASK_UNROLL_BY(at_once)
    for (int tile = own_first + lane_index(); tile < own_end; tile += warp_size) {
      starts += first_level.start(tile, number);
      ends += first_level.start(tile, number + 1);
    }
    const Scanned<Word> sums = detail::scan_warp_totals<warps>(
        Addition<Word>{}, Word{warp_add(starts)} << 32 | warp_add(ends - starts), shared.items);
    const auto first = static_cast<int>(sums.total >> 32), size = static_cast<int>(sums.total & ~0U);
    const int end = first + size,
              tile_items = larger(divide_up(size, larger(divide_up(size, shape.tile_items[1]), 1)), 1);
    const Group group{first, size, shape.first_second_tile(number, first), divide_up(size, tile_items), tile_items};

    Run* const own_runs = runs + Index{number} * (whole.tiles + 1);
    GatheredTile* const own_tiles = tiles + group.first_tile;
    if (thread_index() == 0) {
      groups[number] = group;
      own_runs[whole.tiles] = {size, 0};
    }
    auto done = static_cast<int>(sums.before & ~0U);
    for (int origin = own_first; origin < own_end; origin += at_once * warp_size) {
      int firsts[at_once], lengths[at_once];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const int tile = origin + i * warp_size + lane_index();
        firsts[i] = tile < own_end ? first_level.start(tile, number) : 0;
        lengths[i] = tile < own_end ? first_level.start(tile, number + 1) - firsts[i] : 0;
      }
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const int tile = origin + i * warp_size + lane_index();
        const Scanned<int> places = detail::warp_scan(Addition<int>{}, lengths[i]);
        const int place = done + places.before;
        if (tile < own_end) own_runs[tile] = {place, tile * whole.tile_items + firsts[i] - place};
        done += places.total;
      }
    }
    __syncthreads();

    const auto run_at = [&](int place) {
      return detail::first_failing(1, whole.tiles, [&](int i) { return own_runs[i].place <= place; }) - 1;
    };
    for (int i = thread_index(); group.first_tile + i / 2 < shape.first_second_tile(number + 1, end); i += threads) {
      const int origin = i / 2 * tile_items, items = clamped(size - origin, 0, tile_items);
      const int run = run_at(origin + i % 2 * (items - 1));
      GatheredTile& tile = own_tiles[i / 2];
      if (i % 2 == 0) {
        tile.group = number;
        tile.origin = origin;
        tile.items = items;
        tile.target = first + origin;
        tile.first_run = run;
      } else {
        tile.last_run = run;
      }
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
