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

/// The same by galloping, in a time that grows with the distance from `low`.
template <class Integer, class Test>
CASK_DEVICE Integer first_failing_near(Integer low, Integer high, Test test) {
  Integer step = 1;
  for (; step <= high - low && test(low + step - 1); step *= 2) low += step;
  return detail::first_failing(low, smaller(low + step - 1, high), test);
}

/// A search by each group of `Lanes` for the first index in a range at which a test fails. Each round, which the whole
/// warp makes, narrows the range that many times. If the test is not monotonic it still ends, somewhere in the range.
template <int Lanes = warp_size>
struct LaneSearch {
  Index low, high;

  [[nodiscard]] CASK_DEVICE bool done() const { return low >= high; }

  template <class Test>
  [[nodiscard]] CASK_DEVICE bool probe(Test test) const {
    const Index index = low + (lane_index() % Lanes + 1) * step() - 1;
    return !done() && index < high && test(index);
  }

  CASK_DEVICE void narrow(bool passed) {
    const Index stride = step();
    low += __popc(ballot(passed) >> (lane_index() & -Lanes) << (warp_size - Lanes)) * stride;
    high = smaller(high, low + stride - 1);
  }

 private:
  [[nodiscard]] CASK_DEVICE Index step() const {
    return static_cast<Index>(static_cast<Word>(high - low + Lanes - 1) / Lanes);
  }
};

/// How many of the first `count` values of the rising `value(k)` are below each end of `limits`. The two searches wait
/// for memory together.
template <class Value>
CASK_DEVICE Span count_below(Index count, Span limits, Value value) {
  LaneSearch<> first{0, count}, second{0, count};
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
