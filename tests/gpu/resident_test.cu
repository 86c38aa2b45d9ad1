// Calls beside a kernel that stays on the GPU until the host releases it. Another process would delay them too, so
// these tests run alone.
#include <future>

#include "gpu/many_jobs.hpp"

namespace test {
namespace {

using std::chrono::milliseconds;

/// `flags[0]` releases the kernel, and each block sets one of the others when it has started.
__global__ void stay(volatile int* flags) {
  if (threadIdx.x == 0) {  // alone, and seldom: the flags are on the host, and launches cross the same bus
    flags[1 + blockIdx.x] = 1;
    __threadfence_system();
    while (flags[0] == 0) __nanosleep(500000);
  }
  __syncthreads();
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  must(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

class ResidentKernel {
 public:
  ResidentKernel(int blocks, int threads, int shared_bytes)
      : blocks_(blocks), threads_(threads), shared_bytes_(shared_bytes) {
    int* flags = nullptr;
    must(cudaMallocHost(&flags, (1 + blocks) * sizeof(int)));
    flags_.reset(flags);
    must(cudaFuncSetAttribute(stay, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  }

  /// Whether `work` returns while the kernel is resident. The kernel goes after `patience`, so it returns in any case.
  [[nodiscard]] bool lets_finish(milliseconds patience, const std::function<void()>& work) const {
    volatile int* const flags = flags_.get();
    for (int i = 0; i <= blocks_; ++i) flags[i] = 0;
    must(cudaDeviceSynchronize());  // on an idle GPU the blocks spread evenly
    stay<<<blocks_, threads_, shared_bytes_, stream_>>>(flags);
    must(cudaGetLastError());
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    for (int block = 0; block < blocks_;) {
      if (flags[1 + block] != 0) ++block;
      if (std::chrono::steady_clock::now() < deadline) continue;
      flags[0] = 1;
      throw std::runtime_error("the resident kernel does not fit on the GPU");
    }

    std::promise<void> finished;
    auto in_time = std::async(std::launch::async, [&, end = finished.get_future()] {
      const bool has_finished = end.wait_for(patience) == std::future_status::ready;
      flags[0] = 1;
      return has_finished;
    });
    work();
    finished.set_value();
    const bool result = in_time.get();
    stream_.wait();
    return result;
  }

  /// Whether the job ends while the kernel is resident. Either way its result must be right.
  [[nodiscard]] bool lets_finish(milliseconds patience, const std::string& name, const Job& job) const {
    const auto run = [&] {
      EXPECT_OK(job.run(for_jobs_)) << name;
      for_jobs_.wait();
    };
    run();  // CUDA waits for the device when it first loads a kernel
    job.reset();
    const bool in_time = lets_finish(patience, run);
    EXPECT_TRUE(job.is_right()) << name;
    return in_time;
  }

 private:
  int blocks_, threads_, shared_bytes_;
  std::unique_ptr<int, cudaError_t (*)(void*)> flags_{nullptr, cudaFreeHost};
  Stream stream_, for_jobs_;
};

TEST(Resident, EveryCallFinishesOnAGpuThatIsNearlyFull) {
  const ResidentKernel resident(attribute(cudaDevAttrMultiProcessorCount) - 2, 1024,
                                attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  for (const bool device_count : {false, true}) {
    for_each_job({1, 300007, 0, false, device_count}, [&](const std::string& name, const Job& job) {
      if (HasFailure()) return;  // each failure takes seconds
      EXPECT_TRUE(resident.lets_finish(milliseconds(5000), name, job)) << name;
    });
  }
}

TEST(Resident, ACaptureOnAFullGpuDoesNotWaitAndUpdatesOneFromAnIdleGpu) {
  const auto jobs = make_jobs(Job::names(), {1, 100003});
  const Stream stream;
  const auto run_all = [&] {
    for (const auto& job : jobs) EXPECT_OK(job->run(stream));
  };
  Graph idle(stream, run_all);

  constexpr int threads = 512;
  const int blocks_each = attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / threads;
  const ResidentKernel resident(blocks_each * attribute(cudaDevAttrMultiProcessorCount), threads, 0);
  cudaGraph_t busy = nullptr;
  EXPECT_TRUE(resident.lets_finish(milliseconds(5000), [&] {
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    run_all();
    must(cudaStreamEndCapture(stream, &busy));
  }));
  ASSERT_OK(idle.update(Graph(busy)));
  idle.launch(stream);
  stream.wait();
  for (const auto& job : jobs) EXPECT_TRUE(job->is_right());
}

/// The calls that the manual says need an empty multiprocessor, by parts of their jobs' names.
bool may_wait(const std::string& name) {
  // GridReduce's kernel is the test's own, with up to 1,024 threads.
  return contains_any(name,
                      {"Sort",      "TopK",       "Kth",       "Quantiles", "Sample",        "Distinct",    "Segment",
                       "Select",    "Nonzero",    "Partition", "Unique",    "RunLength",     "ReduceByKey", "Bincount",
                       "Histogram", "_large",     "Bound",     "Contains",  "BucketOffsets", "Merge",       "Scatter",
                       "Set",       "GridReduce", "Inclusive", "Exclusive", "Offsets"});
}

class ResidentWarps : public testing::TestWithParam<Index> {};

TEST_P(ResidentWarps, OnlyTheCallsThatTheManualNamesNeedAnEmptyMultiprocessor) {
  const Index n = GetParam();
  const ResidentKernel resident(attribute(cudaDevAttrMultiProcessorCount), 32, 0);
  std::string waited, needlessly_listed;
  for_each_job({1, n}, [&](const std::string& name, const Job& job) {
    const bool listed = may_wait(name);
    const bool in_time = resident.lets_finish(milliseconds(listed ? 25 : 250), name, job);
    EXPECT_TRUE(in_time || listed) << name;
    if (!in_time) waited += " " + name;
    if (in_time && listed) needlessly_listed += " " + name;
  });
  std::printf("With %s items these waited:%s\nThese may, but did not:%s\n", std::to_string(n).c_str(), waited.c_str(),
              needlessly_listed.c_str());
}

INSTANTIATE_TEST_SUITE_P(Items, ResidentWarps, testing::Values(1009, 100003, 3000017),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test
