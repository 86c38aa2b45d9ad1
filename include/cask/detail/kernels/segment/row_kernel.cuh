// Reductions of short rows of one length, which need no sharing out. Each row gets a group of neighbouring threads, and
// blocks never meet.
#pragma once

#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/tuning/reduce.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Fold>
struct RowReduceKernel {
  using Item = item_t<In>;
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;
  using Tuning = RowTuning<sizeof(Item), sizeof(Value)>;
  static constexpr int threads = Tuning::threads, blocks_per_multiprocessor = Tuning::blocks_per_multiprocessor;
  using Shared = Array<Value, threads / warp_size>;

  In in;
  Fold fold;
  Extent count;
  Index stride;
  int length;
  int group_bits;  // a row has 2^group_bits threads

  CASK_HOST_DEVICE static int group_bits_for(Index length) {
    int bits = 0;
    while (Tuning::batch << bits < length && 1 << bits < threads) ++bits;
    return bits;
  }

  CASK_DEVICE void operator()(Shared& shared) const {
    const int group = 1 << group_bits, member = thread_index() & (group - 1);
    const Index row = (Index{blockIdx.x} * threads + thread_index()) >> group_bits;
    const bool has_row = row < read_count(count);
    const Index start = (has_row ? row : 0) * stride;
    Value total = fold_own_items(start, has_row ? length : 0, member);

    CASK_NO_UNROLL
    for (int distance = 1; distance < smaller(group, warp_size); distance *= 2) {
      const Value later = detail::shuffle_xor(total, distance);
      if ((member & (2 * distance - 1)) == 0) total = fold.monoid(total, later);
    }
    if (group > warp_size) {
      if (lane_index() == 0) shared[warp_index()] = total;
      __syncthreads();
      CASK_NO_UNROLL
      for (int warp = 1; member == 0 && warp < group / warp_size; ++warp)
        total = fold.monoid(total, shared[warp_index() + warp]);
    }
    if (has_row && member == 0) fold.finish(row, total, {start, start + length});
  }

 private:
  /// The members of a group take turns where order is free, and else each takes a stretch.
  [[nodiscard]] CASK_DEVICE Value fold_own_items(Index start, int items, int member) const {
    const int each = (length + (1 << group_bits) - 1) >> group_bits, step = Monoid::commutative ? 1 << group_bits : 1;
    const int end = Monoid::commutative ? items : smaller(items, (member + 1) * each);
    Value total = Monoid::identity();
    CASK_NO_UNROLL
    for (int first = Monoid::commutative ? member : member * each; first < end; first += Tuning::batch * step) {
      Array<Item, Tuning::batch> own;
      CASK_UNROLL
      for (int i = 0; i < Tuning::batch; ++i) {
        if (first + i * step < end) own.set(i, detail::read(in, start + (first + i * step)));
      }
      CASK_UNROLL
      for (int i = 0; i < Tuning::batch; ++i) {
        if (first + i * step < end) total = fold.monoid(total, fold.lift(own[i], start + (first + i * step)));
      }
    }
    return total;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
