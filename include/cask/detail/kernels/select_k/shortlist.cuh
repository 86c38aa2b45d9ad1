// A few thousand entries in a block's shared memory, and a radix select among them.
#pragma once

#include <cask/detail/kernels/sort/block/block_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr int rank_bin_bits = 11, rank_bins = 1 << rank_bin_bits;

/// How far to shift offsets of up to `span`, so that they number the bins of a histogram.
CASK_DEVICE int bin_shift(Word span) {
  const auto high = static_cast<int>(span >> 32);
  return larger((high != 0 ? 64 - __clz(high) : 32 - __clz(static_cast<int>(span))) - rank_bin_bits, 0);
}

/// Calls `visit(bin, before, count)` in the one thread, if any, whose bin holds `rank`. Returns the total of all bins.
template <int Threads, class Count, class Visit>
CASK_DEVICE Count find_bin(const Count* histogram, Count rank, Count* warp_totals, Visit visit) {
  constexpr int each = rank_bins / Threads;
  struct alignas(smaller<std::size_t>(each * sizeof(Count), 16)) Bins {
    Count counts[each];
  };
  const Bins own = reinterpret_cast<const Bins*>(histogram)[thread_index()];
  Count sum = 0;
  CASK_UNROLL
  for (int i = 0; i < each; ++i) sum += own.counts[i];
  const Scanned<Count> sums = detail::block_scan<Threads / warp_size>(Addition<Count>{}, sum, warp_totals);
  if (rank - sums.before < sum) {
    Count before = sums.before, count = own.counts[0];
    int bin = 0;
    CASK_UNROLL
    for (int i = 1; i < each; ++i) {
      if (rank - before < count) break;
      before += count;
      count = own.counts[i];
      bin = i;
    }
    visit(each * thread_index() + bin, before, count);
  }
  return sums.total;
}

/// All threads of the block call each method. A barrier must pass between the last write to `entries` and the first.
template <class Order, bool Small = false>
class Shortlist {
  using Code = typename Order::Code;
  using Entry = typename Order::Entry;
  using Shape = SelectShape<sizeof(Code), Small>;
  using Wide = std::conditional_t<sizeof(Code) == 4, Word, __uint128_t>;  // an entry, with its code above its position

 public:
  static constexpr int threads = Shape::threads, warps = threads / warp_size, capacity = Shape::listed;
  static constexpr int blocks_per_multiprocessor = Shape::blocks_per_multiprocessor;
  using Sort = BlockSort<Order, threads, Shape::sorted / threads>;

  /// The entries from `first` through `first + span`.
  struct Stretch {
    Wide first, span;
    unsigned before, count;

    [[nodiscard]] CASK_DEVICE Entry front() const { return entry_of(first); }
    [[nodiscard]] CASK_DEVICE Entry back() const { return entry_of(first + span); }
  };

  struct AtRank {
    Entry entry;
    Code next;  // the code at the next rank; all ones if there is none
  };

  struct Lists {
    union {
      alignas(16) unsigned histogram[rank_bins];
      Array<Entry, threads / 4> finalists;
    };
    Array<Entry, capacity> entries;
  };

  struct Shared {
    union {
      Lists lists;
      typename Sort::Shared sort;
    };
    Code least[warps], greatest[warps];
    unsigned warp_totals[warps];
    Stretch stretch;
    AtRank found;
    unsigned taken;
    Index next_rank;  // for the list's user
  };

  /// `count` is not 0.
  CASK_DEVICE Shortlist(Shared& shared, int count, unsigned last_position) : shared_(shared), count_(count) {
    Code least = ~Code{0}, greatest = 0;
    each([&](const Entry& entry) {
      least = smaller(least, entry.code());
      greatest = larger(greatest, entry.code());
    });
    least = warp_least(least);
    greatest = ~warp_least(static_cast<Code>(~greatest));
    if (lane_index() == 0) {
      shared.least[warp_index()] = least;
      shared.greatest[warp_index()] = greatest;
    }
    __syncthreads();
    least_ = warp_least(shared.least[lane_index() % warps]);
    last_ = Entry::of(~warp_least(static_cast<Code>(~shared.greatest[lane_index() % warps])), last_position);
  }

  [[nodiscard]] CASK_DEVICE Code least() const { return least_; }
  [[nodiscard]] CASK_DEVICE Code greatest() const { return last_.code(); }

  /// A stretch that holds `rank`, which is below the count, and at most `few` entries.
  [[nodiscard]] CASK_DEVICE Stretch around(int rank, int few) const {
    Stretch stretch{Wide{least_} << 32, wide(last_) - (Wide{least_} << 32), 0, static_cast<unsigned>(count_)};
    CASK_NO_UNROLL
    while (stretch.count > static_cast<unsigned>(few) && stretch.span > 0) {
      const int shift = stretch.span >> 63 == 0 ? bin_shift(static_cast<Word>(stretch.span))
                                                : 32 + bin_shift(static_cast<Word>(stretch.span >> 32));
      clear_histogram(shared_);
      __syncthreads();
      each([&](const Entry& entry) {
        const Wide offset = wide(entry) - stretch.first;
        if (offset <= stretch.span) atomicAdd(shared_.lists.histogram + static_cast<unsigned>(offset >> shift), 1U);
      });
      __syncthreads();
      detail::find_bin<threads>(shared_.lists.histogram, rank - stretch.before, shared_.warp_totals,
                                [&](int bin, unsigned before, unsigned count) {
                                  const Wide start = static_cast<Wide>(bin) << shift;
                                  shared_.stretch = {stretch.first + start,
                                                     smaller((Wide{1} << shift) - 1, stretch.span - start),
                                                     stretch.before + before, count};
                                });
      __syncthreads();
      stretch = shared_.stretch;
    }
    return stretch;
  }

  /// The last few are ranked by counting.
  [[nodiscard]] CASK_DEVICE AtRank at(const Order& order, int rank) const {
    constexpr int lanes = 4, few = threads / lanes;
    const Stretch stretch = around(rank, few);
    if (thread_index() == 0) shared_.taken = 0;
    __syncthreads();
    Code next = ~Code{0};
    each([&](const Entry& entry) {
      if (wide(entry) > stretch.first + stretch.span) {
        next = smaller(next, entry.code());
      } else if (wide(entry) >= stretch.first) {
        shared_.lists.finalists[static_cast<int>(atomicAdd(&shared_.taken, 1U) % few)] = entry;
      }
    });
    next = warp_least(next);
    if (lane_index() == 0) shared_.least[warp_index()] = next;
    __syncthreads();

    const int finalists = smaller(static_cast<int>(stretch.count), few),
              place = rank - static_cast<int>(stretch.before);
    if (warp_index() * (warp_size / lanes) < finalists) {
      const Entry entry = shared_.lists.finalists[smaller(thread_index() / lanes, finalists - 1)];
      const int own = detail::rank_among(order, entry, shared_.lists.finalists.items, finalists, lanes);
      next = warp_least(shared_.least[lane_index() % warps]);
      if (thread_index() % lanes == 0 && thread_index() / lanes < finalists) {
        if (own == place) shared_.found.entry = entry;
        if (own == place + 1) shared_.found.next = entry.code();
        if (own == place && own + 1 == finalists) shared_.found.next = next;
      }
    }
    __syncthreads();
    return shared_.found;
  }

  /// Gives out the `count` entries through `limit`, ranked in order or in any way. That uses up the list.
  [[nodiscard]] CASK_DEVICE static typename Sort::Own take(const Order& order, Shared& shared, int listed, Entry limit,
                                                           int count, bool in_order) {
    constexpr int items = divide_up(capacity, threads);
    Array<Entry, items> own;
    unsigned kept = 0;
    CASK_UNROLL
    for (int i = 0; i < items; ++i) {
      own[i] = shared.lists.entries[smaller(Sort::slot(i), listed - 1)];
      if (Sort::slot(i) < listed && !(limit < own[i])) kept |= 1U << i;
    }
    unsigned place = detail::block_scan<warps>(Addition<unsigned>{}, unsigned(__popc(kept)), shared.warp_totals).before;
    CASK_UNROLL
    for (int i = 0; i < items; ++i) {
      if ((kept >> i & 1U) != 0 && place < Sort::capacity) shared.sort.entries[static_cast<int>(place++)] = own[i];
    }
    __syncthreads();
    if (in_order) return Sort::sort(order, count, shared.sort, [&](int slot) { return shared.sort.entries[slot]; });
    typename Sort::Own any;
    CASK_UNROLL
    for (int i = 0; i < Sort::items_per_thread; ++i) {
      any.entries[i] = shared.sort.entries[smaller(Sort::slot(i), count - 1)];
      any.ranks[i] = Sort::slot(i) < count ? Sort::slot(i) : -1;
    }
    return any;
  }

  /// Makes `entry_at(i)` the list's entries. Ends with a barrier.
  template <class EntryAt>
  CASK_DEVICE static void fill(Shared& shared, int count, EntryAt entry_at) {
    constexpr int batch = 4;
    CASK_NO_UNROLL
    for (int first = thread_index(); first < count; first += batch * threads) {
      Array<Entry, batch> own;
      CASK_UNROLL
      for (int i = 0; i < batch; ++i) own[i] = entry_at(smaller(first + i * threads, count - 1));
      CASK_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * threads < count) shared.lists.entries[first + i * threads] = own[i];
      }
    }
    __syncthreads();
  }

  CASK_DEVICE static void clear_histogram(Shared& shared) {
    const unsigned zeros[4] = {};
    CASK_UNROLL
    for (int first = 0; first < rank_bins; first += 4 * threads)
      store_words<16, Reuse::likely>(shared.lists.histogram + first + 4 * thread_index(), zeros);
  }

  template <class Visit>
  CASK_DEVICE void each(Visit visit) const {
    CASK_UNROLL_BY(2)
    for (int i = thread_index(); i < count_; i += threads) visit(Entry{shared_.lists.entries[i]});
  }

 private:
  CASK_DEVICE static Wide wide(const Entry& entry) { return Wide{entry.code()} << 32 | entry.position; }
  CASK_DEVICE static Entry entry_of(Wide bits) {
    return Entry::of(static_cast<Code>(bits >> 32), static_cast<unsigned>(bits));
  }

  Shared& shared_;
  int count_;
  Code least_;
  Entry last_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
