// The one in-block sort, of up to Threads * N entries.
//
// Numbers are spread over bins by interpolating between the least and the greatest; each entry then counts the smaller
// ones in its bin, of which there are few. If a bin is crowded, or the keys can only be compared, it is a merge sort.
#pragma once

#include <cask/detail/simt/block.cuh>
#include <cask/detail/sort/columns.cuh>
#include <cask/detail/sort/network.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Gives `own` the entries of ranks `first` and on in the merge of the runs [begin, middle) and [middle, end).
template <class Order, class Entry, int N>
CASK_DEVICE void merge_runs(const Order& order, const Entry* entries, int begin, int middle, int end, int first,
                            Array<Entry, N>& own) {
  if (first >= end) return;
  int left = larger(begin, first - (end - middle));
  for (int high = smaller(middle, first); left < high;) {
    const int probe = (left + high) / 2;
    if (order.less(entries[probe], entries[middle + first - 1 - probe])) {
      left = probe + 1;
    } else {
      high = probe;
    }
  }
  int right = middle + first - left;
  Entry from_left = entries[smaller(left, end - 1)], from_right = entries[smaller(right, end - 1)];
  CASK_UNROLL
  for (int i = 0; i < N; ++i) {
    const bool takes_right = right < end && (left >= middle || order.less(from_right, from_left));
    own[i] = either(takes_right, from_right, from_left);
    left += takes_right ? 0 : 1;
    right += takes_right ? 1 : 0;
    const Entry next = entries[smaller(takes_right ? right : left, end - 1)];
    from_left = either(takes_right, from_left, next);
    from_right = either(takes_right, next, from_right);
  }
}

/// Replaces `Each` counters for each thread by their exclusive sums, and returns the total. Ends with a barrier.
template <int Threads, int Each>
CASK_DEVICE unsigned scan_counters(unsigned* counters, unsigned* warp_totals) {
  struct alignas(Each % 4 == 0 ? 16 : 4) Row {
    unsigned counts[Each];
  };
  Row& place = reinterpret_cast<Row*>(counters)[thread_index()];
  Row row = place;
  unsigned sum = 0;
  CASK_UNROLL
  for (unsigned& count : row.counts) count = (sum += count) - count;
  const Scanned<unsigned> threads = block_scan<Threads / warp_size>(Addition<unsigned>{}, sum, warp_totals);
  CASK_UNROLL
  for (unsigned& count : row.counts) count += threads.before;
  place = row;
  if (thread_index() == 0) counters[Threads * Each] = threads.total;
  __syncthreads();
  return threads.total;
}

template <class Order, int Threads, int N>
class BlockSort {
  using Entry = typename Order::Entry;
  static constexpr int warps = Threads / warp_size;
  static constexpr int bins_per_thread = N >= 8 ? 8 : 4, bins = Threads * bins_per_thread;
  static constexpr unsigned crowded = 48;

  struct Bins {
    alignas(16) unsigned starts[bins + 1];
    unsigned warp_totals[warps];
    Array<Entry, warps> least, greatest;  // the codes and the positions, each for itself
  };

 public:
  static constexpr int items_per_thread = N, capacity = Threads * N;
  using Own = Ranked<Entry, N>;

  struct Shared {
    Array<Entry, capacity> entries;
    std::conditional_t<Order::is_radix, Bins, None> spread;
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
      if (slot(i) < count) own.entries[i] = entry_at(slot(i));
    }
    if constexpr (Order::is_radix) {
      if (sort_by_bins(own, count, shared)) return own;
    }
    sort_by_merging(order, own, count, shared.entries.items);
    return own;
  }

 private:
  /// Every rounding here is monotonic, so the bins are in order. The position is the code's fraction: equal keys spread.
  struct Ruler {
    Entry least;
    float per_position, per_code;

    CASK_DEVICE unsigned operator()(const Entry& entry) const {
      const float fraction = static_cast<float>(entry.position - least.position) * per_position;
      return static_cast<unsigned>((static_cast<float>(entry.code() - least.code()) + fraction) * per_code);
    }
  };

  CASK_DEVICE static Entry least_in_warp(const Entry& entry) {
    return Entry::of(warp_least(entry.code()), warp_least(entry.position));
  }
  CASK_DEVICE static Entry inverted(const Entry& entry) { return Entry::of(~entry.code(), ~entry.position); }
  CASK_DEVICE static Entry least_of(const Entry& a, const Entry& b) {
    return Entry::of(smaller(a.code(), b.code()), smaller(a.position, b.position));
  }

  /// Also clears the bins.
  CASK_DEVICE static Ruler make_ruler(const Own& own, int count, Bins& spread) {
    Entry least = Order::last_entry(), greatest = least;  // the greatest is kept inverted
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (slot(i) >= count) continue;
      least = least_of(least, own.entries[i]);
      greatest = least_of(greatest, inverted(own.entries[i]));
    }
    least = least_in_warp(least);
    greatest = least_in_warp(greatest);
    if (lane_index() == 0) {
      spread.least[warp_index()] = least;
      spread.greatest[warp_index()] = greatest;
    }
    const unsigned zeros[4] = {};
    CASK_UNROLL
    for (int i = 0; i < bins_per_thread / 4; ++i) store_words<16, Reuse::likely>(spread.starts + 4 * slot(i), zeros);
    __syncthreads();
    least = least_in_warp(spread.least[lane_index() % warps]);
    greatest = inverted(least_in_warp(spread.greatest[lane_index() % warps]));
    return {least, divide_roughly(0.99F, static_cast<float>(greatest.position - least.position) + 1),
            divide_roughly(bins - 1, static_cast<float>(greatest.code() - least.code()) + 1)};
  }

  CASK_DEVICE static bool sort_by_bins(Own& own, int count, Shared& shared) {
    unsigned* const starts = shared.spread.starts;
    const Ruler bin_of = make_ruler(own, count, shared.spread);
    unsigned places[N] = {};  // the bin, and the order of arrival in it
    bool is_crowded = false;
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (slot(i) >= count) continue;
      const unsigned bin = bin_of(own.entries[i]), arrival = atomicAdd(starts + bin, 1U);
      places[i] = bin << 16 | arrival;
      is_crowded |= arrival >= crowded;
    }
    if (__syncthreads_count(is_crowded) != 0) return false;

    scan_counters<Threads, bins_per_thread>(starts, shared.spread.warp_totals);
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (slot(i) < count) shared.entries[static_cast<int>(starts[places[i] >> 16] + (places[i] & 0xffffU))] = own.entries[i];
    }
    __syncthreads();

    // The entries are nearly in order now, so writes at their ranks will coalesce.
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (slot(i) >= count) continue;
      const Entry entry = shared.entries[slot(i)];
      const unsigned bin = bin_of(entry);
      const int begin = static_cast<int>(starts[bin]), end = static_cast<int>(starts[bin + 1]);
      int rank = begin;
      CASK_UNROLL_TWICE
      for (int other = begin; other < end; ++other) rank += shared.entries[other] < entry ? 1 : 0;
      own.entries[i] = entry;
      own.ranks[i] = rank;
    }
    return true;
  }

  CASK_DEVICE static void sort_by_merging(const Order& order, Own& own, int count, Entry* entries) {
    const int first = thread_index() * N;
    const auto store_run = [&] {
      CASK_UNROLL
      for (int i = 0; i < N; ++i) {
        if (first + i < count) entries[first + i] = own.entries[i];
      }
    };
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (slot(i) < count) entries[slot(i)] = own.entries[i];
    }
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (first + i < count) own.entries[i] = entries[first + i];
    }
    sort_in_thread(own.entries, count - first, [&](const Entry& a, const Entry& b) { return order.less(a, b); });
    store_run();

    CASK_NO_UNROLL
    for (int group = 2; group / 2 * N < count; group *= 2) {
      const auto barrier = [&] { group <= warp_size ? __syncwarp(all_lanes) : __syncthreads(); };
      const int begin = (thread_index() & -group) * N;
      barrier();
      merge_runs(order, entries, begin, smaller(begin + group / 2 * N, count), smaller(begin + group * N, count), first,
                 own.entries);
      barrier();
      store_run();
    }
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (slot(i) >= count) continue;
      own.entries[i] = entries[slot(i)];
      own.ranks[i] = slot(i);
    }
  }
};

/// Sorts each piece, of up to Threads * N items, with one block. It works in place.
template <class Columns, int Threads, int N>
struct PieceSortKernel {
  using Sort = BlockSort<typename Columns::Order, Threads, N>;
  using Shared = typename Sort::Shared;
  static constexpr int threads = Threads, blocks_per_multiprocessor = larger((sizeof(typename Columns::Entry) > 8 ? 768 : 1024) / Threads, 1);
  static constexpr int capacity = Sort::capacity;

  Columns columns;
  Pieces pieces;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index count = pieces.size();
    for (Index i = blockIdx.x; i < count; i += gridDim.x) {
      const Piece piece = pieces[i];
      if (columns.values != nullptr && thread_index() == 0 && piece.length > 64) {
        prefetch_items(columns.values, piece.begin, static_cast<int>(piece.length));
      }
      const auto own = Sort::sort(columns.order, static_cast<int>(piece.length), shared,
                                  [&](int position) { return columns.entry(piece, position); });
      emit(columns, piece, 0, own, [] { __syncthreads(); });
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
