// What a capturing stream tells of its graph: which nodes the next one will follow.
#pragma once

#include <cask/detail/runtime/error_text.hpp>
#include <unordered_set>
#include <vector>

namespace cask::detail {
inline namespace CASK_BUILD {

struct CapturePoint {
  unsigned long long id = 0;           // of the capture; never given again
  std::vector<cudaGraphNode_t> nodes;  // that the next node depends on
};

// CUDA refuses to list edges that carry data, unless it is given room for that.
#if CUDART_VERSION >= 13000
#define CASK_WITH_EDGE_DATA(function, suffix) function
#else
#define CASK_WITH_EDGE_DATA(function, suffix) function##suffix
#endif

inline cudaError_t read_capture_point(cudaStream_t stream, CapturePoint* point) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaGraphNode_t* nodes = nullptr;
  std::size_t count = 0;
#if CUDART_VERSION >= 12030
  const cudaGraphEdgeData* edges = nullptr;
  CASK_TRY_CUDA(
      CASK_WITH_EDGE_DATA(cudaStreamGetCaptureInfo, _v3)(stream, &status, &point->id, nullptr, &nodes, &edges, &count));
#else
  CASK_TRY_CUDA(cudaStreamGetCaptureInfo(stream, &status, &point->id, nullptr, &nodes, &count));
#endif
  if (status != cudaStreamCaptureStatusActive) return cudaErrorStreamCaptureInvalidated;
  point->nodes.assign(nodes, nodes + count);
  return cudaSuccess;
}

/// Adds the nodes that `node` depends on to `*nodes`; none if CUDA will not tell.
inline void append_dependencies(cudaGraphNode_t node, std::vector<cudaGraphNode_t>* nodes) {
  const auto list = [node](cudaGraphNode_t* into, std::size_t* count) {
#if CUDART_VERSION >= 12030
    std::vector<cudaGraphEdgeData> edges(*count);
    return claim(CASK_WITH_EDGE_DATA(cudaGraphNodeGetDependencies, _v2)(
        node, into, into == nullptr ? nullptr : edges.data(), count));
#else
    return claim(cudaGraphNodeGetDependencies(node, into, count));
#endif
  };
  const std::size_t before = nodes->size();
  std::size_t count = 0;
  if (list(nullptr, &count) != cudaSuccess || count == 0) return;
  nodes->resize(before + count);
  if (list(nodes->data() + before, &count) != cudaSuccess) nodes->resize(before);
}

/// The nearest of `wanted` that the capture's next node will come after, or null. Being on one stream does not prove
/// that: a stream's handle may be given out again, and its dependencies may be replaced.
inline cudaGraphNode_t nearest_ancestor(const CapturePoint& point, const std::unordered_set<cudaGraphNode_t>& wanted) {
  std::vector<cudaGraphNode_t> queue = point.nodes;
  std::unordered_set<cudaGraphNode_t> seen;
  for (std::size_t i = 0; i < queue.size() && !wanted.empty(); ++i) {
    if (wanted.count(queue[i]) != 0) return queue[i];
    if (seen.insert(queue[i]).second) append_dependencies(queue[i], &queue);
  }
  return nullptr;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
