// What may stand for a stream, and on which streams calls overlap.
#include <cask/reduce.cuh>

#if !defined(CASK_SIMULATOR) && CUDART_VERSION >= 13000
#if __has_include(<cuda/stream>)
#include <cuda/stream>
#else
#include <cuda/stream_ref>
#endif
#endif

#include "support/device.hpp"

namespace test {
namespace {

struct Converts {
  cudaStream_t stream;

  operator cudaStream_t() const { return stream; }
};

struct ConvertsUnlessConst {
  cudaStream_t stream;

  operator cudaStream_t() { return stream; }
};

struct Gets {
  cudaStream_t stream;

  [[nodiscard]] cudaStream_t get() const { return stream; }
};

class Options : public testing::Test {
 protected:
  /// A capture shows which stream the call went to.
  template <class Wrapper>
  [[nodiscard]] bool reaches_the_stream(Wrapper&& wrapper) const {
    return Graph(stream, [&] { EXPECT_OK(cask::Sum(in, total.get(), 4, std::forward<Wrapper>(wrapper))); }).nodes() ==
           1;
  }

  const DeviceArray<int> items{1, 2, 3, 4}, total{-1};
  const int* in = items.get();
  const Stream stream;
};

TEST_F(Options, AStreamMayComeInAWrapper) {
  const Converts constant{stream};
  ConvertsUnlessConst variable{stream};
  EXPECT_TRUE(reaches_the_stream(constant));
  EXPECT_TRUE(reaches_the_stream(Converts{stream}));
  EXPECT_TRUE(reaches_the_stream(variable));
  EXPECT_TRUE(reaches_the_stream(ConvertsUnlessConst{stream}));
  EXPECT_TRUE(reaches_the_stream(Gets{stream}));
#if !defined(CASK_SIMULATOR) && CUDART_VERSION >= 13000
  EXPECT_TRUE(reaches_the_stream(cuda::stream_ref(static_cast<cudaStream_t>(stream))));
#endif
}

#if defined(CASK_SIMULATOR)
TEST_F(Options, CallsOverlapOnlyOnTheLegacyStreamOrOnRequest) {
  const auto overlaps = [&](const cask::Options& options) {
    simulator::counts() = {};
    EXPECT_OK(cask::Sum(in, total.get(), 4, options));
    must(cudaDeviceSynchronize());
    return simulator::counts().dependent_launches != 0;
  };
  EXPECT_TRUE(overlaps({}));
  EXPECT_TRUE(overlaps(cudaStreamLegacy));
  EXPECT_TRUE(overlaps(stream.options().overlap()));
  EXPECT_FALSE(overlaps(stream));
  EXPECT_FALSE(overlaps(cudaStreamPerThread));  // it goes with its thread
}
#endif

}  // namespace
}  // namespace test
