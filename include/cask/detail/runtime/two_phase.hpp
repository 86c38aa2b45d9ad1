// Functions in CUB's style, which are called once with null for the size of their scratch and once to run.
#pragma once

#include <cask/detail/runtime/invocation.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Returns the scratch that `function` asks for; never 0, since null would ask again.
template <class Function>
std::size_t ask_bytes(Invocation& call, Function& function) {
  if (!call.ok()) return 0;
  cudaGetLastError();  // CUB would return an error that the caller left pending as its own
  std::size_t bytes = 0;
  call.check(claim(function(nullptr, bytes)));
  return larger<std::size_t>(bytes, 1);
}

template <class Function>
void run_two_phase(Invocation& call, Function& function) {
  std::size_t bytes = ask_bytes(call, function);
  if (call.begin({0, bytes})) call.check(claim(function(call.scratch().data, bytes)));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
