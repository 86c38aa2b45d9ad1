// Reductions of rows of one length, which need no sharing out.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/kernels/segment/crew.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Each row gets a group of neighbouring threads. Tiny rows go several to a thread. Few long ones each get several
/// blocks, whose totals the last to arrive joins.
template <class In, class Fold>
struct RowReduceKernel {
  using Item = item_t<In>;
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  using Tuning = RowTuning<In, Monoid>;
  static constexpr int threads = Tuning::threads, blocks_per_multiprocessor = Tuning::blocks_per_multiprocessor;
  static constexpr int most_meeting = 2 * threads;
  using Shared = Array<Value, threads / warp_size>;

  In in;
  Fold fold;
  Extent count;
  RowSpans spans;
  int group_bits = 0;  // a row has 2^group_bits threads
  Control* control = nullptr;
  Value* block_totals = nullptr;

  [[nodiscard]] CASK_HOST_DEVICE bool is_tiny() const { return spans.length <= Tuning::tiny_row; }
  [[nodiscard]] CASK_HOST_DEVICE bool blocks_meet() const { return 1 << group_bits > threads; }

  [[nodiscard]] CASK_HOST_DEVICE int tiny_rows_each() const {
    constexpr int most = Tuning::tiny_rows_each, longest = Tuning::tiny_bytes_each / (most * Tuning::item_bytes);
    return spans.length <= longest ? most : divide_up(most, 2);
  }

  [[nodiscard]] CASK_HOST_DEVICE Index rounds() const {
    return divide_up<Index>(spans.length / unit_width<In>, Index{Tuning::units} << group_bits);
  }

  [[nodiscard]] CASK_HOST_DEVICE Index blocks() const {
    if (is_tiny()) return divide_up<Index>(count.capacity, threads * tiny_rows_each());
    return blocks_meet() ? (count.capacity << group_bits) / threads
                         : divide_up<Index>(count.capacity, threads >> group_bits);
  }

  CASK_HOST_DEVICE void choose_groups() {
    while (rounds() > 1 && 1 << group_bits < threads) ++group_bits;
    if (rounds() <= Tuning::spare_rounds) {
      if (group_bits > 2 && blocks() > Tuning::many_blocks) --group_bits;
      return;
    }
    while (rounds() > 1 && blocks() <= most_meeting / 2) ++group_bits;
  }

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index rows = read_count(count);
    if (is_tiny()) return reduce_tiny_rows(rows);
    const Index thread = Index{blockIdx.x} * threads + thread_index(), row = thread >> group_bits;
    const int member = static_cast<int>(thread) & ((1 << group_bits) - 1);
    const Span span = row < rows ? spans(row) : Span{0, 0};
    const Span own =
        group_bits > warp_bits ? stretch_of<unit_width<In>>(span, member / warp_size, group_bits - warp_bits) : span;
    Value total = detail::reduce_in_crew<Tuning::units>(in, fold, own.begin, static_cast<int>(own.end - own.begin),
                                                        smaller(group_bits, warp_bits));
    total = join_warps(total, smaller(1 << group_bits, threads), shared);
    if (control == nullptr) {
      if (row < rows && member == 0) fold.finish(row, total, span);
      return;
    }
    if (thread_index() == 0) block_totals[blockIdx.x] = total;
    if (is_last_block(control, gridDim.x)) join_blocks(rows, shared);
  }

 private:
  /// Gives the first thread of each `group` the total of its warps' first lanes.
  [[nodiscard]] CASK_DEVICE Value join_warps(Value total, int group, Shared& shared) const {
    if (group <= warp_size) return total;
    if (lane_index() == 0) shared[warp_index()] = total;
    __syncthreads();
    CASK_NO_UNROLL
    for (int warp = 1; (thread_index() & (group - 1)) == 0 && warp < group / warp_size; ++warp)
      total = fold.monoid(total, shared[warp_index() + warp]);
    return total;
  }

  /// Each thread starts with the totals of two blocks.
  CASK_DEVICE void join_blocks(Index rows, Shared& shared) const {
    const int bits = group_bits - log2_of(most_meeting), group = 1 << bits, row = thread_index() >> bits;
    Value total = Monoid::identity();
    if (row < rows) total = fold.monoid(block_totals[2 * thread_index()], block_totals[2 * thread_index() + 1]);
    CASK_NO_UNROLL
    for (int distance = 1; distance < smaller(group, warp_size); distance *= 2) {
      const Value later = detail::shuffle_xor(total, distance);
      if ((lane_index() & (2 * distance - 1)) == 0) total = fold.monoid(total, later);
    }
    total = join_warps(total, group, shared);
    if (row < rows && thread_index() == row << bits) fold.finish(row, total, spans(row));
  }

  CASK_DEVICE void reduce_tiny_rows(Index rows) const {
    constexpr int each = Tuning::tiny_rows_each;
    const Index first = Index{blockIdx.x} * threads * tiny_rows_each() + thread_index();
    const int left = static_cast<int>(clamped<Index>(rows - first, 0, threads * tiny_rows_each()));
    Array<Value, each> totals;
    CASK_UNROLL
    for (int j = 0; j < each; ++j) totals[j] = Monoid::identity();
    CASK_NO_UNROLL
    for (int i = 0; i < static_cast<int>(spans.length); ++i) {
      const auto index_of = [&](int j) { return (first + j * threads) * spans.stride + i; };
      Array<Item, each> items;
      CASK_UNROLL
      for (int j = 0; j < each; ++j) items.set(j, j * threads < left ? detail::read(in, index_of(j)) : blank<Item>());
      CASK_UNROLL
      for (int j = 0; j < each; ++j) {
        if (j * threads < left) totals[j] = fold.monoid(totals[j], fold.lift(items[j], index_of(j)));
      }
    }
    CASK_UNROLL
    for (int j = 0; j < each; ++j) {
      if (j * threads < left) fold.finish(first + j * threads, totals[j], spans(first + j * threads));
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
