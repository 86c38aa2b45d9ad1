#pragma once

#include <cask/detail/runtime/thresholds.hpp>

#include "device.hpp"

namespace test {

/// Replaces thresholds for its lifetime, as CASK_TUNING would, so that few items reach an engine that is made for many.
class CASK_VISIBILITY("hidden") Tuned {
 public:
  explicit Tuned(const char* setting) {
    using namespace cask::detail;
    for (Thresholds* table : {&threshold_tables().hopper, &threshold_tables().safe})
      EXPECT_EQ(override_thresholds(setting, table), nullptr) << setting;
  }
  ~Tuned() { cask::detail::threshold_tables() = before_; }
  Tuned(const Tuned&) = delete;
  Tuned& operator=(const Tuned&) = delete;

 private:
  cask::detail::ThresholdTables before_ = cask::detail::threshold_tables();
};

}  // namespace test
