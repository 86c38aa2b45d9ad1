// CUB's block primitives with their default algorithms, and the barrier that CUB needs before its storage is reused.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "../block_rounds.cuh"
#include "peers.cuh"

namespace bench {
namespace {

template <class T, int Threads>
struct Sum {
  __device__ T operator()(T item) const {
    __shared__ typename cub::BlockReduce<T, Threads>::TempStorage storage;
    item = cub::BlockReduce<T, Threads>(storage).Sum(item);
    __syncthreads();
    return item;
  }
};

template <class T, int Threads>
struct ExclusiveSum {
  __device__ T operator()(T item) const {
    __shared__ typename cub::BlockScan<T, Threads>::TempStorage storage;
    cub::BlockScan<T, Threads>(storage).ExclusiveSum(item, item);
    __syncthreads();
    return item;
  }
};

}  // namespace

void add_block_peers(Table& table) { add_block_rounds<Sum, ExclusiveSum>(table, cub_name(), Role::cub); }

}  // namespace bench
