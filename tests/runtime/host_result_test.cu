#include <cask/reduce.cuh>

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

}  // namespace
}  // namespace test
