// The median of each row, from a file that g++ or clang compiles. Link cask::compiled.
#include <cask/cask.hpp>

#include "common.hpp"

int main() {
  constexpr int rows = 3, length = 5;
  const Managed<float> table({9, 1, 5, 3, 7, 2, 2, 8, 4, 6, -1, 0, -3, 1, -2});
  const cask::HostResult<double> total;

  check(cask::SegmentSort(table.data(), table.data(), rows * length, cask::Rows(length), rows));
  check(cask::Sum(table.data(), total, rows * length));
  check(cudaDeviceSynchronize());

  const std::vector<float> medians{table[2], table[length + 2], table[2 * length + 2]};
  std::printf("Medians %g %g %g; total %g\n", medians[0], medians[1], medians[2], total.value());
  expect(medians == std::vector<float>{5, 4, -1} && total.value() == 42, "The compiled library");
}
