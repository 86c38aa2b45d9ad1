// A stable merge sort within one block.
#pragma once

#include <cask/detail/kernels/sort/columns.cuh>
#include <cask/detail/kernels/sort/merge/held.cuh>
#include <cask/detail/simt/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A tile in shared memory, and what a block does with it.
template <class Order, bool HasValues, class Shape>
class MergeTile {
  using Key = typename Order::Key;
  using Held = HeldKey<Key>;

 public:
  static constexpr int threads = Shape::threads, n = Shape::items, items = threads * n;

  struct Shared {
    Array<Held, items> keys;
    unsigned short origins[HasValues ? items : 1];  // the slot into which each key was loaded
  };

  CASK_DEVICE MergeTile(const Order& order, int count, Shared& shared)
      : order_(order), count_(count), shared_(shared) {}

  /// Calls `visit(i, slot)` for this thread's slots, which neighbouring threads continue.
  template <class Visit>
  CASK_DEVICE void each_slot(Visit visit) const {
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      if (i * threads + thread_index() < count_) visit(i, i * threads + thread_index());
    }
  }

  /// Ends with a barrier.
  CASK_DEVICE void load(const Key* keys) const {
    detail::hold_keys(shared_.keys.items, keys, count_, thread_index(), threads);
    await_copies();
    __syncthreads();
  }

  CASK_DEVICE void sort() const {
    sort_in_threads();
    CASK_NO_UNROLL
    for (int width = 1; width < threads && width * n < count_; width *= 2) {
      const int begin = (thread_index() & -(2 * width)) * n;
      merge(smaller(begin, count_), smaller(begin + width * n, count_), smaller(begin + 2 * width * n, count_));
    }
  }

  [[nodiscard]] CASK_DEVICE Key key_at(int slot) const { return *shared_.keys[slot]; }
  [[nodiscard]] CASK_DEVICE int origin_at(int slot) const { return shared_.origins[slot]; }

 private:
  struct Own {
    Array<Held, n> keys;
    int origins[HasValues ? n : 1];
  };

  [[nodiscard]] CASK_DEVICE bool precedes(const Held& a, const Held& b) const { return order_.precedes(*a, *b); }

  /// Merges this thread's part of the runs [begin, middle) and [middle, end). Ends with a barrier.
  CASK_DEVICE void merge(int begin, int middle, int end) const {
    const int first = thread_index() * n;
    Own own;
    if (first < end) {
      int left = detail::first_failing(larger(begin, first - (end - middle)), smaller(middle, first), [&](int i) {
        return !precedes(shared_.keys[middle + first - 1 - i], shared_.keys[i]);
      });
      int right = middle + first - left;
      Held from_left = shared_.keys[smaller(left, end - 1)], from_right = shared_.keys[smaller(right, end - 1)];
      CASK_UNROLL
      for (int i = 0; i < n; ++i) {
        // Both are always real keys, so the comparison needs no branch.
        const bool takes_right = (right < end) & ((left >= middle) | precedes(from_right, from_left));
        const int taken = takes_right ? right++ : left++;
        own.keys[i] = detail::either(takes_right, from_right, from_left);
        if constexpr (HasValues) own.origins[i] = shared_.origins[smaller(taken, end - 1)];
        const Held next = shared_.keys[smaller(taken + 1, end - 1)];
        from_left = detail::either(takes_right, from_left, next);
        from_right = detail::either(takes_right, next, from_right);
      }
    }
    __syncthreads();
    put_back(own);
  }

  /// Ends with a barrier.
  CASK_DEVICE void put_back(const Own& own) const {
    const int first = thread_index() * n;
    if (first < count_) {
      CASK_UNROLL
      for (int i = 0; i < n; ++i) {
        shared_.keys[first + i] = own.keys[i];
        if constexpr (HasValues) shared_.origins[first + i] = static_cast<unsigned short>(own.origins[i]);
      }
    }
    __syncthreads();
  }

  /// An odd-even transposition sort, which is stable since only neighbours swap.
  CASK_DEVICE void sort_in_threads() const {
    const int first = thread_index() * n, held = count_ - first;
    Own own;
    if (held > 0) {
      CASK_UNROLL
      for (int i = 0; i < n; ++i) {
        own.keys[i] = shared_.keys[first + smaller(i, held - 1)];
        if constexpr (HasValues) own.origins[i] = first + i;
      }
      CASK_NO_UNROLL
      for (int round = 0; round < divide_up(n, 2); ++round) {
        CASK_UNROLL
        for (int pair = 0; pair < n - 1; ++pair) {
          const int i = pair < n / 2 ? 2 * pair : 2 * (pair - n / 2) + 1;
          const Held low = own.keys[i], high = own.keys[i + 1];
          const bool swaps = (i + 1 < held) & precedes(high, low);
          own.keys[i] = detail::either(swaps, high, low);
          own.keys[i + 1] = detail::either(swaps, low, high);
          if constexpr (HasValues) {
            const int origin = own.origins[i];
            own.origins[i] = swaps ? own.origins[i + 1] : origin;
            own.origins[i + 1] = swaps ? origin : own.origins[i + 1];
          }
        }
      }
    }
    put_back(own);
  }

  const Order& order_;
  const int count_;
  Shared& shared_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
