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
  std::function<bool()> can_start;   // if it waits for what other threads enqueue, as a collective does
  bool dependent = false;            // a kernel that may start while the one before it drains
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
  unsigned long long id, context;
};

struct Context {
  bool green = false, alive = true;
  cudaStream_t legacy_stream = nullptr;
};

/// Where a capture stands: its next node will depend on `nodes`.
struct CapturePoint {
  cudaGraph_t graph = nullptr;
  std::vector<cudaGraphNode_t> nodes;
};

/// A user object whose last graph is gone.
struct RetiredObject {
  unsigned long long due_call;
  std::shared_ptr<void> object;
};

}  // namespace simulator

struct CUgraphNode_st {
  simulator::Work work;
  std::vector<cudaGraphNode_t> dependencies;
};

struct CUgraph_st {
  unsigned long long capture_id = 0;
  std::vector<std::shared_ptr<CUgraphNode_st>> nodes;  // each after those that it depends on
  std::vector<std::shared_ptr<void>> owned;
};

struct CUstream_st {
  unsigned long long id = 0, context = 0;
  int device = 0;
  bool blocking = true, held = false, alive = true;
  std::deque<simulator::Work> queue;
  simulator::Done last;

  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  std::thread::id capturing_thread;
  simulator::CapturePoint point;
};

struct CUevent_st {
  unsigned long long context;
  bool timed;
  simulator::Done done;
  simulator::CapturePoint captured;  // if its last record was an edge of a capture
};

struct CUmemPoolHandle_st {
  std::size_t used = 0, reserved = 0, threshold = 0;
};

namespace simulator {

struct Runtime {
  std::map<int, unsigned long long> primary_contexts;  // by device
  std::map<unsigned long long, Context> contexts;
  unsigned long long next_id = 1, calls = 0;
  std::deque<CUstream_st> streams;  // a destroyed one's handle is given out again, as CUDA does
  std::vector<cudaStream_t> spare_streams;
  std::set<cudaStream_t> busy_streams, capturing_streams;
  std::set<cudaEvent_t> events;
  std::deque<CUmemPoolHandle_st> pools;
  std::map<const char*, Allocation> allocations;
  std::map<void*, std::size_t> graph_allocations;
  std::deque<RetiredObject> retired_objects;
  std::map<std::pair<unsigned long long, const void*>, int> shared_limits;  // by context and kernel
};

struct HostThread {
  int device = 0;
  bool has_context = false;
  unsigned long long other_context = 0;  // the current one, if that is not the primary one
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  cudaStream_t own_streams[8] = {};
  int calls_until_failure = -1;
  cudaError_t planned_error = cudaSuccess;
};

Runtime& runtime();
HostThread& host_thread();
unsigned long long primary_context_id();
unsigned long long context_id();

/// Holds the runtime's lock, which ThreadSanitizer does not see: it would order all threads and hide their races.
class Lock {
 public:
  Lock();
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
};

/// Lets other threads have the lock for a moment.
void let_others_run();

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

/// A stream of the current context. Its handle may be that of a destroyed one.
cudaStream_t make_stream(bool blocking);
void destroy_stream(CUstream_st& stream);

cudaError_t submit(CUstream_st& stream, Work work);
bool is_done(const Done& done);
void finish(Done done);
void finish_device();
void release_pool_memory();
void free_context_memory(unsigned long long context);

/// Does what cuPointerGetAttribute does for the id of a buffer.
cudaError_t get_pointer_attribute(void* value, int attribute, const void* pointer);

}  // namespace simulator
