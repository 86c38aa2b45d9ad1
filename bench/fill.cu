// The items of the benchmark's inputs.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>

#include "data.hpp"
#include "device.cuh"
#include "sampled.cuh"

namespace bench {
namespace {

constexpr int period = 4096;

/// In (0, 1), and another for each `draw`.
__device__ double unit_at(u64 i, int draw) { return unit_from(scramble(scramble(i) + draw)); }

__device__ u64 morton_code_at(Index i, Index n) {
  const u64 sphere = i * 200 / n;
  const double radius = 0.002 * exp(3 * unit_at(~sphere, 3)), height = 2 * unit_at(i, 0) - 1, turn = 2 * unit_at(i, 1);
  const double ring = sqrt(1 - height * height), direction[] = {ring * cospi(turn), height, ring * sinpi(turn)};
  u64 code = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto cell = static_cast<u64>((0.1 + 0.8 * unit_at(~sphere, axis) + radius * direction[axis]) * (1 << 21));
    for (int bit = 0; bit < 21; ++bit) code |= (cell >> bit & 1) << (3 * bit + axis);
  }
  return code;
}

/// Each splat lists the 2 by 2 tiles that it touches, of 120 by 68. Splats crowd around objects at various depths.
__device__ u64 tile_and_depth_at(Index i) {
  const u64 splat = i / 4, object = ~(scramble(splat) % 50);
  const double size = 0.05 + 0.6 * pow(unit_at(object, 0), 3);
  const auto tile_along = [&](int axis, int tiles) {
    return static_cast<u64>((unit_at(object, axis) * (1 - size) + size * unit_at(splat, axis)) * (tiles - 1)) +
           (i >> (axis - 1) & 1);
  };
  const double depth = exp(3 * unit_at(object, 3)) * (1 + size * unit_at(splat, 3));
  return (tile_along(2, 68) * 120 + tile_along(1, 120)) << 32 | __float_as_uint(static_cast<float>(depth));
}

/// One of 2^bits ids, of which the k-th commonest comes about 1/k as often as the first.
__device__ u64 zipf_id(double unit, int bits) { return scramble(static_cast<u64>(exp2(unit * bits))) >> (64 - bits); }

__device__ u64 cell_id_at(Index i, Index n, int bits) {
  const u64 cell = (static_cast<u64>(i) << bits) / n, step = u64{1} << (bits / 3 * (scramble(i) % 3));
  const u64 move = scramble(~i) % 8;
  return (move == 0 ? cell + step : move == 1 ? cell - step : cell) % (u64{1} << bits);
}

/// A key that spans 64 bits. Narrower keys are its leading bits, which keeps their order and their spread.
__device__ u64 key_at(Index i, Fill fill, Index n) {
  const u64 random = scramble(i), other = scramble(~i);
  switch (fill) {
    case Fill::equal: return scramble(42);
    case Fill::rising: return ~u64{0} / n * i;
    case Fill::falling: return ~u64{0} / n * (n - i);
    case Fill::periodic: return ~u64{0} / period * (i % period);
    case Fill::two_values: return scramble(random % 2);
    case Fill::nearly_sorted: return other % 100 == 0 ? random : ~u64{0} / n * i;
    case Fill::sparse_bits: return random & other & scramble(random) & scramble(other);
    case Fill::beats_sampling: return is_sampled(i, n) ? random % 1024 << 32 : random | u64{1024} << 32;
    case Fill::zipf: return scramble(static_cast<u64>(pow(static_cast<double>(n), unit_from(random))));
    case Fill::hot_key: return other % 10 == 0 ? random : scramble(42);
    case Fill::clusters: return scramble(other % 64) + (random >> 14);
    case Fill::copies: return scramble(random % (n / 200 + 1));
    case Fill::padded_2000: return i < n - 2000 ? random : ~u64{0};
    case Fill::padded_7000: return i < n - 7000 ? random : ~u64{0};
    case Fill::long_runs: return scramble(i / 10000);
    case Fill::timestamps: {
      constexpr u64 now = 1'800'000'000'000'000'000, month = 2'592'000'000'000'000;
      return now + (other % 2 == 0 ? random % month : scramble(other % 2000) % month + random % 1'000'000'000);
    }
    case Fill::morton_codes: return morton_code_at(i, n);
    case Fill::tile_and_depth: return tile_and_depth_at(i);
    case Fill::edges: return zipf_id(unit_from(random), 24) << 32 | zipf_id(unit_from(other), 24);
    default: return random;
  }
}

__device__ int segment_of(Index i, const Problem& p) { return count_below(p.offsets + 1, p.segments, i + 1); }

__device__ u64 integer_at(Index i, const Input& input, const Problem& p) {
  switch (input.fill) {
    case Fill::summable: return scramble(i) % 3;
    case Fill::flags: return scramble(~i) % 100 < static_cast<u64>(p.parameter) ? 1 : 0;
    case Fill::runs: {
      // Each stretch of `parameter` items has one head, at a random place.
      const u64 stretch = i / p.parameter, place = i % p.parameter;
      return stretch + (place >= scramble(stretch) % p.parameter ? 1 : 0);
    }
    case Fill::zipf_ids: return zipf_id(unit_at(i, 0), p.parameter == 0 ? 32 : p.parameter);
    case Fill::cell_ids: return cell_id_at(i, p.n, p.parameter == 0 ? 21 : p.parameter);
    case Fill::two_runs: return 3 * (i < p.n / 2 ? i : i - p.n / 2) + scramble(i) % 3;
    case Fill::any_index: return scramble(i) % p.n;
    case Fill::index: return p.segments == 0 ? i : i - p.offsets[segment_of(i, p)];
    case Fill::segment_number: return segment_of(i, p);
    default: break;
  }
  const u64 key = key_at(i, input.fill, p.n);
  if (input.encoding == Encoding::id) return __umul64hi(key, p.parameter);
  return input.item_bytes >= 8 ? key : key >> (64 - 8 * input.item_bytes);
}

__device__ double normal_at(Index i) {
  return sqrt(-2 * log(unit_from(scramble(i)))) * cospi(2 * unit_from(scramble(~i)));
}

__device__ double real_at(Index i, const Input& input, Index n) {
  switch (input.fill) {
    case Fill::summable:
      if (input.item_bytes > 2) return static_cast<double>(scramble(i) % 3) - 1;
      // CUB adds 16-bit floats as they are, and a bfloat16 counts only to 256. So about 128 items have each sign.
      return scramble(~i) % n >= 256 ? 0 : static_cast<double>(scramble(i) % 2) * 2 - 1;
    case Fill::normal: return normal_at(i);
    case Fill::lattice: return (floor(normal_at(i) * 4096) + 0.5) / 4096;
    case Fill::masked: return scramble(scramble(i)) % 10 == 0 ? normal_at(i) : -HUGE_VAL;
    default: return unit_from(key_at(i, input.fill, n));
  }
}

template <class T>
__device__ void put(void* array, Index i, T item) {
  static_cast<T*>(array)[i] = item;
}

__device__ void put_integer(void* array, Index i, int item_bytes, u64 value) {
  if (item_bytes == 1) return put(array, i, static_cast<u8>(value));
  if (item_bytes == 2) return put(array, i, static_cast<std::uint16_t>(value));
  if (item_bytes == 4) return put(array, i, static_cast<u32>(value));
  // The further words of a wide item follow from the first, so that equal keys stay equal.
  for (int word = 0, words = item_bytes / 8; word < words; ++word, value = scramble(value))
    put(array, i * words + word, value);
}

__global__ void fill_kernel(void* array, Input input, Problem p) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= p.n) return;
  if (input.encoding == Encoding::integer || input.encoding == Encoding::id)
    return put_integer(array, i, input.item_bytes, integer_at(i, input, p));
  const double value = real_at(i, input, p.n);
  if (input.item_bytes == 8) return put(array, i, value);
  if (input.item_bytes == 4) return put(array, i, static_cast<float>(value));
  if (input.encoding == Encoding::bfloat) return put(array, i, __float2bfloat16(static_cast<float>(value)));
  put(array, i, __float2half(static_cast<float>(value)));
}

}  // namespace

void fill(void* array, const Input& input, const Problem& problem) {
  fill_kernel<<<(problem.n + 255) / 256, 256, 0, problem.stream>>>(array, input, problem);
  must(cudaGetLastError());
}

}  // namespace bench
