// The pool through cask::Call, with no kernel, so that ThreadSanitizer can run these too.
#include "support/scratch.hpp"

namespace test {
namespace {

class Pool : public testing::Test {
 protected:
  void SetUp() override { empty_pool(); }
  void TearDown() override { EXPECT_OK(cask::SetPoolLimit(limit)); }

  const std::size_t limit = cask::PoolStats().limit_bytes;
  const DeviceArray<unsigned char> out = DeviceArray<unsigned char>(64);
  const Stream stream;
};

TEST_F(Pool, CallGivesScratchEvenForNoBytes) {
  std::vector<bool> given;
  const auto function = [&](void* temp, std::size_t& bytes) {
    given.push_back(temp != nullptr);
    bytes = 0;
    return cudaSuccess;
  };
  EXPECT_OK(cask::Call(function, stream));
  EXPECT_EQ(given, (std::vector<bool>{false, true}));
}

TEST_F(Pool, CallReturnsItsFunctionsErrorAndSurvivesItsException) {
  EXPECT_EQ(cask::Call([](void*, std::size_t&) { return cudaErrorNotSupported; }, stream), cudaErrorNotSupported);
  const auto throwing = [](void* temp, std::size_t&) {
    return temp == nullptr ? cudaSuccess : throw std::logic_error("own");
  };
  EXPECT_THROW(cask::Call(throwing, stream), std::logic_error);
  EXPECT_OK(pass_through_scratch(100, 1, out.get(), stream));
}

TEST_F(Pool, BulkFromAnAllocatorIsUsedBesideTheStreamsState) {
  CountingAllocator allocator;
  cask::Options options = stream.options().allocator(allocator);
  settings_of(options).allocator_for_bulk = true;
  void* kept = nullptr;
  ASSERT_OK(pass_through_scratch(100, 1, out.get(), options, &kept));
  EXPECT_EQ(allocator.allocations, 0);

  cask::detail::Invocation call("Test", options);
  const std::size_t bytes = cask::detail::largest_kept_data + 1;
  ASSERT_TRUE(call.begin({64, bytes}));
  EXPECT_GE(allocator.outstanding_bytes, bytes);
  EXPECT_NE(call.scratch().state.pointer, nullptr);
  EXPECT_NE(call.scratch().data, kept);
  EXPECT_OK(cudaMemsetAsync(call.scratch().data, 1, bytes, stream));
  EXPECT_OK(call.finish());
  stream.wait();
}

TEST_F(Pool, ACallInsideACallGetsOtherScratch) {
  const auto outer = [&](void* temp, std::size_t& bytes) {
    bytes = 100;
    if (temp == nullptr) return cudaSuccess;
    must(cudaMemsetAsync(temp, 1, bytes, stream));
    must(pass_through_scratch(100, 2, out.get() + 1, stream));
    return cudaMemcpyAsync(out.get(), temp, 1, cudaMemcpyDeviceToDevice, stream);
  };
  ASSERT_OK(cask::Call(outer, stream));
  stream.wait();
  EXPECT_EQ(out.at(0), 1);
  EXPECT_EQ(out.at(1), 2);
}

TEST_F(Pool, TrimOnAnIdleDeviceLeavesNothing) {
  ASSERT_OK(pass_through_scratch(1000, 1, out.get(), stream));
  ASSERT_OK(pass_through_scratch(40 * mebibyte, 1, out.get(), stream));
  stream.wait();
  EXPECT_GE(cask::PoolStats().reserved_bytes, 40 * mebibyte);
  ASSERT_OK(cask::TrimPool());
  EXPECT_EQ(cask::PoolStats().reserved_bytes, 0U);
}

TEST_F(Pool, TrimSparesUnfinishedCalls) {
  {
    const Gate gate(stream);
    ASSERT_OK(pass_through_scratch(5000, 9, out.get(), stream));
    ASSERT_OK(cask::TrimPool());
    EXPECT_GT(cask::PoolStats().reserved_bytes, 0U);
  }
  EXPECT_EQ(out.at(0), 9);
}

TEST_F(Pool, ALimitOfZeroKeepsNothingAndRefusesNothing) {
  ASSERT_OK(pass_through_scratch(1000, 1, out.get(), stream));
  stream.wait();
  ASSERT_OK(cask::SetPoolLimit(0));
  ASSERT_OK(pass_through_scratch(1000, 3, out.get(), stream));
  stream.wait();
  EXPECT_EQ(out.at(0), 3);
  EXPECT_EQ(cask::PoolStats().reserved_bytes, 0U);
}

TEST_F(Pool, DeadStreamsGiveTheirSlotsBack) {
  for (int i = 1; i <= 10000; ++i) {
    ASSERT_OK(pass_through_scratch(i % 100 == 0 ? 3 * mebibyte : 2000, 1, out.get(), Stream()));
    if (i % 500 == 0) must(cudaDeviceSynchronize());  // the simulator would leave all of them unfinished
  }
  EXPECT_LT(cask::PoolStats().reserved_bytes, 128 * mebibyte);
}

TEST_F(Pool, TooMuchScratchFailsCleanly) {
  EXPECT_EQ(pass_through_scratch(std::size_t{1} << 50, 1, out.get(), stream), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_OK(pass_through_scratch(100, 1, out.get(), stream));
}

TEST_F(Pool, AnotherThreadsSlowPathsLeaveAGlobalCaptureIntact) {
  const Stream other;
  const Graph graph(stream, [&] {
    on_threads(1, [&](int) {
      EXPECT_OK(pass_through_scratch(1000, 1, out.get(), other));
      EXPECT_OK(pass_through_scratch(40 * mebibyte, 1, out.get(), other));
      EXPECT_OK(cask::TrimPool());
    });
    EXPECT_OK(pass_through_scratch(100, 2, out.get() + 1, stream));
  });
  EXPECT_EQ(graph.nodes(), 2U);
}

TEST_F(Pool, ThreadsNeverShareScratchWhileOthersCaptureAndTrim) {
  on_threads(8, [&](int thread) {
    const Stream own;
    const cudaStream_t streams[] = {stream, own, cudaStreamPerThread};
    for (int round = 1; round <= 60; ++round) {
      const int byte = thread * 31 + round % 31;
      const auto run = [&](cudaStream_t on) {
        must(pass_through_scratch(round * round * 50UL, byte, out.get() + thread, on));
      };
      cudaStream_t used = streams[(round + thread) % 3];
      if (round % 7 == 0) {
        Graph(own, [&] { run(own); }, cudaStreamCaptureModeThreadLocal).launch(used);
      } else {
        run(used);
      }
      if (round % 10 == thread) must(cask::TrimPool());
      if (round % 20 == thread) must(cask::SetPoolLimit(round % 40 == thread ? 0 : limit));
      const cask::detail::RelaxedCapture relaxed;
      must(cudaStreamSynchronize(used));
      ASSERT_EQ(out.at(thread), byte);
    }
  });
}

}  // namespace
}  // namespace test
