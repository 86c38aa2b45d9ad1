// Runs one row: checks cask's output against each baseline's, finds the fastest of them, and times the two in turns.
#pragma once

#include "arena.hpp"
#include "grid.hpp"

namespace bench {

struct Pair {
  double cask = 0, cub = 0;  // 0 where it was not measured

  [[nodiscard]] double ratio() const { return cask == 0 ? 0 : cub / cask; }
};

/// Times are in microseconds.
struct Result {
  std::string baseline;  // the fastest, cold
  Pair cold, burst, replay;
  Pair priority_wait;           // of another kernel, beside a long call
  double overlapped_burst = 0;  // cask with Options().overlap()
  double read_bytes = 0, written_bytes = 0;
  Pair scratch_bytes;
  std::map<std::string, double> others;  // burst
  std::vector<std::string> warnings;     // of baselines that failed or gave another output, while some did not
};

/// Throws if cask's call fails, or if no baseline confirms its output.
Result measure(const Row& row, const Grid& grid, bool cold_only, Arena& arena, cudaStream_t stream);

}  // namespace bench
