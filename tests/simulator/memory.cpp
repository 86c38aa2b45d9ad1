// The fake runtime's memory. Each allocation is a heap block of its exact size, full of garbage, and is freed when its
// stream gets there: so AddressSanitizer sees any use outside its bounds or its life.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime.hpp"

namespace simulator {
namespace {

constexpr std::size_t pool_granule = std::size_t{32} << 20;

std::size_t whole_granules(std::size_t bytes) { return (bytes + pool_granule - 1) / pool_granule * pool_granule; }

std::size_t bytes_in_use() {
  std::size_t bytes = 0;
  for (const auto& [start, allocation] : runtime().allocations) {
    if (allocation.type == cudaMemoryTypeDevice && allocation.device == host_thread().device) bytes += allocation.bytes;
  }
  return bytes;
}

cudaError_t allocate(void** pointer, std::size_t bytes, cudaMemoryType type, cudaMemPool_t pool) {
  host_thread().has_context = true;
  const cudaError_t status = check_safe_beside_captures();
  if (status != cudaSuccess) return status;
  if (bytes > hardware().memory_bytes || bytes + bytes_in_use() > hardware().memory_bytes ||
      posix_memalign(pointer, 256, bytes) != 0) {
    return cudaErrorMemoryAllocation;
  }
  std::memset(*pointer, 0xab, bytes);
  const auto context = runtime().contexts[context_id()].green ? primary_context_id() : context_id();
  runtime().allocations[static_cast<char*>(*pointer)] = {bytes,  type, host_thread().device, pool, runtime().next_id++,
                                                         context};
  if (pool != nullptr) {
    pool->used += bytes;
    pool->reserved = std::max(pool->reserved, whole_granules(pool->used));
  }
  ++counts().allocations;
  return cudaSuccess;
}

void release(const void* pointer) {
  const auto found = runtime().allocations.find(static_cast<const char*>(pointer));
  if (found == runtime().allocations.end()) stop("a pointer is freed that is not allocated");
  if (found->second.pool != nullptr) found->second.pool->used -= found->second.bytes;
  runtime().allocations.erase(found);
  std::free(const_cast<void*>(pointer));
}

const Allocation* allocation_of(const void* pointer) {
  auto found = runtime().allocations.upper_bound(static_cast<const char*>(pointer));
  if (found == runtime().allocations.begin()) return nullptr;
  --found;
  return static_cast<const char*>(pointer) < found->first + found->second.bytes ? &found->second : nullptr;
}

/// An allocation node has an address at once, which no query knows, but memory behind it only while its graph runs.
cudaError_t capture_allocation(CUstream_st& stream, void** pointer, std::size_t bytes) {
  *pointer = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (*pointer == MAP_FAILED) return cudaErrorMemoryAllocation;
  runtime().graph_allocations[*pointer] = bytes;
  Work work;
  work.action = [memory = *pointer, bytes] { mprotect(memory, bytes, PROT_READ | PROT_WRITE); };
  return submit(stream, std::move(work));
}

cudaError_t capture_free(CUstream_st& stream, void* pointer) {
  const auto found = runtime().graph_allocations.find(pointer);
  if (found == runtime().graph_allocations.end()) stop("a node frees memory that no node has allocated");
  Work work;
  work.action = [pointer, bytes = found->second] { mprotect(pointer, bytes, PROT_NONE); };
  return submit(stream, std::move(work));
}

bool is_reached(const Allocation& allocation) {
  return host_thread().has_context &&
         (allocation.type != cudaMemoryTypeDevice || allocation.device == host_thread().device);
}

void trim(CUmemPoolHandle_st& pool, std::size_t keep_bytes) {
  pool.reserved =
      std::max(whole_granules(pool.used), std::min(pool.reserved, keep_bytes / pool_granule * pool_granule));
}

}  // namespace

void release_pool_memory() {
  for (CUmemPoolHandle_st& pool : runtime().pools) trim(pool, pool.threshold);
}

void free_context_memory(unsigned long long context) {
  const auto all = runtime().allocations;
  for (const auto& [start, allocation] : all) {
    if (allocation.context == context && allocation.pool == nullptr) release(start);
  }
}

cudaError_t get_pointer_attribute(void* value, int attribute, const void* pointer) {
  constexpr int buffer_id = 7;  // the only other one is the device's pointer
  const Lock lock;
  const Allocation* found = allocation_of(pointer);
  if (found == nullptr || (attribute != buffer_id && !is_reached(*found))) return cudaErrorInvalidValue;
  if (attribute == buffer_id) *static_cast<unsigned long long*>(value) = found->id;
  if (attribute != buffer_id) *static_cast<const void**>(value) = pointer;
  return cudaSuccess;
}

std::size_t allocated_bytes() {
  const Lock lock;
  return bytes_in_use();
}

}  // namespace simulator

using namespace simulator;

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return api_call([&] { return allocate(pointer, bytes, cudaMemoryTypeDevice, nullptr); });
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes) {
  return api_call([&] { return allocate(pointer, bytes, cudaMemoryTypeManaged, nullptr); });
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned) {
  return api_call([&] { return allocate(pointer, bytes, cudaMemoryTypeHost, nullptr); });
}

cudaError_t cudaFree(void* pointer) {
  return api_call([&] {
    const cudaError_t status = check_safe_beside_captures();
    if (status != cudaSuccess || pointer == nullptr) return status;
    finish_device();
    release(pointer);
    return cudaSuccess;
  });
}

cudaError_t cudaFreeHost(void* pointer) { return cudaFree(pointer); }

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t stream) {
  return cudaMallocFromPoolAsync(pointer, bytes, nullptr, stream);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t bytes, cudaMemPool_t pool, cudaStream_t handle) {
  return stream_call(handle, [&](CUstream_st& stream) {
    if (stream.capture == cudaStreamCaptureStatusNone) return allocate(pointer, bytes, cudaMemoryTypeDevice, pool);
    if (pool != nullptr) stop("an allocation node for scratch: child graphs would refuse it");
    return capture_allocation(stream, pointer, bytes);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return stream_call(handle, [&](CUstream_st& stream) {
    if (stream.capture != cudaStreamCaptureStatusNone) return capture_free(stream, pointer);
    const cudaError_t status = check_safe_beside_captures();
    Work work;
    work.action = [pointer] { release(pointer); };
    return status == cudaSuccess ? submit(stream, std::move(work)) : status;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  return api_call([&] {
    *total_bytes = hardware().memory_bytes;
    *free_bytes = *total_bytes - bytes_in_use();
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  return api_call([&] {
    if (!hardware().has_memory_pools) return cudaErrorNotSupported;
    *pool = &runtime().pools.emplace_back();
    return check_safe_beside_captures();
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return api_call([&] {
    if (pool->used != 0) stop("a pool is destroyed with memory in use");
    trim(*pool, 0);
    return check_safe_beside_captures();
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api_call([&] {
    if (attribute == cudaMemPoolAttrReleaseThreshold) pool->threshold = *static_cast<std::uint64_t*>(value);
    return check_safe_beside_captures();
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, void* value) {
  return api_call([&] {
    *static_cast<std::uint64_t*>(value) = pool->reserved;
    return check_safe_beside_captures();
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t keep_bytes) {
  return api_call([&] {
    trim(*pool, keep_bytes);
    return check_safe_beside_captures();
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api_call([&] {
    *attributes = {cudaMemoryTypeUnregistered, -2, nullptr};
    if (const Allocation* found = allocation_of(pointer)) {
      *attributes = {found->type, found->device, is_reached(*found) ? const_cast<void*>(pointer) : nullptr};
    }
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  const cudaError_t status = cudaMemcpyAsync(to, from, bytes, kind, cudaStreamLegacy);
  return status == cudaSuccess ? cudaStreamSynchronize(cudaStreamLegacy) : status;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind, cudaStream_t handle) {
  return stream_call(handle, [&](CUstream_st& stream) {
    if (bytes == 0) return cudaSuccess;
    Work work;
    work.action = [=] { std::memcpy(to, from, bytes); };
    const cudaError_t status = submit(stream, std::move(work));
    const bool pageable = allocation_of(to) == nullptr || allocation_of(from) == nullptr;
    if (pageable && stream.capture == cudaStreamCaptureStatusNone) finish(stream.last);
    return status;
  });
}

cudaError_t cudaMemsetAsync(void* pointer, int byte, std::size_t bytes, cudaStream_t stream) {
  ++counts().memsets;
  return enqueue(stream, [=] { std::memset(pointer, byte, bytes); });
}
