// Device memory from cask's private cudaMemPool, or from cudaMalloc on a device without pools.
// Callers hold a RelaxedCapture.
#pragma once

#include <cask/detail/runtime/context.hpp>
#include <cstdint>

namespace cask::detail {
inline namespace CASK_BUILD {

inline cudaError_t apply_limit(Context& context) {
  std::uint64_t threshold = context.limit_bytes;
  return claim(cudaMemPoolSetAttribute(context.pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

/// The number that CUDA gives an allocation, and never gives again; 0 if there is none at `pointer`.
inline unsigned long long allocation_id(const void* pointer) {
  constexpr int buffer_id = 7;  // CU_POINTER_ATTRIBUTE_BUFFER_ID
  unsigned long long id = 0;
  return driver().get_pointer_attribute(&id, buffer_id, pointer) == cudaSuccess ? id : 0;
}

/// Notes what dead_contexts.hpp needs in order to tell, later, that the current context is gone.
inline cudaError_t leave_witness(Context& context) {
  if (context.witness == nullptr) CASK_TRY_CUDA(cudaHostAlloc(&context.witness, 1, 0));
  int (*get_green_context)(cudaStream_t, void**) = nullptr;
  void* green = nullptr;
  if (find_in_driver("cuStreamGetGreenCtx", &get_green_context, 12040) == cudaSuccess) {
    get_green_context(context.allocation_stream, &green);
  }
  context.is_green = green != nullptr;
  context.witness_id = allocation_id(context.witness);
  return cudaSuccess;
}

/// Creates the pool and its stream at first use. After a failure the next call goes on from where this one stopped.
inline cudaError_t prepare_pool(Context& context) {
  if (context.pool_ready.load(std::memory_order_acquire)) return cudaSuccess;
  const std::lock_guard<std::mutex> lock(context.mutex);
  if (context.pool_ready.load(std::memory_order_acquire)) return cudaSuccess;
  if (context.allocation_stream == nullptr) {
    CASK_TRY_CUDA(cudaStreamCreateWithFlags(&context.allocation_stream, cudaStreamNonBlocking));
  }
  CASK_TRY(leave_witness(context));
  if (context.device.has_memory_pools) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = context.device.ordinal;
    if (context.pool == nullptr) CASK_TRY_CUDA(cudaMemPoolCreate(&context.pool, &properties));
    int allowed = 0;  // the driver may not make one stream wait for another in order to reuse memory
    CASK_TRY_CUDA(cudaMemPoolSetAttribute(context.pool, cudaMemPoolReuseAllowInternalDependencies, &allowed));
    CASK_TRY(apply_limit(context));
  }
  context.pool_ready.store(true, std::memory_order_release);
  return cudaSuccess;
}

inline cudaError_t allocate(Context& context, std::size_t bytes, cudaStream_t stream, Buffer* buffer) {
  CASK_TRY(prepare_pool(context));
  void* pointer = nullptr;
  CASK_TRY_CUDA(context.device.has_memory_pools ? cudaMallocFromPoolAsync(&pointer, bytes, context.pool, stream)
                                                : cudaMalloc(&pointer, bytes));
  *buffer = {pointer, bytes};
  context.allocated_bytes += bytes;
  return cudaSuccess;
}

/// Frees `*buffer` once the work now on `stream` is done, and empties it.
inline cudaError_t deallocate(Context& context, Buffer* buffer, cudaStream_t stream) {
  if (buffer->pointer == nullptr) return cudaSuccess;
  CASK_TRY_CUDA(context.device.has_memory_pools ? cudaFreeAsync(buffer->pointer, stream) : cudaFree(buffer->pointer));
  context.allocated_bytes -= buffer->bytes;
  *buffer = {};
  return cudaSuccess;
}

/// Allocates memory that any stream may use at once.
inline cudaError_t allocate_now(Context& context, std::size_t bytes, Buffer* buffer) {
  CASK_TRY(prepare_pool(context));
  CASK_TRY(allocate(context, bytes, context.allocation_stream, buffer));
  const cudaError_t status = claim(cudaStreamSynchronize(context.allocation_stream));
  if (status != cudaSuccess) deallocate(context, buffer, context.allocation_stream);
  return status;
}

/// The device memory that the pool holds, in use or idle.
inline cudaError_t read_reserved_bytes(Context& context, std::size_t* bytes) {
  std::uint64_t reserved = context.allocated_bytes;
  if (context.device.has_memory_pools) {
    CASK_TRY_CUDA(cudaMemPoolGetAttribute(context.pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
  }
  *bytes = reserved;
  return cudaSuccess;
}

/// Hands the driver what the pool holds unused, beyond `keep_bytes`.
inline cudaError_t shrink_pool(Context& context, std::size_t keep_bytes) {
  if (!context.device.has_memory_pools) return cudaSuccess;
  CASK_TRY_CUDA(cudaStreamSynchronize(context.allocation_stream));  // the pool keeps what it has not seen finish
  return claim(cudaMemPoolTrimTo(context.pool, keep_bytes));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
