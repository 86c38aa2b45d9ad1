#include "device.hpp"

#include <dlfcn.h>

#include <cask/detail/runtime/error_text.hpp>

namespace cask::python {

#if defined(CASK_SIMULATOR)
int get_simulated_context(void** context);
int set_simulated_context(void* context);
#endif

namespace {

struct Driver {
  int (*get_context)(void** context) = nullptr;
  int (*set_context)(void* context) = nullptr;
};

/// Asks the loader and not the runtime, which is free to set up its current device in any call.
Driver find_driver() {
#if defined(CASK_SIMULATOR)
  return {get_simulated_context, set_simulated_context};
#else
  void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  if (library == nullptr) return {};
  return {reinterpret_cast<decltype(Driver::get_context)>(dlsym(library, "cuCtxGetCurrent")),
          reinterpret_cast<decltype(Driver::set_context)>(dlsym(library, "cuCtxSetCurrent"))};
#endif
}

const Driver& driver() {
  static const Driver instance = find_driver();
  return instance;
}

/// Null if the thread has none. Without a working driver that is so too, and the runtime's next call says why.
void* current_context() {
  void* context = nullptr;
  return driver().get_context != nullptr && driver().get_context(&context) == 0 ? context : nullptr;
}

}  // namespace

cudaError_t DeviceScope::enter(int device) {
  previous_context_ = current_context();
  if (previous_context_ != nullptr) {
    int current = 0;
    CASK_TRY_CUDA(cudaGetDevice(&current));
    if (current == device) return cudaSuccess;
  }
  CASK_TRY_CUDA(cudaSetDevice(device));
  // A thread without a context is on GPU 0 already. It keeps that GPU's context, which spares its next call the switch.
  must_restore_ = previous_context_ != nullptr || device != 0;
  return cudaSuccess;
}

DeviceScope::~DeviceScope() {
  if (must_restore_ && driver().set_context != nullptr) driver().set_context(previous_context_);
}

cudaError_t use_current_device() {
  return current_context() != nullptr ? cudaSuccess : detail::claim(cudaSetDevice(0));
}

}  // namespace cask::python
