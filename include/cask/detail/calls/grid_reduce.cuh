#pragma once

#include <cask/detail/kernels/block/grid_reduce.cuh>
#include <cask/detail/runtime/invocation.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Calls `launch(scratch, out)`, which may return the launch's error or leave it pending.
template <class Out, class Launch>
cudaError_t launch_grid_reduce(const Out& out, const Count& count, Launch launch, const Options& options) {
  Invocation call("GridReduce", options);
  const Index blocks = extent_of(count).capacity;
  if (blocks < 1 || blocks > std::numeric_limits<unsigned>::max()) {
    call.refuse("blocks is %lld; it must be at least 1, and below 2^32", static_cast<long long>(blocks));
  }
  auto* const result = call.open(out);
  call.writes("out", result, 1);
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
