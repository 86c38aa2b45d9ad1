// The benchmark's inputs, made on the device, and the comparison of its outputs.
#include <algorithm>
#include <cask/detail/sort/splitters.cuh>
#include <cask/scan.cuh>
#include <cmath>
#include <random>

#include "row.hpp"
#include "timing.hpp"

namespace bench {
namespace {

__device__ u64 hash(u64 x) {
  x = (x + 1) * 0x9e3779b97f4a7c15ULL;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
  return x ^ x >> 32;
}

__device__ double unit(u64 bits) { return static_cast<double>((bits >> 11) + 1) * 0x1p-53; }

__device__ u64 segment_of(Index i, const Problem& p) {
  const auto* offsets = static_cast<const int*>(p.offsets.address);
  int low = 0, high = p.segments;
  while (high - low > 1) (offsets[(low + high) / 2] <= i ? low : high) = (low + high) / 2;
  return low;
}

/// Whether item `i` is in one of the samples that a sort of `n` items would take with one fixed seed, or evenly spaced.
__device__ bool is_sampled(Index i, Index n) {
  for (int samples = 512; samples <= 4096 && samples <= n; samples *= 2) {
    const int stretch = static_cast<int>(((i + 1) * samples - 1) / n);
    if (i == stretch * n / samples || i == cask::detail::sample_position(stretch, samples, static_cast<int>(n), 0))
      return true;
  }
  return false;
}

__device__ u64 integer_at(Index i, Input input, const Problem& p) {
  const u64 random = hash(i), step = (~u64{0} >> (64 - 8 * input.item_bytes)) / p.n;
  switch (input.fill) {
    case Fill::index: return i;
    case Fill::flags:
    case Fill::runs: return hash(~i) % 100 < static_cast<u64>(p.parameter) ? 1 : 0;
    case Fill::segment_number: return segment_of(i, p);
    case Fill::bin: return random % p.parameter;
    case Fill::equal: return 42;
    case Fill::two_values: return hash(random % 2);
    case Fill::rising: return step * i;
    case Fill::falling: return step * (p.n - i);
    case Fill::sparse_bits: return random & hash(random) & hash(random + 1) & hash(random + 2);
    case Fill::beats_sampling: return is_sampled(i, p.n) ? random % 1024 : random | 1024;
    case Fill::zipf: return hash(static_cast<u64>(pow(static_cast<double>(p.n), unit(random))));
    case Fill::copies: return hash(random % (p.n / 200));
    case Fill::padded: return i < p.n - p.parameter ? random : ~u64{0};
    default: return random;
  }
}

__global__ void fill_kernel(void* array, Input input, Problem p) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= p.n) return;
  if (!input.floating) {
    const u64 value = integer_at(i, input, p);
    memcpy(static_cast<char*>(array) + i * input.item_bytes, &value, input.item_bytes);
    return;
  }
  const double value = input.fill == Fill::normal ? sqrt(-2 * log(unit(hash(i)))) * cospi(2 * unit(hash(~i)))
                                                  : static_cast<double>(hash(i) % 3) - 1;
  if (input.item_bytes == 4) {
    static_cast<float*>(array)[i] = static_cast<float>(value);
  } else {
    static_cast<double*>(array)[i] = value;
  }
}

__global__ void compare_kernel(const u8* a, const u8* b, std::size_t bytes, int* differs) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < bytes; i += std::size_t{gridDim.x} * blockDim.x) {
    if (a[i] != b[i]) *differs = 1;
  }
}

__global__ void empty_kernel() {}

}  // namespace

void fill(void* array, Input input, const Problem& problem) {
  fill_kernel<<<(problem.n + 255) / 256, 256, 0, problem.stream>>>(array, input, problem);
  if (input.fill == Fill::runs)
    must(cask::InclusiveSum(static_cast<u32*>(array), static_cast<u32*>(array), problem.n, problem.stream));
}

bool same_bytes(const void* a, const void* b, std::size_t bytes, cudaStream_t stream) {
  static int* const differs = [] {
    int* flag = nullptr;
    must(cudaMallocHost(&flag, sizeof(int)));
    return flag;
  }();
  *differs = 0;
  compare_kernel<<<4096, 256, 0, stream>>>(static_cast<const u8*>(a), static_cast<const u8*>(b), bytes, differs);
  must(cudaStreamSynchronize(stream));
  return *differs == 0;
}

void launch_empty_kernel(cudaStream_t stream) { empty_kernel<<<1, 32, 0, stream>>>(); }

std::vector<int> make_offsets(const Row& row) {
  std::mt19937_64 random(row.n);
  std::vector<int> offsets{0};
  while (offsets.back() < row.n) {
    double length = row.parameter;
    if (row.lengths == Lengths::uniform) length = static_cast<double>(random() % (row.parameter + 1));
    if (row.lengths == Lengths::power_law) {
      length = std::min(std::pow(1 - std::generate_canonical<double, 53>(random), -1 / 1.1),
                        static_cast<double>(row.n) / 16);
    }
    offsets.push_back(static_cast<int>(std::min(row.n, offsets.back() + static_cast<Index>(length))));
  }
  return offsets;
}

}  // namespace bench
