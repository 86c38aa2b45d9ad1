// CUDA's device-side built-ins and launch, for kernels that run as fibers on the host.
#pragma once

#include <cuda_runtime_api.h>

#include <cmath>
#include <cstring>
#include <simulator.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
#define __host__
#define __device__
#define __global__
#define __launch_bounds__(...)

inline dim3 threadIdx, blockIdx, blockDim, gridDim;  // set at each switch of fiber

using simulator::dynamic_shared_memory;
using simulator::static_shared_memory;

inline void __syncthreads() { simulator::barrier(false); }
inline int __syncthreads_count(int vote) { return simulator::barrier(vote != 0); }
inline void __syncwarp(unsigned mask) { simulator::exchange(simulator::WarpOperation::barrier, mask); }
inline void __threadfence() { simulator::pause(false); }
inline void __nanosleep(unsigned) { simulator::pause(true); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return simulator::exchange(simulator::WarpOperation::ballot, mask, vote != 0 ? 1 : 0);
}

inline unsigned __shfl_sync(unsigned mask, unsigned value, int lane) {
  return simulator::exchange(simulator::WarpOperation::shuffle, mask, value, lane);
}
inline unsigned __shfl_up_sync(unsigned mask, unsigned value, int distance) {
  const int lane = simulator::lane();
  return __shfl_sync(mask, value, lane >= distance ? lane - distance : lane);
}
inline unsigned __shfl_xor_sync(unsigned mask, unsigned value, int bits) {
  return __shfl_sync(mask, value, simulator::lane() ^ bits);
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(static_cast<unsigned>(bits)); }
inline unsigned __umulhi(unsigned a, unsigned b) {
  return static_cast<unsigned>(static_cast<unsigned long long>(a) * b >> 32);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace simulator {

/// Other threads may run before an atomic operation, never during one.
template <class T, class Update>
T atomically(T* address, Update update) {
  pause(false);
  const T old = *address;
  *address = update(old);
  return old;
}

}  // namespace simulator

template <class T>
T atomicAdd(T* address, T value) {
  return simulator::atomically(address, [=](T old) { return old + value; });
}
template <class T>
T atomicOr(T* address, T value) {
  return simulator::atomically(address, [=](T old) { return old | value; });
}
template <class T>
T atomicMax(T* address, T value) {
  return simulator::atomically(address, [=](T old) { return old < value ? value : old; });
}

template <class T>
T atomicExch(T* address, T value) {
  return simulator::atomically(address, [=](T) { return value; });
}
template <class T>
T atomicCAS(T* address, T expected, T value) {
  return simulator::atomically(address, [=](T old) { return old == expected ? value : old; });
}
inline unsigned atomicInc(unsigned* address, unsigned limit) {
  return simulator::atomically(address, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}

template <class T>
cudaError_t cudaMalloc(T** pointer, std::size_t bytes) {
  return cudaMalloc(reinterpret_cast<void**>(pointer), bytes);
}
template <class T>
cudaError_t cudaMallocManaged(T** pointer, std::size_t bytes) {
  return cudaMallocManaged(reinterpret_cast<void**>(pointer), bytes);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments... arguments) {
  return simulator::launch(*config, reinterpret_cast<const void*>(kernel), [=] { kernel(arguments...); });
}
