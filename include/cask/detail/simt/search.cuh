// Searches of sorted data in device memory, in few trips to it.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// A search by a whole warp for the first index in a range at which a test fails. Each round narrows the range 32
/// times. If the test is not monotonic it still ends, somewhere in the range.
struct WarpSearch {
  Index low, high;

  [[nodiscard]] CASK_DEVICE bool done() const { return low >= high; }

  template <class Test>
  [[nodiscard]] CASK_DEVICE bool probe(Test test) const {
    const Index index = low + (lane_index() + 1) * step() - 1;
    return !done() && index < high && test(index);
  }

  CASK_DEVICE void narrow(bool passed) {
    const Index stride = step();
    low += __popc(ballot(passed)) * stride;
    high = smaller(high, low + stride - 1);
  }

 private:
  [[nodiscard]] CASK_DEVICE Index step() const { return (high - low + warp_size - 1) >> 5; }
};

/// How many of the first `count` values of the rising `value(k)` are below each end of `limits`. The two searches wait
/// for memory together.
template <class Value>
CASK_DEVICE Span count_below(Index count, Span limits, Value value) {
  WarpSearch first{0, count}, second{0, count};
  while (!first.done() || !second.done()) {
    const bool first_passed = first.probe([&](Index k) { return value(k) < limits.begin; });
    const bool second_passed = second.probe([&](Index k) { return value(k) < limits.end; });
    first.narrow(first_passed);
    second.narrow(second_passed);
  }
  return {first.low, larger(first.low, second.low)};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
