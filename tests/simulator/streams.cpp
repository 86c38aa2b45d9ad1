// The fake runtime's streams and events. Work runs as late as it may, and beside whatever else is ready by then.
#include <algorithm>

#include "runtime.hpp"

namespace simulator {
namespace {

cudaStream_t resolve(cudaStream_t handle) {
  if (handle != nullptr && handle != cudaStreamLegacy && handle != cudaStreamPerThread) return handle;
  cudaStream_t& stream = handle == cudaStreamPerThread ? host_thread().own_streams[host_thread().device]
                                                       : runtime().contexts[context_id()].legacy_stream;
  if (stream == nullptr || stream->context != context_id()) stream = make_stream(true);
  return stream;
}

/// A green context's handles answer with an error once it is destroyed. Those of any other context dangle.
cudaError_t check_context(unsigned long long id) {
  const Context& context = runtime().contexts[id];
  if (!context.alive && !context.green) stop("a handle of a destroyed context is used");
  return context.alive ? cudaSuccess : cudaErrorContextIsDestroyed;
}

/// Whether the host may ask after `event` now.
cudaError_t check_event(const CUevent_st& event) {
  if (event.captured.graph != nullptr) return cudaErrorCapturedEvent;
  const cudaError_t status = check_context(event.context);
  return status == cudaSuccess ? check_safe_beside_captures() : status;
}

/// Makes `stream` a branch of the capture that `point` is in, if it is not yet, and adds the edges.
void join_capture(CUstream_st& stream, const CapturePoint& point) {
  if (runtime().capturing_streams.insert(&stream).second) {
    stream.capture = cudaStreamCaptureStatusActive;
    stream.capture_mode = cudaStreamCaptureModeRelaxed;  // the capture's first stream does the forbidding
    stream.point = {point.graph, {}};
  }
  std::vector<cudaGraphNode_t>& nodes = stream.point.nodes;
  for (cudaGraphNode_t node : point.nodes) {
    if (std::find(nodes.begin(), nodes.end(), node) == nodes.end()) nodes.push_back(node);
  }
}

/// Runs the next work of some of the streams that have any ready. Returns whether there was one.
bool advance() {
  std::vector<cudaStream_t> ready;
  for (cudaStream_t stream : runtime().busy_streams) {
    const Work& work = stream->queue.front();
    if (!stream->held && std::all_of(work.after.begin(), work.after.end(), is_done) &&
        (!work.can_start || work.can_start()))
      ready.push_back(stream);
  }
  if (ready.empty()) return false;
  std::sort(ready.begin(), ready.end(), [](cudaStream_t a, cudaStream_t b) { return a->id < b->id; });
  std::shuffle(ready.begin(), ready.end(), random_bits());
  ready.resize(std::min<std::size_t>(ready.size(), 1 + random_bits()() % 4));

  std::vector<const Grid*> grids;
  for (cudaStream_t stream : ready) {
    const Work& work = stream->queue.front();
    if (work.grid) grids.push_back(work.grid.get());
    if (work.action) work.action();
  }
  run_grids(grids);
  for (cudaStream_t stream : ready) {
    *stream->queue.front().done = true;
    stream->queue.pop_front();
    if (stream->queue.empty()) runtime().busy_streams.erase(stream);
  }
  return true;
}

cudaError_t query(const Done& done) {
  if (!is_done(done)) advance();
  return is_done(done) ? cudaSuccess : cudaErrorNotReady;
}

}  // namespace

cudaStream_t make_stream(bool blocking) {
  Runtime& all = runtime();
  const auto idle = std::find_if(all.spare_streams.rbegin(), all.spare_streams.rend(),
                                 [](cudaStream_t stream) { return stream->queue.empty(); });
  cudaStream_t stream = nullptr;
  if (idle == all.spare_streams.rend()) {
    stream = &all.streams.emplace_back();
  } else {
    stream = *idle;
    all.spare_streams.erase(std::next(idle).base());
  }
  *stream = {};
  stream->id = all.next_id++;
  stream->context = context_id();
  stream->device = host_thread().device;
  stream->blocking = blocking;
  return stream;
}

void destroy_stream(CUstream_st& stream) {
  if (std::any_of(stream.queue.begin(), stream.queue.end(), [](const Work& work) { return work.dependent; })) {
    stop("a stream is destroyed with a dependent launch queued, which can hang a GPU");
  }
  stream.alive = false;
  runtime().capturing_streams.erase(&stream);
  runtime().spare_streams.push_back(&stream);
}

bool is_done(const Done& done) { return !done || *done; }

cudaError_t stream_call(cudaStream_t handle, const std::function<cudaError_t(CUstream_st&)>& body) {
  return api_call([&] {
    host_thread().has_context = true;
    CUstream_st& stream = *resolve(handle);
    const cudaError_t status = stream.alive ? check_context(stream.context) : cudaErrorInvalidResourceHandle;
    return status == cudaSuccess ? body(stream) : status;
  });
}

cudaError_t submit(CUstream_st& stream, Work work) {
  if (stream.capture == cudaStreamCaptureStatusInvalidated) return cudaErrorStreamCaptureInvalidated;
  if (stream.capture == cudaStreamCaptureStatusActive) {
    auto& nodes = stream.point.graph->nodes;
    nodes.push_back(std::make_shared<CUgraphNode_st>(CUgraphNode_st{std::move(work), stream.point.nodes}));
    stream.point.nodes = {nodes.back().get()};
    return cudaSuccess;
  }
  // The legacy stream and the blocking ones wait for each other.
  cudaStream_t legacy = runtime().contexts[stream.context].legacy_stream;
  for (cudaStream_t other : runtime().busy_streams) {
    if (other->context == stream.context &&
        (&stream == legacy ? other->blocking : other == legacy && stream.blocking)) {
      work.after.push_back(other->last);
    }
  }
  stream.last = work.done = std::make_shared<bool>(false);
  if (work.recorded != nullptr) work.recorded->done = work.done;
  ++counts().enqueued;
  stream.queue.push_back(std::move(work));
  runtime().busy_streams.insert(&stream);
  return cudaSuccess;
}

void finish(Done done) {  // NOLINT(performance-unnecessary-value-param): other threads may change the caller's
  const auto waits_for_others = [](cudaStream_t stream) { return stream->queue.front().can_start != nullptr; };
  for (int idle = 0; !is_done(done); ++idle) {
    if (advance()) {
      idle = 0;
      continue;
    }
    if (std::none_of(runtime().busy_streams.begin(), runtime().busy_streams.end(), waits_for_others))
      stop("deadlock: the host waits for a stream that is held");
    if (idle > 60000) stop("deadlock: a rank never joins a collective");
    let_others_run();
  }
  release_pool_memory();
}

void finish_device() {
  ++counts().waits_for_kernels;
  const std::set<cudaStream_t> busy = runtime().busy_streams;
  for (cudaStream_t stream : busy) {
    if (stream->device == host_thread().device) finish(stream->last);
  }
  release_pool_memory();
}

void hold(cudaStream_t stream, bool held) {
  const Lock lock;
  resolve(stream)->held = held;
}

cudaError_t enqueue(cudaStream_t handle, std::function<void()> action) {
  return stream_call(handle, [&](CUstream_st& stream) {
    Work work;
    work.action = std::move(action);
    return submit(stream, std::move(work));
  });
}

}  // namespace simulator

using namespace simulator;

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api_call([&] {
    host_thread().has_context = true;
    *stream = make_stream((flags & cudaStreamNonBlocking) == 0);
    return cudaSuccess;
  });
}

// Streams run in any order here, so a priority adds nothing.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return stream_call(handle, [](CUstream_st& stream) {
    destroy_stream(stream);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  return stream_call(handle, [&](CUstream_st& stream) {
    *id = stream.id;
    return check_not_capturing(stream);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return stream_call(handle, [](CUstream_st& stream) {
    const cudaError_t status = check_not_capturing(stream);
    if (status != cudaSuccess) return status;
    return check_safe_beside_captures() == cudaSuccess ? query(stream.last) : cudaErrorStreamCaptureUnsupported;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return stream_call(handle, [](CUstream_st& stream) {
    cudaError_t status = check_not_capturing(stream);
    if (status == cudaSuccess) status = check_safe_beside_captures();
    if (status != cudaSuccess) return status;
    const auto is_kernel = [](const Work& work) { return work.grid != nullptr; };
    if (std::any_of(stream.queue.begin(), stream.queue.end(), is_kernel)) ++counts().waits_for_kernels;
    finish(stream.last);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned) {
  return stream_call(handle, [&](CUstream_st& stream) {
    if (event->captured.graph != nullptr) {
      join_capture(stream, event->captured);
      return cudaSuccess;
    }
    Work work;
    if (event->done) work.after = {event->done};
    const cudaError_t status = check_not_capturing(stream);
    return status == cudaSuccess ? submit(stream, std::move(work)) : status;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api_call([] {
    finish_device();
    runtime().retired_objects.clear();
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call([&] {
    *event =
        *runtime().events.insert(new CUevent_st{context_id(), (flags & cudaEventDisableTiming) == 0, {}, {}}).first;
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call([&] {
    runtime().events.erase(event);
    delete event;
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, 0);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  return stream_call(handle, [&](CUstream_st& stream) {
    const bool capturing = stream.capture != cudaStreamCaptureStatusNone, external = flags == cudaEventRecordExternal;
    if (external && !capturing) stop("an event is recorded as external outside a capture");
    event->captured = capturing && !external ? stream.point : CapturePoint{};
    if (event->captured.graph != nullptr) return cudaSuccess;
    Work work;
    work.recorded = event;
    return submit(stream, std::move(work));
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_call([&] {
    const cudaError_t status = check_event(*event);
    return status == cudaSuccess ? query(event->done) : status;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call([&] {
    const cudaError_t status = check_event(*event);
    if (status != cudaSuccess) return status;
    ++counts().waits_for_kernels;
    finish(event->done);
    return cudaSuccess;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api_call([&] {
    *milliseconds = 0;
    if (!start->timed || !end->timed || !start->done || !end->done) return cudaErrorInvalidResourceHandle;
    return is_done(start->done) && is_done(end->done) ? cudaSuccess : cudaErrorNotReady;
  });
}
