// The places of needles in a sorted table. A few needles each halve their way through it. For many, the cost is the
// sectors that each reads, so they search a tree: its top is in shared memory, and each node below is one sector.
#pragma once

#include <cask/detail/kernels/search/hint.cuh>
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

  /// Whether the needle is at its first place.
  [[nodiscard]] CASK_DEVICE bool holds(const Key& needle, Index place, Index n) const {
    return place < n && !order.precedes(needle, key_at(table, place));
  }

  /// By halving.
  CASK_DEVICE void operator()(Index i) const {
    const Key needle = key_at(needles, i);
    const Index n = read_count(size);
    const auto place = detail::first_failing<Index>(0, n, [&](Index k) { return passes(key_at(table, k), needle); });
    detail::write(out, i, bound == Bound::presence ? Index{holds(needle, place, n)} : place);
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

/// The levels above the table, in scratch. Where keys have codes and there is room, the level below the top is also
/// in shared memory, as hints.
template <class Order>
struct TreeIndex {
  using Key = typename Order::Key;
  using Shape = TreeShape<Key>;
  static constexpr bool may_hint = Order::is_radix && Shape::has_index;
  using Hint = NodeHint<unsigned_t<sizeof(Key) == 8 ? 8 : 4>, sizeof(Key) == 8 ? 4 : 8>;

  int most_depth;
  int most_hinted_depth = 0;
  Key* keys = nullptr;
  Hint* hints = nullptr;

  [[nodiscard]] CASK_HOST_DEVICE bool has_hints(const Shape& shape) const {
    return may_hint && shape.levels >= 2 && shape.depth <= most_hinted_depth;
  }
};

template <class Search>
struct BuildIndex {
  using Tree = TreeIndex<typename Search::Order>;
  using Shape = typename Tree::Shape;

  Search search;
  Tree index;

  CASK_DEVICE void operator()(Index thread) const {
    const Shape shape(read_count(search.size), index.most_depth);
    const int i = static_cast<int>(thread);
    const auto key_in = [&](int level, int k) { return Search::key_at(search.table, shape.in_table(level, k)); };
    if constexpr (Tree::may_hint) {
      if (index.has_hints(shape) && i < divide_up(shape.keys_in(shape.levels), 4) * 4) {
        const auto code_at = [&](int k) { return search.order.code(key_in(shape.levels - 1, i * Shape::width + k)); };
        index.hints[i] = Tree::Hint::of(i > 0 ? code_at(-1) : search.order.code(key_in(0, 0)), code_at);
      }
    }
    for (int level = 1; level <= shape.levels && i < shape.keys_in(level) + Shape::width; ++level)
      index.keys[shape.start_of(level) + i] = key_in(level, i);
  }
};

template <class Search>
struct TreeSearchKernel {
  using Order = typename Search::Order;
  using Key = typename Search::Key;
  using Shape = TreeShape<Key>;
  using Tree = TreeIndex<Order>;
  using Hint = typename Tree::Hint;
  using Tuning = SearchTuning;
  static constexpr int threads = Tuning::threads, blocks_per_multiprocessor = 1;
  static constexpr int warps = threads / warp_size, tile_items = 1024;
  static constexpr int width = sizeof(Key) <= 4 ? 4 : 2;  // a thread's needles

  /// The form in which the top holds a key, and a thread its needle. A needle's code is the least that does not pass.
  CASK_DEVICE static auto probe_of([[maybe_unused]] const Order& order, const Key& key) {
    if constexpr (Order::is_radix) {
      return order.code(key);
    } else {
      return key;
    }
  }
  using Probe = std::conditional_t<Order::is_radix, unsigned_t<larger<std::size_t>(sizeof(Key), 4)>, Key>;
  using Shared = Array<Probe, (Tree::may_hint ? Tuning::hinted_bytes : Tuning::top_bytes) /
                                  sizeof(Probe)>;  // a launch may take less

  Search search;
  Tree index;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const Shape shape(read_count(search.size), index.most_depth);
    const Index count = read_count(search.count);
    const Span share = shifts.share(divide_up<Index>(count, tile_items));
    if (share.begin >= share.end) return;

    const Span own{share.begin * tile_items, smaller(share.end * tile_items, count)};

    // A small top has up to a copy for each bank, so that lanes never meet. Filling a place costs about what one needle
    // gains by that.
    const int most_bits = smaller(index.most_depth, log2_of(static_cast<Word>(own.end - own.begin)));
    const int copy_bits = shape.levels > 0 ? 0 : clamped(most_bits - shape.depth, 0, sizeof(Probe) == 4 ? 5 : 4);
    load_top(shape, copy_bits, shared);

    if (shape.levels == 0) {
      using Batch = Chunk<2, width>;  // twice as many, since here the wait is for the needles
      serve<Batch>({own.begin + warp_index() * Batch::items, own.end}, warps * Batch::items, shape,
                   [&](const auto& probes, int* places)
                       CASK_INLINE { descend_top(shape, copy_bits, probes, places, shared); });
      return;
    }

    // A warp's needles follow each other, so that it notices if they are in order.
    using Batch = Chunk<1, width>;
    const Index stretch = divide_up<Index>(own.end - own.begin, warps * Batch::items) * Batch::items;
    const Index begin = own.begin + warp_index() * stretch;
    int low = 0, span = -1;  // the last needle's place, and how far its batch reached if that seems to be in order
    serve<Batch>(
        {begin, smaller(begin + stretch, own.end)}, Batch::items, shape,
        [&](const Probes& probes, int* places) CASK_INLINE {
          if (span < 0 || !walk_on(shape, low, span, probes, places)) {
            descend_top(shape, copy_bits, probes, places, shared);
            descend_below(shape, shape.levels - (follow_hints(shape, probes, places, shared) ? 1 : 0), probes, places);
          }
          const int first = detail::shuffle_from(places[0], 0);
          low = detail::shuffle_from(places[width - 1], warp_size - 1);
          span =
              ballot(places[0] < first || places[0] > low) == 0 && low - first <= Tuning::walk_keys ? low - first : -1;
        });
  }

 private:
  using Needle = item_t<decltype(Search::needles)>;
  using Result = output_t<decltype(Search::out), Index>;
  using Probes = Array<Probe, width>;

  /// The top is a heap. Its place 0, for rank 0, has the table's first key.
  CASK_DEVICE static int node_of(const Shape& shape, int rank) {
    const unsigned leaf = (1U << shape.depth) + rank;
    return static_cast<int>(leaf >> (lowest_bit(leaf) + 1));
  }

  /// Ends with a barrier.
  CASK_DEVICE void load_top(const Shape& shape, int copy_bits, Shared& shared) const {
    if (index.has_hints(shape)) {
      auto* const hints = reinterpret_cast<Sixteen*>(shared.items + (1 << shape.depth));
      for (int i = thread_index(); i * 16 < shape.keys_in(shape.levels) * Shape::width; i += threads)
        detail::copy_to_shared(hints + i, reinterpret_cast<const Sixteen*>(index.hints) + i);
    }
    const int places = shape.n > 0 ? 1 << (shape.depth + copy_bits) : 0;
    CASK_UNROLL_BY(8)
    for (int i = thread_index(); i < places; i += threads) {
      const int rank = i >> copy_bits, number = smaller(rank, shape.keys_in(shape.levels)) - 1;
      const Key key = Shape::has_index && shape.levels > 0 && rank > 0
                          ? index.keys[shape.start_of(shape.levels) + number]
                          : Search::key_at(search.table, rank > 0 ? shape.in_table(shape.levels, number) : 0);
      shared[(node_of(shape, rank) << copy_bits) + (i & ((1 << copy_bits) - 1))] = probe_of(search.order, key);
    }
    await_copies();
    __syncthreads();
  }

  /// Takes a warp through a batch of `needles` every `step`. `find(probes, places)` need only be right for needles that
  /// do not pass the last key.
  template <class Batch, class Find>
  CASK_DEVICE void serve(Span needles, int step, const Shape& shape, Find find) const {
    constexpr int each = Batch::rows * width;
    int left = static_cast<int>(larger<Index>(needles.end - needles.begin, 0));
    const auto load = [&](Index origin) CASK_INLINE {
      Array<Key, each> own;
      const Batch batch = Batch::whole(origin);
      Fragment<Needle, Batch> loaded;
      if (left >= Batch::items && loaded.vectorizes(search.needles, batch)) {
        loaded.template load_vectors<Reuse::none>(search.needles, batch);
        CASK_UNROLL
        for (int i = 0; i < each; ++i) {
          const Needle needle = loaded(i / width, i % width);
          own[i] = detail::from_bytes<Key>(&needle);
        }
      } else {
        CASK_UNROLL
        for (int i = 0; i < each; ++i)
          own[i] = Search::key_at(search.needles, origin + smaller(Batch::place(i / width, i % width), left - 1));
      }
      return own;
    };
    if (left == 0) return;
    [[maybe_unused]] const unsigned raise = search.bound == Bound::upper ? 1 : 0;
    Array<Key, each> upcoming = load(needles.begin);
    const Probe last = shape.n > 0 ? probe_at(shape, shape.n - 1) : probe_of(search.order, upcoming[0]);
    for (Index origin = needles.begin; left > 0; origin += step) {
      const Batch batch{origin, 0, smaller(left, Batch::items)};
      const Array<Key, each> own = upcoming;
      left -= step;
      if (left > 0) upcoming = load(origin + step);
      Array<Probe, each> probes;
      CASK_UNROLL
      for (int i = 0; i < each; ++i) {
        probes[i] = probe_of(search.order, own[i]);
        if constexpr (Order::is_radix) probes[i] += raise;  // if that wraps, it passes the last key
      }
      int places[each];
      find(probes, places);
      CASK_UNROLL
      for (int i = 0; i < each; ++i) {
        bool is_past = (shape.n == 0) | passes(last, probes[i]);
        if constexpr (Order::is_radix) is_past |= probes[i] < raise;
        places[i] = is_past ? shape.n : places[i];
      }
      if (search.bound == Bound::presence) {
        CASK_UNROLL
        for (int i = 0; i < each; ++i) places[i] = search.holds(own[i], places[i], shape.n) ? 1 : 0;
      }

      __syncwarp(all_lanes);  // the output may be the needles, of which other lanes may have read this one's last
      Fragment<Result, Batch> results;
      CASK_UNROLL
      for (int row = 0; row < Batch::rows; ++row) {
        Array<Result, width> items;
        CASK_UNROLL
        for (int i = 0; i < width; ++i) items.set(i, detail::convert<Result>(Index{places[row * width + i]}));
        results.set_row(row, items);
        results.template store_row<Reuse::none>(row, search.out, batch);
      }
    }
  }

  [[nodiscard]] CASK_DEVICE bool passes(const Probe& key, const Probe& needle) const {
    if constexpr (Order::is_radix) {
      return key < needle;
    } else {
      return search.passes(key, needle);
    }
  }

  [[nodiscard]] CASK_DEVICE Probe probe_at(const Shape& shape, int k) const {
    return probe_of(search.order, Search::key_at(search.table, smaller(k, shape.n - 1)));
  }

  /// Needles that are in order lie in a short stretch of the table from `low` on, about as long as the last `span`. The
  /// lanes read evenly spaced keys of it, and search those first. Returns false if a needle lies outside.
  CASK_DEVICE bool walk_on(const Shape& shape, int low, int span, const Probes& probes, int* places) const {
    const int bits = log2_of(((span + span / 2 + 8) / warp_size * 2) | 1);
    const Probe before = probe_at(shape, larger(low - 1, 0)),
                mark = probe_at(shape, low + ((lane_index() + 1) << bits) - 1);
    const Probe after = detail::shuffle_from(mark, warp_size - 1);
    bool strays = false;
    CASK_UNROLL
    for (int i = 0; i < width; ++i) {
      const bool is_before = low > 0 && !passes(before, probes[i]), is_after = passes(after, probes[i]);
      strays |= is_before | is_after;
    }
    if (ballot(strays) != 0) return false;
    if (lane_index() == 0 && low + (2 * warp_size << bits) < shape.n)
      detail::prefetch_items(search.table, low + (warp_size << bits), warp_size << bits);

    CASK_UNROLL
    for (int i = 0; i < width; ++i) {
      int marks = 0;
      CASK_UNROLL
      for (int step = warp_size / 2; step > 0; step /= 2) {
        if (passes(detail::shuffle_from(mark, marks + step - 1), probes[i])) marks += step;
      }
      places[i] = low + (marks << bits);
    }
    halve(shape, bits, probes, places);
    return true;
  }

  /// Searches 2^bits keys from each place on.
  CASK_DEVICE void halve(const Shape& shape, int bits, const Probes& probes, int* places) const {
    CASK_NO_UNROLL
    for (int step = 1 << bits >> 1; step > 0; step /= 2) {
      CASK_UNROLL
      for (int i = 0; i < width; ++i) {
        if (passes(probe_at(shape, places[i] + step - 1), probes[i])) places[i] += step;
      }
    }
    CASK_UNROLL
    for (int i = 0; i < width; ++i) places[i] = smaller(places[i], shape.n - 1);
  }

  /// In bytes, which saves an instruction at each level.
  template <int Rows>
  CASK_DEVICE void descend_top(const Shape& shape, int copy_bits, const Array<Probe, Rows>& probes, int* places,
                               const Shared& shared) const {
    constexpr unsigned size = sizeof(Probe);
    const unsigned unit = size << copy_bits, copy = (lane_index() & ((1 << copy_bits) - 1)) * size;
    const char* const top = reinterpret_cast<const char*>(shared.items);
    unsigned left = 0 - copy, right = unit - copy, nodes[Rows];
    forget_origin(left);
    forget_origin(right);
    CASK_UNROLL
    for (unsigned& node : nodes) node = unit + copy;
    CASK_UNROLL_BY(2)
    for (int level = 0; level < shape.depth; ++level) {
      CASK_UNROLL
      for (int row = 0; row < Rows; ++row) {
        const bool goes_right = passes(*reinterpret_cast<const Probe*>(top + nodes[row]), probes[row]);
        nodes[row] = 2 * nodes[row] + (goes_right ? right : left);
      }
    }
    CASK_UNROLL
    for (int row = 0; row < Rows; ++row) {
      places[row] = smaller(static_cast<int>(nodes[row] / size >> copy_bits) - (1 << shape.depth),
                            shape.keys_in(shape.levels) - 1);
    }
  }

  /// Takes the needles one level down, and reads only keys that the hints leave in doubt. Returns false if there are no
  /// hints, or if the keys are so bunched that whole nodes are cheaper.
  CASK_DEVICE bool follow_hints([[maybe_unused]] const Shape& shape, [[maybe_unused]] const Probes& probes,
                                [[maybe_unused]] int* places, [[maybe_unused]] const Shared& shared) const {
    if constexpr (Tree::may_hint) {
      if (!index.has_hints(shape)) return false;
      const auto* const hints = reinterpret_cast<const Hint*>(shared.items + (1 << shape.depth));
      typename Hint::Verdict verdicts[width];
      CASK_UNROLL
      for (int i = 0; i < width; ++i)
        verdicts[i] = hints[places[i]].judge(shared[node_of(shape, places[i])], probes[i]);
      if (__popc(ballot(verdicts[0].failed > verdicts[0].passed + 1)) > warp_size / 4) return false;

      const Key* const keys = index.keys + shape.start_of(shape.levels - 1);
      Array<Key, width> doubted;
      CASK_UNROLL
      for (int i = 0; i < width; ++i) {
        places[i] = places[i] * Shape::width + verdicts[i].passed;
        doubted[i] = verdicts[i].passed < verdicts[i].failed ? keys[places[i]] : Key{};
      }
      CASK_UNROLL
      for (int i = 0; i < width; ++i) {
        const int end = places[i] + verdicts[i].failed - verdicts[i].passed;
        if (places[i] < end && passes(probe_of(search.order, doubted[i]), probes[i]))
          places[i] = detail::first_failing(places[i] + 1, end,
                                            [&](int k) { return passes(probe_of(search.order, keys[k]), probes[i]); });
        places[i] = smaller(places[i], shape.keys_in(shape.levels - 1) - 1);
      }
      return true;
    } else {
      return false;
    }
  }

  /// From places in level `from`.
  CASK_DEVICE void descend_below(const Shape& shape, int from, const Probes& probes, int* places) const {
    if constexpr (Shape::has_index) {
      CASK_UNROLL
      for (int i = 0; i < width; i += together) descend_nodes(shape, from, probes.items + i, places + i);
    } else {
      CASK_UNROLL
      for (int i = 0; i < width; ++i) places[i] <<= from;
      halve(shape, from, probes, places);
    }
  }

  /// Two lanes read each node together, half each, so that it costs one request. Both follow both their needles.
  static constexpr int together = 2;
  CASK_DEVICE void descend_nodes(const Shape& shape, int from, const Probe* probes, int* places) const {
    constexpr int half = Shape::width / 2, rows = together;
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
    for (int level = from - 1; level >= 0; --level) {
      const Key* keys = index.keys + shape.start_of(level);
      bool reads_vectors = level > 0;
      if constexpr (std::is_pointer_v<decltype(search.table)>) {
        if (level == 0) {
          keys = reinterpret_cast<const Key*>(search.table);
          reads_vectors = reinterpret_cast<std::uintptr_t>(keys) % 16 == 0;
          CASK_UNROLL
          for (const int node : nodes) reads_vectors &= node < shape.n >> Shape::width_bits;
        }
      }
      keys += is_odd ? half : 0;
      unsigned words[2 * rows][4];
      if (!reads_vectors) {
        CASK_UNROLL
        for (int i = 0; i < 2 * rows * half; ++i) {
          const int k = nodes[i / half] * Shape::width + (is_odd ? half : 0) + i % half;
          const Key key = Search::key_at(search.table, smaller(k, shape.n - 1));
          ::memcpy(words[i / half] + i % half * (4 / half), &key, sizeof key);
        }
      } else if (shape.keys_in(level) > Tuning::cached_bytes / static_cast<int>(sizeof(Key))) {
        CASK_UNROLL
        for (int i = 0; i < 2 * rows; ++i)
          detail::load_words<16, Reuse::none>(keys + nodes[i] * Shape::width, words[i]);
      } else {
        CASK_UNROLL
        for (int i = 0; i < 2 * rows; ++i)
          detail::load_words<16, Reuse::likely>(keys + nodes[i] * Shape::width, words[i]);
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
