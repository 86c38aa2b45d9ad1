// Finds, or sets up, the record of the calling thread's CUDA context.
#pragma once

#include <cask/detail/runtime/error_text.hpp>
#include <cask/detail/runtime/registry.hpp>
#include <memory>
#include <new>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Lets this thread allocate, free and query while it, or any other, captures a graph. Every slow path holds one.
class RelaxedCapture {
 public:
  RelaxedCapture() : switched_(claim(cudaThreadExchangeStreamCaptureMode(&mode_)) == cudaSuccess) {}
  ~RelaxedCapture() {
    if (switched_) claim(cudaThreadExchangeStreamCaptureMode(&mode_));
  }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
  bool switched_;
};

/// Finds a function of the driver through the runtime, so that there is nothing more to link.
template <class Function>
cudaError_t find_in_driver(const char* name, Function* function) {
  void* symbol = nullptr;
#if CUDART_VERSION >= 13000
  CASK_TRY_CUDA(cudaGetDriverEntryPointByVersion(name, &symbol, 12000, cudaEnableDefault, nullptr));
#else
  CASK_TRY_CUDA(cudaGetDriverEntryPoint(name, &symbol, cudaEnableDefault, nullptr));
#endif
  *function = reinterpret_cast<Function>(symbol);
  return symbol == nullptr ? cudaErrorInsufficientDriver : cudaSuccess;
}

/// The runtime has no name for a context, so this asks the driver.
inline cudaError_t current_context_id(unsigned long long* id) {
  using GetId = int (*)(void* context, unsigned long long* id);
  static std::atomic<GetId> known{nullptr};

  GetId get_id = known.load(std::memory_order_acquire);
  if (get_id == nullptr) {
    CASK_TRY(find_in_driver("cuCtxGetId", &get_id));
    known.store(get_id, std::memory_order_release);
  }
  if (get_id(nullptr, id) == 0) return cudaSuccess;

  // A new thread has no context yet, and until it has, valid pointers look unreachable.
  const RelaxedCapture relaxed;
  int device = 0;
  CASK_TRY_CUDA(cudaGetDevice(&device));
  CASK_TRY_CUDA(cudaSetDevice(device));
  return get_id(nullptr, id) == 0 ? cudaSuccess : cudaErrorDeviceUninitialized;
}

inline cudaError_t read_device_facts(DeviceFacts* facts) {
  int pageable = 0, pools = 0, driver = 0;
  CASK_TRY_CUDA(cudaGetDevice(&facts->ordinal));
  const int device = facts->ordinal;
  CASK_TRY_CUDA(cudaDeviceGetAttribute(&facts->multiprocessors, cudaDevAttrMultiProcessorCount, device));
  CASK_TRY_CUDA(
      cudaDeviceGetAttribute(&facts->shared_bytes_per_block, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  CASK_TRY_CUDA(cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, device));
  CASK_TRY_CUDA(cudaDeviceGetAttribute(&pools, cudaDevAttrMemoryPoolsSupported, device));
  CASK_TRY_CUDA(cudaDriverGetVersion(&driver));
  facts->reads_pageable_memory = pageable != 0;
  facts->has_memory_pools = pools != 0;
  facts->overlaps_launches = driver >= 12030;
  return cudaSuccess;
}

inline Context* find_context(unsigned long long id) {
  Context* context = registry().contexts.load(std::memory_order_acquire);
  while (context != nullptr && context->id != id) context = context->next;
  return context;
}

inline cudaError_t add_context(unsigned long long id, Context** result) {
  const std::lock_guard<std::mutex> lock(registry().mutex);
  *result = find_context(id);
  if (*result != nullptr) return cudaSuccess;

  std::unique_ptr<Context> context(new (std::nothrow) Context);
  if (!context) return cudaErrorMemoryAllocation;
  const RelaxedCapture relaxed;
  std::size_t free_bytes = 0, total_bytes = 0;
  CASK_TRY(read_device_facts(&context->device));
  CASK_TRY_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
  // A sort's scratch is about one copy of its data, and scratch above the limit goes back to the driver at every wait.
  // An eighth of the device covers all but the very largest sorts and leaves the application the rest.
  context->limit_bytes = total_bytes / 8;
  context->id = id;
  context->next = registry().contexts.load(std::memory_order_relaxed);
  *result = context.release();
  registry().contexts.store(*result, std::memory_order_release);
  return cudaSuccess;
}

inline cudaError_t current_context(Context** result) {
  unsigned long long id = 0;
  CASK_TRY(current_context_id(&id));
  *result = find_context(id);
  return *result != nullptr ? cudaSuccess : add_context(id, result);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
