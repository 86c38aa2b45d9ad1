// What the GPU can do at best, and the figures that belong to no row.
#pragma once

#include "arena.hpp"
#include "grid.hpp"

namespace bench {

struct Machine {
  char gpu[256] = {};
  double empty_us = 0;  // an empty kernel, timed as a cold call is
  double read_bytes_per_us = 0, copy_bytes_per_us = 0;
  double overhead_ns = 0;

  /// Bytes that pair up as one read and one written move at the speed of a copy, and the others at that of a read.
  [[nodiscard]] double limit_us(double read_bytes, double written_bytes) const {
    const double copied = 2 * std::min(read_bytes, written_bytes);
    return std::max(empty_us, copied / copy_bytes_per_us + (read_bytes + written_bytes - copied) / read_bytes_per_us);
  }
};

Machine measure_machine(Arena& arena, cudaStream_t stream);

/// The time in nanoseconds that a warm Sum spends in its checks and the pool.
double cask_overhead_ns(const float* in, float* out, Index n, cudaStream_t stream);

/// The least power of two of items from which the GPU wins; 0 if it does not by 2^22.
struct Crossover {
  std::string call;
  Index on_device = 0, with_copies = 0;
};

std::vector<Crossover> measure_crossovers(const Grid& grid, Arena& arena, cudaStream_t stream);

}  // namespace bench
