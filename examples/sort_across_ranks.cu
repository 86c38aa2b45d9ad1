// Sorts a table whose rows lie on four ranks. A third of the keys are equal, and still each rank keeps its number of
// rows.
#include <cask/nccl.cuh>
#include <cask/sort.cuh>
#include <numeric>
#include <random>

#include "common.hpp"
#include "ranks.hpp"

constexpr int starts[] = {0, 1500, 1500, 1900, 4000}, total = 4000;

int sort_own_part(ncclComm_t comm, int rank) {
  const Managed<int> keys(total), rows(total), sorted_keys(total), sorted_rows(total);
  std::mt19937 random(1);
  std::generate_n(keys.data(), total, [&] { return random() % 3 == 0 ? 500 : static_cast<int>(random() % 1000); });
  std::iota(rows.data(), rows.data() + total, 0);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  check(cask::RadixSortPairs(keys.data(), sorted_keys.data(), rows.data(), sorted_rows.data(), total,
                             stream));  // to check

  const int first = starts[rank], n = starts[rank + 1] - first;
  int *const own_keys = keys.data() + first, *const own_rows = rows.data() + first;
  check(cask::nccl::RadixSortPairs(comm, own_keys, own_keys, own_rows, own_rows, n, stream));
  check(cudaStreamSynchronize(stream));
  check(cudaStreamDestroy(stream));

  if (!std::equal(own_rows, own_rows + n, sorted_rows.data() + first)) return 1;
  std::printf("rank %d: %d rows, in the order of a sort on one GPU\n", rank, n);
  return 0;
}

int main() { return run_ranks(4, sort_own_part); }
