// A call never lets the user's next kernel start early, since that one may not wait.
#include <cask/scan.cuh>
#include <numeric>

#include "gpu/many_jobs.hpp"
#include "gpu/older_code.hpp"
#include "support/checked_job.cuh"

namespace test {
namespace {

TEST(NextKernel, ADependentLaunchThatNeverWaitsSeesTheWholeResultOfEveryCall) {
  const Stream stream;
  const DeviceArray<Seed> failed{0};
  for_each_job<CheckedJob>({1, 300007}, [&](const std::string& name, const CheckedJob& job) {
    const auto run_each_way = [&] {
      for (const bool overlap : {false, true}) {
        for (const bool older : {false, true}) {
          EXPECT_OK(job.run(stream.options().overlap(overlap), failed.get(), {older, /*dependent=*/true}));
        }
      }
    };
    run_each_way();  // CUDA may wait when it first loads a kernel, which it must not do behind the gate
    stream.wait();
    {
      const Gate gate(stream);  // a kernel can start early only if it is queued by then
      run_each_way();
      run_each_way();
    }
    EXPECT_EQ(failed.at(0), 0U) << name;
    failed.write({0});
  });
}

TEST(NextKernel, CubBuiltForAnOlderGpuSortsTheOutputOfAScan) {
  constexpr int n = 1 << 22;
  const DeviceArray<int> ones(std::vector<int>(n, 1)), sums(n);
  std::vector<int> expected(n);
  std::iota(expected.rbegin(), expected.rend(), 1);
  std::size_t bytes = 0;
  must(older_merge_sort(nullptr, bytes, sums.get(), n, nullptr));
  const DeviceArray<char> temp(bytes);

  const Stream own;
  for (const cask::Options& options : {cask::Options(), own.options(), own.options().overlap()}) {
    int wrong = 0;
    for (int round = 0; round < 20; ++round) {
      // The clearing is repeated so that the GPU is still busy with it when the host has enqueued the sort.
      for (int i = 0; i < 32; ++i) must(cudaMemsetAsync(sums.get(), 0, n * sizeof(int), options.stream()));
      ASSERT_OK(cask::InclusiveSum(static_cast<const int*>(ones.get()), sums.get(), n, options));
      must(older_merge_sort(temp.get(), bytes, sums.get(), n, options.stream()));
      must(cudaStreamSynchronize(options.stream()));
      wrong += sums.read() == expected ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0);
  }
}

}  // namespace
}  // namespace test
