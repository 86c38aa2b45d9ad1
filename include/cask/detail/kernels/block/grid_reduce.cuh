// The end of a caller's kernel: each block writes its total, and the last to arrive folds them in order.
#pragma once

#include <cask/detail/kernels/block/own_block.cuh>
#include <cask/detail/simt/state.cuh>
#include <cstdio>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T, class Op>
CASK_DEVICE void reduce_grid(const GridScratch& scratch, T* out, const T& item, Op op) {
  const Word blocks = Word{gridDim.x} * gridDim.y * gridDim.z;
  const Word own = (Word{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const bool leads = own_rank() == 0;
  if (blocks > scratch.blocks) {
    if (leads && own == 0)
      printf("cask::GridReduce: the grid has %llu blocks, but blocks is %u\n", blocks, scratch.blocks);
    return;
  }

  using Item = typename decltype(detail::block_operator<T>(op))::Item;
  auto* const totals = static_cast<Item*>(scratch.totals);
  const auto own_item = detail::convert<Item>(item);
  const Item total = detail::reduce_in_group<AnyBlock>(&own_item, op);
  if (leads) detail::write(totals, static_cast<Index>(own), total);
  if (__syncthreads_count(leads && arrive(scratch.arrivals, static_cast<unsigned>(blocks))) == 0) return;

  // There may be more threads than totals, so now an identity is needed.
  const monoid_t<Item, known_operator_t<Op, Item>> padded{detail::known_operator<Item>(op)};
  const Word each = divide_up<Word>(blocks, own_threads()), first = own_rank() * each;
  auto sum = padded.identity();
  for (Word i = first; i < smaller(first + each, blocks); ++i) sum = padded(sum, padded.lift(totals[i]));
  sum = AnyBlock::reduce(padded, sum);
  if (leads) detail::write(out, 0, padded.lower(sum));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
