// A job whose result a kernel checks, so that it can run again and again without being waited for.
#pragma once

#include "check_kernel.cuh"
#include "job.hpp"

namespace test {

/// How the check is launched.
struct Check {
  bool older = false;      // built for an older architecture than the call
  bool dependent = false;  // free to start as soon as the kernel before it lets it; its stream must live on
};

class CheckedJob {
 public:
  /// The case's seed must not be 0, which stands for no failure.
  CheckedJob(Job::Maker maker, const Case& from) : job(maker, from) {
    std::vector<Region> regions;
    job.each_array([&](unsigned char* memory, const std::vector<unsigned char>& tables) {
      regions.push_back({memory, tables_.emplace_back(tables).get(), tables.size() / 3});
      blocks_ = std::max(blocks_, simulated ? 1U : std::min(static_cast<unsigned>(tables.size() >> 13), 256U));
    });
    regions_ = DeviceArray<Region>(regions);
  }

  /// Makes the call, and enqueues a kernel that sets `*failed` to the seed if it was wrong and then resets the job. A
  /// call that fails must have changed nothing.
  cudaError_t run(const cask::Options& options, Seed* failed, Check check = {}) const {
    const cudaError_t status = job.run(options);
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const unsigned threads = simulated ? 1 : 256, attributes = check.dependent ? 1 : 0;
    const cudaLaunchConfig_t config{blocks_, threads, 0, options.stream(), &overlap, attributes};
    const CheckKernel native = check_and_reset<NativeBuild>;
    must(cudaLaunchKernelEx(&config, check.older ? older_check_kernel() : native, regions_.get(),
                            static_cast<int>(tables_.size()), status == cudaSuccess, Seed{job.of.seed}, failed));
    return status;
  }

  const Job job;

 private:
  std::deque<DeviceArray<unsigned char>> tables_;
  DeviceArray<Region> regions_ = DeviceArray<Region>(0);
  unsigned blocks_ = 1;
};

}  // namespace test
