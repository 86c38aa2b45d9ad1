#include <cask/reduce.cuh>
#include <deque>

#include "support/device.hpp"

namespace test {
namespace {

class HostResult : public testing::Test {
 protected:
  const DeviceArray<int> items{1, 2, 3, 4};
  const int* in = items.get();
  const Stream stream;
};

TEST_F(HostResult, WaitsForItsCall) {
  const cask::HostResult<int> total;
  ASSERT_OK(cask::Sum(in, total, 4, stream));
  EXPECT_EQ(total.value(), 10);
  ASSERT_OK(cask::Sum(in, total, 2, stream));
  EXPECT_EQ(total.value(), 3);
}

TEST_F(HostResult, SaysWhenNoCallHasWrittenIt) {
  const cask::HostResult<int> total;
  EXPECT_REFUSED(total.wait(), "no call has written it");
  ASSERT_OK(cask::Sum(in, total, 4, stream));
  EXPECT_REFUSED(cask::Sum(in, total, -1, stream), "n is -1");
  cudaError_t status = cudaSuccess;
  EXPECT_EQ(total.value(&status), 0);
  EXPECT_EQ(status, cudaErrorInvalidValue);
}

TEST_F(HostResult, AnUnfinishedCallNeverWritesIntoALaterResult) {
  const cask::HostResult<int> reused, fresh;
  ASSERT_OK(cask::Sum(in, reused, 1, stream));
  const Stream other;
  {
    const Gate gate(stream);
    ASSERT_OK(cask::Sum(in, reused, 4, stream));
    ASSERT_OK(cask::Sum(in, cask::HostResult<int>(), 4, stream));
    ASSERT_OK(cask::Sum(in, reused, 2, other));
    ASSERT_OK(cask::Sum(in, fresh, 3, other));
    other.wait();
  }
  EXPECT_EQ(reused.value(), 3);
  EXPECT_EQ(fresh.value(), 6);
}

TEST_F(HostResult, HoldsTheLatestLaunchOfAGraph) {
  const cask::HostResult<int> total;
  const Graph graph(stream, [&] { EXPECT_OK(cask::Sum(in, total, 4, stream)); });
  for (const int scale : {1, 5}) {
    items.write({scale, scale, scale, scale});
    graph.launch(stream);
    EXPECT_EQ(total.value(), 4 * scale);
  }
}

TEST_F(HostResult, SaysWhenItsGraphHasNotBeenLaunched) {
  // Later rounds get the memory of earlier results, with their values still in it.
  for (int n = 1; n <= 4; ++n) {
    empty_pool();
    const cask::HostResult<int> total;
    ASSERT_OK(cask::Sum(in, total, 4, stream));
    EXPECT_EQ(total.value(), 10);
    const Graph graph(stream, [&] { EXPECT_OK(cask::Sum(in, total, n, stream)); });
    EXPECT_REFUSED(total.wait(), "launch the graph");
    EXPECT_EQ(total.value(), 0);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    graph.launch(stream);
    EXPECT_EQ(total.value(), n * (n + 1) / 2);
  }
}

TEST_F(HostResult, HoldsTheLastOfManyQueuedCalls) {
  const cask::HostResult<int> total;
  for (int i = 0; i < 400; ++i) ASSERT_OK(cask::Sum(in, total, i == 399 ? 3 : 4, stream));
  EXPECT_EQ(total.value(), 6);
}

#if defined(CASK_SIMULATOR)
TEST_F(HostResult, QueuedCallsOfOneStreamNeedNoMoreMemoryOrTimeThanOne) {
  const cask::HostResult<int> reused;
  const auto call_twice = [&] {
    simulator::counts() = {};
    EXPECT_OK(cask::Sum(in, reused, 4, stream));
    EXPECT_OK(cask::Sum(in, cask::HostResult<int>(), 4, stream));
    return simulator::counts();
  };
  const Gate gate(stream);
  call_twice();
  const int calls = call_twice().calls;
  for (int i = 0; i < 200; ++i) {
    const simulator::Counts counts = call_twice();
    ASSERT_EQ(counts.allocations, 0);
    ASSERT_LE(counts.calls, calls + 8);
  }
}

TEST_F(HostResult, MemoryStaysFlatWhileManyPassingStreamsAreBusy) {
  struct Pending {
    Stream stream;
    Gate gate{stream};
  };
  constexpr std::size_t in_flight = 40;
  std::deque<Pending> pending;
  simulator::counts() = {};
  for (int i = 0; i < 1000; ++i) {
    if (pending.size() == in_flight) pending.pop_front();
    ASSERT_OK(cask::Sum(in, cask::HostResult<int>(), 4, pending.emplace_back().stream));
  }
  EXPECT_LT(simulator::counts().allocations, 200);
}
#endif

}  // namespace
}  // namespace test
