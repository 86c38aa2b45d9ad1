// The table of thresholds that a device gets.
#pragma once

#include <cask/detail/abi/registry.hpp>
#include <cask/detail/tuning/thresholds.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Applies "name=value,name=value". Returns where the first bad entry starts, or null.
inline const char* override_thresholds(const char* text, Thresholds* table) {
  while (text != nullptr && *text != '\0') {
    const std::size_t name_length = std::strcspn(text, "=,");
    const ThresholdRange* found = nullptr;
    for (const ThresholdRange& range : threshold_ranges) {
      if (std::strlen(range.name) == name_length && std::strncmp(range.name, text, name_length) == 0) found = &range;
    }
    if (found == nullptr || text[name_length] != '=') return text;
    const char* const digits = text + name_length + 1;
    char* end = nullptr;
    const Index value = std::strtoll(digits, &end, 10);
    if (end == digits || (*end != ',' && *end != '\0') || value < found->least || value > found->most) return text;
    table->*found->member = value;
    text = *end == ',' ? end + 1 : end;
  }
  return nullptr;
}

/// Each copy of cask has its own, since another release may have other engines.
struct ThresholdTables {
  ThresholdTables() {
    const char* const setting = std::getenv("CASK_TUNING");
    override_thresholds(setting, &hopper);
    const char* const bad = override_thresholds(setting, &safe);
    if (bad != nullptr)
      std::strncat(bad_entry, bad, smaller(larger<std::size_t>(std::strcspn(bad, ","), 1), sizeof bad_entry - 1));
  }

  Thresholds& of(const DeviceFacts& device) { return device.architecture == 9 ? hopper : safe; }

  Thresholds hopper = hopper_thresholds(), safe = safe_thresholds();
  char bad_entry[64] = {};
};

inline ThresholdTables& threshold_tables() {
  static ThresholdTables tables;
  return tables;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
