// Makes an array's GPU the current one for a while, without a trace on any other.
#pragma once

#include <cuda_runtime_api.h>

namespace cask::python {

/// Since CUDA 12, cudaSetDevice creates a context, so going back with it would take memory on GPU 0 in a process that
/// never uses that GPU. This goes back through the driver instead, to the very context that the thread had, or to none.
class DeviceScope {
 public:
  DeviceScope() = default;
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

  /// Makes `device` current until this object is destroyed. Call it once.
  [[nodiscard]] cudaError_t enter(int device);

 private:
  void* previous_context_ = nullptr;
  bool must_restore_ = false;
};

/// Gives a thread without a context that of GPU 0, which is its current device in every library's eyes. cask's own
/// copy of the runtime would choose the device of the last DeviceScope.
[[nodiscard]] cudaError_t use_current_device();

}  // namespace cask::python
