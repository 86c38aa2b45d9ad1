#include "gpu/two_files.cuh"

#include "support/device.hpp"

namespace test {
namespace {

TEST(TwoFiles, EachMayLaunchAKernelThatNeedsMuchSharedMemory) {
  constexpr unsigned each = 25;
  std::vector<unsigned> items(each * many_bins);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = static_cast<unsigned>(i % many_bins);
  const DeviceArray<unsigned> in(items), first(many_bins), second(many_bins);
  ASSERT_OK(bincount_in_this_file(in.get(), first.get(), static_cast<int>(in.size())));
  ASSERT_OK(bincount_in_second_file(in.get(), second.get(), static_cast<int>(in.size())));
  EXPECT_TRUE(first.read() == std::vector<unsigned>(many_bins, each));
  EXPECT_TRUE(second.read() == std::vector<unsigned>(many_bins, each));
}

}  // namespace
}  // namespace test
