// Whose scratch a captured call uses, and for how long.
#include <cask/reduce.cuh>

#include "support/scratch.hpp"

namespace test {
namespace {

class Capture : public testing::Test {
 protected:
  void SetUp() override { empty_pool(); }

  /// Makes a call that writes `place + 1` to that place of `out`, and returns its scratch.
  void* call(int place, const cask::Options& options, std::size_t bytes = mebibyte) const {
    void* used = nullptr;
    EXPECT_OK(pass_through_scratch(bytes, place + 1, out.get() + place, options, &used));
    return used;
  }

  void expect_replay_writes(const Graph& graph, int places) const {
    std::vector<unsigned char> expected(out.size(), 0);
    out.write(expected);
    for (int place = 0; place < places; ++place) expected[place] = static_cast<unsigned char>(place + 1);
    graph.launch(stream);
    stream.wait();
    EXPECT_EQ(out.read(), expected);
  }

  const DeviceArray<unsigned char> out = DeviceArray<unsigned char>(40);
  const Stream stream, branch;
};

/// An allocator with one block, which it hands to whoever asks.
struct OneBlock {
  DeviceArray<unsigned char> block = DeviceArray<unsigned char>(2 * mebibyte);
  int outstanding = 0;

  cudaError_t allocate(void** pointer, std::size_t, cudaStream_t) {
    ++outstanding;
    *pointer = block.get();
    return cudaSuccess;
  }
  cudaError_t deallocate(void*, std::size_t, cudaStream_t) {
    --outstanding;
    return cudaSuccess;
  }
};

TEST_F(Capture, AGraphOwnsItsScratchUntilItIsDestroyed) {
  {
    const Graph graph(stream, [&] {
      call(0, stream, 100);
      call(1, stream);
    });
    ASSERT_OK(cask::TrimPool());
    EXPECT_GE(cask::PoolStats().graph_bytes, mebibyte);
    expect_replay_writes(graph, 2);
  }
  EXPECT_EQ(await_graph_bytes(0), 0U);
  ASSERT_OK(cask::TrimPool());
  EXPECT_EQ(cask::PoolStats().reserved_bytes, 0U);
}

TEST_F(Capture, CallsThatFollowEachOtherShareScratch) {
  const Graph graph(stream, [&] {
    for (int place = 0; place < 40; ++place) call(place, stream);
  });
  EXPECT_LT(cask::PoolStats().graph_bytes, 2 * mebibyte);
  expect_replay_writes(graph, 40);
}

TEST_F(Capture, EverLargerCallsNeedOnlyAFewTimesTheLargest) {
  constexpr std::size_t step = mebibyte / 16;
  const Graph graph(stream, [&] {
    for (int place = 0; place < 40; ++place) call(place, stream, (place + 1) * step);
  });
  EXPECT_LT(cask::PoolStats().graph_bytes, 5 * (40 * step));
  expect_replay_writes(graph, 40);
}

TEST_F(Capture, ParallelBranchesShareNoScratchButWhatJoinsThemDoes) {
  void *first = nullptr, *left = nullptr, *right = nullptr, *joined = nullptr;
  const Graph graph(stream, [&] {
    first = call(0, stream);
    order_after(branch, stream);
    right = call(1, branch);
    left = call(2, stream);
    order_after(stream, branch);
    joined = call(3, stream);
  });
  EXPECT_EQ(right, first);
  EXPECT_NE(left, right);
  EXPECT_TRUE(joined == left || joined == right);
  expect_replay_writes(graph, 4);
}

TEST_F(Capture, BranchesShareNoScratchThoughTheirStreamsHaveOneHandle) {
  void* used[2] = {};
  const Event fork;
  const Graph graph(stream, [&] {
    fork.record(stream);
    for (int place = 0; place < 2; ++place) {
      const Stream passing;  // CUDA gives the second the handle of the first
      fork.hold_back(passing);
      used[place] = call(place, passing);
      order_after(stream, passing);
    }
  });
  EXPECT_NE(used[0], used[1]);
  expect_replay_writes(graph, 2);
}

TEST_F(Capture, CallsOnOneStreamShareNoScratchIfItsDependenciesAreReplaced) {
  void* used[2] = {};
  const Graph graph(stream, [&] {
    used[0] = call(0, stream);
#if CUDART_VERSION >= 13000
    must(cudaStreamUpdateCaptureDependencies(stream, nullptr, nullptr, 0, cudaStreamSetCaptureDependencies));
#else
    must(cudaStreamUpdateCaptureDependencies(stream, nullptr, 0, cudaStreamSetCaptureDependencies));
#endif
    used[1] = call(1, stream);
  });
  EXPECT_NE(used[0], used[1]);
  expect_replay_writes(graph, 2);
}

TEST_F(Capture, TwoCapturesOfOneStreamShareNoScratch) {
  void* used[2] = {};
  const Graph first(stream, [&] { used[0] = call(0, stream); });
  const Graph second(stream, [&] { used[1] = call(0, stream); });
  EXPECT_NE(used[0], used[1]);
}

TEST_F(Capture, StateIsClearedByOneNodeAtItsFirstUse) {
  constexpr int n = simulated ? 40000 : 1000003;
  const DeviceArray<int> ones(std::vector<int>(n, 1)), totals(5);
  const Graph graph(stream, [&] {
    for (int i = 0; i < 5; ++i) EXPECT_OK(cask::Sum(static_cast<const int*>(ones.get()), totals.get() + i, n, stream));
  });
  EXPECT_EQ(graph.nodes(), 1U + 5U);
  graph.launch(stream);
  stream.wait();
  EXPECT_EQ(totals.read(), std::vector<int>(5, n));
}

TEST_F(Capture, AnUpdatedExecutableKeepsTheNewScratchAndLetsGoOfTheOld) {
  Graph graph(stream, [&] { call(1, stream); });
  const std::size_t of_one = cask::PoolStats().graph_bytes;
  ASSERT_OK(graph.update(Graph(stream, [&] { call(0, stream); })));
  EXPECT_EQ(await_graph_bytes(of_one), of_one);
  ASSERT_OK(cask::TrimPool());
  expect_replay_writes(graph, 1);
}

TEST_F(Capture, AGraphNeverWritesMemoryThatAnAllocatorHasBack) {
  OneBlock allocator;
  const Graph graph(stream, [&] { call(0, stream.options().allocator(allocator)); });
  EXPECT_EQ(allocator.outstanding, 0);
  const std::vector<unsigned char> of_its_next_owner(allocator.block.size(), 9);
  allocator.block.write(of_its_next_owner);
  expect_replay_writes(graph, 1);
  EXPECT_TRUE(allocator.block.read() == of_its_next_owner);
}

TEST_F(Capture, AnAllocatorThatKnowsGraphsServesTheCall) {
  OneBlock allocator;
  void* used = nullptr;
  const Graph graph(stream, [&] { used = call(0, stream.options().allocator(allocator, /*knows_graphs=*/true)); });
  EXPECT_EQ(used, allocator.block.get());
  EXPECT_EQ(allocator.outstanding, 0);
  EXPECT_EQ(cask::PoolStats().graph_bytes, 0U);
  expect_replay_writes(graph, 1);
}

TEST_F(Capture, MemoryOfAnAllocationNodeIsAnInputAndAnOutput) {
  const DeviceArray<int> total{-1};
  const Graph graph(stream, [&] {
    void* memory = nullptr;
    must(cudaMallocAsync(&memory, 101 * sizeof(int), stream));
    int* const items = static_cast<int*>(memory);
    must(cudaMemsetAsync(items, 1, 100 * sizeof(int), stream));
    EXPECT_OK(cask::Sum(static_cast<const int*>(items), items + 100, 100, stream));
    EXPECT_OK(cask::Sum(static_cast<const int*>(items + 100), total.get(), 1, stream));
    must(cudaFreeAsync(memory, stream));
  });
  graph.launch(stream);
  stream.wait();
  EXPECT_EQ(total.at(0), 100 * 0x01010101);
}

TEST_F(Capture, PlainHostMemoryIsStillRefused) {
  if (reads_host_memory()) GTEST_SKIP() << "this device reads it";
  const int on_host = 5;
  const DeviceArray<int> total{-1};
  const Graph graph(stream, [&] { EXPECT_REFUSED(cask::Sum(&on_host, total.get(), 1, stream), "host memory"); });
  EXPECT_EQ(graph.nodes(), 0U);
}

}  // namespace
}  // namespace test
