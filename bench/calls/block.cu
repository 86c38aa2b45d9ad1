#include <cask/block.cuh>

#include "../block_rounds.cuh"

namespace bench {
namespace {

template <class T, int>
struct Sum {
  __device__ T operator()(T item) const { return cask::BlockSum(item); }
};

template <class T, int>
struct ExclusiveSum {
  __device__ T operator()(T item) const { return cask::BlockExclusiveSum(item); }
};

}  // namespace

void add_cask_blocks(Table& table) { add_block_rounds<Sum, ExclusiveSum>(table, "cask", Role::cask); }

}  // namespace bench
