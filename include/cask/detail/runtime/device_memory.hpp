// Device memory from cask's private cudaMemPool, or from cudaMalloc on a device without pools.
// Callers hold a RelaxedCapture.
#pragma once

#include <cask/detail/runtime/context.hpp>
#include <cstdint>
#include <initializer_list>

namespace cask::detail {
inline namespace CASK_BUILD {

inline cudaError_t apply_limit(Context& context) {
  std::uint64_t threshold = context.limit_bytes;
  return claim(cudaMemPoolSetAttribute(context.pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

/// Creates the pool and its streams at first use. After a failure the next call goes on from where this one stopped.
inline cudaError_t prepare_pool(Context& context) {
  if (context.pool_ready.load(std::memory_order_acquire)) return cudaSuccess;
  const std::lock_guard<std::mutex> lock(context.mutex);
  for (cudaStream_t* stream : {&context.allocation_stream, &context.clearing_stream}) {
    if (*stream == nullptr) CASK_TRY_CUDA(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
  }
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

/// Hands the driver what the pool holds unused, beyond `keep_bytes`.
inline cudaError_t shrink_pool(Context& context, std::size_t keep_bytes) {
  if (!context.device.has_memory_pools) return cudaSuccess;
  CASK_TRY_CUDA(cudaStreamSynchronize(context.allocation_stream));  // the pool keeps what it has not seen finish
  return claim(cudaMemPoolTrimTo(context.pool, keep_bytes));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
