#include <cask/cask.hpp>
#include <cask/reduce.cuh>

#include "support/device.hpp"

namespace test {
namespace {

TEST(Compiled, OneFileMayUseBothFormsAndTheyShareErrorsAndThePool) {
  const DeviceArray<int> ones(std::vector<int>(50000, 1));
  const cask::HostResult<float> from_header;
  const cask::HostResult<Index> from_library;
  ASSERT_OK(cask::TrimPool());
  ASSERT_OK(cask::compiled::Sum(ones.get(), from_library, 50000));
  EXPECT_GT(cask::PoolStats().kept_bytes, 0U);
  ASSERT_OK(cask::Sum(ones.get(), from_header, 50000));  // only the header sums integers to a float
  EXPECT_EQ(from_library.value(), 50000);
  EXPECT_EQ(from_header.value(), 50000);
  EXPECT_REFUSED(cask::InclusiveSum(ones.get(), ones.get(), -1), "cask::InclusiveSum: n is -1");
}

}  // namespace
}  // namespace test
