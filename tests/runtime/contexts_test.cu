// Calls in a driver's context and in a green one. These tests watch the device's free memory, so they run alone.
#include "support/contexts.hpp"

#include <cask/reduce.cuh>

#include "support/scratch.hpp"

#if CUDART_VERSION >= 12050
namespace test {
namespace {

class Contexts : public testing::TestWithParam<ContextKind> {
 protected:
  static constexpr std::size_t scratch_bytes = (simulated ? 1 : 256) * mebibyte;
  static constexpr int n = simulated ? 40000 : 1000003;

  void SetUp() override { empty_pool(); }

  static std::size_t free_bytes() {
    std::size_t available = 0, total = 0;
    must(cudaMemGetInfo(&available, &total));
    return available;
  }

  /// DeviceArray copies on the thread's default stream, which a green context does not have.
  static void copy(void* to, const void* from, std::size_t bytes, const Stream& stream) {
    must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    stream.wait();
  }

  template <class Total>
  static void sum(const std::vector<int>& items, const Total& total, const Stream& stream) {
    const DeviceArray<int> in(items.size());
    copy(in.get(), items.data(), items.size() * sizeof(int), stream);
    EXPECT_OK(cask::Sum(static_cast<const int*>(in.get()), total, items.size(), stream));
    stream.wait();
  }

  static int sum_of_ones(const Stream& stream) {
    const DeviceArray<int> total(1);
    sum(std::vector<int>(n, 1), total.get(), stream);
    int result = 0;
    copy(&result, total.get(), sizeof result, stream);
    return result;
  }

  /// Leaves `scratch_bytes` or more in the current context's pool.
  static void fill_pool() {
    const Stream stream;
    const DeviceArray<unsigned char> out(1);
    EXPECT_OK(pass_through_scratch(scratch_bytes, 7, out.get(), stream));
    EXPECT_EQ(sum_of_ones(stream), n);
    unsigned char passed = 0;
    copy(&passed, out.get(), 1, stream);
    EXPECT_EQ(passed, 7);
    EXPECT_GE(cask::PoolStats().reserved_bytes, scratch_bytes);
  }

  void fill_pool_of_a_passing_context() const {
    const OtherContext context(GetParam());
    fill_pool();
  }
};

TEST_P(Contexts, ATrimGivesBackThePoolOfADestroyedContext) {
  fill_pool_of_a_passing_context();  // the driver keeps a little after the first
  ASSERT_OK(cask::TrimPool());
  const std::size_t before = free_bytes();
  fill_pool_of_a_passing_context();
  ASSERT_OK(cask::TrimPool());
  EXPECT_GT(free_bytes() + scratch_bytes / 2, before);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_P(Contexts, PoolsOfDestroyedContextsDoNotPileUpWithoutATrim) {
  fill_pool_of_a_passing_context();
  const std::size_t after_one = free_bytes();
  for (int i = 0; i < 3; ++i) fill_pool_of_a_passing_context();
  EXPECT_GT(free_bytes() + scratch_bytes / 2, after_one);
}

TEST_P(Contexts, ATrimLeavesThePoolOfALiveContextAlone) {
  const OtherContext context(GetParam());
  fill_pool();
  const std::size_t kept = cask::PoolStats().kept_bytes;
  context.leave();
  ASSERT_OK(cask::TrimPool());
  EXPECT_EQ(cask::PoolStats().reserved_bytes, 0U);
  context.enter();
  EXPECT_GT(kept, 0U);
  EXPECT_EQ(cask::PoolStats().kept_bytes, kept);
  fill_pool();
}

TEST_P(Contexts, AHostResultMayOutliveItsContextAndBeUsedInAnother) {
  const cask::HostResult<int> total;
  {
    const OtherContext context(GetParam());
    sum({1, 1}, total, Stream());
    EXPECT_EQ(total.value(), 2);
  }
  sum({2, 2}, total, Stream());
  EXPECT_EQ(total.value(), 4);
}

INSTANTIATE_TEST_SUITE_P(Each, Contexts, testing::Values(ContextKind::ordinary, ContextKind::green),
                         [](const auto& info) { return info.param == ContextKind::green ? "green" : "ordinary"; });

class GreenContexts : public Contexts {};

TEST_F(GreenContexts, TheirStreamsTakeCallsWhileThePrimaryContextIsCurrent) {
  {
    const OtherContext context(ContextKind::green);
    const Stream stream;
    context.leave();
    EXPECT_EQ(sum_of_ones(stream), n);
  }
  ASSERT_OK(cask::TrimPool());
  EXPECT_EQ(cask::PoolStats().reserved_bytes, 0U);
  EXPECT_EQ(sum_of_ones(Stream()), n);
}

}  // namespace
}  // namespace test
#endif
