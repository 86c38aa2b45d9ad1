// The text behind LastError(), and the rule that cask leaves no error pending in the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>
#include <cask/detail/abi/registry.hpp>

#include <cstdarg>
#include <cstdio>

/// Returns from the enclosing function if `expression` gives an error.
#define CASK_TRY(expression)                            \
  do {                                                  \
    const cudaError_t cask_status = (expression);       \
    if (cask_status != cudaSuccess) return cask_status; \
  } while (false)

/// The same for a call of the CUDA runtime, whose error is also taken off the runtime's record.
#define CASK_TRY_CUDA(expression) CASK_TRY(::cask::detail::claim(expression))

namespace cask::detail {
inline namespace CASK_BUILD {

/// Takes the error of one of our own CUDA calls off the runtime's record. A caller's pending error is left there.
inline cudaError_t claim(cudaError_t status) {
  if (status != cudaSuccess && cudaPeekAtLastError() == status) cudaGetLastError();
  return status;
}

inline void write_error(const char* call, const char* format, std::va_list arguments) {
  auto& text = error_text().characters;
  const int used = std::snprintf(text, sizeof text / 2, "cask::%.100s: ", call);
  std::vsnprintf(text + used, sizeof text - used, format, arguments);
}

/// Sets LastError() and returns `status`.
inline cudaError_t report(cudaError_t status, const char* call, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  write_error(call, format, arguments);
  va_end(arguments);
  return status;
}

inline const char* cure_for(cudaError_t status) {
  switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorSystemDriverMismatch: return "; install an NVIDIA driver as new as the CUDA toolkit of this build";
    case cudaErrorNoDevice: return "; check that nvidia-smi lists a GPU and that CUDA_VISIBLE_DEVICES does not hide it";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorUnsupportedPtxVersion: return "; build for this GPU, for example with -arch=native";
    case cudaErrorMemoryAllocation: return "; free device memory, or pass a workspace or an allocator in cask::Options";
    case cudaErrorInvalidResourceHandle: return "; pass a live stream of the current device";
    case cudaErrorStreamCaptureImplicit:
      return "; another stream is being captured, so avoid the legacy default stream";
    case cudaErrorIllegalAddress:
    case cudaErrorMisalignedAddress:
    case cudaErrorLaunchFailure: return "; a kernel has faulted, which CASK_DEBUG=1 or compute-sanitizer will locate";
    default: return "";
  }
}

/// Sets LastError() if `status`, which came from CUDA, is an error.
inline cudaError_t report_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return status;
  return report(status, call, "%s (%s)%s", cudaGetErrorString(status), cudaGetErrorName(status), cure_for(status));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
