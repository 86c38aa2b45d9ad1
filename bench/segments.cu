// The segments of the benchmark's inputs.
#include <cask/scan.cuh>
#include <cmath>

#include "data.hpp"
#include "device.cuh"

namespace bench {
namespace {

__device__ Index length_at(Index i, const Shape& shape) {
  const u64 random = scramble(scramble(i));
  if (!shape.power_law) return shape.shortest + static_cast<Index>(random % (shape.longest - shape.shortest + 1));
  return static_cast<Index>(fmin(pow(unit_from(random), -1 / 1.1), static_cast<double>(shape.longest)));
}

}  // namespace

void make_segments(const Row& row, Arena& arena, Problem& problem) {
  cudaStream_t stream = problem.stream;
  const Index n = row.n;
  Shape shape = row.shape;
  if (shape.power_law) shape.longest = static_cast<int>(std::clamp<Index>(n / 16, 1, shape.longest));

  // More lengths are drawn than can fit, and their running sums tell how many do.
  const int drawn = static_cast<int>(shape.power_law ? n : 3 * n / (shape.shortest + shape.longest) + 64);
  auto* const sums = arena.take<Index>(drawn);
  int* const fitting = arena.take<int>(1);
  must(for_each_index(drawn, stream, [=] __device__(Index i) { sums[i] = length_at(i, shape); }));
  must(cask::InclusiveSum(sums, sums, drawn, stream));
  must(for_each_index(1, stream, [=] __device__(Index) { *fitting = count_below(sums, drawn, n + 1); }));
  const int segments = read_back(fitting, stream);

  int* const offsets = arena.take<int>(segments + 1);
  must(for_each_index(segments + 1, stream,
                      [=] __device__(Index i) { offsets[i] = i == 0 ? 0 : static_cast<int>(sums[i - 1]); }));
  problem.n = read_back(offsets + segments, stream);
  problem.segments = segments;
  problem.longest = shape.longest;
  problem.offsets = problem.begins = offsets;
  problem.ends = offsets + 1;
  if (row.call.form != Form::ranges) return;

  // A step that is prime, and larger than any number of segments, reaches each of them once.
  const Index step = row.shuffled ? 2654435761 : 1;
  int *const begins = arena.take<int>(segments), *const ends = arena.take<int>(segments);
  must(for_each_index(segments, stream, [=] __device__(Index i) {
    begins[i] = offsets[i * step % segments];
    ends[i] = offsets[i * step % segments + 1];
  }));
  problem.begins = begins;
  problem.ends = ends;
}

}  // namespace bench
