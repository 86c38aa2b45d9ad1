// The fake runtime's streams and events. Work runs as late as it may, and beside whatever else is ready by then.
#include <algorithm>

#include "runtime.hpp"

namespace simulator {
namespace {

cudaStream_t make_stream(bool blocking) {
  Runtime& all = runtime();
  const auto idle = std::find_if(all.spare_streams.begin(), all.spare_streams.end(),
                                 [](cudaStream_t stream) { return stream->queue.empty(); });
  cudaStream_t stream = nullptr;
  if (idle == all.spare_streams.end()) {
    stream = &all.streams.emplace_back();
  } else {
    stream = *idle;
    all.spare_streams.erase(idle);
  }
  *stream = {};
  stream->id = all.next_id++;
  stream->device = host_thread().device;
  stream->blocking = blocking;
  return stream;
}

cudaStream_t resolve(cudaStream_t handle) {
  const int device = host_thread().device;
  if (handle != nullptr && handle != cudaStreamLegacy && handle != cudaStreamPerThread) return handle;
  cudaStream_t& stream =
      handle == cudaStreamPerThread ? host_thread().own_streams[device] : runtime().legacy_streams[device];
  if (stream == nullptr || !stream->alive) stream = make_stream(true);
  return stream;
}

bool is_done(const Done& done) { return !done || *done; }

/// Runs the next work of some of the streams that have any ready. Returns whether there was one.
bool advance() {
  std::vector<cudaStream_t> ready;
  for (cudaStream_t stream : runtime().busy_streams) {
    const std::vector<Done>& after = stream->queue.front().after;
    if (!stream->held && std::all_of(after.begin(), after.end(), is_done)) ready.push_back(stream);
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

cudaError_t stream_call(cudaStream_t handle, const std::function<cudaError_t(CUstream_st&)>& body) {
  return api_call([&] {
    host_thread().has_context = true;
    CUstream_st& stream = *resolve(handle);
    return stream.alive ? body(stream) : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t submit(CUstream_st& stream, Work work) {
  if (stream.capture == cudaStreamCaptureStatusInvalidated) return cudaErrorStreamCaptureInvalidated;
  if (stream.capture == cudaStreamCaptureStatusActive) {
    stream.graph->nodes.push_back(std::move(work));
    return cudaSuccess;
  }
  // The legacy stream and the blocking ones wait for each other.
  cudaStream_t legacy = runtime().legacy_streams[stream.device];
  for (cudaStream_t other : runtime().busy_streams) {
    if (other->device == stream.device && (&stream == legacy ? other->blocking : other == legacy && stream.blocking)) {
      work.after.push_back(other->last);
    }
  }
  stream.last = work.done = std::make_shared<bool>(false);
  if (work.recorded != nullptr) work.recorded->done = work.done;
  stream.queue.push_back(std::move(work));
  runtime().busy_streams.insert(&stream);
  return cudaSuccess;
}

void finish(const Done& done) {
  while (!is_done(done)) {
    if (!advance()) stop("deadlock: the host waits for a stream that is held");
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

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return stream_call(handle, [](CUstream_st& stream) {
    stream.alive = false;
    runtime().spare_streams.push_back(&stream);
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

cudaError_t cudaDeviceSynchronize() {
  return api_call([] {
    finish_device();
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return api_call([&] {
    *event = *runtime().events.insert(new CUevent_st).first;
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
    if ((stream.capture != cudaStreamCaptureStatusNone) != (flags == cudaEventRecordExternal)) {
      stop("in a capture, and only there, an event must be recorded as external");
    }
    Work work;
    work.recorded = event;
    return submit(stream, std::move(work));
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_call([&] {
    const cudaError_t status = check_safe_beside_captures();
    return status == cudaSuccess ? query(event->done) : status;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call([&] {
    const cudaError_t status = check_safe_beside_captures();
    if (status != cudaSuccess) return status;
    ++counts().waits_for_kernels;
    finish(event->done);
    return cudaSuccess;
  });
}
