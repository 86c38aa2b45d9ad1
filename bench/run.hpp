#pragma once

#include "results.hpp"

namespace bench {

struct Plan {
  std::vector<Row> rows;
  bool cold_only = false, crossovers = false;
};

/// Gives each row's cold ratio, or 0 if it failed. A fault on the GPU spoils a process for good, so the rows run in a
/// child, and after a fault or a hang another child goes on from the next. The caller must not have used the GPU.
std::vector<double> run(const Plan& plan, const Grid& grid, const Results& results);

}  // namespace bench
