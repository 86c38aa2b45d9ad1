// The end of a caller's kernel: each block writes its total, and the last to arrive folds them in order.
#pragma once

#include <cask/detail/block/own_block.cuh>
#include <cask/detail/runtime/invocation.hpp>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace v1 {

struct GridScratch {
  void* totals;  // a place for each of `blocks`
  unsigned blocks;
  unsigned* arrivals;
};

}  // namespace v1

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

  const auto monoid = block_operator<T>(op);
  using Value = typename decltype(monoid)::Value;
  auto* const totals = static_cast<Value*>(scratch.totals);
  const Value total = reduce_own_block(convert<Value>(item), op);
  if (leads) totals[own] = total;
  if (__syncthreads_count(leads && arrive(scratch.arrivals, static_cast<unsigned>(blocks))) == 0) return;

  // There may be more threads than totals, so now an identity is needed.
  const monoid_t<Value, Op> padded{op};
  const Word each = divide_up<Word>(blocks, own_threads()), first = own_rank() * each;
  auto sum = padded.identity();
  for (Word i = first; i < smaller(first + each, blocks); ++i) sum = padded(sum, padded.lift(totals[i]));
  sum = in_own_block(padded, [&](auto block, auto* shared) { return block.reduce(padded, sum, shared); });
  if (leads) *out = convert<T>(padded.lower(sum));
}

/// Calls `launch(scratch, out)`, which may return the launch's error or leave it pending.
template <class Out, class Launch>
cudaError_t launch_grid_reduce(const Out& out, const Count& count, Launch launch, const Options& options) {
  Invocation call("GridReduce", options);
  const Index blocks = extent_of(count).capacity;
  if (blocks < 1 || blocks > std::numeric_limits<unsigned>::max()) {
    call.refuse("blocks is %lld; it must be at least 1, and below 2^32", static_cast<long long>(blocks));
  }
  auto* const result = call.single("out", out);
  if (!call.begin({sizeof(Control), bytes_of<widened_t<item_t<Out>>>(blocks)})) return call.finish();

  const GridScratch scratch{call.scratch().data, static_cast<unsigned>(blocks),
                            &static_cast<Control*>(call.scratch().state.pointer)->grid_arrivals};
  if constexpr (std::is_void_v<decltype(launch(scratch, result))>) {
    const cudaError_t pending = cudaPeekAtLastError();
    launch(scratch, result);
    if (cudaPeekAtLastError() != pending) call.check(cudaGetLastError());
  } else {
    call.check(claim(launch(scratch, result)));
  }
  return call.finish();
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
