// cask beside other users of the GPU: CUB, Thrust, conditional graphs, and a kernel that takes nearly all of it.
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cask/call.hpp>
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/segment.cuh>
#include <cask/select.cuh>
#include <cub/device/device_reduce.cuh>
#include <future>

#include "support/job.hpp"

namespace test {
namespace {

struct Times {
  int factor;

  __host__ __device__ int operator()(int x) const { return x * factor; }
};

struct FirstIsOdd {
  template <class Tuple>
  __device__ bool operator()(const Tuple& both) const {
    return thrust::get<0>(both) % 2 != 0;
  }
};

TEST(Neighbours, CallRunsCub) {
  const DeviceArray<int> in(std::vector<int>(100000, 2)), out(1);
  ASSERT_OK(cask::Call([&](void* temp, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(temp, bytes, in.get(), out.get(), 100000);
  }));
  EXPECT_EQ(out.at(0), 200000);
}

TEST(Neighbours, ThrustsIteratorsAreInputsOutputsAndOffsets) {
  const auto numbers = thrust::make_counting_iterator(0);
  thrust::device_vector<int> sums(20000), odd(20000), doubled(20000), count(1);
  ASSERT_OK(cask::InclusiveSum(numbers, sums.begin(), 20000));
  EXPECT_EQ(sums[19999], 19999 * 10000);

  ASSERT_OK(cask::SegmentSum(sums.begin(), odd.data(), thrust::make_transform_iterator(numbers, Times{2}), 3));
  EXPECT_EQ(odd[2], 10 + 15);

  const auto pairs =
      thrust::make_zip_iterator(thrust::make_tuple(numbers, thrust::make_transform_iterator(numbers, Times{2})));
  const auto kept = thrust::make_zip_iterator(thrust::make_tuple(odd.begin(), doubled.begin()));
  ASSERT_OK(cask::SelectIf(pairs, kept, count.begin(), 20000, FirstIsOdd{}));
  EXPECT_EQ(count[0], 10000);
  EXPECT_EQ(doubled[9999], 2 * 19999);

  ASSERT_OK(cask::ArgMax(sums.cbegin(), thrust::make_discard_iterator(), count.begin(), 20000));
  EXPECT_EQ(count[0], 19999);
}

/// Each block takes a multiprocessor's shared memory and half of its threads or more, until it is released.
__global__ void occupy(volatile int* flags) {
  if (threadIdx.x == 0) {  // alone, and seldom: the flags are on the host, and launches cross the same bus
    flags[1] = 1;
    while (flags[0] == 0) __nanosleep(500000);
  }
  __syncthreads();
}

TEST(Neighbours, EveryCallFinishesOnAGpuThatIsNearlyFull) {
  const Stream stream, other;
  std::deque<Job> jobs;
  for (const auto& [name, maker] : Job::makers())
    jobs.emplace_back(maker, Case{jobs.size(), 300007, 0, false, jobs.size() % 2 == 0});
  for (const Job& job : jobs) {  // CUDA waits for the device when it first loads a kernel
    ASSERT_OK(job.run(stream));
    stream.wait();
    job.reset();
  }

  int multiprocessors = 0, shared_bytes = 0;
  int* flags = nullptr;
  must(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  must(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  must(cudaFuncSetAttribute(occupy, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  must(cudaMallocHost(&flags, 2 * sizeof(int)));
  volatile int* const signals = flags;
  signals[0] = signals[1] = 0;
  occupy<<<multiprocessors - 2, 1024, shared_bytes, other>>>(flags);
  while (signals[1] == 0) std::this_thread::yield();

  std::promise<void> finished;
  std::thread watchdog(
      [&, end = finished.get_future()] {  // so that a call that cannot finish fails the test, and does not hang it
        end.wait_for(std::chrono::seconds(8));
        signals[0] = 1;
      });
  auto name = Job::makers().begin();
  for (const Job& job : jobs) {
    EXPECT_OK(job.run(stream));
    stream.wait();
    const bool in_time = signals[0] == 0;
    EXPECT_TRUE(in_time) << name->first;
    ++name;
    if (!in_time) break;
  }
  finished.set_value();
  watchdog.join();
  other.wait();
  for (const Job& job : jobs) EXPECT_TRUE(job.is_right());
  must(cudaFreeHost(flags));
}

#if CUDART_VERSION >= 13000
TEST(Neighbours, EveryCallRunsInAConditionalBody) {
  const Stream stream;
  cudaGraph_t graph = nullptr;
  must(cudaGraphCreate(&graph, 0));
  cudaGraphNodeParams branch{};
  branch.type = cudaGraphNodeTypeConditional;
  must(cudaGraphConditionalHandleCreate(&branch.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
  branch.conditional.type = cudaGraphCondTypeIf;
  branch.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  must(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch));

  std::deque<Job> jobs;
  for (const auto& [name, maker] : Job::makers()) jobs.emplace_back(maker, Case{jobs.size(), 70001, 3});
  cudaGraph_t body = branch.conditional.phGraph_out[0];
  must(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  for (const Job& job : jobs) EXPECT_OK(job.run(stream));
  must(cudaStreamEndCapture(stream, &body));

  cudaGraphExec_t executable = nullptr;
  must(cudaGraphInstantiate(&executable, graph, 0));
  must(cudaGraphLaunch(executable, stream));
  stream.wait();
  for (const Job& job : jobs) EXPECT_TRUE(job.is_right());
  must(cudaGraphExecDestroy(executable));
  must(cudaGraphDestroy(graph));
}
#endif

}  // namespace
}  // namespace test
