// Runs one row: checks cask's output against CUB's, then times them in turns.
#pragma once

#include <map>
#include <memory>

#include "row.hpp"
#include "timing.hpp"

namespace bench {

/// Device memory for one row.
class Arena {
 public:
  Memory take(std::size_t bytes) {
    void* memory = nullptr;
    must(cudaMalloc(&memory, bytes + 16));
    owned_.emplace_back(memory, cudaFree);
    return {memory};
  }

 private:
  std::vector<std::unique_ptr<void, cudaError_t (*)(void*)>> owned_;
};

struct Pair {
  double cask = 0, cub = 0;  // microseconds; 0 where it was not timed
};

struct Result {
  std::string baseline;  // the fastest CUB
  Pair burst, wait, replay;
  double cub_allocating = 0;  // query, cudaMalloc, run, cudaFree
  double moved_bytes = 0;
  std::size_t cask_scratch = 0, cub_scratch = 0;
  std::map<std::string, double> others;  // burst
};

/// Throws if a call fails or the outputs differ.
Result measure(const Row& row, const Table& table, cudaStream_t stream);

/// Bytes read and written in a microsecond by a large copy.
double copy_speed(cudaStream_t stream);

double overhead_ns(cudaStream_t stream);

/// The least power of two of items from which the GPU wins; 0 if it does not by 2^22.
struct Crossover {
  std::string call;
  Index on_device = 0, with_copies = 0;
};

std::vector<Crossover> measure_crossovers(const Table& table, cudaStream_t stream);

}  // namespace bench
