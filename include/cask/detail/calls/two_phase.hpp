// Functions in CUB's style, which are called once with null for the size of their scratch and once to run.
#pragma once

#include <cask/detail/runtime/invocation.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Function>
cudaError_t run_two_phase(Function& function, const Options& options) {
  Invocation call("Call", options);
  if (!call.ok()) return call.finish();
  cudaGetLastError();  // CUB would return an error that the caller left pending as its own
  std::size_t bytes = 0;
  call.check(claim(function(nullptr, bytes)));
  bytes = larger<std::size_t>(bytes, 1);  // null would ask again
  if (call.begin({0, bytes})) call.check(claim(function(call.scratch().data, bytes)));
  return call.finish();
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
