// Calls inside a kernel that does little else, so that its time is theirs and not the memory's.
#include <cask/block.cuh>
#include <cask/warp.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_reduce.cuh>

#include "types.cuh"

namespace bench {
namespace {

enum class Operation : u8 { sum, reduce, inclusive_sum, exclusive_sum, inclusive_scan, exclusive_scan };

template <Operation O>
constexpr bool reduces = O == Operation::sum || O == Operation::reduce;

struct Ours {
  template <Operation O, int Threads, class T>
  __device__ static T apply(T item) {
    if constexpr (O == Operation::sum) item = cask::BlockSum(item);
    if constexpr (O == Operation::reduce) item = cask::BlockReduce(item, UsersMax{});
    if constexpr (O == Operation::inclusive_sum) item = cask::BlockInclusiveSum(item);
    if constexpr (O == Operation::exclusive_sum) item = cask::BlockExclusiveSum(item);
    if constexpr (O == Operation::inclusive_scan) item = cask::BlockInclusiveScan(item, UsersMax{});
    if constexpr (O == Operation::exclusive_scan) item = cask::BlockExclusiveScan(item, UsersMax{}, T{});
    return item;
  }
};

struct OursWithSize {
  template <Operation O, int Threads, class T>
  __device__ static T apply(T item) {
    if constexpr (O == Operation::sum) item = cask::BlockSum<Threads>(item);
    if constexpr (O == Operation::reduce) item = cask::BlockReduce<Threads>(item, UsersMax{});
    if constexpr (O == Operation::inclusive_sum) item = cask::BlockInclusiveSum<Threads>(item);
    if constexpr (O == Operation::exclusive_sum) item = cask::BlockExclusiveSum<Threads>(item);
    if constexpr (O == Operation::inclusive_scan) item = cask::BlockInclusiveScan<Threads>(item, UsersMax{});
    if constexpr (O == Operation::exclusive_scan) item = cask::BlockExclusiveScan<Threads>(item, UsersMax{}, T{});
    return item;
  }
};

struct OursInWarp {
  template <Operation O, int, class T>
  __device__ static T apply(T item) {
    return O == Operation::sum ? cask::WarpSum(item) : cask::WarpInclusiveSum(item);
  }
};

struct CubsInWarp {
  template <Operation O, int Threads, class T>
  __device__ static T apply(T item) {
    using Warp = std::conditional_t<reduces<O>, cub::WarpReduce<T>, cub::WarpScan<T>>;
    __shared__ typename Warp::TempStorage storage[Threads / 32];
    Warp warp(storage[threadIdx.x / 32]);
    if constexpr (O == Operation::sum) item = warp.Sum(item);
    if constexpr (O == Operation::inclusive_sum) warp.InclusiveSum(item, item);
    return item;
  }
};

/// CUB needs a barrier before its storage is used again.
template <cub::BlockReduceAlgorithm HowToReduce, cub::BlockScanAlgorithm HowToScan>
struct Cubs {
  template <Operation O, int Threads, class T>
  __device__ static T apply(T item) {
    using Block = std::conditional_t<reduces<O>, cub::BlockReduce<T, Threads, HowToReduce>,
                                     cub::BlockScan<T, Threads, HowToScan>>;
    __shared__ typename Block::TempStorage storage;
    Block block(storage);
    if constexpr (O == Operation::sum) item = block.Sum(item);
    if constexpr (O == Operation::reduce) item = block.Reduce(item, UsersMax{});
    if constexpr (O == Operation::inclusive_sum) block.InclusiveSum(item, item);
    if constexpr (O == Operation::exclusive_sum) block.ExclusiveSum(item, item);
    if constexpr (O == Operation::inclusive_scan) block.InclusiveScan(item, item, UsersMax{});
    if constexpr (O == Operation::exclusive_scan) block.ExclusiveScan(item, item, T{}, UsersMax{});
    __syncthreads();
    return item;
  }
};

using ByWarps = Cubs<cub::BLOCK_REDUCE_WARP_REDUCTIONS, cub::BLOCK_SCAN_WARP_SCANS>;
using ByRaking = Cubs<cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, cub::BLOCK_SCAN_RAKING>;

/// A reduction's result counts in the first thread only, which is all that CUB gives it to.
template <class Library, Operation O, int Threads, class T>
__global__ void __launch_bounds__(Threads) rounds_kernel(const T* in, T* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  constexpr int group = std::is_same_v<Library, OursInWarp> || std::is_same_v<Library, CubsInWarp> ? 32 : Threads;
  T item = in[i], sum = 0;
  for (int round = 0; round < 64; ++round, item += 1) sum += Library::template apply<O, Threads>(item);
  if (!reduces<O> || threadIdx.x % group == 0) out[i] = sum;
}

template <class Library, Operation O, class T>
cudaError_t run_rounds(void* temp, std::size_t&, const Problem& p) {
  if (temp == nullptr) return cudaSuccess;
  const auto kernel = p.parameter == 256 ? rounds_kernel<Library, O, 256, T> : rounds_kernel<Library, O, 1024, T>;
  kernel<<<p.n / p.parameter, p.parameter, 0, p.stream>>>(p.in<T>(), p.out<T>());
  return cudaGetLastError();
}

template <class T>
void add_in_kernel(Grid& grid, const std::string& name, const Function& ours, const Peers& peers) {
  const Parameter threads{"64 times, {} threads"};
  grid.add({Family::block_calls, named<T>(name), {addends<T>()}, {output<T>()}, threads, Form::whole, 1024}, ours,
           peers)
      .parameters({256, 1024})
      .at({4 * mebi});
}

template <Operation O, class T>
void add_rounds(Grid& grid, const std::string& name) {
  const Peers peers{{peer_name("by warps"), run_rounds<ByWarps, O, T>},
                    {peer_name("by raking"), run_rounds<ByRaking, O, T>}};
  add_in_kernel<T>(grid, name, run_rounds<Ours, O, T>, peers);
  add_in_kernel<T>(grid, name + "<size>", run_rounds<OursWithSize, O, T>, peers);
}

template <Operation O, class T>
void add_warp_rounds(Grid& grid, const std::string& name) {
  add_in_kernel<T>(grid, name, run_rounds<OursInWarp, O, T>, {{peer_name("warp"), run_rounds<CubsInWarp, O, T>}});
}

enum class BlockSorter : u8 { ours, radix, merge };

template <BlockSorter Which>
__global__ void __launch_bounds__(256) sort_kernel(const uint4* in, uint4* out) {
  const uint4 given = in[blockIdx.x * 256 + threadIdx.x];
  u32 own[4] = {given.x, given.y, given.z, given.w};
  if constexpr (Which == BlockSorter::ours) cask::BlockSort<256>(own);
  if constexpr (Which == BlockSorter::radix) cub::BlockRadixSort<u32, 256, 4>().Sort(own);
  if constexpr (Which == BlockSorter::merge) cub::BlockMergeSort<u32, 256, 4>().StableSort(own, cuda::std::less<>{});
  out[blockIdx.x * 256 + threadIdx.x] = {own[0], own[1], own[2], own[3]};
}

template <BlockSorter Which>
cudaError_t sort_tiles(void* temp, std::size_t&, const Problem& p) {
  if (temp != nullptr) sort_kernel<Which><<<p.n / 1024, 256, 0, p.stream>>>(p.in<uint4>(), p.out<uint4>());
  return cudaGetLastError();
}

#if !defined(BENCH_PEERS_ONLY)

__global__ void grid_sum_kernel(const float* in, Index n, cask::GridResult<float> result) {
  float sum = 0;
#pragma unroll 8
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  cask::GridReduce(result, sum);
}

cudaError_t sum_in_own_kernel(const Problem& p, const cask::Options& options) {
  const auto blocks = static_cast<unsigned>(std::min<Index>(p.n / 2048 + 1, 1024));
  const auto launch = [&](cask::GridResult<float> result) {
    grid_sum_kernel<<<blocks, 256, 0, p.stream>>>(p.in<float>(), p.n, result);
  };
  return cask::GridReduce(p.out<float>(), blocks, launch, options);
}

#endif

void add_rows(Grid& grid) {
  add_rounds<Operation::sum, u32>(grid, "BlockSum");
  add_rounds<Operation::sum, float>(grid, "BlockSum");
  add_rounds<Operation::reduce, u64>(grid, "BlockReduce");
  add_rounds<Operation::exclusive_sum, u32>(grid, "BlockExclusiveSum");
  add_rounds<Operation::exclusive_sum, float>(grid, "BlockExclusiveSum");
  add_rounds<Operation::inclusive_sum, double>(grid, "BlockInclusiveSum");
  add_rounds<Operation::inclusive_scan, u32>(grid, "BlockInclusiveScan");
  add_rounds<Operation::exclusive_scan, u32>(grid, "BlockExclusiveScan");

  add_warp_rounds<Operation::sum, u32>(grid, "WarpSum");
  add_warp_rounds<Operation::sum, float>(grid, "WarpSum");
  add_warp_rounds<Operation::inclusive_sum, u32>(grid, "WarpInclusiveSum");
  grid.add({Family::block_calls,
            "BlockSort<256> u32, 4 a thread",
            {keys<u32>()},
            {output<u32>()},
            {},
            Form::whole,
            1024},
           sort_tiles<BlockSorter::ours>,
           {{peer_name("by digits"), sort_tiles<BlockSorter::radix>},
            {peer_name("by merging"), sort_tiles<BlockSorter::merge>}})
      .at({4 * mebi});

  grid.add({Family::block_calls, "GridReduce f32", {addends<float>()}, {output<float>(Extent::one)}},
           BENCH_CASK(sum_in_own_kernel(p, options)),
           BENCH_CUB(cub::DeviceReduce::Sum(temp, bytes, p.in<float>(), p.out<float>(), n, p.stream)))
      .at({small, medium, large});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
