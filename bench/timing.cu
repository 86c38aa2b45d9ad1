// The timings that are taken on the device.
#include <memory>

#include "problem.hpp"
#include "timing.hpp"

namespace bench {
namespace {

__device__ u64 nanoseconds() {
  u64 time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void spin(u64 duration_ns) {
  for (const u64 start = nanoseconds(); nanoseconds() - start < duration_ns;) {
  }
}

class Stopwatch {
 public:
  Stopwatch() {
    for (cudaEvent_t& event : events_) must(cudaEventCreate(&event));
  }
  ~Stopwatch() {
    for (cudaEvent_t event : events_) cudaEventDestroy(event);
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

  double microseconds(const Work& work, cudaStream_t stream) {
    must(cudaEventRecord(events_[0], stream));
    work();
    must(cudaEventRecord(events_[1], stream));
    must(cudaEventSynchronize(events_[1]));
    float milliseconds = 0;
    must(cudaEventElapsedTime(&milliseconds, events_[0], events_[1]));
    return 1000.0 * milliseconds;
  }

 private:
  cudaEvent_t events_[2] = {};
};

void flush_cache(cudaStream_t stream) {
  static int bytes = 0;
  static void* const memory = [] {
    void* allocated = nullptr;
    must(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, 0));
    must(cudaMalloc(&allocated, bytes));
    return allocated;
  }();
  must(cudaMemsetAsync(memory, 0, bytes, stream));
}

std::shared_ptr<CUgraphExec_st> capture(const Work& work, int calls, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  try {
    for (int i = 0; i < calls; ++i) work();
  } catch (...) {
    // A stream that was left capturing would fail every later row.
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  must(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t executable = nullptr;
  const cudaError_t status = cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphDestroy(graph);
  must(status);
  return {executable, cudaGraphExecDestroy};
}

}  // namespace

std::vector<double> cold_us(const std::vector<Work>& works, cudaStream_t stream) {
  return cold_us(works, stream, {5, 21, 20000});
}

std::vector<double> cold_us(const std::vector<Work>& works, cudaStream_t stream, Rounds rounds, const Work& prepare) {
  Stopwatch stopwatch;
  std::vector<std::vector<double>> times(works.size());
  double spent_us = 0;
  for (int round = 0; round < rounds.least || (round < rounds.most && spent_us < rounds.budget_us); ++round) {
    for (std::size_t i = 0; i < works.size(); ++i) {
      if (prepare) prepare();
      flush_cache(stream);
      spin<<<1, 1, 0, stream>>>(100000);
      spent_us += times[i].emplace_back(stopwatch.microseconds(works[i], stream));
    }
  }
  return medians(times);
}

std::vector<double> replay_us(const std::vector<Work>& works, int calls, cudaStream_t stream) {
  std::vector<Work> replays;
  replays.reserve(works.size());
  for (const Work& work : works)
    replays.emplace_back(
        [graph = capture(work, calls, stream), stream] { must(cudaGraphLaunch(graph.get(), stream)); });
  std::vector<double> times = burst_us(replays, stream);
  for (double& time : times) time /= calls;
  return times;
}

double priority_wait_us(const Work& work, double work_us, cudaStream_t stream) {
  static cudaStream_t urgent = [] {
    int least = 0, greatest = 0;
    cudaStream_t made = nullptr;
    must(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    must(cudaStreamCreateWithPriority(&made, cudaStreamNonBlocking, greatest));
    return made;
  }();
  // Its block is too large for the gaps that other blocks leave.
  const Work small_kernel = [&] { spin<<<1, 1024, 0, urgent>>>(0); };
  Stopwatch stopwatch;
  double longest = 0;
  for (const double moment : {0.05, 0.2, 0.45, 0.7}) {
    const auto start = std::chrono::steady_clock::now();
    work();
    while (std::chrono::steady_clock::now() - start < std::chrono::duration<double, std::micro>(moment * work_us)) {
    }
    longest = std::max(longest, stopwatch.microseconds(small_kernel, urgent));
    must(cudaStreamSynchronize(stream));
  }
  return longest;
}

}  // namespace bench
