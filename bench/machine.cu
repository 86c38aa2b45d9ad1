#include <cask/reduce.cuh>
#include <cstring>

#include "device.cuh"
#include "machine.hpp"

namespace bench {
namespace {

constexpr int threads = 256, vectors_each = 4;

__global__ void empty_kernel() {}

/// Without `Copies` it stores only what zeroed input never gives, which keeps the loads from being optimised away.
template <bool Copies>
__global__ void stream_kernel(const uint4* in, uint4* out) {
  const Index first = Index{blockIdx.x} * threads * vectors_each + threadIdx.x;
  uint4 vectors[vectors_each];
  for (int i = 0; i < vectors_each; ++i) vectors[i] = in[first + i * threads];
  for (int i = 0; i < vectors_each; ++i) {
    if (Copies || (vectors[i].x | vectors[i].y | vectors[i].z | vectors[i].w) != 0)
      out[first + i * threads] = vectors[i];
  }
}

}  // namespace

Machine measure_machine(Arena& arena, cudaStream_t stream) {
  Machine machine;
  cudaDeviceProp properties{};
  must(cudaGetDeviceProperties(&properties, 0));
  std::memcpy(machine.gpu, properties.name, sizeof machine.gpu);

  // A limit must be the best that is known, so each speed is that of the faster of two ways, on more bytes than a row.
  const std::size_t bytes = std::min<std::size_t>(4096, arena.capacity() / 3 / mebi) * mebi;
  const auto blocks = static_cast<unsigned>(bytes / (sizeof(uint4) * threads * vectors_each));
  arena.clear();
  auto *const in = arena.take<uint4>(bytes / sizeof(uint4)), *const out = arena.take<uint4>(bytes / sizeof(uint4));
  auto *const floats = reinterpret_cast<float*>(in), *const total = reinterpret_cast<float*>(out);
  must(cudaMemsetAsync(in, 0, bytes, stream));
  const std::vector<double> times =
      cold_us({[=] { must(cudaMemcpyAsync(out, in, bytes, cudaMemcpyDeviceToDevice, stream)); },
               [=] { stream_kernel<true><<<blocks, threads, 0, stream>>>(in, out); },
               [=] { stream_kernel<false><<<blocks, threads, 0, stream>>>(in, out); },
               [=] { must(cask::Sum(floats, total, bytes / sizeof(float), stream)); }},
              stream, {15, 15, 0});
  machine.empty_us = cold_us({[=] { empty_kernel<<<1, 32, 0, stream>>>(); }}, stream)[0];
  machine.copy_bytes_per_us = 2.0 * bytes / (std::min(times[0], times[1]) - machine.empty_us);
  machine.read_bytes_per_us = 1.0 * bytes / (std::min(times[2], times[3]) - machine.empty_us);
  machine.overhead_ns = cask_overhead_ns(floats, total, 1 << 16, stream);
  return machine;
}

}  // namespace bench
