// The shape of a search's blocks.
#pragma once

#include <cask/detail/simt/intrinsics.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// LowerBound, 16M needles.
struct SearchTuning {
  static constexpr int threads = with_callers_code(1024);
  static constexpr int top_bytes = 128 << 10;
  static constexpr Index most_keys_for_a_needle = 16;  // with more, building the index costs more than it saves
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
