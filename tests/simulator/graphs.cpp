// The fake runtime's stream capture and graphs. Branches of a graph run side by side, as streams do.
#include <algorithm>

#include "runtime.hpp"

struct CUgraphExec_st {
  CUgraph_st graph;
  std::vector<simulator::Done> dependent_launches;
};

struct CUuserObject_st {
  std::shared_ptr<void> object;
};

namespace simulator {

cudaError_t check_safe_beside_captures() {
  const cudaStreamCaptureMode mode = host_thread().capture_mode;
  cudaError_t status = cudaSuccess;
  for (cudaStream_t stream : runtime().capturing_streams) {
    const bool own = stream->capturing_thread == std::this_thread::get_id();
    const bool forbids =
        own ? mode != cudaStreamCaptureModeRelaxed && stream->capture_mode != cudaStreamCaptureModeRelaxed
            : mode == cudaStreamCaptureModeGlobal && stream->capture_mode == cudaStreamCaptureModeGlobal;
    if (forbids) status = check_not_capturing(*stream);
  }
  return status;
}

cudaError_t check_not_capturing(CUstream_st& stream) {
  if (stream.capture == cudaStreamCaptureStatusNone) return cudaSuccess;
  stream.capture = cudaStreamCaptureStatusInvalidated;
  return cudaErrorStreamCaptureUnsupported;
}

namespace {

template <class Body>
cudaError_t succeed(Body body) {
  return api_call([&] {
    body();
    return cudaSuccess;
  });
}

/// What an update must keep: for each node, whether it is a kernel, and the positions of its dependencies.
auto shape_of(const CUgraph_st& graph) {
  std::map<cudaGraphNode_t, std::size_t> positions;
  std::vector<std::pair<bool, std::vector<std::size_t>>> shape;
  for (const auto& node : graph.nodes) {
    positions[node.get()] = shape.size();
    shape.push_back({node->work.grid != nullptr, {}});
    for (cudaGraphNode_t dependency : node->dependencies) shape.back().second.push_back(positions.at(dependency));
  }
  return shape;
}

/// Each chain of nodes gets a stream of its own, which starts after the work now on `stream`; that one waits for all.
cudaError_t launch_graph(CUgraphExec_st& executable, CUstream_st& stream) {
  submit(stream, {});
  Work end;
  end.owned = executable.graph.owned;
  std::map<cudaGraphNode_t, Done> done;
  std::map<cudaGraphNode_t, cudaStream_t> chains;  // by their last nodes
  for (const auto& node : executable.graph.nodes) {
    Work work = node->work;
    work.dependent = false;  // it is the executable that must live on, and not the stream
    work.after = {stream.last};
    for (cudaGraphNode_t dependency : node->dependencies) work.after.push_back(done.at(dependency));
    const auto before = chains.extract(node->dependencies.empty() ? nullptr : node->dependencies[0]);
    cudaStream_t chain = chains[node.get()] = before ? before.mapped() : make_stream(false);
    submit(*chain, std::move(work));
    done[node.get()] = chain->last;
    if (node->work.dependent) executable.dependent_launches.push_back(chain->last);
  }
  for (const auto& [node, chain] : chains) {
    end.after.push_back(chain->last);
    destroy_stream(*chain);
  }
  return submit(stream, std::move(end));
}

/// CUDA releases a user object some milliseconds after its last graph. Here it takes this many calls, or a wait for the
/// whole device.
constexpr int calls_until_release = 32;

std::shared_ptr<void> released_late(std::shared_ptr<void> object) {
  return {nullptr, [object = std::move(object)](void*) mutable {
            runtime().retired_objects.push_back({runtime().calls + calls_until_release, std::move(object)});
          }};
}

}  // namespace
}  // namespace simulator

using namespace simulator;

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, host_thread().capture_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return stream_call(handle, [&](CUstream_st& stream) {
    if (!runtime().capturing_streams.insert(&stream).second) return cudaErrorInvalidValue;
    stream.capture = cudaStreamCaptureStatusActive;
    stream.capture_mode = mode;
    stream.capturing_thread = std::this_thread::get_id();
    stream.point = {new CUgraph_st{runtime().next_id++, {}, {}}, {}};
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return stream_call(handle, [&](CUstream_st& stream) {
    *graph = stream.point.graph;
    bool valid = true;
    for (cudaStream_t branch : std::set<cudaStream_t>(runtime().capturing_streams)) {
      if (branch->point.graph != *graph) continue;
      valid &= std::exchange(branch->capture, cudaStreamCaptureStatusNone) == cudaStreamCaptureStatusActive;
      branch->point = {};
      runtime().capturing_streams.erase(branch);
    }
    if (valid) return cudaSuccess;
    delete std::exchange(*graph, nullptr);
    return cudaErrorStreamCaptureInvalidated;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  cudaGraph_t graph = nullptr;
  return cudaStreamGetCaptureInfo(stream, status, nullptr, &graph);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData**, std::size_t* count) {
  return stream_call(handle, [&](CUstream_st& stream) {
    *status = stream.capture;
    if (stream.capture != cudaStreamCaptureStatusActive) return cudaSuccess;
    if (id != nullptr) *id = stream.point.graph->capture_id;
    if (graph != nullptr) *graph = stream.point.graph;
    if (dependencies != nullptr) *dependencies = stream.point.nodes.data();
    if (count != nullptr) *count = stream.point.nodes.size();
    return cudaSuccess;
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* dependencies,
                                                const cudaGraphEdgeData*, std::size_t count, unsigned flags) {
  return stream_call(handle, [&](CUstream_st& stream) {
    if (flags == cudaStreamSetCaptureDependencies) stream.point.nodes.clear();
    stream.point.nodes.insert(stream.point.nodes.end(), dependencies, dependencies + count);
    return cudaSuccess;
  });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned) {
  return succeed([&] { *graph = new CUgraph_st; });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t*, cudaGraph_t graph, const cudaGraphNode_t*, std::size_t,
                                       cudaGraph_t child) {
  return succeed([&] {
    graph->nodes.insert(graph->nodes.end(), child->nodes.begin(), child->nodes.end());
    graph->owned.insert(graph->owned.end(), child->owned.begin(), child->owned.end());
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t*, std::size_t* count) {
  return succeed([&] { *count = graph->nodes.size(); });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* dependencies, cudaGraphEdgeData*,
                                         std::size_t* count) {
  return succeed([&] {
    *count = node->dependencies.size();
    if (dependencies != nullptr) std::copy_n(node->dependencies.begin(), *count, dependencies);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  return succeed([&] { *executable = new CUgraphExec_st{*graph, {}}; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo*) {
  return api_call([&] {
    if (shape_of(executable->graph) != shape_of(*graph)) return cudaErrorGraphExecUpdateFailure;
    executable->graph = *graph;  // with its user objects, in place of the old ones
    return cudaSuccess;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  return stream_call(handle, [&](CUstream_st& stream) {
    const cudaError_t status = check_not_capturing(stream);
    return status == cudaSuccess ? launch_graph(*executable, stream) : status;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return succeed([&] { delete graph; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return succeed([&] {
    if (!std::all_of(executable->dependent_launches.begin(), executable->dependent_launches.end(), is_done)) {
      stop("an executable graph is destroyed with a dependent launch queued, which can hang a GPU");
    }
    delete executable;
  });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* pointer, cudaHostFn_t destroy, unsigned, unsigned) {
  return succeed([&] { *object = new CUuserObject_st{released_late(make_user_object(pointer, destroy))}; });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned) {
  return succeed([&] { delete object; });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned, unsigned) {
  return succeed([&] {
    graph->owned.push_back(std::move(object->object));
    delete object;
  });
}
