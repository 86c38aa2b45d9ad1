// Without a GPU the tests report themselves skipped, or fail if CASK_REQUIRE_GPU=1.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <string>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0) return RUN_ALL_TESTS();

  const char* setting = std::getenv("CASK_REQUIRE_GPU");
  const bool required = setting != nullptr && std::string(setting) == "1";
  std::puts(required ? "FAILED: there is no GPU, and CASK_REQUIRE_GPU=1" : "SKIPPED: there is no GPU");
  return required ? 1 : 77;
}
