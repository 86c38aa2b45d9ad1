// A block's sort of the entries that it picks from a longer list. They nearly always fit. When they do not, it reads
// the list again and keeps the least as it goes, so no sample or estimate is trusted for the result.
#pragma once

#include <cask/detail/kernels/sort/block/block_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The list is given by its length and `candidate(index, &entry)`, which tells whether that one is picked.
template <class Order, int Threads, int N>
class GatherSort {
  using Entry = typename Order::Entry;

 public:
  using Sort = BlockSort<Order, Threads, N>;
  using Own = typename Sort::Own;
  static constexpr int capacity = Sort::capacity;

  struct Shared {
    typename Sort::Shared sort;
    int picked;
  };

  CASK_DEVICE GatherSort(const Order& order, Shared& shared) : order_(order), shared_(shared) {}

  /// Between barriers.
  CASK_DEVICE void clear() const {
    if (thread_index() == 0) shared_.picked = 0;
  }

  CASK_DEVICE void pick(const Entry& entry) const {
    const int place = atomicAdd(&shared_.picked, 1);
    if (place < capacity) shared_.sort.entries[place] = entry;
  }

  /// Picks from a list, reading `Batch` candidates before it looks at any.
  template <int Batch, class Candidate>
  CASK_DEVICE void pick_among(int length, Candidate candidate) const {
    for (int first = thread_index(); first < length; first += Batch * Threads) {
      Array<Entry, Batch> entries;
      bool wanted[Batch];
      CASK_UNROLL
      for (int i = 0; i < Batch; ++i)
        wanted[i] = first + i * Threads < length && candidate(first + i * Threads, &entries[i]);
      CASK_UNROLL
      for (int i = 0; i < Batch; ++i) {
        if (wanted[i]) pick(entries[i]);
      }
    }
  }

  /// Waits for all picks, and returns their number.
  [[nodiscard]] CASK_DEVICE int picked() const {
    __syncthreads();
    return shared_.picked;
  }

  /// Sorts the `*count` picked entries. If they did not fit, it sorts only the least, `keep` of them or more, and sets
  /// `*count` to their number. `keep` leaves room for one more entry for each thread.
  template <class Candidate>
  CASK_DEVICE Own sort_least(int* count, int keep, int length, Candidate candidate) const {
    int next = length, held = *count;
    if (held > capacity) {
      next = held = 0;
      __syncthreads();
      clear();
      __syncthreads();
    }
    bool has_limit = false;
    Entry limit = blank<Entry>();
    for (;;) {
      for (; next < length && held <= capacity - Threads; next += Threads) {
        Entry entry = blank<Entry>();
        const bool takes = next + thread_index() < length && candidate(next + thread_index(), &entry) &&
                           (!has_limit || order_.less(entry, limit));
        if (takes) pick(entry);
        held += __syncthreads_count(takes);
      }
      const Own own = Sort::sort(order_, held, shared_.sort, [&](int slot) { return shared_.sort.entries[slot]; });
      *count = held;
      if (next >= length) return own;

      limit = keep_least(own, keep);
      has_limit = true;
      held = keep;
    }
  }

  /// Makes the first `count` of a sort's result the picked entries, and gives every thread the last of them.
  [[nodiscard]] CASK_DEVICE Entry keep_least(const Own& own, int count) const {
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (own.ranks[i] >= 0 && own.ranks[i] < count) shared_.sort.entries[own.ranks[i]] = own.entries[i];
    }
    if (thread_index() == 0) shared_.picked = count;
    __syncthreads();
    const Entry last = shared_.sort.entries[count - 1];
    __syncthreads();
    return last;
  }

  /// Sorts all `count` picked entries, in as many rounds as that takes: each calls `emit(first_rank, own)`.
  template <class Candidate, class Emit>
  CASK_DEVICE void sort_all(int count, int length, Candidate candidate, Emit emit) const {
    Entry last = blank<Entry>();
    for (int done = 0; done < count;) {
      int sorted = count;
      const Own own = sort_least(&sorted, capacity / 2, length, [&](int index, Entry* entry) CASK_INLINE {
        return candidate(index, entry) && (done == 0 || order_.less(last, *entry));
      });
      emit(done, own);
      done += sorted;
      if (sorted == 0) return;  // only if the caller's `less` is no order
      if (done < count) last = keep_least(own, sorted);
    }
  }

 private:
  const Order& order_;
  Shared& shared_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
