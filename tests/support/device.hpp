// Owners of streams, graphs and device memory for tests.
#pragma once

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cask/core.hpp>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#define EXPECT_OK(call) EXPECT_EQ((call), cudaSuccess) << cask::LastError()
#define ASSERT_OK(call) ASSERT_EQ((call), cudaSuccess) << cask::LastError()

/// The call is refused, and LastError() has `text` in it.
#define EXPECT_REFUSED(call, text)                                                                \
  do {                                                                                            \
    EXPECT_EQ((call), cudaErrorInvalidValue);                                                     \
    EXPECT_NE(std::string(cask::LastError()).find(text), std::string::npos) << cask::LastError(); \
  } while (false)

namespace test {

using Index = std::int64_t;

#if defined(CASK_SIMULATOR)
constexpr bool simulated = true;
#else
constexpr bool simulated = false;
#endif

/// For a test's own CUDA calls.
inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string(cudaGetErrorName(status)) + " " + cask::LastError());
}

/// A number from the environment.
inline std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

/// On such a device a plain host pointer is no error.
inline bool reads_host_memory() {
  int reads = 0;
  must(cudaDeviceGetAttribute(&reads, cudaDevAttrPageableMemoryAccess, 0));
  return reads != 0;
}

class Stream {
 public:
  Stream() : Stream(0) {}

  /// A lower number is a higher priority. CUDA clamps it to the range that the device has.
  explicit Stream(int priority) {
    cudaStream_t stream = nullptr;
    must(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
    handle_.reset(stream);
  }

  operator cudaStream_t() const { return handle_.get(); }
  operator cask::Options() const { return handle_.get(); }
  [[nodiscard]] cask::Options options() const { return handle_.get(); }
  void wait() const { must(cudaStreamSynchronize(handle_.get())); }

 private:
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> handle_{nullptr, cudaStreamDestroy};
};

class Event {
 public:
  Event() {
    cudaEvent_t event = nullptr;
    must(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    handle_.reset(event);
  }

  void record(cudaStream_t stream) const { must(cudaEventRecord(handle_.get(), stream)); }
  void hold_back(cudaStream_t stream) const { must(cudaStreamWaitEvent(stream, handle_.get(), 0)); }
  void wait() const { must(cudaEventSynchronize(handle_.get())); }

 private:
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> handle_{nullptr, cudaEventDestroy};
};

/// Makes `later` wait for the work now on `earlier`. In a capture, this forks and joins branches.
inline void order_after(cudaStream_t later, cudaStream_t earlier) {
  const Event event;
  event.record(earlier);
  event.hold_back(later);
}

/// Copies on a stream of this thread's own, which neither waits for other streams nor disturbs their captures.
inline void copy_bytes(void* to, const void* from, std::size_t bytes) {
  const cask::detail::RelaxedCapture relaxed;
  must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread));
  must(cudaStreamSynchronize(cudaStreamPerThread));
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    const cask::detail::RelaxedCapture relaxed;
    void* memory = nullptr;
    must(cudaMalloc(&memory, std::max<std::size_t>(size, 1) * sizeof(T)));
    memory_.reset(memory);
  }
  explicit DeviceArray(const std::vector<T>& items) : DeviceArray(items.size()) { write(items); }
  DeviceArray(std::initializer_list<T> items) : DeviceArray(std::vector<T>(items)) {}

  [[nodiscard]] T* get() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  void write(const std::vector<T>& items) const { copy_bytes(get(), items.data(), items.size() * sizeof(T)); }

  /// Waits for the legacy default stream only.
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> items(size_);
    copy_bytes(items.data(), get(), size_ * sizeof(T));
    return items;
  }
  [[nodiscard]] T at(std::size_t index) const {
    T item;
    copy_bytes(&item, get() + index, sizeof(T));
    return item;
  }

 private:
  static void release(void* memory) {
    const cask::detail::RelaxedCapture relaxed;
    cudaFree(memory);
  }

  std::size_t size_;
  std::unique_ptr<void, void (*)(void*)> memory_{nullptr, release};
};

class Graph {
 public:
  /// Captures what `enqueue` puts on `stream`, by default in the strictest mode. Threads that capture at the same time
  /// need the thread-local one: in global mode, they end each other's captures, and can crash the driver.
  Graph(cudaStream_t stream, const std::function<void()>& enqueue,
        cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    must(cudaStreamBeginCapture(stream, mode));
    enqueue();
    cudaGraph_t graph = nullptr;
    must(cudaStreamEndCapture(stream, &graph));
    adopt(graph);
  }

  explicit Graph(cudaGraph_t graph) { adopt(graph); }

  /// A graph with this one as its child.
  [[nodiscard]] Graph as_child() const {
    cudaGraph_t parent = nullptr;
    cudaGraphNode_t node = nullptr;
    must(cudaGraphCreate(&parent, 0));
    must(cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, graph_.get()));
    return Graph(parent);
  }

  /// Has this executable do the work of `other`, and destroys the graph that it came from.
  cudaError_t update(Graph other) {
    cudaGraphExecUpdateResultInfo result{};
    graph_ = std::move(other.graph_);
    return cudaGraphExecUpdate(executable_.get(), graph_.get(), &result);
  }

  void launch(cudaStream_t stream) const { must(cudaGraphLaunch(executable_.get(), stream)); }

  [[nodiscard]] std::size_t nodes() const {
    std::size_t count = 0;
    must(cudaGraphGetNodes(graph_.get(), nullptr, &count));
    return count;
  }

 private:
  void adopt(cudaGraph_t graph) {
    graph_.reset(graph);
    cudaGraphExec_t executable = nullptr;
    must(cudaGraphInstantiate(&executable, graph, 0));
    executable_.reset(executable);
  }

  std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)> graph_{nullptr, cudaGraphDestroy};
  std::unique_ptr<CUgraphExec_st, cudaError_t (*)(cudaGraphExec_t)> executable_{nullptr, cudaGraphExecDestroy};
};

/// Waits until graphs own at most `bytes`, and returns what they own. CUDA tells of a graph's end a little later, on a
/// thread of its own.
inline std::size_t await_graph_bytes(std::size_t bytes) {
  must(cudaDeviceSynchronize());
  for (int tries = 0; tries < 5000 && cask::PoolStats().graph_bytes > bytes; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return cask::PoolStats().graph_bytes;
}

/// Gives back all that earlier calls and destroyed graphs have left in the pool.
inline void empty_pool() {
  await_graph_bytes(0);
  must(cask::TrimPool());
}

/// Keeps a stream from making progress until it is opened or destroyed.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) {
#if defined(CASK_SIMULATOR)
    simulator::hold(stream, true);
#else
    const auto block = [](void* open) {
      while (!static_cast<std::atomic<bool>*>(open)->load()) std::this_thread::yield();
    };
    must(cudaLaunchHostFunc(stream, block, &open_));
#endif
  }
  ~Gate() {
    open();
    cudaStreamSynchronize(stream_);
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  void open() {
    open_ = true;
#if defined(CASK_SIMULATOR)
    simulator::hold(stream_, false);
#endif
  }

 private:
  cudaStream_t stream_;
  std::atomic<bool> open_{false};
};

/// A caller's allocator, which hands out garbage and counts what is outstanding.
struct CountingAllocator {
  int allocations = 0;
  std::size_t outstanding_bytes = 0, most_bytes = 0;

  cudaError_t allocate(void** pointer, std::size_t bytes, cudaStream_t stream) {
    ++allocations;
    outstanding_bytes += bytes;
    most_bytes = std::max(most_bytes, outstanding_bytes);
    const cudaError_t status = cudaMallocAsync(pointer, bytes, stream);
    return status == cudaSuccess ? cudaMemsetAsync(*pointer, 0x5c, bytes, stream) : status;
  }
  cudaError_t deallocate(void* pointer, std::size_t bytes, cudaStream_t stream) {
    outstanding_bytes -= bytes;
    return cudaFreeAsync(pointer, stream);
  }
};

/// Runs `body(i)` on `count` new threads.
inline void on_threads(int count, const std::function<void(int)>& body) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back([&, i] { EXPECT_NO_THROW(body(i)); });
  for (std::thread& thread : threads) thread.join();
}

#if defined(CASK_SIMULATOR)
/// Makes device 1 current, with this much shared memory for a block, and resets it at the end.
struct SecondDevice {
  explicit SecondDevice(int shared_kibibytes) {
    simulator::hardware().shared_bytes_per_block = shared_kibibytes << 10;
    must(cudaSetDevice(1));
  }
  ~SecondDevice() {
    cudaDeviceReset();
    cudaSetDevice(0);
    simulator::hardware() = {};
  }
  SecondDevice(const SecondDevice&) = delete;
  SecondDevice& operator=(const SecondDevice&) = delete;
};
#endif

/// Turns CASK_DEBUG on for its lifetime.
struct DebugMode {
  DebugMode() { cask::detail::registry().debug = true; }
  ~DebugMode() { cask::detail::registry().debug = false; }
  DebugMode(const DebugMode&) = delete;
  DebugMode& operator=(const DebugMode&) = delete;
};

}  // namespace test
