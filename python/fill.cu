#include <cuda_runtime.h>

#include <algorithm>

#include "fill.hpp"

namespace cask::python {
namespace {

constexpr int block_threads = 256;
constexpr std::int64_t most_blocks = 1024;  // about as many as a large GPU runs at once

/// The widest store.
struct alignas(16) Vector {
  std::uint64_t low, high;
};
constexpr std::int64_t vector_bytes = sizeof(Vector);

template <class Signed>
__device__ std::int64_t read_as(const DeviceInteger& integer) {
  const Signed value = static_cast<const Signed*>(integer.array.data)[integer.index];
  if (integer.array.type.kind == detail::ItemType::signed_integer) return value;
  return static_cast<std::int64_t>(static_cast<std::make_unsigned_t<Signed>>(value));
}

__device__ std::int64_t read_within(const DeviceInteger& integer, std::int64_t limit) {
  if (integer.array.data == nullptr) return 0;
  const int bytes = integer.array.type.bytes;
  const std::int64_t value = bytes == 1   ? read_as<std::int8_t>(integer)
                             : bytes == 2 ? read_as<std::int16_t>(integer)
                             : bytes == 4 ? read_as<std::int32_t>(integer)
                                          : read_as<std::int64_t>(integer);
  return value < 0 ? 0 : value > limit ? limit : value;
}

/// The whole grid sets `bytes` bytes: aligned vectors in the middle, and single bytes before and after them.
__device__ void fill_bytes(unsigned char* start, std::int64_t bytes, unsigned char byte) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * block_threads + threadIdx.x;
  const auto to_alignment = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(start) % sizeof(Vector));
  const std::int64_t head = to_alignment < bytes ? to_alignment : bytes;
  const std::int64_t vectors = (bytes - head) / vector_bytes;
  const std::int64_t tail_start = head + vectors * vector_bytes;

  if (thread < head) start[thread] = byte;
  const std::uint64_t word = byte * 0x0101010101010101ULL;
  for (std::int64_t i = thread; i < vectors; i += std::int64_t{gridDim.x} * block_threads) {
    reinterpret_cast<Vector*>(start + head)[i] = {word, word};
  }
  if (tail_start + thread < bytes) start[tail_start + thread] = byte;
}

__global__ void fill_outside_kernel(void* out, std::int64_t items, std::int64_t item_bytes, unsigned char byte,
                                    DeviceInteger begin, DeviceInteger end) {
  auto* const start = static_cast<unsigned char*>(out);
  const std::int64_t first = read_within(begin, items), last = read_within(end, items);
  fill_bytes(start, first * item_bytes, byte);
  fill_bytes(start + last * item_bytes, (items - last) * item_bytes, byte);
}

}  // namespace

cudaError_t fill_outside(void* out, std::int64_t items, std::int64_t item_bytes, unsigned char byte,
                         const DeviceInteger& begin, const DeviceInteger& end, cudaStream_t stream) {
  const std::int64_t blocks = items * item_bytes / (block_threads * vector_bytes) + 1;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(std::min(blocks, most_blocks)));
  config.blockDim = dim3(block_threads);
  config.stream = stream;
  return detail::claim(cudaLaunchKernelEx(&config, fill_outside_kernel, out, items, item_bytes, byte, begin, end));
}

}  // namespace cask::python
