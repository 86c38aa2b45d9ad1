// The one in-block sort, of up to Threads * N entries. They are spread over many bins in order, and each then counts
// the smaller ones in its bin, of which there are few.
//
// Numbers find their bins by interpolation between the least and the greatest. If that crowds a bin, or the keys can
// only be compared, they first find their gap in a sorted sample.
#pragma once

#include <cask/detail/kernels/sort/block/splitters.cuh>
#include <cask/detail/kernels/sort/columns.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/shifts.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Order, int Threads, int N>
class BlockSort {
  using Entry = typename Order::Entry;
  static constexpr int warps = Threads / warp_size;
  static constexpr int bins_per_thread = !Order::is_radix ? 1 : N > 8 ? 8 : 4, bins = Threads * bins_per_thread;
  static constexpr int one_bin = 96;  // so few entries are quickest in a single bin
  static constexpr unsigned crowded = 48;
  static constexpr int most_gaps = Threads >= 1024 ? 256 : 128;

 public:
  static constexpr int items_per_thread = N, capacity = Threads * N;
  using Own = Ranked<Entry, N>;

  struct Shared {
    alignas(16) unsigned starts[bins + 1];
    unsigned warp_totals[warps];
    Array<Entry, capacity> entries;
    unsigned short bin_at[capacity];
    Array<Entry, warps> least, greatest;
    Array<Entry, most_gaps> sample;
    Splitters<Entry, most_gaps> splitters;
  };

  /// Where a thread's item `i` lies among the block's.
  CASK_DEVICE static int slot(int i) { return i * Threads + thread_index(); }

  /// Sorts `entry_at(0)` to `entry_at(count - 1)`, which may read `shared.entries` at that very index. A barrier must
  /// pass between two sorts.
  template <class EntryAt>
  CASK_DEVICE static Own sort(const Order& order, int count, Shared& shared, EntryAt entry_at) {
    Own own;
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      own.entries[i] = blank<Entry>();
      own.ranks[i] = -1;
    }
    each(count, [&](int i) { own.entries[i] = entry_at(slot(i)); });
    if (count <= one_bin) {
      if (thread_index() < count) shared.entries[thread_index()] = own.entries[0];
      __syncthreads();
      if (thread_index() < count) own.ranks[0] = count_smaller<8>(order, own.entries[0], 0, count, shared);
      return own;
    }

    unsigned places[N] = {};  // the bin, and the order of arrival in it
    find_bins(order, own, count, places, shared);
    scan_counters<Threads, bins_per_thread>(shared.starts, shared.warp_totals);
    each(count, [&](int i) {
      const auto place = static_cast<int>(shared.starts[places[i] >> 16] + (places[i] & 0xffffU));
      shared.entries[place] = own.entries[i];
      shared.bin_at[place] = static_cast<unsigned short>(places[i] >> 16);
    });
    __syncthreads();

    // The entries are nearly in order now, so writes at their ranks will coalesce.
    each(count, [&](int i) {
      const unsigned* const bin = shared.starts + shared.bin_at[slot(i)];
      own.entries[i] = shared.entries[slot(i)];
      own.ranks[i] =
          count_smaller<2>(order, own.entries[i], static_cast<int>(bin[0]), static_cast<int>(bin[1]), shared);
    });
    return own;
  }

 private:
  template <class Visit>
  CASK_DEVICE static void each(int count, Visit visit) {
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (slot(i) < count) visit(i);
    }
  }

  template <int Unroll>
  CASK_DEVICE static int count_smaller(const Order& order, const Entry& entry, int begin, int end,
                                       const Shared& shared) {
    int rank = begin;
    CASK_UNROLL_BY(Unroll)
    for (int other = begin; other < end; ++other) rank += order.less(shared.entries[other], entry) ? 1 : 0;
    return rank;
  }

  CASK_DEVICE static void clear_bins(Shared& shared) {
    const unsigned zeros[4] = {};
    CASK_UNROLL
    for (int i = 0; i < divide_up(bins_per_thread, 4); ++i) {
      if (4 * slot(i) < bins) store_words<16, Reuse::likely>(shared.starts + 4 * slot(i), zeros);
    }
  }

  /// Counts each entry into `bin_of(entry)`. Returns whether that crowded one. Ends with a barrier.
  template <class BinOf>
  CASK_DEVICE static bool fill_bins(const Own& own, int count, unsigned* places, Shared& shared, BinOf bin_of) {
    bool is_crowded = false;
    each(count, [&](int i) {
      const unsigned bin = bin_of(own.entries[i]), arrival = atomicAdd(shared.starts + bin, 1U);
      places[i] = bin << 16 | arrival;
      is_crowded |= arrival >= crowded;
    });
    return __syncthreads_count(is_crowded) != 0;
  }

  CASK_DEVICE static void find_bins(const Order& order, const Own& own, int count, unsigned* places, Shared& shared) {
    if constexpr (Order::is_radix) {
      const Range<Entry> range = find_range(own, count, shared);
      if (!fill_bins(own, count, places, shared, Ruler<Entry>(range, bins))) return;
      const int gaps = choose_splitters(order, own, count, shared);
      fill_bins(own, count, places, shared, [&](const Entry& entry) CASK_INLINE {
        return bin_in_gap(entry, shared.splitters, shared.splitters.gap_of(order, entry, gaps), gaps, range, bins);
      });
    } else {
      const int gaps = choose_splitters(order, own, count, shared);
      fill_bins(own, count, places, shared,
                [&](const Entry& entry) CASK_INLINE { return shared.splitters.gap_of(order, entry, gaps); });
    }
  }

  /// Also clears the bins.
  CASK_DEVICE static Range<Entry> find_range(const Own& own, int count, Shared& shared) {
    const auto inverted = [](const Entry& entry) { return Entry::of(~entry.code(), ~entry.position); };
    const auto least_of = [](const Entry& a, const Entry& b) {
      return Entry::of(smaller(a.code(), b.code()), smaller(a.position, b.position));
    };
    const auto least_in_warp = [](const Entry& entry) {
      return Entry::of(warp_least(entry.code()), warp_least(entry.position));
    };

    Entry least = Order::last_entry(), greatest = least;  // the greatest is kept inverted
    each(count, [&](int i) {
      least = least_of(least, own.entries[i]);
      greatest = least_of(greatest, inverted(own.entries[i]));
    });
    least = least_in_warp(least);
    greatest = least_in_warp(greatest);
    if (lane_index() == 0) {
      shared.least[warp_index()] = least;
      shared.greatest[warp_index()] = greatest;
    }
    clear_bins(shared);
    __syncthreads();
    return {least_in_warp(shared.least[lane_index() % warps]),
            inverted(least_in_warp(shared.greatest[lane_index() % warps]))};
  }

  /// Takes a sample from places that no input can foresee, and ranks it by counting. Also clears the bins.
  CASK_DEVICE static int choose_splitters(const Order& order, const Own& own, int count, Shared& shared) {
    const int gaps = smaller(most_gaps, count > 2048 ? 256 : count > 512 ? 128 : 64), lanes = Threads >> log2_of(gaps);
    each(count, [&](int i) { shared.entries[slot(i)] = own.entries[i]; });
    clear_bins(shared);
    __syncthreads();
    if (thread_index() < gaps) {
      // The splitters start as real entries: a comparison that is no order gives equal ranks, and leaves some
      // unwritten.
      shared.splitters.nodes[thread_index()] = shared.sample[thread_index()] =
          shared.entries[static_cast<int>(sample_position(thread_index(), gaps, count, noise()))];
    }
    __syncthreads();
    const Entry entry = shared.sample[thread_index() >> log2_of(lanes)];
    const int rank = detail::rank_among(order, entry, shared.sample.items, gaps, lanes);
    if (rank > 0 && (thread_index() & (lanes - 1)) == 0) shared.splitters.at(rank, gaps) = entry;
    __syncthreads();
    return gaps;
  }
};

/// Sorting an item in a block takes about as long as moving this much.
template <class Columns>
constexpr std::size_t in_block_bytes = 4 * (sizeof(typename Columns::Key) + sizeof(typename Columns::Value));

/// Sorts each piece, of up to `Shape::capacity` items, with one block. It works in place.
template <class Columns, class Shape>
struct PieceSortKernel {
  using Sort = BlockSort<typename Columns::Order, Shape::threads, Shape::items>;
  using Shared = typename Sort::Shared;
  static constexpr int threads = Shape::threads, blocks_per_multiprocessor = larger(
                                                     (sizeof(typename Columns::Entry) > 8 ? 768 : 1024) / threads, 1);
  static constexpr int capacity = Sort::capacity;

  Columns columns;
  Pieces pieces;
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    Pieces settled = pieces;
    settled.count = Extent{read_count_for_block(pieces.count, &shared)};
    const Sweep sweep = shifts.sweep(settled.size());
    for (Index i = sweep.first; i < sweep.end; i += sweep.step) {
      const Piece piece = settled[i];
      if (piece.length == 0) continue;
      if (columns.values != nullptr && thread_index() == 0 && piece.length > 64) {
        detail::prefetch_items(columns.values, piece.begin, static_cast<int>(piece.length));
      }
      const auto own = Sort::sort(columns.order, static_cast<int>(piece.length), shared,
                                  [&](int position) { return columns.entry(piece, position); });
      detail::emit(columns, piece, 0, own, [] { __syncthreads(); });
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
