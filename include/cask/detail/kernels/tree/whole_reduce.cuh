// The tree over a whole array, in one launch.
#pragma once

#include <cask/detail/kernels/tree/cells.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Each block folds one branch, and the last to arrive folds their totals.
template <class In, class Fold>
struct TreeReduceKernel {
  using Value = typename Fold::Value;
  using Monoid = Columnwise<typename Fold::Monoid, 1>;
  static constexpr int threads = 256, warps = threads / warp_size;
  static constexpr int blocks_per_multiprocessor = std::is_pointer_v<In> && sizeof(Value) <= 4 ? 6 : 3;
  static constexpr int step_items = threads * 4 * Monoid::bands;
  using Shared = Array<Value, warps>;

  In in;
  Fold fold;
  Extent count;
  Control* control;
  Value* totals;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index n = read_count_for_warp(count), share = share_of(n, gridDim.x);
    Value total = fold_branch(in, fold, blockIdx.x * share, share, n, shared);
    if (gridDim.x > 1) {
      if (thread_index() == 0) totals[blockIdx.x] = total;
      if (!is_last_block(control, gridDim.x)) return;
      const TotalsAlone<typename Fold::Monoid> as_they_are{fold.monoid};
      total = fold_branch(static_cast<const Value*>(totals), as_they_are, 0, share_of(gridDim.x, 1), gridDim.x, shared);
    }
    if (thread_index() == 0) fold.finish(0, total, {0, n});
  }

  CASK_HOST_DEVICE static Index share_of(Index n, Index blocks) {
    Index share = step_items;
    CASK_NO_UNROLL
    while (share * blocks < n && share < Index{warps} << 30) share *= 2;
    return share;
  }

 private:
  template <class Items, class AnyFold>
  CASK_DEVICE static Value fold_branch(const Items& items, const AnyFold& fold, Index first, Index length, Index end,
                                       Shared& shared) {
    constexpr Team team{0, 5};
    first += warp_index() * (length / warps);
    const RowRange own{first, static_cast<int>(clamped<Index>(end - first, 0, length / warps))};
    const auto total = detail::fold_rows(Monoid{fold.monoid}, team, own, [&](RowRange rows, auto& values) {
      detail::read_step<1, Reuse::none>(items, fold, Team{0, 5}, rows, 0, values);
    });
    if (team.is_last()) shared[warp_index()] = total[0];
    __syncthreads();
    return detail::total_of<warps>(fold.monoid, shared.items);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
