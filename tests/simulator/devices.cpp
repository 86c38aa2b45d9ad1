// The fake runtime's devices, contexts, errors and launches.
#include <algorithm>
#include <cstring>
#include <mutex>
#include <string>

#include "runtime.hpp"

#if defined(UNDER_TSAN)
#include <sanitizer/tsan_interface.h>

extern "C" {
void AnnotateIgnoreSyncBegin(const char*, int);
void AnnotateIgnoreSyncEnd(const char*, int);
void AnnotateIgnoreWritesBegin(const char*, int);
void AnnotateIgnoreWritesEnd(const char*, int);
}
#define HIDE_FROM_TSAN(edge) \
  (AnnotateIgnoreSync##edge(__FILE__, __LINE__), AnnotateIgnoreWrites##edge(__FILE__, __LINE__))
#else
#define HIDE_FROM_TSAN(edge) static_cast<void>(0)
#endif

namespace simulator {
namespace {

std::mutex runtime_mutex;

cudaError_t get_context_id(void*, unsigned long long* id) {
  const Lock lock;
  if (!host_thread().has_context) return cudaErrorDeviceUninitialized;
  *id = context_id();
  return cudaSuccess;
}

int get_green_context(cudaStream_t stream, void** green) {
  const Lock lock;
  Context& context = runtime().contexts[stream->context];
  *green = context.green ? &context : nullptr;
  return 0;
}

/// Memory pools, and what was allocated from them, belong to the device and stay.
void end_context(unsigned long long id) {
  finish_device();
  free_context_memory(id);
  runtime().contexts[id].alive = false;
}

}  // namespace

Lock::Lock() {
  HIDE_FROM_TSAN(Begin);
  runtime_mutex.lock();
}

Lock::~Lock() {
  runtime_mutex.unlock();
  HIDE_FROM_TSAN(End);
}

void let_others_run() {
  runtime_mutex.unlock();
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  runtime_mutex.lock();
}

std::shared_ptr<void> make_user_object(void* pointer, cudaHostFn_t destroy) {
#if defined(UNDER_TSAN)
  HIDE_FROM_TSAN(End);
  __tsan_release(pointer);
  HIDE_FROM_TSAN(Begin);
#endif
  return {pointer, [destroy](void* object) {
            HIDE_FROM_TSAN(End);
#if defined(UNDER_TSAN)
            __tsan_acquire(object);
#endif
            destroy(object);
            HIDE_FROM_TSAN(Begin);
          }};
}

Runtime& runtime() {
  static auto* const instance = new Runtime;
  return *instance;
}

HostThread& host_thread() {
  thread_local HostThread instance;
  return instance;
}

Hardware& hardware() {
  static Hardware instance;
  return instance;
}

Counts& counts() {
  thread_local Counts instance;
  return instance;
}

unsigned long long primary_context_id() {
  unsigned long long& id = runtime().primary_contexts[host_thread().device];
  if (id == 0) id = runtime().next_id++;
  return id;
}

unsigned long long context_id() {
  return host_thread().other_context != 0 ? host_thread().other_context : primary_context_id();
}

unsigned long long create_context(bool green) {
  const Lock lock;
  runtime().contexts[runtime().next_id].green = green;
  return runtime().next_id++;
}

void set_context(unsigned long long id) {
  host_thread().other_context = id;
  host_thread().has_context = true;
}

void destroy_context(unsigned long long id) {
  const Lock lock;
  end_context(id);
}

void fail_call(int call, cudaError_t error) {
  host_thread().calls_until_failure = call;
  host_thread().planned_error = error;
}

cudaError_t api_call(const std::function<cudaError_t()>& body) {
  const Lock lock;
  HostThread& thread = host_thread();
  ++counts().calls;
  ++runtime().calls;
  auto& retired = runtime().retired_objects;
  while (!retired.empty() && retired.front().due_call <= runtime().calls) retired.pop_front();
  cudaError_t status = hardware().startup_error;
  if (thread.calls_until_failure == 0) status = thread.planned_error;
  if (thread.calls_until_failure >= 0) --thread.calls_until_failure;
  if (status == cudaSuccess) status = body();
  if (status != cudaSuccess && status != cudaErrorNotReady) thread.last_error = status;
  return status;
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* entry, std::function<void()> thread) {
  return stream_call(config.stream, [&](CUstream_st& stream) {
    const int allowed = std::max(48 * 1024, runtime().shared_limits[{context_id(), entry}]);
    if (!hardware().has_code) return cudaErrorNoKernelImageForDevice;
    if (config.gridDim.x == 0 || config.gridDim.x >= 1U << 31 || config.blockDim.x > 1024)
      return cudaErrorInvalidConfiguration;
    if (config.dynamicSmemBytes > static_cast<std::size_t>(allowed)) return cudaErrorInvalidValue;
    if (stream.device != host_thread().device) return cudaErrorInvalidResourceHandle;
    ++counts().launches;
    Work work;
    work.grid =
        std::make_shared<Grid>(Grid{config.gridDim, config.blockDim, config.dynamicSmemBytes, std::move(thread)});
    work.dependent =
        std::any_of(config.attrs, config.attrs + config.numAttrs, [](const cudaLaunchAttribute& attribute) {
          return attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization &&
                 attribute.val.programmaticStreamSerializationAllowed != 0;
        });
    if (work.dependent) ++counts().dependent_launches;
    return submit(stream, std::move(work));
  });
}

}  // namespace simulator

using namespace simulator;

cudaError_t cudaGetLastError() { return std::exchange(host_thread().last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return host_thread().last_error; }
const char* cudaGetErrorName(cudaError_t error) { return error == cudaSuccess ? "cudaSuccess" : "cudaError"; }
const char* cudaGetErrorString(cudaError_t error) { return error == cudaSuccess ? "no error" : "a simulated error"; }

cudaError_t cudaGetDeviceCount(int* count) {
  return api_call([&] {
    *count = hardware().devices;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDevice(int* device) {
  return api_call([&] {
    *device = host_thread().device;
    return cudaSuccess;
  });
}

cudaError_t cudaSetDevice(int device) {
  return api_call([&] {
    if (device < 0 || device >= hardware().devices) return cudaErrorInvalidDevice;
    host_thread().device = device;
    set_context(0);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceReset() {
  return api_call([] {
    end_context(primary_context_id());
    runtime().primary_contexts.erase(host_thread().device);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  return api_call([&] {
    switch (attribute) {
      case cudaDevAttrComputeCapabilityMajor: *value = hardware().shared_bytes_per_block > 200 << 10 ? 9 : 8; break;
      case cudaDevAttrMultiProcessorCount: *value = hardware().multiprocessors; break;
      case cudaDevAttrMaxSharedMemoryPerBlockOptin: *value = hardware().shared_bytes_per_block; break;
      case cudaDevAttrPageableMemoryAccess: *value = hardware().reads_pageable_memory ? 1 : 0; break;
      case cudaDevAttrMemoryPoolsSupported: *value = hardware().has_memory_pools ? 1 : 0; break;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return api_call([&] {
    *version = CUDART_VERSION;
    return cudaSuccess;
  });
}

static cudaError_t set_shared_limit(cudaFunction_t function, int, int value) {
  return api_call([&] {
    if (value > hardware().shared_bytes_per_block) return cudaErrorInvalidValue;
    runtime().shared_limits[{context_id(), function}] = value;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** function, unsigned, unsigned long long, void*) {
  return api_call([&] {
    const std::map<std::string, void*> functions = {
        {"cuCtxGetId", reinterpret_cast<void*>(get_context_id)},
        {"cuEventRecord", reinterpret_cast<void*>(cudaEventRecord)},
        {"cuFuncSetAttribute", reinterpret_cast<void*>(set_shared_limit)},
        {"cuPointerGetAttribute", reinterpret_cast<void*>(get_pointer_attribute)},
        {"cuStreamGetGreenCtx", reinterpret_cast<void*>(get_green_context)},
        {"cuStreamGetId", reinterpret_cast<void*>(cudaStreamGetId)},
        {"cuStreamIsCapturing", reinterpret_cast<void*>(cudaStreamIsCapturing)},
    };
    *function = functions.count(symbol) != 0 ? functions.at(symbol) : nullptr;
    return cudaSuccess;
  });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* symbol) {
  *function = static_cast<cudaFunction_t>(const_cast<void*>(symbol));
  return api_call([] { return cudaSuccess; });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  return api_call([&] {
    attributes->ptxVersion = 90;
    return hardware().has_code ? cudaSuccess : cudaErrorNoKernelImageForDevice;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  host_thread().last_error = cudaSuccess;  // as CUDA's does
  return set_shared_limit(static_cast<cudaFunction_t>(const_cast<void*>(function)), attribute, value);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void*, int threads,
                                                          std::size_t shared_bytes) {
  return api_call([&] {
    const auto by_memory = static_cast<int>(hardware().shared_bytes_per_block / std::max<std::size_t>(shared_bytes, 1));
    *blocks = std::min({2048 / threads, by_memory, 2});
    return cudaSuccess;
  });
}
