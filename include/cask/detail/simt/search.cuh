// Searches of sorted data: by one thread, or by a warp in few trips to memory.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// One thread's search for the first index in [low, high) at which `test` fails; `high` if there is none.
template <class Integer, class Test>
CASK_DEVICE Integer first_failing(Integer low, Integer high, Test test) {
  while (low < high) {
    const Integer middle = (low + high) >> 1;
    if (test(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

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
