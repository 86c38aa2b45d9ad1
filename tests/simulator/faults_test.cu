// What only a fake runtime can do safely: lose a device, lack a driver, run out of memory.
#include <cask/reduce.cuh>

#include "support/device.hpp"

namespace test {
namespace {

class Faults : public testing::Test {
 protected:
  void TearDown() override {
    simulator::hardware() = {};
    must(cudaSetDevice(1));
    must(cudaDeviceReset());
    must(cudaSetDevice(0));
  }

  static constexpr int n = 40000;

  static int sum_of_ones(const cask::Options& options = {}) {
    const DeviceArray<int> ones(std::vector<int>(n, 1));
    const cask::HostResult<int> total;
    EXPECT_OK(cask::Sum(static_cast<const int*>(ones.get()), total, n, options));
    return total.value();
  }

  const DeviceArray<int> items = DeviceArray<int>(std::vector<int>(n, 1)), total{-1};
  const int* in = items.get();
};

TEST_F(Faults, AWarmCallLaunchesOnceAndAllocatesNothing) {
  ASSERT_OK(cask::Sum(in, total.get(), n));
  simulator::counts() = {};
  ASSERT_OK(cask::Sum(in, total.get(), n));
  EXPECT_EQ(simulator::counts().launches, 1);
  EXPECT_EQ(simulator::counts().allocations + simulator::counts().memsets + simulator::counts().waits_for_kernels, 0);
}

TEST_F(Faults, EachDeviceHasItsOwnScratchAndRefusesTheOthersMemory) {
  EXPECT_EQ(sum_of_ones(), n);
  must(cudaSetDevice(1));
  EXPECT_EQ(cask::PoolStats().reserved_bytes, 0U);
  EXPECT_EQ(sum_of_ones(), n);
  EXPECT_REFUSED(cask::Sum(in, total.get(), n), "in points to memory of device 0");
}

TEST_F(Faults, ALostContextLeavesNoStalePointer) {
  must(cudaSetDevice(1));
  EXPECT_EQ(sum_of_ones(), n);
  must(cudaDeviceReset());
  EXPECT_EQ(sum_of_ones(), n);
}

TEST_F(Faults, ADeviceWithoutMemoryPoolsWorks) {
  simulator::hardware().has_memory_pools = false;
  must(cudaSetDevice(1));
  EXPECT_EQ(sum_of_ones(), n);
  EXPECT_GT(cask::PoolStats().reserved_bytes, 0U);
  ASSERT_OK(cask::TrimPool());
  EXPECT_EQ(cask::PoolStats().reserved_bytes, 0U);
}

TEST_F(Faults, NoDriverNoDeviceAndNoCodeSayWhatToDo) {
  for (const auto& [error, cure] : {std::pair{cudaErrorInsufficientDriver, "install an NVIDIA driver"},
                                    {cudaErrorNoDevice, "CUDA_VISIBLE_DEVICES"},
                                    {cudaErrorNoKernelImageForDevice, "-arch=native"}}) {
    simulator::hardware().has_code = false;
    simulator::hardware().startup_error = error == cudaErrorNoKernelImageForDevice ? cudaSuccess : error;
    EXPECT_EQ(cask::Sum(in, total.get(), 4), error);
    EXPECT_NE(std::string(cask::LastError()).find(cure), std::string::npos) << cask::LastError();
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }
}

TEST_F(Faults, OutOfMemoryGivesBackIdleScratchBeforeItFails) {
  const Stream first, second;
  empty_pool();
  const std::size_t without_scratch = simulator::allocated_bytes();
  ASSERT_OK(cask::Sum(in, total.get(), n, first));
  first.wait();
  simulator::hardware().memory_bytes = simulator::allocated_bytes();
  EXPECT_OK(cask::Sum(in, total.get(), n, second));
  second.wait();

  ASSERT_OK(cask::TrimPool());
  simulator::hardware().memory_bytes = without_scratch;
  total.write({-1});
  EXPECT_EQ(cask::Sum(in, total.get(), n, second), cudaErrorMemoryAllocation);
  second.wait();
  EXPECT_EQ(total.at(0), -1);

  simulator::hardware() = {};
  EXPECT_EQ(sum_of_ones(second), n);
}

TEST_F(Faults, AFailureDuringCaptureLeaksNothing) {
  const Stream stream;
  empty_pool();
  const std::size_t allocated = simulator::allocated_bytes();
  for (int failing = 0; failing < 30; ++failing) {
    const Graph graph(stream, [&] {
      simulator::fail_call(failing, cudaErrorUnknown);
      const cudaError_t status = cask::Sum(in, total.get(), n, stream);
      simulator::fail_call(-1, cudaSuccess);
      EXPECT_OK(status == cudaSuccess ? status : cask::Sum(in, total.get(), n, stream));
    });
    total.write({-1});
    graph.launch(stream);
    stream.wait();
    EXPECT_EQ(total.at(0), n) << "call " << failing;
  }
  empty_pool();
  EXPECT_EQ(simulator::allocated_bytes(), allocated);
}

}  // namespace
}  // namespace test
