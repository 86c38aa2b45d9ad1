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
    const auto stretch = static_cast<int>(divide_up<unsigned>(count, batch * Threads)) * batch_items;
    first = detail::shuffle_from(warp_index(), 0) * stretch;  // the shuffle tells the compiler that lanes agree
    batches = static_cast<int>(divide_up<unsigned>(clamped(count - first, 0, stretch), batch_items));
  }

  [[nodiscard]] CASK_DEVICE int padded_items() const { return (items + batch_items - 1) & -batch_items; }
  [[nodiscard]] CASK_DEVICE int place(int row) const { return first + lane_index() + row * warp_size; }
  [[nodiscard]] CASK_DEVICE bool holds(int row) const { return row * warp_size < items - place(0); }
  /// The same for any row, also past the warp's batches.
  [[nodiscard]] CASK_DEVICE bool has(int row) const {
    return row * warp_size < smaller(items - place(0), batches * batch_items);
  }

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
  unsigned* heads;  // aligned to 16 bytes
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
    const int first_row = deal.first / warp_size;
    start_rows(first_row, deal.batches * Deal::batch);
    const unsigned own_heads = shared_address(heads + first_row), own_shifts = shared_address(shifts + deal.first);
    const unsigned through_own = all_lanes >> (warp_size - 1 - lane_index());
    unsigned sources[Deal::rows] = {};
    deal.each_batch([&](int first) CASK_INLINE {
      const auto words = in_shared<Sixteen>(own_heads, first / Deal::batch);
      CASK_UNROLL
      for (int i = 0; i < Deal::batch; ++i) {
        const int row = first + i, head = log2_of((words.words[i] & through_own) | 1U);
        sources[row] =
            in_shared<int>(own_shifts + row * warp_size * 4, head) + smaller(deal.place(row), deal.items - 1);
      }
    });
    deal.each_row([&](int row) CASK_INLINE { visit(row, sources[row]); });
  }

 private:
  /// Gives the first place of each of a warp's rows the shift of its run. A lane does that for one row.
  CASK_DEVICE void start_rows(int first_row, int rows) const {
    if (rows == 0) return;
    const int lane = lane_index(), row = first_row + lane;
    int open = 0;  // the last row before them that has a head
    for (int end = first_row; end > 0; end -= warp_size) {
      const unsigned found = ballot(lane < end && heads[end - 1 - lane] != 0);
      if (found == 0) continue;
      open = end - 1 - first_lane(found);
      break;
    }
    const unsigned own = lane < rows ? heads[row] : 1, earlier = ballot(own != 0) & lanes_below(lane);
    if (earlier != 0) open = first_row + log2_of(earlier);
    if (own % 2 == 0) shifts[row * warp_size] = shifts[open * warp_size + log2_of(heads[open])];
    __syncwarp(all_lanes);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
