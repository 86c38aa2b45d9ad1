// One call that two files of a program both make.
#pragma once

#include <cask/histogram.cuh>

namespace test {

constexpr int many_bins = 40000;  // their kernel needs more shared memory than it may have without asking

/// Files have their own copies of a kernel, and a file launches its own once the compiler inlines the launch. Whether
/// it does depends on its version and limits; `flatten` makes sure. No other test has these types.
__attribute__((flatten)) static cudaError_t bincount_in_this_file(const unsigned* in, unsigned* counts, int n) {
  return cask::Bincount(in, counts, n, many_bins);
}

cudaError_t bincount_in_second_file(const unsigned* in, unsigned* counts, int n);

}  // namespace test
