// The promises that every call makes, put to every registered job.
#include "support/job.hpp"
#include "support/sweep.hpp"

#if defined(CASK_SIMULATOR)
#include "support/failures.hpp"
#endif

namespace test {
namespace {

constexpr Index medium = 20011;  // several tiles of every engine

class Contract : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] static Job make(const Case& from) { return {Job::makers().at(GetParam()), from}; }
  [[nodiscard]] static std::uint64_t seed() { return std::hash<std::string>{}(GetParam()) % 1000000 * 1000; }

  void expect_right(const Job& job, const cask::Options& options) const {
    ASSERT_OK(job.run(options)) << job.of.text();
    stream.wait();
    EXPECT_TRUE(job.is_right());
  }

  Stream stream;
};

TEST_P(Contract, MatchesTheCpuAtAwkwardSizes) {
  std::vector<Index> sizes = {0, 0, 1, 2, 33, 511, 1025, 4096, 8191, 8193, 33001};
  if (!simulated) sizes.insert(sizes.end(), {65536, 262147, 1000003, 3000017});
  std::uint64_t next = seed();
  for (const Index n : sizes) {
    Case from = Case::random(++next, 1);
    from.n = n;
    from.device_count = next % 2 == 0;
    expect_right(make(from), stream);
  }
}

TEST_P(Contract, MatchesTheCpuOnEveryShape) {
  for (int shape = 0; shape < Case::shapes; ++shape) {
    for (const Index n : simulated ? std::vector<Index>{9001} : std::vector<Index>{3001, 9001, 150001}) {
      Case from = Case::random(seed() + 100 + shape + n, 1);
      from.n = n;
      from.shape = shape;
      expect_right(make(from), stream);
    }
  }
}

TEST_P(Contract, AMeasuredWorkspaceOfGarbageServesEverySmallerCount) {
  std::size_t bytes = 0;
  const Job job = make({seed(), medium, 1});
  ASSERT_OK(job.run(cask::Options().measure(&bytes)));
  EXPECT_TRUE(job.is_untouched());

  const DeviceArray<unsigned char> workspace(std::vector<unsigned char>(bytes + 3, 0xff));
  ASSERT_OK(cask::TrimPool());
  const std::size_t reserved = cask::PoolStats().reserved_bytes;
  expect_right(job, stream.options().workspace(workspace.get() + 3, bytes));
  expect_right(make({seed(), medium / 9, 1}), stream.options().workspace(workspace.get() + 3, bytes));
  EXPECT_LE(cask::PoolStats().reserved_bytes, reserved);

  if (bytes == 0) return;
  job.reset();
  EXPECT_REFUSED(job.run(stream.options().workspace(workspace.get(), bytes - 1)), std::to_string(bytes));
  stream.wait();
  EXPECT_TRUE(job.is_untouched());
}

TEST_P(Contract, AMeasuredWorkspaceServesEverySmallerEngine) {
  expect_measure_to_serve_smaller_counts(64, Index{1} << 34, [&](Index capacity, const cask::Options& options) {
    Case from{seed(), 20, 1};
    from.capacity = capacity;
    return make(from).run(options);
  });
}

TEST_P(Contract, GivesAnAllocatorAllItsMemoryBack) {
  CountingAllocator allocator;
  expect_right(make({seed(), medium / 2, 2, false, true}), stream.options().allocator(allocator));
  EXPECT_EQ(allocator.outstanding_bytes, 0U);
}

TEST_P(Contract, IsCapturedAndReplaysOnAnyStreamAfterATrim) {
  const Job job = make({seed(), medium / 2, 3, false, seed() % 2000 == 0, true});
  const Graph graph(stream, [&] { EXPECT_OK(job.run(stream)); });
  EXPECT_TRUE(job.is_untouched());
  ASSERT_OK(cask::TrimPool());

  const Stream other;
  graph.launch(other);
  other.wait();
  EXPECT_TRUE(job.is_right());

  job.reset();
  graph.as_child().launch(other);  // and the parent is destroyed while its launch is queued
  other.wait();
  EXPECT_TRUE(job.is_right());
}

TEST_P(Contract, EndsThoughItsStreamIsDestroyedFirst) {
  const Job job = make({seed(), medium / 2, 5});
  ASSERT_OK(job.run(Stream()));
  must(cudaDeviceSynchronize());
  EXPECT_TRUE(job.is_right());
}

TEST_P(Contract, IsCapturedAlikeEachTimeAndWithoutTheGpu) {
  const Job job = make({seed(), medium, 3});
  empty_pool();
  const auto capture = [&] { return Graph(stream, [&] { EXPECT_OK(job.run(stream)); }); };
#if defined(CASK_SIMULATOR)
  simulator::counts() = {};
#endif
  Graph graph = capture();
  EXPECT_OK(graph.update(capture()));
#if defined(CASK_SIMULATOR)
  EXPECT_EQ(simulator::counts().enqueued + simulator::counts().waits_for_kernels, 0);
#endif
}

TEST_P(Contract, SharesScratchInACaptureOnlyWithCallsThatItFollows) {
  const Job first = make({seed(), medium / 2, 6}), second = make({seed(), medium / 2, 6});
  const Stream branch;
  const auto graph_bytes = [&](const std::function<void()>& enqueue, bool replay) {
    empty_pool();
    const Graph graph(stream, enqueue);
    if (replay && !simulated) {  // there it takes too long, and the soak replays such graphs
      first.reset();
      second.reset();
      graph.launch(stream);
      stream.wait();
      EXPECT_TRUE(first.is_right());
      EXPECT_TRUE(second.is_right());
    }
    return cask::PoolStats().graph_bytes;
  };
  const auto in_turn = [&] {
    EXPECT_OK(first.run(stream));
    EXPECT_OK(second.run(stream));
  };
  const auto side_by_side = [&] {
    order_after(branch, stream);
    EXPECT_OK(first.run(stream));
    EXPECT_OK(second.run(branch));
    order_after(stream, branch);
  };
  const std::size_t of_one = graph_bytes([&] { EXPECT_OK(first.run(stream)); }, /*replay=*/false);
  EXPECT_EQ(graph_bytes(in_turn, /*replay=*/true), of_one);
  EXPECT_EQ(graph_bytes(side_by_side, /*replay=*/true), 2 * of_one);
}

TEST_P(Contract, TakesNothingFromAPlainAllocatorInACapture) {
  CountingAllocator allocator;
  const Job job = make({seed(), medium, 2});
  const Graph graph(stream, [&] { EXPECT_OK(job.run(stream.options().allocator(allocator))); });
  EXPECT_EQ(allocator.allocations, 0);
}

TEST_P(Contract, DoesNotWaitForItsStream) {
  const Job job = make({seed(), medium / 2, 0, false, true});
  expect_right(job, stream);  // CUDA may wait when it first loads a kernel
  job.reset();
  ASSERT_OK(cask::TrimPool());
  {
    const Gate gate(stream);
    EXPECT_OK(job.run(stream));
  }
  EXPECT_TRUE(job.is_right());
}

TEST_P(Contract, SucceedsWhileTheCallersErrorIsPending) {
  const Job job = make({seed(), 100, 0});
  void* too_much = nullptr;
  ASSERT_EQ(cudaMalloc(&too_much, std::size_t{1} << 60), cudaErrorMemoryAllocation);
  expect_right(job, stream);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

TEST_P(Contract, PassesTheDebugChecks) {
  const DebugMode debug;
  expect_right(make({seed(), 700, 0, false, true}), stream);
}

#if defined(CASK_SIMULATOR)
TEST_P(Contract, ReportsTheFailureOfEachCudaCallAndLeaksNothing) {
  expect_each_failure_reported(make({seed(), 8300, 2, false, true}), stream);
}

// A workspace shows what a call takes from scratch that it has not written, and the pool what it leaves for the next.
TEST_P(Contract, StaysWithinItsOutputsWhileItsCountsAndInputsChange) {
  for (std::uint64_t round = 0; round < setting("CASK_CHANGING_ROUNDS", 2); ++round) {
    Case from = Case::random(seed() + round, setting("CASK_CHANGING_ITEMS", 2 * medium));
    if (round < 2) from.n = round == 0 ? 1500 : medium / 3;
    from.device_count = from.roomy = true;
    from.in_place = false;
    const Job job = make(from);
    std::size_t bytes = 0;
    ASSERT_OK(job.run(cask::Options().measure(&bytes)));
    const DeviceArray<unsigned char> workspace(std::vector<unsigned char>(bytes, 0x5c));
    EXPECT_TRUE(job.stays_within_its_outputs(stream.options().workspace(workspace.get(), bytes)));
    if (round == 0) continue;
    EXPECT_TRUE(job.stays_within_its_outputs(stream));
    job.reset();
    expect_right(job, stream);
  }
}

TEST_P(Contract, RunsOnASecondSmallerDeviceAndAfterItsContextIsLost) {
  expect_right(make({seed(), 100}), stream);
  for (const int shared_kibibytes : {64, 99}) {
    const SecondDevice second(shared_kibibytes);
    const Job job = make({seed(), medium / 2, shared_kibibytes == 64 ? 4 : 6, false, true});
    ASSERT_OK(job.run({}));
    EXPECT_TRUE(job.is_right());
  }
}
#endif

INSTANTIATE_TEST_SUITE_P(Every, Contract, testing::ValuesIn(Job::names()), [](const auto& info) { return info.param; });

}  // namespace
}  // namespace test
