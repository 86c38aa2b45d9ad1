// The places of needles in a sorted table. A few needles each halve their way through it. For many, the cost is the
// sectors that each reads, so they search a tree: its top is in shared memory, and each node below is one sector.
#pragma once

#include <cask/detail/kernels/sort/orders.cuh>
#include <cask/detail/simt/search.cuh>
#include <cask/detail/simt/shifts.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/tuning/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// What a search writes: the first place, the last, or whether the two differ.
enum class Bound : unsigned char { lower, upper, presence };

template <class OrderType, class Table, class Needles, class Out>
struct NeedleSearch {
  using Order = OrderType;
  using Key = typename Order::Key;

  Order order;
  Table table;
  Extent size;
  Needles needles;
  Extent count;
  Out out;
  Bound bound;

  template <class Array>
  CASK_DEVICE static Key key_at(const Array& array, Index i) {
    const item_t<Array> item = detail::read(array, i);
    return detail::from_bytes<Key>(&item);
  }

  /// Whether `key` lies before the needle's place.
  [[nodiscard]] CASK_DEVICE bool passes(const Key& key, const Key& needle) const {
    const bool upper = bound == Bound::upper;
    return order.precedes(detail::either(upper, needle, key), detail::either(upper, key, needle)) != upper;
  }

  CASK_DEVICE void put(Index i, const Key& needle, Index place, Index n) const {
    if (bound == Bound::presence) place = place < n && !order.precedes(needle, key_at(table, place)) ? 1 : 0;
    detail::write(out, i, place);
  }

  /// By halving.
  CASK_DEVICE void operator()(Index i) const {
    const Key needle = key_at(needles, i);
    const Index n = read_count(size);
    put(i, needle, detail::first_failing<Index>(0, n, [&](Index k) { return passes(key_at(table, k), needle); }), n);
  }
};

/// Level k has the last of each width^k keys, and level 0 is the table. Keys that fill no sector have no index: below
/// the top they are found by halving.
template <class Key>
struct TreeShape {
  static constexpr bool has_index = sizeof(Key) == 4 || sizeof(Key) == 8;
  static constexpr int width_bits = !has_index ? 1 : sizeof(Key) == 4 ? 3 : 2, width = 1 << width_bits;

  int n, levels = 0, depth = 0;  // the last of the top

  CASK_HOST_DEVICE TreeShape(Index size, int most_depth) : n(static_cast<int>(size)) {
    while (keys_in(levels) > 1 << most_depth) ++levels;
    while (keys_in(levels) > 1 << depth) ++depth;
  }

  [[nodiscard]] CASK_HOST_DEVICE int keys_in(int level) const { return ((n - 1) >> level * width_bits) + 1; }
  [[nodiscard]] CASK_HOST_DEVICE Index in_table(int level, int i) const {
    return smaller((Index{i} + 1) << level * width_bits, Index{n}) - 1;
  }

  /// Where a level starts in the index, whose size is the start of level 0. Each has room to fill its last node.
  [[nodiscard]] CASK_HOST_DEVICE int start_of(int level) const {
    const auto next = static_cast<int>(Index{n} >> (level + 1) * width_bits);
    return ((next + next / 2) & -width) + (16 - level) * 4 * width;
  }
};

template <class Search>
struct BuildIndex {
  using Key = typename Search::Key;
  using Shape = TreeShape<Key>;

  Search search;
  int most_depth;
  Key* index;

  CASK_DEVICE void operator()(Index i) const {
    const Shape shape(read_count(search.size), most_depth);
    for (int level = 1; level <= shape.levels && i < shape.keys_in(level) + Shape::width; ++level)
      index[shape.start_of(level) + i] = Search::key_at(search.table, shape.in_table(level, static_cast<int>(i)));
  }
};

template <class Search>
struct TreeSearchKernel {
  using Order = typename Search::Order;
  using Key = typename Search::Key;
  using Shape = TreeShape<Key>;
  using Tuning = SearchTuning;
  static constexpr int threads = Tuning::threads, blocks_per_multiprocessor = 1;
  static constexpr int rows = sizeof(Key) <= 4 ? 4 : 2, tile_items = threads * rows;

  /// The form in which the top holds a key, and a thread its needle. A needle's code is the least that does not pass.
  CASK_DEVICE static auto probe_of([[maybe_unused]] const Order& order, const Key& key) {
    if constexpr (Order::is_radix) {
      return order.code(key);
    } else {
      return key;
    }
  }
  using Probe = std::conditional_t<Order::is_radix, unsigned_t<larger<std::size_t>(sizeof(Key), 4)>, Key>;
  using Shared = Array<Probe, Tuning::top_bytes / sizeof(Probe)>;  // a launch may take less

  Search search;
  int most_depth;
  const Key* index;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const Shape shape(read_count(search.size), most_depth);
    const Index count = read_count(search.count);
    const Sweep sweep = shifts.sweep(divide_up<Index>(count, tile_items));
    if (sweep.first >= sweep.end) return;

    // The top is a heap. A small one has a copy for each bank, so that lanes never meet.
    const int copy_bits = smaller(most_depth - shape.depth, sizeof(Probe) == 4 ? 5 : 4);
    for (int i = thread_index() + (1 << copy_bits); i < 1 << (shape.depth + copy_bits); i += threads) {
      const int node = i >> copy_bits, row = log2_of(node);
      const int number =
          smaller(((2 * (node - (1 << row)) + 1) << (shape.depth - 1 - row)), shape.keys_in(shape.levels)) - 1;
      shared[i] = probe_of(search.order, Shape::has_index && shape.levels > 0
                                             ? index[shape.start_of(shape.levels) + number]
                                             : Search::key_at(search.table, shape.in_table(shape.levels, number)));
    }
    const Key last = shape.n > 0 ? Search::key_at(search.table, shape.n - 1) : blank<Key>();
    __syncthreads();

    const auto load = [&](Index tile) CASK_INLINE {
      Array<Key, rows> own;
      CASK_UNROLL
      for (int row = 0; row < rows; ++row)
        own[row] =
            Search::key_at(search.needles, smaller(tile * tile_items + row * threads + thread_index(), count - 1));
      return own;
    };
    Array<Key, rows> upcoming = load(sweep.first);
    for (Index tile = sweep.first; tile < sweep.end; tile += sweep.step) {
      const Array<Key, rows> needles = upcoming;
      if (tile + sweep.step < sweep.end) upcoming = load(tile + sweep.step);
      Array<Probe, rows> probes;
      int places[rows];
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        probes[row] = probe_of(search.order, needles[row]);
        if constexpr (Order::is_radix)
          probes[row] += search.bound == Bound::upper ? 1 : 0;  // if that wraps, it passes the last key
      }
      descend_top(shape, copy_bits, probes, places, shared);
      if constexpr (Shape::has_index) descend_nodes(shape, probes, places);
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        const Index i = tile * tile_items + row * threads + thread_index();
        if (i >= count) continue;
        Index place = places[row];
        if (!Shape::has_index && shape.levels > 0) {
          place = detail::first_failing(place << shape.levels, shape.in_table(shape.levels, places[row]), [&](Index k) {
            return search.passes(Search::key_at(search.table, k), needles[row]);
          });
        }
        search.put(i, needles[row], shape.n == 0 || search.passes(last, needles[row]) ? shape.n : place, shape.n);
      }
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE bool passes(const Probe& key, const Probe& needle) const {
    if constexpr (Order::is_radix) {
      return key < needle;
    } else {
      return search.passes(key, needle);
    }
  }

  CASK_DEVICE void descend_top(const Shape& shape, int copy_bits, const Array<Probe, rows>& probes, int* places,
                               const Shared& shared) const {
    const int unit = 1 << copy_bits, copy = lane_index() & (unit - 1);
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) places[row] = unit + copy;
    for (int level = 0; level < shape.depth; ++level) {
      CASK_UNROLL
      for (int row = 0; row < rows; ++row)
        places[row] = 2 * places[row] + (passes(shared[places[row]], probes[row]) ? unit - copy : -copy);
    }
    CASK_UNROLL
    for (int row = 0; row < rows; ++row)
      places[row] = smaller((places[row] >> copy_bits) - (1 << shape.depth), shape.keys_in(shape.levels) - 1);
  }

  /// Two lanes read each node together, half each, so that it costs one request. Both follow both their needles.
  CASK_DEVICE void descend_nodes(const Shape& shape, const Array<Probe, rows>& probes, int* places) const {
    if (shape.levels == 0) return;
    constexpr int half = Shape::width / 2;
    const bool is_odd = lane_index() % 2 != 0;
    Array<Probe, 2 * rows> needles;
    int nodes[2 * rows];
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) {
      const Probe other = detail::shuffle_xor(probes[row], 1);
      const int others = detail::shuffle_xor(places[row], 1);
      needles[2 * row] = detail::either(is_odd, other, probes[row]);
      needles[2 * row + 1] = detail::either(is_odd, probes[row], other);
      nodes[2 * row] = is_odd ? others : places[row];
      nodes[2 * row + 1] = is_odd ? places[row] : others;
    }
    CASK_NO_UNROLL
    for (int level = shape.levels - 1; level >= 0; --level) {
      const Key* keys = index + shape.start_of(level);
      int whole = highest_number<int>;  // the keys up to which vectors can be read
      if (level == 0) {
        whole = 0;
        if constexpr (std::is_pointer_v<decltype(search.table)>) {
          keys = reinterpret_cast<const Key*>(search.table);
          if (reinterpret_cast<std::uintptr_t>(keys) % 16 == 0) whole = shape.n;
        }
      }
      unsigned words[2 * rows][4];
      CASK_UNROLL
      for (int i = 0; i < 2 * rows; ++i) {
        const int first = nodes[i] * Shape::width + (is_odd ? half : 0);
        if (first <= whole - half) {
          detail::load_words<16, Reuse::likely>(keys + first, words[i]);
          continue;
        }
        CASK_UNROLL
        for (int j = 0; j < half; ++j) {
          const Key key = Search::key_at(search.table, smaller(Index{first} + j, Index{shape.n} - 1));
          ::memcpy(words[i] + j * (4 / half), &key, sizeof key);
        }
      }
      CASK_UNROLL
      for (int row = 0; row < rows; ++row) {
        int both = 0;
        CASK_UNROLL
        for (int j = 0; j < 2 * half; ++j) {
          const int i = 2 * row + j / half;
          const Key key = detail::from_bytes<Key>(words[i] + j % half * (4 / half));
          both += passes(probe_of(search.order, key), needles[i]) ? 1 << (j / half * 4) : 0;
        }
        both += detail::shuffle_xor(both, 1);
        nodes[2 * row] = smaller(nodes[2 * row] * Shape::width + both % 16, shape.keys_in(level) - 1);
        nodes[2 * row + 1] = smaller(nodes[2 * row + 1] * Shape::width + both / 16, shape.keys_in(level) - 1);
      }
    }
    CASK_UNROLL
    for (int row = 0; row < rows; ++row) places[row] = is_odd ? nodes[2 * row + 1] : nodes[2 * row];
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
