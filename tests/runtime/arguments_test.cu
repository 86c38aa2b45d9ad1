#include <cask/reduce.cuh>

#include "support/device.hpp"

namespace test {
namespace {

class Arguments : public testing::Test {
 protected:
  const DeviceArray<int> items{1, 2, 3, 4}, total{-1};
  const int* in = items.get();
  int* out = total.get();
};

TEST_F(Arguments, RefusalsNameTheCallAndTheArgument) {
  const int* null = nullptr;
  const auto* misaligned = reinterpret_cast<const int*>(reinterpret_cast<const char*>(in) + 1);
  EXPECT_REFUSED(cask::Sum(null, out, 4), "cask::Sum: in is null");
  EXPECT_REFUSED(cask::Sum(in, static_cast<int*>(nullptr), 0), "cask::Sum: out is null");
  EXPECT_REFUSED(cask::Sum(in, out, -1), "n is -1");
  EXPECT_REFUSED(cask::Sum(in, out, cask::DeviceCount(null, 4)), "n is null");
  EXPECT_REFUSED(cask::Sum(in, items.get() + 3, 4), "out overlaps in");
  EXPECT_REFUSED(cask::Sum(misaligned, out, 2), "in is not aligned");
  EXPECT_REFUSED(cask::Sum(in, out, 4, cask::Options().measure(nullptr)), "measure");
  EXPECT_EQ(total.at(0), -1);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);

  ASSERT_OK(cask::Sum(in, out, 4));
  EXPECT_EQ(total.at(0), 10);
}

TEST_F(Arguments, AnIndexTypeMustHoldTheLastIndex) {
  const DeviceArray<int> many(std::vector<int>(129, 0));
  const DeviceArray<std::int8_t> index(1);
  EXPECT_OK(cask::ArgMax(static_cast<const int*>(many.get()), out, index.get(), 128));
  EXPECT_REFUSED(cask::ArgMax(static_cast<const int*>(many.get()), out, index.get(), 129),
                 "out_index has a type that holds at most 127");
}

TEST_F(Arguments, PinnedAndManagedMemoryAreReachableButPlainHostMemoryIsNot) {
  void *pinned = nullptr, *managed = nullptr;
  must(cudaHostAlloc(&pinned, sizeof(int), 0));
  must(cudaMallocManaged(&managed, sizeof(int)));
  *static_cast<int*>(pinned) = 42;
  EXPECT_OK(cask::Sum(static_cast<const int*>(pinned), static_cast<int*>(managed), 1));
  must(cudaDeviceSynchronize());
  EXPECT_EQ(*static_cast<int*>(managed), 42);
  must(cudaFreeHost(pinned));
  must(cudaFree(managed));

  const int on_host = 5;
  if (!reads_host_memory())
    EXPECT_REFUSED(cask::Sum(&on_host, out, 1), "in points to host memory; copy it to the device");
}

TEST_F(Arguments, AStreamMayBeWrittenAsZeroOrNull) {
  EXPECT_OK(cask::Sum(in, out, 1U, 0));  // NOLINT(modernize-use-nullptr): that is the point
  EXPECT_OK(cask::Sum(in, out, std::size_t{2}, nullptr));
  EXPECT_OK(cask::Sum(in, out, short{3}, cudaStreamPerThread));
  EXPECT_EQ(total.at(0), 6);
}

TEST_F(Arguments, MeasuringReadsNoPointerAndOnlyRaises) {
  const int* null = nullptr;
  std::size_t bytes = 0;
  ASSERT_OK(cask::Sum(null, static_cast<int*>(nullptr), 1 << 30, cask::Options().measure(&bytes)));
  const std::size_t large = bytes;
  ASSERT_OK(cask::Sum(null, static_cast<int*>(nullptr), 1 << 16, cask::Options().measure(&bytes)));
  EXPECT_GT(large, 0U);
  EXPECT_EQ(bytes, large);
}

TEST_F(Arguments, LastErrorBelongsToItsThreadWhoseFirstCudaCallMayBeCasks) {
  EXPECT_REFUSED(cask::Sum(in, out, -7), "n is -7");
  on_threads(1, [&](int) {
    EXPECT_STREQ(cask::LastError(), "");
    EXPECT_OK(cask::Sum(in, out, 4));
  });
  EXPECT_EQ(total.at(0), 10);
}

TEST_F(Arguments, ARefusalLeavesACaptureIntact) {
  const Stream stream;
  const Graph graph(stream, [&] {
    EXPECT_REFUSED(cask::Sum(in, out, -1, stream), "n is -1");
    EXPECT_OK(cask::Sum(in, out, 4, stream));
  });
  EXPECT_EQ(graph.nodes(), 1U);
}

}  // namespace
}  // namespace test
