// Calls that find the device's memory short. These tests take all of it, so they run alone.
#include "support/shortage.hpp"

#include <future>

#include "support/scratch.hpp"

namespace test {
namespace {

/// The smaller and the larger scratch each fit into what is left, but not both at once.
class ShortOfMemory : public testing::Test {
 protected:
  static constexpr std::size_t unit = simulated ? mebibyte / 32 : mebibyte;
  static constexpr std::size_t smaller = 600 * unit, larger = 800 * unit, left = 1200 * unit;

  void SetUp() override {
    ASSERT_OK(pass_through_scratch(smaller, 0, out.get(), stream));  // the driver sets itself up while it has room
    empty_pool();
  }

  const DeviceArray<unsigned char> out{0, 0};
  const Stream stream;
};

TEST_F(ShortOfMemory, ACallGetsTheScratchOfThoseQueuedBeforeIt) {
  const Shortage shortage(left);
  {
    Gate gate(stream);
    const auto opener = std::async(std::launch::async, [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      gate.open();
    });
    EXPECT_OK(pass_through_scratch(smaller, 1, out.get(), stream));
    EXPECT_OK(pass_through_scratch(larger, 2, out.get() + 1, stream));
    opener.wait();
  }
  EXPECT_EQ(out.read(), (std::vector<unsigned char>{1, 2}));
}

// On a GPU a mistake here would hang, where the simulator stops or counts.
#if defined(CASK_SIMULATOR)
TEST_F(ShortOfMemory, ACallGivesUpOnAStreamThatWaitsForItsThread) {
  const Shortage shortage(left);
  {
    const Gate gate(stream);
    EXPECT_OK(pass_through_scratch(smaller, 1, out.get(), stream));
    EXPECT_EQ(pass_through_scratch(larger, 2, out.get() + 1, stream), cudaErrorMemoryAllocation);
  }
  EXPECT_EQ(out.read(), (std::vector<unsigned char>{1, 0}));
}

TEST_F(ShortOfMemory, ACallThatCouldNeverFitDoesNotWait) {
  const Shortage shortage(left);
  ASSERT_OK(pass_through_scratch(smaller, 1, out.get(), stream));
  EXPECT_EQ(pass_through_scratch(4 * left, 2, out.get() + 1, stream), cudaErrorMemoryAllocation);
  EXPECT_GE(simulator::allocated_bytes(), smaller);  // the first call is still queued
  stream.wait();
}
#endif

}  // namespace
}  // namespace test
