#include <cask/detail/runtime/thresholds.hpp>

#include "support/job.hpp"

namespace test {
namespace {

using namespace cask::detail;

TEST(Thresholds, ASettingReplacesThoseThatItNames) {
  Thresholds table = hopper_thresholds();
  EXPECT_EQ(override_thresholds("sample_items=5000,scan_ahead_bytes=0", &table), nullptr);
  EXPECT_EQ(table.sample_items, 5000);
  EXPECT_EQ(table.scan_ahead_bytes, 0);
  EXPECT_EQ(table.read_all_items, hopper_thresholds().read_all_items);
}

TEST(Thresholds, ABadEntryIsNamed) {
  Thresholds table = hopper_thresholds();
  for (const std::string bad :
       {"sample=1", "sample_items", "sample_items=", "sample_items=1K", "sample_items=1048577"}) {
    const std::string setting = "read_all_items=0," + bad;
    EXPECT_STREQ(override_thresholds(setting.c_str(), &table), bad.c_str());
  }
}

TEST(Thresholds, EachTableIsWithinTheRanges) {
  EXPECT_EQ(std::size(threshold_ranges) * sizeof(Index), sizeof(Thresholds));
  for (const Thresholds& table : {hopper_thresholds(), safe_thresholds()}) {
    for (const ThresholdRange& range : threshold_ranges) {
      EXPECT_TRUE(table.*range.member >= range.least && table.*range.member <= range.most) << range.name;
    }
  }
}

TEST(Thresholds, CallsAreRightAtBothEndsOfEveryRange) {
  const ThresholdTables before = threshold_tables();
  for (const bool most : {false, true}) {
    for (const ThresholdRange& range : threshold_ranges) {
      threshold_tables().hopper.*range.member = threshold_tables().safe.*range.member = most ? range.most : range.least;
    }
    for (const auto& [name, maker] : Job::makers()) {
      for (const Index n :
           simulated ? std::vector<Index>{most ? 17000 : 2049} : std::vector<Index>{2049, 32768, 1 << 20}) {
        const Job job(maker, {1, n, 0});
        EXPECT_OK(job.run({}));
        EXPECT_TRUE(job.is_right()) << name;
      }
    }
  }
  threshold_tables() = before;
}

}  // namespace
}  // namespace test
