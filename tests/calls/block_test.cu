#include <cask/block.cuh>
#include <numeric>

#include "support/folds.hpp"

namespace test {
namespace {

template <class Body>
__global__ void run_body(Body body) {
  body((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

template <class Body>
cudaError_t launch(dim3 grid, dim3 block, cudaStream_t stream, Body body) {
  const cudaLaunchConfig_t config{grid, block, 0, stream, nullptr, 0};
  return cudaLaunchKernelEx(&config, run_body<Body>, body);
}

const dim3 shapes[] = {1, 2, 31, 32, 33, 64, 96, 100, 256, 999, 1024, {5, 7}, {16, 6}, {3, 11, 9}};
constexpr int results_each = 6;

int threads_in(dim3 block) { return static_cast<int>(block.x * block.y * block.z); }

/// Every call on the heels of the one before it.
template <class T, class Op>
struct Folds {
  const T* in;
  T* out;
  T init;

  __device__ void operator()(unsigned thread) const {
    T* const own = out + std::size_t{thread} * results_each;
    const T item = in[thread];
    if constexpr (std::is_same_v<Op, cask::Plus>) {
      own[0] = cask::BlockSum(item);
      own[1] = cask::BlockInclusiveSum(item, own + 2);
      own[3] = cask::BlockExclusiveSum(item, own + 4);
      own[5] = cask::BlockSum(in[0]);
    } else {
      own[0] = cask::BlockReduce(item, Op{});
      own[1] = cask::BlockInclusiveScan(item, Op{}, own + 2);
      own[3] = cask::BlockExclusiveScan(item, Op{}, init, own + 4);
      own[5] = cask::BlockReduce(in[0], Op{});
    }
  }
};

template <class T, class Op>
void folds(Job& job) {
  using Wide = widened_t<T>;
  const dim3 block = shapes[job.of.n];
  const auto items = random_items<T>(job, threads_in(block));
  const T init = std::is_same_v<Op, cask::Plus> ? T{} : random_items<T>(job, 1)[0];
  std::vector<Wide> through{convert<Wide>(items[0])};
  Wide repeated = through[0];
  for (std::size_t i = 1; i < items.size(); ++i) {
    through.push_back(Op{}(through.back(), convert<Wide>(items[i])));
    repeated = Op{}(repeated, through[0]);
  }
  std::vector<T> expected;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Wide before = i == 0 ? convert<Wide>(init) : Op{}(convert<Wide>(init), through[i - 1]);
    for (const Wide& result : {through.back(), through[i], through.back(), before, through.back(), repeated})
      expected.push_back(convert<T>(result));
  }
  job.call = [block, body = Folds<T, Op>{job.input(items), job.output(expected), init}](const cask::Options& options) {
    return launch(1, block, options.stream(), body);
  };
}

TEST(Block, EveryCallSuitsEveryShapeOfBlockAndFollowsAnyOther) {
  const Job::Maker makers[] = {folds<int, cask::Plus>,    folds<float, cask::Plus>,
                               folds<__half, cask::Plus>, folds<std::uint8_t, cask::Plus>,
                               folds<Index, cask::Plus>,  folds<ThreeBytes, cask::Plus>,
                               folds<Affine, Compose>,    folds<float, cask::Maximum>};
  std::uint64_t seed = 0;
  for (const Job::Maker maker : makers) {
    for (Index shape = 0; shape < static_cast<Index>(std::size(shapes)); ++shape) {
      const Job job(maker, {++seed, shape, 0, shape % 2 == 0});
      ASSERT_OK(job.run({}));
      EXPECT_TRUE(job.is_right());
    }
  }
}

struct MaximumThenSum {
  int* out;

  __device__ void operator()(unsigned thread) const {
    const int largest = cask::BlockReduce(static_cast<int>(thread), cask::Maximum{});
    out[thread] = largest + cask::BlockSum(1);
  }
};

TEST(Block, CallsWithDifferentOperatorsFollowEachOther) {
  const DeviceArray<int> out(256);
  for (int round = 0; round < 12; ++round) {  // the simulator runs the warps in another order each time
    ASSERT_OK(launch(1, 256, nullptr, MaximumThenSum{out.get()}));
    EXPECT_EQ(out.read(), std::vector<int>(256, 255 + 256));
  }
}

/// Each thread folds a stretch of the items.
template <class T, class Op>
struct FoldStretches {
  const T* in;
  Index n;
  cask::GridResult<T> result;

  __device__ void operator()(unsigned thread) const {
    const Index threads = Index{blockDim.x} * blockDim.y * blockDim.z, each = n / (threads * gridDim.x) + 1;
    const Index first = (blockIdx.x * threads + thread) * each;
    T total{};
    for (Index i = first; i < first + each && i < n; ++i) total = Op{}(total, in[i]);
    cask::GridReduce(result, total, Op{});
  }
};

template <class T, class Op>
void grid_reduce(Job& job) {
  const auto items = random_items<T>(job, job.of.n);
  const T total = std::accumulate(items.begin(), items.end(), T{}, Op{});
  const dim3 block = shapes[job.random() % std::size(shapes)];
  const auto blocks = static_cast<unsigned>(1 + job.of.n / (simulated ? 2000 : 50));
  job.call = [in = job.input(items), out = job.output<T>({total}), n = job.of.n, block,
              blocks](const cask::Options& options) {
    const auto lent = [&](cask::GridResult<T> result) {
      return launch(blocks, block, options.stream(), FoldStretches<T, Op>{in, n, result});
    };
    return cask::GridReduce(out, blocks, lent, options);
  };
}

const Register jobs_of_block{
    {"GridReduce_float", grid_reduce<float, cask::Plus>},
    {"GridReduce_affine", grid_reduce<Affine, Compose>},
};

struct CountAndLast {
  cask::GridResult<int> count;
  cask::GridResult<unsigned> last;

  __device__ void operator()(unsigned thread) const {
    cask::GridReduce(count, 1);
    cask::GridReduce(last, blockIdx.x + thread, cask::Maximum{});
  }
};

TEST(GridReduce, OneKernelMayHaveTwoResults) {
  const cask::HostResult<int> count;
  const cask::HostResult<unsigned> last;
  const auto outer = [&](auto first) {
    return cask::GridReduce(last, 9, [&](auto second) { return launch(7, 40, nullptr, CountAndLast{first, second}); });
  };
  ASSERT_OK(cask::GridReduce(count, 7, outer));
  EXPECT_EQ(count.value(), 280);
  EXPECT_EQ(last.value(), 45U);
}

TEST(GridReduce, MisuseIsReportedAndWritesNothing) {
  const DeviceArray<int> out{-1};
  const auto launching = [](unsigned blocks, unsigned threads) {
    return [=](cask::GridResult<int> result) {
      launch(blocks, threads, nullptr, FoldStretches<int, cask::Plus>{nullptr, 0, result});
    };
  };
  EXPECT_REFUSED(cask::GridReduce(out.get(), 0, launching(1, 32)), "blocks is 0");
  EXPECT_NE(cask::GridReduce(out.get(), 1, launching(1, 2000)), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);

  testing::internal::CaptureStdout();
  EXPECT_OK(cask::GridReduce(out.get(), 2, launching(3, 32)));
  must(cudaDeviceSynchronize());
  EXPECT_NE(testing::internal::GetCapturedStdout().find("the grid has 3 blocks"), std::string::npos);
  EXPECT_EQ(out.at(0), -1);
}

}  // namespace
}  // namespace test
