// Runs kernels, each CUDA thread as a fiber, under a seeded schedule.
#pragma once

#include <functional>
#include <random>
#include <simulator.hpp>
#include <vector>

namespace simulator {

struct Grid {
  dim3 blocks, threads;
  std::size_t shared_bytes = 0;
  std::function<void()> thread;
};

/// Runs the grids side by side until all have ended. The caller holds the runtime's lock.
void run_grids(const std::vector<const Grid*>& grids);

std::mt19937_64& random_bits();

[[noreturn]] void stop(const char* why);

}  // namespace simulator
