// The merge of two arrays, by merge path and with the merge sort's tiles. A sink says what becomes of each key. It has
//   Item, read(runs, key, origin)    what else it needs for a key; None if it needs no origins
//   write(slot, key, item)
#pragma once

#include <cask/detail/kernels/sort/merge/tile.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class OrderType>
struct TwoRuns {
  using Order = OrderType;
  using Key = typename Order::Key;

  Order order;
  const Key *a, *b;
  Extent n_a, n_b;  // which must not change

  [[nodiscard]] CASK_DEVICE Index total() const { return read_count(n_a) + read_count(n_b); }

  /// How many items of `a` the first `slots` of the result can hold.
  [[nodiscard]] CASK_DEVICE Span from_a(Index slots) const {
    return {larger<Index>(slots - read_count(n_b), 0), smaller(slots, read_count(n_a))};
  }

  /// Whether they hold item `i` of it.
  [[nodiscard]] CASK_DEVICE bool hold(Index slots, Index i) const { return !order.precedes(b[slots - 1 - i], a[i]); }
};

/// Where a key comes from, and how many keys of the other array the result has before it.
struct KeyOrigin {
  bool is_of_a;
  Index index, others;
};

template <class Runs>
struct SplitTwoRuns {
  Runs runs;
  int tile_items;
  Index* splits;

  CASK_DEVICE void operator()(Index tile) const {
    const Index slots = smaller(tile * tile_items, runs.total());
    splits[tile] = detail::first_failing(runs.from_a(slots).begin, runs.from_a(slots).end,
                                         [&](Index i) { return runs.hold(slots, i); });
  }
};

template <class Runs, class Sink>
struct MergeTwoRunsKernel {
  static constexpr bool needs_origins = !is_none<typename Sink::Item>;
  using Tile = MergeTile<typename Runs::Order, needs_origins>;
  static constexpr int threads = Tile::threads, blocks_per_multiprocessor = 3;

  struct Shared {
    typename Tile::Shared tile;
    Index splits[2];
  };

  Runs runs;
  Sink sink;
  const Index* splits;  // null if each block is to find its own, which saves a launch

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index origin = Index{blockIdx.x} * Tile::items;
    const int items = static_cast<int>(clamped<Index>(runs.total() - origin, 0, Tile::items));
    if (items == 0) return;
    if (warp_index() < 2) {
      const Index slots = origin + warp_index() * items;
      LaneSearch<> search{runs.from_a(slots).begin, runs.from_a(slots).end};
      if (splits != nullptr) search.low = search.high = splits[blockIdx.x + warp_index()];
      while (!search.done()) search.narrow(search.probe([&](Index i) { return runs.hold(slots, i); }));
      if (lane_index() == 0) shared.splits[warp_index()] = search.low;
    }
    __syncthreads();

    // The clamp matters only if the arrays are not sorted.
    const Index first_a = shared.splits[0], first_b = origin - first_a;
    const Span ends = runs.from_a(origin + items);
    const int of_a = static_cast<int>(
        clamped(shared.splits[1], larger(ends.begin, first_a), smaller(ends.end, first_a + items)) - first_a);
    const Tile tile(runs.order, items, shared.tile);
    tile.load([&](int slot) { return slot < of_a ? runs.a + first_a + slot : runs.b + first_b + (slot - of_a); });
    tile.template merge<false>(0, of_a, items);

    Array<typename Sink::Item, Tile::n> own;
    if constexpr (needs_origins) {
      tile.each_slot([&](int i, int slot) {
        const int from = tile.origin_at(slot);
        const Index index = from < of_a ? first_a + from : first_b + (from - of_a);
        own.set(i, sink.read(runs, tile.key_at(slot), KeyOrigin{from < of_a, index, origin + slot - index}));
      });
    }
    tile.each_slot([&](int i, int slot) { sink.write(origin + slot, tile.key_at(slot), own[i]); });
  }
};

/// Writes keys of type `T`, and their values unless those are None.
template <class T, class OutKeys, class ValuesA = None, class ValuesB = None, class OutValues = None>
struct MergedItems {
  using Item = item_t<ValuesA>;

  OutKeys out_keys;
  ValuesA values_a{};
  ValuesB values_b{};
  OutValues out_values{};

  template <class Runs, class Key>
  CASK_DEVICE Item read(const Runs&, const Key&, const KeyOrigin& origin) const {
    if (origin.is_of_a) return detail::read(values_a, origin.index);
    return detail::convert<Item>(detail::read(values_b, origin.index));
  }

  template <class Key>
  CASK_DEVICE void write(Index slot, const Key& key, [[maybe_unused]] const Item& value) const {
    detail::write(out_keys, slot, detail::from_bytes<T>(&key));
    if constexpr (!is_none<Item>) detail::write(out_values, slot, value);
  }
};

enum class KeptIn : unsigned char { either, both, first_alone };

/// Writes the keys with a flag for those that a set operation keeps. The r-th copy of a key in one array is matched by
/// the r-th in the other, if there is one.
template <class Key>
struct FlaggedForSet {
  using Item = bool;

  KeptIn kept;
  Key* keys;
  bool* flags;

  template <class Runs>
  [[nodiscard]] CASK_DEVICE bool read(const Runs& runs, const Key& key, const KeyOrigin& origin) const {
    if (origin.is_of_a == (kept == KeptIn::either)) return origin.is_of_a;
    const Key* const own = origin.is_of_a ? runs.a : runs.b;
    const Index earlier = detail::first_failing_near(
        0, origin.index, [&](Index back) { return !runs.order.precedes(own[origin.index - 1 - back], key); });
    // The copies in `b` come after all those of `a`.
    if (!origin.is_of_a)
      return origin.others <= earlier || origin.others > read_count(runs.n_a) ||
             runs.order.precedes(runs.a[origin.others - 1 - earlier], key);
    const Index match = origin.others + earlier;
    return (match >= 0 && match < read_count(runs.n_b) && !runs.order.precedes(key, runs.b[match])) ==
           (kept == KeptIn::both);
  }

  CASK_DEVICE void write(Index slot, const Key& key, bool is_kept) const {
    keys[slot] = key;
    flags[slot] = is_kept;
  }
};

template <class Runs>
struct NoteTotal {
  Runs runs;
  Index* total;
  CASK_DEVICE void operator()(Index) const { *total = runs.total(); }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
