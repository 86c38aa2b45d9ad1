// Memory that a graph owns. Allocation nodes would be simpler, but child graphs and conditional bodies refuse them.
// Callers hold a RelaxedCapture.
#pragma once

#if defined(__linux__)
#include <dlfcn.h>
#endif

#include <cask/detail/runtime/device_memory.hpp>
#include <chrono>

namespace cask::detail {
inline namespace CASK_BUILD {

/// CUDA calls `function` whenever a graph goes, so the library that holds it must survive a dlclose.
inline void keep_loaded([[maybe_unused]] cudaHostFn_t function) {
#if defined(__linux__)
  static std::atomic<bool> done{false};
  Dl_info library{};
  if (done.exchange(true) || dladdr(reinterpret_cast<void*>(function), &library) == 0) return;
  if (dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) dlerror();  // the executable
#endif
}

/// Has `release(object)` called once the graph that `stream` captures, and its last executable, are gone; soon if this
/// fails. `release` may not call CUDA.
inline cudaError_t tie_to_graph(cudaStream_t stream, void* object, cudaHostFn_t release) {
  keep_loaded(release);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  cudaUserObject_t owner = nullptr;
  cudaError_t status = claim(cudaStreamGetCaptureInfo(stream, &capture, nullptr, &graph));
  if (status == cudaSuccess && capture != cudaStreamCaptureStatusActive) status = cudaErrorStreamCaptureInvalidated;
  if (status == cudaSuccess) {
    status = claim(cudaUserObjectCreate(&owner, object, release, 1, cudaUserObjectNoDestructorSync));
  }
  if (status != cudaSuccess) {
    release(object);
    return status;
  }
  status = claim(cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove));
  if (status != cudaSuccess) claim(cudaUserObjectRelease(owner, 1));
  return status;
}

inline void orphan(void* object) {
  auto* entry = static_cast<GraphBuffer*>(object);
  push(entry->context->orphans, entry);
}

inline cudaError_t free_orphans(Context& context) {
  cudaError_t status = cudaSuccess;
  for (GraphBuffer* entry = context.orphans.exchange(nullptr); entry != nullptr;) {
    GraphBuffer* const next = entry->next;
    const std::size_t bytes = entry->buffer.bytes;
    if (status == cudaSuccess) status = deallocate(context, &entry->buffer, context.allocation_stream);
    if (status == cudaSuccess) {
      context.graph_bytes -= bytes;
      delete entry;
    } else {
      orphan(entry);
    }
    entry = next;
  }
  return status;
}

/// Gives the graph that `stream` captures the memory in `buffer`, which is freed if that fails.
inline cudaError_t give_to_graph(Context& context, Buffer buffer, cudaStream_t stream) {
  auto* entry = new (std::nothrow) GraphBuffer{&context, buffer, nullptr};
  if (entry == nullptr) {
    deallocate(context, &buffer, context.allocation_stream);
    return cudaErrorMemoryAllocation;
  }
  context.graph_bytes += buffer.bytes;
  return tie_to_graph(stream, entry, orphan);
}

/// Zeroes the start of `buffer` now, which spares every replay a node. That takes microseconds unless other work fills
/// the GPU, and a call may not wait for other work: so this gives up soon, and the memory may then still be written.
inline bool clear_now(Context& context, const Buffer& buffer, std::size_t bytes) {
  cudaStream_t stream = context.clearing_stream;
  if (claim(cudaMemsetAsync(buffer.pointer, 0, bytes, stream)) != cudaSuccess) return false;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
  cudaError_t status = cudaErrorNotReady;
  for (bool late = false; status == cudaErrorNotReady && !late;) {
    late = std::chrono::steady_clock::now() > deadline;
    status = claim(cudaStreamQuery(stream));
  }
  return status == cudaSuccess;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
