// Finds, or sets up, the record of the calling thread's CUDA context.
#pragma once

#include <cask/detail/abi/registry.hpp>
#include <cask/detail/runtime/error_text.hpp>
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
cudaError_t find_in_driver(const char* name, Function* function, [[maybe_unused]] unsigned since = 12000) {
  void* symbol = nullptr;
#if CUDART_VERSION >= 13000
  CASK_TRY_CUDA(cudaGetDriverEntryPointByVersion(name, &symbol, since, cudaEnableDefault, nullptr));
#else
  CASK_TRY_CUDA(cudaGetDriverEntryPoint(name, &symbol, cudaEnableDefault, nullptr));
#endif
  *function = reinterpret_cast<Function>(symbol);
  return symbol == nullptr ? cudaErrorInsufficientDriver : cudaSuccess;
}

/// The driver's functions that every call uses. They take half the time of the runtime's, which has no name for a
/// context anyway. Their errors have the runtime's numbers.
struct Driver {
  cudaError_t (*get_context_id)(void* context, unsigned long long* id);
  cudaError_t (*get_pointer_attribute)(void* value, int attribute, const void* pointer);
  cudaError_t (*is_capturing)(cudaStream_t stream, cudaStreamCaptureStatus* status);
  cudaError_t (*get_stream_id)(cudaStream_t stream, unsigned long long* id);
  cudaError_t (*record_event)(cudaEvent_t event, cudaStream_t stream);
};

/// Filled by the first current_context().
inline Driver& driver() {
  static Driver functions{};
  return functions;
}

inline cudaError_t load_driver() {
  static std::atomic<bool> loaded{false};
  if (loaded.load(std::memory_order_acquire)) return cudaSuccess;
  const std::lock_guard<std::mutex> lock(registry().mutex);
  if (loaded.load(std::memory_order_relaxed)) return cudaSuccess;
  CASK_TRY(find_in_driver("cuCtxGetId", &driver().get_context_id));
  CASK_TRY(find_in_driver("cuPointerGetAttribute", &driver().get_pointer_attribute));
  CASK_TRY(find_in_driver("cuStreamIsCapturing", &driver().is_capturing));
  CASK_TRY(find_in_driver("cuStreamGetId", &driver().get_stream_id));
  CASK_TRY(find_in_driver("cuEventRecord", &driver().record_event));
  loaded.store(true, std::memory_order_release);
  return cudaSuccess;
}

inline cudaError_t current_context_id(unsigned long long* id) {
  CASK_TRY(load_driver());
  const auto get_id = driver().get_context_id;
  if (get_id(nullptr, id) == cudaSuccess) return cudaSuccess;

  // A new thread has no context yet, and until it has, valid pointers look unreachable.
  const RelaxedCapture relaxed;
  int device = 0;
  CASK_TRY_CUDA(cudaGetDevice(&device));
  CASK_TRY_CUDA(cudaSetDevice(device));
  return get_id(nullptr, id) == cudaSuccess ? cudaSuccess : cudaErrorDeviceUninitialized;
}

inline cudaError_t read_device_facts(DeviceFacts* facts) {
  int pageable = 0, pools = 0, driver = 0;
  CASK_TRY_CUDA(cudaGetDevice(&facts->ordinal));
  const int device = facts->ordinal;
  CASK_TRY_CUDA(cudaDeviceGetAttribute(&facts->architecture, cudaDevAttrComputeCapabilityMajor, device));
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
  Context*& last = thread_state().last_context;
  if (last == nullptr || last->id != id) last = find_context(id);
  if (last == nullptr) CASK_TRY(add_context(id, &last));
  *result = last;
  return cudaSuccess;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
