// The calls that a kernel may make too. Their host side is always named, so that the device's pass of the compiler
// builds the kernels that it launches.
#pragma once

#include <cuda_runtime_api.h>

#if defined(CASK_DEVICE_CALLS) && defined(__CUDACC_RDC__)
#include <cask/detail/nested/dispatch.cuh>
#endif

#if !defined(__CUDA_ARCH__)
#define CASK_BY_SIDE(on_host, in_kernel) (on_host)
#elif defined(CASK_DEVICE_CALLS) && defined(__CUDACC_RDC__)
#define CASK_BY_SIDE(on_host, in_kernel) (false ? (on_host) : ::cask::detail::nested::in_kernel)
#else
// Never defined: its name is the message, which appears only if a kernel makes a call.
extern "C" __device__ cudaError_t cask_calls_from_a_kernel_need_the_option_CASK_DEVICE_CALLS_and_rdc();
#define CASK_BY_SIDE(on_host, in_kernel) \
  (false ? (on_host) : cask_calls_from_a_kernel_need_the_option_CASK_DEVICE_CALLS_and_rdc())
#endif
