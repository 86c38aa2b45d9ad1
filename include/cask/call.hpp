#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/two_phase.hpp>

namespace cask {
inline namespace CASK_BUILD {

/// Runs any function in CUB's style: asks it for its scratch, takes that, runs it, and gives the scratch back.
///
///     cask::Call([&](void* temp, size_t& bytes) { return cub::DeviceX::Y(temp, bytes, ..., stream); }, stream);
///
/// `function` must enqueue its work on the stream in `options`. In the run `temp` is never null, even for 0 bytes.
template <class Function>
cudaError_t Call(Function&& function, const Options& options = {}) {
  constexpr bool fits = std::is_invocable_r_v<cudaError_t, Function&, void*, std::size_t&>;
  static_assert(fits, "cask: Call needs a function of (void* temp, size_t& bytes) that returns cudaError_t");
  if constexpr (fits) {
    return detail::run_two_phase(function, options);
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
