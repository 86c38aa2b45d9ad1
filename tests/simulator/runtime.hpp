// The state of the fake CUDA runtime. One lock guards all of it, and kernels run under that lock too.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "scheduler.hpp"

namespace simulator {

/// True once the work that it stands for has run.
using Done = std::shared_ptr<bool>;

struct Work {
  std::shared_ptr<const Grid> grid;  // a kernel, or
  std::function<void()> action;      // anything else
  cudaEvent_t recorded = nullptr;
  std::vector<std::shared_ptr<void>> owned;  // a graph's user objects
  std::vector<Done> after;
  Done done;
};

struct Allocation {
  std::size_t bytes;
  cudaMemoryType type;
  int device;
  cudaMemPool_t pool;
};

}  // namespace simulator

struct CUgraph_st {
  std::vector<simulator::Work> nodes;
  std::vector<std::shared_ptr<void>> owned;
};

struct CUstream_st {
  unsigned long long id = 0;
  int device = 0;
  bool blocking = true, held = false, alive = true;
  std::deque<simulator::Work> queue;
  simulator::Done last;

  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  std::thread::id capturing_thread;
  cudaGraph_t graph = nullptr;
};

struct CUevent_st {
  simulator::Done done;
};

struct CUmemPoolHandle_st {
  std::size_t used = 0, reserved = 0, threshold = 0;
};

namespace simulator {

struct Runtime {
  std::map<int, unsigned long long> context_ids;
  unsigned long long next_id = 1;
  std::deque<CUstream_st> streams;  // a destroyed one's handle is given out again, as CUDA does
  std::vector<cudaStream_t> spare_streams;
  std::set<cudaStream_t> busy_streams, capturing_streams;
  std::map<int, cudaStream_t> legacy_streams;
  std::set<cudaEvent_t> events;
  std::deque<CUmemPoolHandle_st> pools;
  std::map<const char*, Allocation> allocations;
  std::map<std::pair<unsigned long long, const void*>, int> shared_limits;  // by context and kernel
};

struct HostThread {
  int device = 0;
  bool has_context = false;
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  cudaStream_t own_streams[8] = {};
  int calls_until_failure = -1;
  cudaError_t planned_error = cudaSuccess;
};

Runtime& runtime();
HostThread& host_thread();
unsigned long long context_id();

/// Holds the runtime's lock, which ThreadSanitizer does not see: it would order all threads and hide their races.
class Lock {
 public:
  Lock();
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
};

/// `destroy` is the caller's code, so ThreadSanitizer sees it, and sees that it comes after this call. Needs the lock.
std::shared_ptr<void> make_user_object(void* pointer, cudaHostFn_t destroy);

/// Runs the body of a CUDA call, unless a failure is due, and keeps its error.
cudaError_t api_call(const std::function<cudaError_t()>& body);

/// The same for a call that takes a stream.
cudaError_t stream_call(cudaStream_t handle, const std::function<cudaError_t(CUstream_st&)>& body);

/// For calls that are not safe beside a capture: ends those that forbid this thread such calls, and then fails.
cudaError_t check_safe_beside_captures();

/// For calls that a capturing stream cannot take.
cudaError_t check_not_capturing(CUstream_st& stream);

cudaError_t submit(CUstream_st& stream, Work work);
void finish(const Done& done);
void finish_device();
void release_pool_memory();
void free_device_memory(int device);

}  // namespace simulator
