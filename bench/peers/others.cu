// The other one-line calls that a user could choose: Thrust's, and those of recent releases of CUB.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

#include "peers.cuh"

#if CUB_VERSION >= 300400
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_topk.cuh>
#endif

namespace bench {
namespace {

/// A call that takes no scratch from its caller.
template <void (*Call)(const Problem&)>
cudaError_t one_line(void* temp, std::size_t&, const Problem& p) {
  if (temp != nullptr) Call(p);
  return cudaGetLastError();
}

#if CUB_VERSION >= 300400

void cub_sum(const Problem& p) {
  static_cast<void>(cub::DeviceReduce::Sum(p.items.in<float>(), p.first_out.out<float>(), static_cast<int>(p.n),
                                           cuda::stream_ref(p.stream)));
}

void cub_scan(const Problem& p) {
  static_cast<void>(cub::DeviceScan::ExclusiveSum(p.items.in<u32>(), p.first_out.out<u32>(), static_cast<int>(p.n),
                                                  cuda::stream_ref(p.stream)));
}

cudaError_t unsorted_top_k(void* temp, std::size_t& bytes, const Problem& p) {
  namespace execution = cuda::execution;
  const cuda::std::execution::env environment{
      cuda::stream_ref(p.stream),
      execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted)};
  return cub::DeviceTopK::MaxPairs(temp, bytes, p.items.in<float>(), p.first_out.out<float>(), p.second.in<u32>(),
                                   p.second_out.out<u32>(), static_cast<int>(p.n), p.parameter, environment);
}

#else

void thrust_sum(const Problem& p) {
  static_cast<void>(
      thrust::reduce(thrust::cuda::par_nosync.on(p.stream), p.items.in<float>(), p.items.in<float>() + p.n));
}

void thrust_scan(const Problem& p) {
  thrust::exclusive_scan(thrust::cuda::par_nosync.on(p.stream), p.items.in<u32>(), p.items.in<u32>() + p.n,
                         p.first_out.out<u32>());
}

void thrust_select(const Problem& p) {
  thrust::copy_if(thrust::cuda::par_nosync.on(p.stream), p.items.in<u32>(), p.items.in<u32>() + p.n,
                  p.first_out.out<u32>(), IsBelow{static_cast<u32>(p.parameter)});
}

#endif

}  // namespace

void add_other_peers(Table& table) {
#if CUB_VERSION >= 300400
  table.push_back({"Sum f32", "CUB in one line", Role::other, one_line<cub_sum>});
  table.push_back({"ExclusiveSum u32", "CUB in one line", Role::other, one_line<cub_scan>});
  table.push_back({"TopK", "CUB's unsorted top-k", Role::other, unsorted_top_k});
#else
  table.push_back({"Sum f32", "Thrust", Role::other, one_line<thrust_sum>});
  table.push_back({"ExclusiveSum u32", "Thrust", Role::other, one_line<thrust_scan>});
  table.push_back({"SelectIf", "Thrust", Role::other, one_line<thrust_select>});
#endif
}

}  // namespace bench
