// Merges of two runs, by merge path: a search finds where each tile of the result starts in either run, and another
// where each thread does. Every index is kept in range by itself, so a comparison that is no order only gives a wrong
// one.
#pragma once

#include <cask/detail/kernels/sort/columns.cuh>
#include <cask/detail/kernels/sort/merge/held.cuh>
#include <cask/detail/simt/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A point on the merge path: how many items of each array lie before it.
template <class Integer>
struct Split {
  Integer a, b;
};

/// Two runs, each a stretch of its array. Their merge starts in the result at `begin.a`.
struct RunPair {
  Split<Index> begin, end;

  /// The sum of the two indices of the point before a slot of the result.
  [[nodiscard]] CASK_DEVICE Index diagonal(Index slot) const { return smaller(slot + begin.b, end.a + end.b); }

  /// Where in `a` a point of that diagonal can be.
  [[nodiscard]] CASK_DEVICE Span in_a(Index diagonal) const {
    return {larger(begin.a, diagonal - end.b), smaller(end.a, diagonal - begin.b)};
  }
};

/// Two whole arrays.
template <class OrderType>
struct TwoRuns {
  using Order = OrderType;
  using Key = typename Order::Key;

  Order order;
  const Key *a, *b;
  Extent n_a, n_b;  // which must not change

  [[nodiscard]] CASK_DEVICE RunPair pair_of(Index, int) const { return {{0, 0}, {read_count(n_a), read_count(n_b)}}; }
};

/// Each two neighbouring runs of one array, which is both `a` and `b`.
template <class OrderType>
struct NeighbouringRuns {
  using Order = OrderType;
  using Key = typename Order::Key;

  Order order;
  const Key *a, *b;
  Extent count;     // which must not change
  Index run_tiles;  // a power of two

  [[nodiscard]] CASK_DEVICE RunPair pair_of(Index tile, int tile_items) const {
    const Index n = read_count(count), begin = (tile & -(2 * run_tiles)) * tile_items, run = run_tiles * tile_items;
    return {{smaller(begin, n), smaller(begin + run, n)}, {smaller(begin + run, n), smaller(begin + 2 * run, n)}};
  }
};

/// The first multiple of `Stride` in a span of `a` that is not before the path's point on a diagonal. Each group of
/// `Lanes` in the warp has its own.
template <int Lanes, int Stride = 1, class Runs>
CASK_DEVICE Index cross_path(const Runs& runs, Index diagonal, Span span) {
  LaneSearch<Lanes> lanes{divide_up<Index>(span.begin, Stride), divide_up<Index>(span.end, Stride)};
  const auto holds = [&](Index i) {
    return !runs.order.precedes(runs.b[diagonal - 1 - i * Stride], runs.a[i * Stride]);
  };
  while (ballot(!lanes.done()) != 0) lanes.narrow(lanes.probe(holds));
  return lanes.low * Stride;
}

/// Finds where each tile starts. `Adjust` may move that point.
template <class Runs, int TileItems, class Adjust = None>
struct SplitRunsKernel {
  static constexpr int threads = 128, blocks_per_multiprocessor = 8, lanes = split_search_lanes;
  using Shared = None;

  Runs runs;
  Index tiles;
  Split<Index>* splits;  // one more than tiles

  CASK_HOST_DEVICE static Index blocks(Index tiles) { return tiles * lanes / threads + 1; }

  CASK_DEVICE void operator()(Shared&) const {
    const Index tile = (Index{blockIdx.x} * threads + thread_index()) / lanes;
    const RunPair pair = runs.pair_of(tile, TileItems);
    const Index diagonal = pair.diagonal(tile * TileItems);
    // In whole tiles first: then all searches read the same few keys of both runs, which the cache keeps.
    const Span span = pair.in_a(diagonal);
    const Index rough = detail::cross_path<lanes, TileItems>(runs, diagonal, span);
    const Index a = detail::cross_path<lanes>(runs, diagonal,
                                              {larger(span.begin, rough - TileItems + 1), smaller(span.end, rough)});
    if (tile > tiles || thread_index() % lanes != 0) return;
    if constexpr (is_none<Adjust>) {
      splits[tile] = {a, diagonal - a};
    } else {
      splits[tile] = Adjust{}(runs, {a, diagonal - a});
    }
  }
};

/// A stretch of each run in shared memory.
template <class Runs, class Shape>
class RunsInTile {
  using Key = typename Runs::Key;
  static constexpr bool has_vectors = 16 % sizeof(Key) == 0;
  static constexpr int vector_items = has_vectors ? 16 / sizeof(Key) : 1;
  static constexpr int half = Shape::threads / 2;

 public:
  using Held = HeldKey<Key>;
  static constexpr int threads = Shape::threads, n = Shape::items, items = threads * n, size = sizeof(Held);
  struct alignas(larger<std::size_t>(alignof(Held), 16)) Shared : Array<Held, items + n + 3 * vector_items + 2> {};

  Split<int> begin, end;  // in `shared`

  /// Starts the copies. The run from `b` comes first. A merge compares past the end of each, so for a caller's
  /// comparison real keys follow.
  CASK_DEVICE RunsInTile(const Runs& runs, Split<Index> first, Split<int> count, Shared& shared)
      : runs_(runs), shared_(shared) {
    const Key *const a = runs.a + first.a, *const b = runs.b + first.b;
    begin.b = phase(b);
    end.b = begin.b + count.b;
    begin.a = ((end.b + vector_items) & -vector_items) + phase(a);
    end.a = begin.a + count.a;
    const bool is_of_a = thread_index() < half;
    copy(is_of_a ? a : b, is_of_a ? begin.a : begin.b, is_of_a ? count.a : count.b);
    if (!Runs::Order::is_radix && thread_index() <= n + 1 && count.a + count.b > 0)
      copy_one(thread_index() <= n ? end.a + thread_index() : end.b, count.a > 0 ? a : b);
  }

  /// By its place in bytes, which saves a step along the path an instruction.
  [[nodiscard]] CASK_DEVICE Held at_byte(int byte) const {
    return *reinterpret_cast<const Held*>(reinterpret_cast<const char*>(shared_.items) + byte);
  }

  CASK_DEVICE void await() const {
    await_copies();
    __syncthreads();
  }

  [[nodiscard]] CASK_DEVICE bool precedes(const Held& x, const Held& y) const { return runs_.order.precedes(*x, *y); }

  /// The point after so many slots of the result.
  [[nodiscard]] CASK_DEVICE Split<int> split(int slots) const {
    const int sum = begin.a + begin.b + slots;
    const int a = detail::first_failing(larger(begin.a, sum - end.b), smaller(end.a, sum - begin.b),
                                        [&](int i) { return !precedes(shared_[sum - 1 - i], shared_[i]); });
    return {a, sum - a};
  }

 private:
  /// A key has the same place among 16 bytes here as in its array.
  CASK_DEVICE static int phase(const Key* key) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(key) / sizeof(Key) % vector_items);
  }

  CASK_DEVICE void copy_one(int slot, const Key* from) const { detail::hold_keys(shared_.items + slot, from, 1, 0, 1); }

  /// By half the block.
  CASK_DEVICE void copy(const Key* from, int first, int count) const {
    const unsigned rank = thread_index() % half, length = count;
    if constexpr (has_vectors) {
      if (Held::suits(from)) {
        const unsigned head = smaller<unsigned>(-first & (vector_items - 1), length);
        unsigned vectors = (length - head) / vector_items;
        forget_origin(vectors);
        const auto* source = reinterpret_cast<const Sixteen*>(from + head) + rank;
        auto* const target = reinterpret_cast<Sixteen*>(shared_.items + first + head) + rank;
        CASK_UNROLL
        for (int i = 0; i * vector_items <= items + 1; i += half) {
          if (i + rank < vectors) detail::copy_to_shared(target + i, source + i);
        }
        const unsigned odd = rank < head ? rank : rank + vectors * vector_items;
        if (vector_items > 1 && odd < length) copy_one(first + odd, from + odd);
        return;
      }
    }
    detail::hold_keys(shared_.items + first, from, count, rank, half);
  }

  const Runs& runs_;
  Shared& shared_;
};

template <class Runs, class Sink>
struct MergeRunsKernel {
  static constexpr bool has_values = !is_none<typename Sink::Item>;
  using Tuning = MergeTuning<sizeof(typename Runs::Key), has_values>;
  using Tile = RunsInTile<Runs, Tuning>;
  using Held = typename Tile::Held;
  static constexpr int threads = Tile::threads, n = Tile::n;
  static constexpr int blocks_per_multiprocessor = Tuning::blocks_per_multiprocessor;

  struct Shared {
    typename Tile::Shared keys;
    unsigned short origins[has_values ? Tile::items : 1];  // the byte at which each key was loaded
    Split<Index> splits[2];
  };

  Runs runs;
  Sink sink;
  const Split<Index>* splits;  // null if each block is to find its own, which saves a launch

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index origin = Index{blockIdx.x} * Tile::items;
    const RunPair pair = runs.pair_of(blockIdx.x, Tile::items);
    Split<Index> first{}, next{};
    if (splits != nullptr) {
      first = splits[blockIdx.x];
      next = splits[blockIdx.x + 1];
      if (pair.diagonal(origin + Tile::items) == pair.end.a + pair.end.b) next = pair.end;
    } else {
      if (warp_index() < 2) {
        const Index diagonal = pair.diagonal(origin + warp_index() * Tile::items);
        const Index a = detail::cross_path<warp_size>(runs, diagonal, pair.in_a(diagonal));
        if (lane_index() == 0) shared.splits[warp_index()] = {a, diagonal - a};
      }
      __syncthreads();
      first = shared.splits[0];
      next = shared.splits[1];
    }
    const int items = static_cast<int>(next.a + next.b - first.a - first.b);
    if (items == 0) return;
    int from_a = static_cast<int>(next.a - first.a);
    if (next.a < first.a || next.b < first.b) from_a = next.a < first.a ? 0 : items;  // the arrays are not sorted
    const Tile tile(runs, first, {from_a, items - from_a}, shared.keys);
    if constexpr (has_values) {
      if (thread_index() == 0) {
        detail::prefetch_items(sink.values_a, first.a, from_a);
        detail::prefetch_items(sink.values_b, first.b, items - from_a);
      }
    }
    tile.await();
    merge(tile, items, shared);

    const int left = items - thread_index();
    const auto value_at = [&](int i) {
      const int slot = shared.origins[i * threads + thread_index()] / Tile::size;
      const bool is_of_a = slot >= tile.begin.a;
      return sink.read(is_of_a, (is_of_a ? first.a - tile.begin.a : first.b - tile.begin.b) + slot);
    };
    constexpr bool reads_ahead = has_values && sizeof(typename Sink::Item) <= 8;
    Array<typename Sink::Item, reads_ahead ? n : 1> values;
    CASK_UNROLL
    for (int i = 0; reads_ahead && i < n; ++i) {
      if (i * threads < left) values.set(i, value_at(i));
    }
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      if (i * threads >= left) continue;
      const Index slot = origin + thread_index() + i * threads;
      const Held key = shared.keys[i * threads + thread_index()];
      detail::write_key(sink.out_keys, slot, *key);
      if constexpr (reads_ahead) {
        detail::write(sink.out_values, slot, values[i]);
      } else if constexpr (has_values) {
        detail::write(sink.out_values, slot, value_at(i));
      }
    }
  }

 private:
  /// Leaves the result at the start of `shared`. Ends with a barrier.
  CASK_DEVICE void merge(const Tile& tile, int items, Shared& shared) const {
    const int first = thread_index() * n;
    const Split<int> start = tile.split(smaller(first, items));
    Split<int> at{start.a * Tile::size, start.b * Tile::size};
    Held a = tile.at_byte(at.a), b = tile.at_byte(at.b);
    Array<Held, n> own;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      const bool takes_b = (at.b < tile.end.b * Tile::size) & ((at.a >= tile.end.a * Tile::size) | tile.precedes(b, a));
      const int taken = takes_b ? at.b : at.a;
      own[i] = detail::either(takes_b, b, a);
      if constexpr (has_values) shared.origins[first + i] = static_cast<unsigned short>(taken);
      const Held next = tile.at_byte(taken + Tile::size);
      if (takes_b) at.b += Tile::size;
      if (!takes_b) at.a += Tile::size;
      a = detail::either(takes_b, a, next);
      b = detail::either(takes_b, next, b);
    }
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < n; ++i) shared.keys[first + i] = own[i];
    __syncthreads();
  }
};

/// Where a merge writes, and the values that it moves unless those are None.
template <class OutKeys, class ValuesA = None, class ValuesB = None, class OutValues = None>
struct MergedItems {
  using Item = item_t<ValuesA>;

  OutKeys out_keys;
  ValuesA values_a{};
  ValuesB values_b{};
  OutValues out_values{};

  [[nodiscard]] CASK_DEVICE Item read([[maybe_unused]] bool is_of_a, [[maybe_unused]] Index index) const {
    if constexpr (is_none<Item>) {
      return {};
    } else if constexpr (std::is_pointer_v<ValuesA> && std::is_same_v<ValuesA, ValuesB>) {
      return detail::read(is_of_a ? values_a : values_b, index);
    } else {
      return is_of_a ? detail::read(values_a, index) : detail::convert<Item>(detail::read(values_b, index));
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
