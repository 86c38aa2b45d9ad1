// The other one-line calls that a user could choose: Thrust's, and those of recent releases of CUB.
#include "types.cuh"

#if BENCH_CUB_IS_RECENT
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#else
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#endif

namespace bench {
namespace {

/// These take no scratch from their caller.
void show(Grid& grid, const std::string& call, const std::string& name, void (*run)(const Problem&)) {
  Peer peer{name, [run](void* temp, std::size_t&, const Problem& p) {
              if (temp != nullptr) run(p);
              return cudaGetLastError();
            }};
  peer.is_baseline = false;
  grid.peers[key_of(call)].push_back(peer);
}

void add_peers(Grid& grid) {
#if BENCH_CUB_IS_RECENT
  show(grid, "Sum f32", "CUB in one line", [](const Problem& p) {
    static_cast<void>(
        cub::DeviceReduce::Sum(p.in<float>(), p.out<float>(), static_cast<int>(p.n), cuda::stream_ref(p.stream)));
  });
  show(grid, "ExclusiveSum u32", "CUB in one line", [](const Problem& p) {
    static_cast<void>(
        cub::DeviceScan::ExclusiveSum(p.in<u32>(), p.out<u32>(), static_cast<int>(p.n), cuda::stream_ref(p.stream)));
  });
#else
  show(grid, "Sum f32", "Thrust", [](const Problem& p) {
    static_cast<void>(thrust::reduce(thrust::cuda::par_nosync.on(p.stream), p.in<float>(), p.in<float>() + p.n));
  });
  show(grid, "ExclusiveSum u32", "Thrust", [](const Problem& p) {
    thrust::exclusive_scan(thrust::cuda::par_nosync.on(p.stream), p.in<u32>(), p.in<u32>() + p.n, p.out<u32>());
  });
  show(grid, "SelectIf u32", "Thrust", [](const Problem& p) {
    thrust::copy_if(thrust::cuda::par_nosync.on(p.stream), p.in<u32>(), p.in<u32>() + p.n, p.out<u32>(),
                    IsBelow{p.parameter});
  });
#endif
}

const Registration registration(add_peers);

}  // namespace
}  // namespace bench
