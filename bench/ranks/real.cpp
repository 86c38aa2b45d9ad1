// Whole times, over NCCL, with a rank on each GPU. Usage: cask_bench_ranks RANKS
#include "../../examples/ranks.hpp"
#include "rows.hpp"

int main(int argc, char** argv) {
  return run_ranks(argc > 1 ? std::stoi(argv[1]) : 2, [](ncclComm_t comm, int) {
    bench::time_across_ranks(comm, [] { return std::string(); });
    return 0;
  });
}
