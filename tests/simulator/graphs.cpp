// The fake runtime's stream capture and graphs. A graph is a list of work.
#include <algorithm>

#include "runtime.hpp"

struct CUgraphExec_st : CUgraph_st {};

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
    stream.graph = new CUgraph_st;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return stream_call(handle, [&](CUstream_st& stream) {
    runtime().capturing_streams.erase(&stream);
    *graph = std::exchange(stream.graph, nullptr);
    if (std::exchange(stream.capture, cudaStreamCaptureStatusNone) == cudaStreamCaptureStatusActive) return cudaSuccess;
    delete std::exchange(*graph, nullptr);
    return cudaErrorStreamCaptureInvalidated;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  cudaGraph_t graph = nullptr;
  return cudaStreamGetCaptureInfo(stream, status, nullptr, &graph);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long*,
                                     cudaGraph_t* graph) {
  return stream_call(handle, [&](CUstream_st& stream) {
    *status = stream.capture;
    *graph = stream.graph;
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

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  return succeed([&] { *executable = new CUgraphExec_st{*graph}; });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  return stream_call(handle, [&](CUstream_st& stream) {
    for (const Work& node : executable->nodes) submit(stream, node);
    Work end;
    end.owned = executable->owned;
    return submit(stream, std::move(end));
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return succeed([&] { delete graph; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return succeed([&] { delete executable; });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* pointer, cudaHostFn_t destroy, unsigned, unsigned) {
  return succeed([&] { *object = new CUuserObject_st{make_user_object(pointer, destroy)}; });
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
