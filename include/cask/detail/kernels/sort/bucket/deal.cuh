// How a block of the bucket sort holds its items, and finds them where they lie in runs.
#pragma once

#include <cask/detail/simt/block.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Warps get equal stretches, in whole batches of four rows. Places in a batch past the last item are padding.
template <int Threads, int Rows>
struct Deal {
  static constexpr int threads = Threads, rows = Rows, batch = 4, batch_items = batch * warp_size;

  int items;
  int first, batches;  // of this warp

  CASK_DEVICE explicit Deal(int count) : items(count) {
    const int stretch = divide_up(count, batch * Threads) * batch_items;
    first = detail::shuffle_from(warp_index(), 0) * stretch;  // the shuffle tells the compiler that lanes agree
    batches = divide_up(clamped(count - first, 0, stretch), batch_items);
  }

  [[nodiscard]] CASK_DEVICE int place(int row) const { return first + lane_index() + row * warp_size; }
  [[nodiscard]] CASK_DEVICE bool holds(int row) const { return row * warp_size < items - place(0); }

  /// Calls `visit(first_row)` for each of this warp's batches.
  template <class Visit>
  CASK_DEVICE void each_batch(Visit visit) const {
    CASK_UNROLL
    for (int i = 0; i < Rows / batch; ++i) {
      if (i < batches) visit(i * batch);
    }
  }

  template <class Visit>
  CASK_DEVICE void each_row(Visit visit) const {
    each_batch([&](int first_row) CASK_INLINE {
      CASK_UNROLL
      for (int i = 0; i < batch; ++i) visit(first_row + i);
    });
  }
};

/// Where a block's items come from. A bit marks each place at which a run starts, and there stands the run's shift.
struct RunMap {
  unsigned* heads;
  int* shifts;

  /// A barrier must pass between this, the additions, and the search.
  CASK_DEVICE void clear(int capacity) const {
    if (thread_index() < capacity / warp_size) heads[thread_index()] = 0;
  }

  /// The item at each of the run's places is `shift` further on. Only the places from 0 to `items` count.
  CASK_DEVICE void add(int place, int length, int shift, int items) const {
    const int first = larger(place, 0);
    if (first >= smaller(place + length, items)) return;
    atomicOr(heads + first / warp_size, 1U << first % warp_size);
    shifts[first] = shift;
  }

  /// Calls `visit(row, source)` for each row. Padding gets the last item's source.
  template <class Deal, class Visit>
  CASK_DEVICE void each_source(const Deal& deal, Visit visit) const {
    int open = 0;  // the last head before a row
    for (int word = deal.first / warp_size - 1; word >= 0 && deal.batches > 0; word -= warp_size) {
      const int nearest = first_lane(ballot(word >= lane_index() && heads[word - lane_index()] != 0));
      if (nearest == warp_size) continue;
      open = (word - nearest) * warp_size + log2_of(heads[word - nearest]);
      break;
    }
    deal.each_row([&](int row) CASK_INLINE {
      const unsigned in_row = heads[deal.first / warp_size + row],
                     through_own = in_row << (warp_size - 1 - lane_index());
      const int head = through_own != 0 ? deal.place(row) - __clz(static_cast<int>(through_own)) : open;
      visit(row, shifts[head] + smaller(deal.place(row), deal.items - 1));
      if (in_row != 0) open = deal.first + row * warp_size + log2_of(in_row);
    });
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
