// The calls that a kernel may make too.
#pragma once

#include <cask/detail/calls/invoke.cuh>

#if defined(CASK_DEVICE_CALLS) && defined(__CUDACC_RDC__)
#include <cask/detail/nested/nested_call.cuh>
#elif defined(__CUDA_ARCH__)
// Never defined: its name is the message, which appears only if a kernel makes a call.
extern "C" __device__ cudaError_t cask_calls_from_a_kernel_need_the_option_CASK_DEVICE_CALLS_and_rdc();
#endif

namespace cask::detail {
inline namespace CASK_BUILD {

/// The host's side is always named, so that the device's pass of the compiler builds the kernels that it launches.
CASK_EITHER_SIDE
template <class Call, class Engine, class InKernel = Engine, class... Arguments>
CASK_HOST_DEVICE cudaError_t invoke_on_either_side(const Options& options, const Arguments&... arguments) {
#if !defined(__CUDA_ARCH__)
  return detail::invoke<Call, Engine>(options, arguments...);
#elif defined(CASK_DEVICE_CALLS) && defined(__CUDACC_RDC__)
  return false ? detail::invoke<Call, Engine>(options, arguments...)
               : detail::invoke_from_kernel<Call, InKernel>(options, arguments...);
#else
  return false ? detail::invoke<Call, Engine>(options, arguments...)
               : cask_calls_from_a_kernel_need_the_option_CASK_DEVICE_CALLS_and_rdc();
#endif
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
