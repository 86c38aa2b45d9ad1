// Only the simulator can make a CUDA call fail.
#pragma once

#include "job.hpp"

namespace test {

/// Runs the job once for each CUDA call that it makes, with that one failing. Nothing may leak.
inline void expect_each_failure_reported(const Job& job, const Stream& stream) {
  empty_pool();
  const std::size_t allocated = simulator::allocated_bytes();
  for (int failing = 0;; ++failing) {
    const int before = simulator::counts().calls;
    simulator::fail_call(failing, cudaErrorUnknown);
    const cudaError_t status = job.run(stream);
    simulator::fail_call(-1, cudaSuccess);
    const bool struck = simulator::counts().calls - before > failing;

    EXPECT_EQ(cudaGetLastError(), cudaSuccess) << "call " << failing;
    stream.wait();
    if (status == cudaSuccess) {
      EXPECT_TRUE(job.is_right()) << "call " << failing;  // it found another way
    } else {
      EXPECT_EQ(status, cudaErrorUnknown) << "call " << failing;
    }
    job.reset();
    if (!struck) break;
  }
  ASSERT_OK(cask::TrimPool());
  EXPECT_EQ(simulator::allocated_bytes(), allocated);
}

}  // namespace test
