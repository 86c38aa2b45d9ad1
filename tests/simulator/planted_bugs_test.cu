// The simulator is only worth something if it catches these.
#include "support/device.hpp"

namespace test {
namespace {

void run(void (*kernel)(int*), int* data, unsigned blocks, cudaStream_t stream = nullptr) {
  const cudaLaunchConfig_t config{blocks, 64, 64 * sizeof(int), stream};
  must(cudaLaunchKernelEx(&config, kernel, data));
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

#if defined(__SANITIZE_ADDRESS__)
TEST(SimulatorDeathTest, GuardsSharedAndDeviceMemory) {
  EXPECT_DEATH(run_to_the_end([](int*) { static_cast<int*>(dynamic_shared_memory())[threadIdx.x + 1] = 0; }, 1),
               "overflow");
  EXPECT_DEATH(run_to_the_end([](int* data) { data[2] = 0; }, 1), "overflow|insufficient space");
}
#endif

}  // namespace
}  // namespace test
