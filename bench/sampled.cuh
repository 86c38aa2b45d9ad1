// What an adversary of the sample sort knows of its insides.
#pragma once

#include <cask/detail/kernels/sort/block/splitters.cuh>

#include "problem.hpp"

namespace bench {

/// Whether item `i` is in one of the samples that a sort of `n` items would take with one fixed seed, or evenly spaced.
__device__ inline bool is_sampled(Index i, Index n) {
  for (int samples = 512; samples <= 4096 && samples <= n; samples *= 2) {
    const int stretch = static_cast<int>(((i + 1) * samples - 1) / n);
    if (i == stretch * n / samples || i == cask::detail::sample_position(stretch, samples, static_cast<int>(n), 0))
      return true;
  }
  return false;
}

}  // namespace bench
