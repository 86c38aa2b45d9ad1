// Memory that a graph owns. Allocation nodes would be simpler, but child graphs and conditional bodies refuse them.
// Callers hold a RelaxedCapture.
#pragma once

#if defined(__linux__)
#include <dlfcn.h>
#endif

#include <algorithm>
#include <cask/detail/runtime/capture.hpp>
#include <cask/detail/runtime/device_memory.hpp>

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

/// Frees the buffers whose graphs are gone, on `stream`.
inline cudaError_t free_orphans(Context& context, cudaStream_t stream) {
  cudaError_t status = cudaSuccess;
  for (GraphBuffer* entry = context.orphans.exchange(nullptr); entry != nullptr;) {
    GraphBuffer* const next = entry->next;
    Buffer buffer = entry->buffer;  // an entry in the context's list is written under the mutex alone
    if (status == cudaSuccess) status = deallocate(context, &buffer, stream);
    if (status == cudaSuccess) {
      context.graph_bytes -= entry->buffer.bytes;
      const std::lock_guard<std::mutex> lock(context.mutex);
      GraphBuffer** link = &context.graph_buffers;
      while (*link != entry) link = &(*link)->next_owned;
      *link = entry->next_owned;
      delete entry;
    } else {
      orphan(entry);
    }
    entry = next;
  }
  return status;
}

/// Gives the graph that `stream` captures the memory in `buffer`, which is freed if that fails.
inline cudaError_t give_to_graph(Context& context, Buffer buffer, bool holds_state, const CapturePoint& point,
                                 cudaStream_t stream, GraphBuffer** result) {
  auto* entry = new (std::nothrow) GraphBuffer{&context, buffer, holds_state, point.id};
  if (entry == nullptr) {
    deallocate(context, &buffer, context.allocation_stream);
    return cudaErrorMemoryAllocation;
  }
  context.graph_bytes += buffer.bytes;
  {
    const std::lock_guard<std::mutex> lock(context.mutex);
    entry->next_owned = context.graph_buffers;
    context.graph_buffers = entry;
  }
  CASK_TRY(tie_to_graph(stream, entry, orphan));
  *result = entry;
  return cudaSuccess;
}

/// Takes a buffer of at least `*bytes` that earlier nodes of the capture have finished with. If there is none, it may
/// raise `*bytes`, so that a capture of ever larger calls needs only a few buffers.
inline GraphBuffer* reuse_graph_buffer(Context& context, const CapturePoint& point, bool holds_state,
                                       std::size_t* bytes) {
  const std::lock_guard<std::mutex> lock(context.mutex);
  std::vector<GraphBuffer*> fitting;
  std::unordered_set<cudaGraphNode_t> last_uses;
  std::size_t outgrown = 0;
  for (GraphBuffer* entry = context.graph_buffers; entry != nullptr; entry = entry->next_owned) {
    if (entry->capture_id != point.id || entry->holds_state != holds_state || entry->last_use == nullptr) continue;
    if (entry->buffer.bytes < *bytes) {
      outgrown = (std::max)(outgrown, entry->buffer.bytes);
    } else {
      fitting.push_back(entry);
      last_uses.insert(entry->last_use);
    }
  }
  cudaGraphNode_t nearest = nearest_ancestor(point, last_uses);
  for (GraphBuffer* entry : fitting) {
    if (entry->last_use != nearest) continue;
    entry->last_use = nullptr;
    return entry;
  }
  if (fitting.empty()) *bytes = (std::max)(*bytes, outgrown + outgrown / 2);
  return nullptr;
}

/// Lets later calls of the capture have `entry`, once they are known to follow all that `stream` has captured so far.
inline void offer_graph_buffer(GraphBuffer& entry, cudaStream_t stream) {
  CapturePoint point;
  if (read_capture_point(stream, &point) != cudaSuccess || point.nodes.size() != 1) return;
  const std::lock_guard<std::mutex> lock(entry.context->mutex);
  entry.last_use = point.nodes[0];
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
