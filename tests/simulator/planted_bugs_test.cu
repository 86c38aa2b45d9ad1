// The simulator is only worth something if it catches these.
#include <set>

#include "support/contexts.hpp"

namespace test {
namespace {

void run(void (*kernel)(int*), int* data, unsigned blocks, cudaStream_t stream = nullptr) {
  const cudaLaunchConfig_t config{blocks, 64, 64 * sizeof(int), stream};
  must(cudaLaunchKernelEx(&config, kernel, data));
}

void run_dependent(cudaStream_t stream) {
  cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization, {1}};
  const cudaLaunchConfig_t config{1, 1, 0, stream, &overlap, 1};
  must(cudaLaunchKernelEx(&config, +[] {}));
}

/// Whether any of 40 schedules leaves `data[0]` other than `right`.
bool goes_wrong(void (*kernel)(int*), unsigned blocks, int right) {
  for (int attempt = 0; attempt < 40; ++attempt) {
    const DeviceArray<int> data{0, 0};
    run(kernel, data.get(), blocks);
    if (data.at(0) != right) return true;
  }
  return false;
}

void run_to_the_end(void (*kernel)(int*), unsigned blocks) {
  const DeviceArray<int> data{0, 0};
  run(kernel, data.get(), blocks);
}

template <bool Barrier, unsigned Writer, unsigned Reader>
void hand_over(int* data) {
  int* shared = static_cast<int*>(dynamic_shared_memory());
  if (threadIdx.x == Writer) shared[0] = 7;
  if (Barrier) __syncthreads();
  if (threadIdx.x == Reader) data[0] = shared[0];
}

TEST(Simulator, CatchesAMissingBarrierBetweenWarpsOrLanes) {
  EXPECT_FALSE(goes_wrong(hand_over<true, 0, 63>, 1, 7));
  EXPECT_TRUE(goes_wrong(hand_over<false, 0, 63>, 1, 7));
  EXPECT_TRUE(goes_wrong(hand_over<false, 63, 0>, 1, 7));
  EXPECT_TRUE(goes_wrong(hand_over<false, 1, 2>, 1, 7));
}

TEST(Simulator, CatchesRelianceOnTheOrderOfBlocks) {
  EXPECT_TRUE(goes_wrong([](int* data) { data[0] = static_cast<int>(blockIdx.x); }, 9, 8));
}

TEST(Simulator, RunsStreamsLateAndInAnyOrder) {
  const Stream first, second;
  const DeviceArray<int> data{0};
  bool reordered = false;
  for (int attempt = 0; attempt < 40; ++attempt) {
    run([](int* out) { *out = 1; }, data.get(), 1, first);
    run([](int* out) { *out = 2; }, data.get(), 1, second);
    must(cudaDeviceSynchronize());
    reordered |= data.at(0) == 1;
  }
  EXPECT_TRUE(reordered);
}

TEST(Simulator, RunsTheBranchesOfAGraphInAnyOrderAndThenWhatJoinsThem) {
  const Stream stream, branch;
  const DeviceArray<int> data{0, 0};
  const Graph graph(stream, [&] {
    order_after(branch, stream);
    run([](int* out) { *out = 1; }, data.get(), 1, stream);
    run([](int* out) { *out = 2; }, data.get(), 1, branch);
    order_after(stream, branch);
    run([](int* out) { out[1] = out[0]; }, data.get(), 1, stream);
  });
  std::set<std::vector<int>> outcomes;
  for (int attempt = 0; attempt < 40; ++attempt) {
    graph.launch(stream);
    stream.wait();
    outcomes.insert(data.read());
  }
  EXPECT_EQ(outcomes, (std::set<std::vector<int>>{{1, 1}, {2, 2}}));
}

TEST(Simulator, RefusesToUpdateAGraphToAnotherShape) {
  const Stream stream;
  Graph graph(stream, [&] { run([](int*) {}, nullptr, 1, stream); });
  EXPECT_EQ(graph.update(Graph(stream, [] {})), cudaErrorGraphExecUpdateFailure);
  cudaGetLastError();
}

TEST(Simulator, AnUnsafeCallEndsACapture) {
  const Stream stream;
  unsigned long long id = 0;
  EXPECT_THROW(Graph(stream, [&] { cudaStreamGetId(stream, &id); }), std::runtime_error);
  cudaGetLastError();
}

TEST(SimulatorDeathTest, StopsAtDeadlocksAndBrokenBarriers) {
  const auto wait_for_the_last_block = [](int* data) {
    if (blockIdx.x == gridDim.x / 2) atomicExch(data, 1);
    while (threadIdx.x == 0 && atomicOr(data, 0) == 0) __nanosleep(1);
  };
  const auto leave_early = [](int*) {
    if (threadIdx.x < 32) __syncthreads();
  };
  const auto shuffle_alone = [](int*) {
    if (threadIdx.x == 0) __shfl_sync(~0U, 0, 1);
  };
  simulator::schedule().varies = false;
  EXPECT_DEATH(run_to_the_end(wait_for_the_last_block, 100), "deadlock");
  EXPECT_DEATH(run_to_the_end(leave_early, 1), "barrier");
  EXPECT_DEATH(run_to_the_end(shuffle_alone, 1), "lane that has ended");
  simulator::schedule() = {};
}

TEST(SimulatorDeathTest, StopsIfAStreamOrGraphIsDestroyedWithADependentLaunchQueued) {
  const Stream stream;
  const auto capture = [&] { return Graph(stream, [&] { run_dependent(stream); }); };
  EXPECT_DEATH(run_dependent(Stream()), "a stream is destroyed with a dependent launch queued");
  EXPECT_DEATH(capture().launch(stream), "an executable graph is destroyed with a dependent launch queued");

  const Graph graph = capture();
  graph.launch(stream);
  run_dependent(stream);
  stream.wait();  // after which both may go
}

TEST(SimulatorDeathTest, StopsAtAHandleOfADestroyedContextUnlessThatWasGreen) {
  const auto outliving_stream = [](ContextKind kind) {
    const OtherContext context(kind);
    cudaStream_t stream = nullptr;
    must(cudaStreamCreate(&stream));
    return stream;
  };
  EXPECT_DEATH(cudaStreamQuery(outliving_stream(ContextKind::ordinary)), "a handle of a destroyed context");
  EXPECT_EQ(cudaStreamQuery(outliving_stream(ContextKind::green)), cudaErrorContextIsDestroyed);
  cudaGetLastError();
}

#if defined(__SANITIZE_ADDRESS__)
TEST(SimulatorDeathTest, GuardsSharedAndDeviceMemory) {
  EXPECT_DEATH(run_to_the_end([](int*) { static_cast<int*>(dynamic_shared_memory())[threadIdx.x + 1] = 0; }, 1),
               "overflow");
  EXPECT_DEATH(run_to_the_end([](int* data) { data[2] = 0; }, 1), "overflow|insufficient space");
}
#endif

}  // namespace
}  // namespace test
