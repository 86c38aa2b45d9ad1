// cask beside other users of the GPU: CUB, Thrust and conditional graphs.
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
