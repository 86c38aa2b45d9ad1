// Segments of a Matrix, which CUB lacks, and sums under invariant().
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "pipeline.cuh"
#include "segments.cuh"

namespace bench {
namespace {

enum class Folding : u8 { sum, gathered_sum, mean, running_sum };

template <class T, int Width, Folding What>
cudaError_t thread_for_each_column(void* temp, std::size_t&, const Problem& p) {
  if (temp == nullptr) return cudaSuccess;
  const T* const in = p.in<T>();
  const int* const ids = p.in<int>(1);
  T* const out = p.out<T>();
  return for_each_index(Index{p.segments} * Width, p.stream, [=] __device__(Index i) {
    const Index begin = p.begins[i / Width], end = p.ends[i / Width], column = i % Width;
    float total = 0;
    for (Index row = begin; row < end; ++row) {
      total += static_cast<float>(in[(What == Folding::gathered_sum ? ids[row] : row) * Width + column]);
      if (What == Folding::running_sum) out[row * Width + column] = static_cast<T>(total);
    }
    if (What == Folding::mean && end > begin) total /= static_cast<float>(end - begin);
    if (What != Folding::running_sum) out[i] = static_cast<T>(total);
  });
}

template <class T, int Width, Folding What, Form F>
Sweep add_matrix(Grid& grid, const std::string& name, const Function& ours) {
  std::vector<Input> inputs = {addends<T>()};
  inputs[0].width = Width;
  if (What == Folding::gathered_sum) inputs.push_back(input<int>(Fill::any_index));
  const Output totals{Width * sizeof(T), What == Folding::running_sum ? Extent::items : Extent::segments};
  return grid.add({Family::matrices, named<T>(name) + ", width " + std::to_string(Width), inputs, {totals}, {}, F},
                  ours, {{"a thread for each column", thread_for_each_column<T, Width, What>}});
}

template <class T, int Width, Form F>
Sweep sums(Grid& grid) {
  return add_matrix<T, Width, Folding::sum, F>(
      grid, "SegmentSum",
      BENCH_CASK(cask::SegmentSum(cask::Matrix(p.in<T>(), Width), p.out<T>(), segments_as<F>(p), p.segments, options)));
}

/// The middle axis of arrays of 32M items.
template <class T, int Width>
void add_axis(Grid& grid) {
  const Sweep scans = add_matrix<T, Width, Folding::running_sum, Form::rows>(
      grid, "SegmentInclusiveSum",
      BENCH_CASK(cask::SegmentInclusiveSum(cask::Matrix(p.in<T>(), Width), p.out<T>(), cask::Rows(p.longest),
                                           p.segments, options)));
  for (const Sweep& sweep : {sums<T, Width, Form::rows>(grid), scans})
    sweep.shapes(rows_of({4, Width % 4 == 0 ? 5 : 16, 17, 1000, 32 * kibi})).at({32 * mebi / Width});
}

void add_features(Grid& grid) {
  const Sweep gathered = add_matrix<float, 64, Folding::gathered_sum, Form::offsets>(
      grid, "SegmentSum, gathered,",
      BENCH_CASK(cask::SegmentSum(cask::Matrix(p.in<float>(), 64).gather(p.in<int>(1)), p.out<float>(), p.offsets,
                                  p.segments, options)));
  const Sweep means = add_matrix<float, 64, Folding::mean, Form::offsets>(
      grid, "SegmentMean",
      BENCH_CASK(cask::SegmentMean(cask::Matrix(p.in<float>(), 64), p.out<float>(), p.offsets, p.segments, options)));
  for (const Sweep& sweep : {sums<float, 64, Form::offsets>(grid), gathered, means})
    sweep.shapes({all(16), power_law}).at({16 * kibi, 512 * kibi});
}

void add_invariant(Grid& grid) {
  grid.add({Family::matrices, "Sum f32, invariant", {addends<float>()}, {output<float>(Extent::one)}},
           BENCH_CASK(cask::Sum(p.in<float>(), p.out<float>(), n, cask::Options(options).invariant())),
           BENCH_CUB(cub::DeviceReduce::Sum(temp, bytes, p.in<float>(), p.out<float>(), n, p.stream)))
      .at(all_sizes());
  grid.add({Family::matrices, "InclusiveSum f32, invariant", {addends<float>()}, {output<float>()}},
           BENCH_CASK(cask::InclusiveSum(p.in<float>(), p.out<float>(), n, cask::Options(options).invariant())),
           BENCH_CUB(cub::DeviceScan::InclusiveSum(temp, bytes, p.in<float>(), p.out<float>(), n, p.stream)))
      .at(all_sizes());
  grid.add({Family::matrices,
            "SegmentSum f32, invariant",
            {addends<float>()},
            {output<float>(Extent::segments)},
            {},
            Form::offsets},
           BENCH_CASK(cask::SegmentSum(p.in<float>(), p.out<float>(), p.offsets, p.segments,
                                       cask::Options(options).invariant())),
           BENCH_CUB_ONCE(cub::DeviceSegmentedReduce::Sum(temp, bytes, p.in<float>(), p.out<float>(), p.segments,
                                                          p.begins, p.ends, p.stream)))
      .shapes(few_shapes())
      .at({medium, 64 * mebi});
}

void add_rows(Grid& grid) {
  add_features(grid);
  add_axis<float, 2>(grid);
  add_axis<float, 1000>(grid);
  add_axis<__half, 3>(grid);
  add_axis<__nv_bfloat16, 64>(grid);
  add_invariant(grid);
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
