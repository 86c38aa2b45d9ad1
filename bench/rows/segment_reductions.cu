#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_segmented_reduce.cuh>
#include <cuda/std/utility>

#include "pipeline.cuh"
#include "segments.cuh"

namespace bench {
namespace {

/// Gives CUB's function the segments' bounds, or their one length where the overload for that exists.
#define BENCH_BY_BOUNDS(function, ...)                                                                          \
  BENCH_CUB_ONCE(cub::DeviceSegmentedReduce::function(temp, bytes, p.in<T>(), p.out<T>(), p.segments, p.begins, \
                                                      p.ends, __VA_ARGS__))
#define BENCH_BY_LENGTH(function, ...) \
  BENCH_RECENT_CUB(                    \
      cub::DeviceSegmentedReduce::function(temp, bytes, p.in<T>(), p.out<T>(), p.segments, p.longest, __VA_ARGS__))

template <class T, Form F>
Call reduction(const std::string& name, Input items) {
  const Family family = F == Form::rows ? Family::rows : Family::segmented_reductions;
  return {family, name, {items}, {output<T>(Extent::segments)}, {}, F};
}

template <class T, Form F>
Sweep sum(Grid& grid) {
  Sweep sweep = grid.add(reduction<T, F>(named<T>("SegmentSum"), addends<T>()),
                         BENCH_CASK(cask::SegmentSum(p.in<T>(), p.out<T>(), segments_as<F>(p), p.segments, options)),
                         BENCH_BY_BOUNDS(Sum, p.stream));
  if constexpr (F == Form::rows) sweep = sweep.against(BENCH_BY_LENGTH(Sum, p.stream));
  return sweep;
}

struct BeforeLastItem {
  __host__ __device__ int operator()(int end) const { return end - 1; }
};

/// Each row without its last item.
template <class T>
Sweep sum_of_strided_rows(Grid& grid) {
  return grid.add(reduction<T, Form::rows>(named<T>("SegmentSum") + " strided", addends<T>()),
                  BENCH_CASK(cask::SegmentSum(p.in<T>(), p.out<T>(), cask::Rows(p.longest - 1).stride(p.longest),
                                              p.segments, options)),
                  BENCH_CUB_ONCE(cub::DeviceSegmentedReduce::Sum(
                      temp, bytes, p.in<T>(), p.out<T>(), p.segments, p.begins,
                      thrust::make_transform_iterator(p.ends, BeforeLastItem{}), p.stream)));
}

template <class T>
Sweep segment_least(Grid& grid) {
  return grid.add(reduction<T, Form::offsets>(named<T>("SegmentMin"), keys<T>()),
                  BENCH_CASK(cask::SegmentMin(p.in<T>(), p.out<T>(), p.offsets, p.segments, options)),
                  BENCH_BY_BOUNDS(Min, p.stream));
}

template <class T>
Sweep greatest_of_rows(Grid& grid) {
  return grid
      .add(reduction<T, Form::rows>(named<T>("SegmentMax"), keys<T>()),
           BENCH_CASK(cask::SegmentMax(p.in<T>(), p.out<T>(), cask::Rows(p.longest), p.segments, options)),
           BENCH_BY_BOUNDS(Max, p.stream))
      .against(BENCH_BY_LENGTH(Max, p.stream));
}

template <class T, class Op, Form F>
Sweep reduce(Grid& grid) {
  Sweep sweep = grid.add(
      reduction<T, F>(named<T, Op>("SegmentReduce"), addends<T>()),
      BENCH_CASK(cask::SegmentReduce(p.in<T>(), p.out<T>(), segments_as<F>(p), p.segments, Op{}, T{}, options)),
      BENCH_BY_BOUNDS(Reduce, Op{}, T{}, p.stream));
  if constexpr (F == Form::rows) sweep = sweep.against(BENCH_BY_LENGTH(Reduce, Op{}, T{}, p.stream));
  return sweep;
}

/// CUB writes each index and its value as one pair, whose type depends on the overload.
template <class T, bool Greatest, bool ByLength>
cudaError_t arg_extreme_in_pairs(void* temp, std::size_t& bytes, const Problem& p) {
  using Cub = cub::DeviceSegmentedReduce;
  using Found = std::conditional_t<ByLength, cuda::std::pair<int, T>, cub::KeyValuePair<int, T>>;
  Pipeline pipeline(temp, bytes, p);
  auto* const found = pipeline.take<Found>(p.segments);
  pipeline.run([&](void* scratch, std::size_t& size) {
    if constexpr (ByLength) {
      return Cub::ArgMax(scratch, size, p.in<T>(), found, p.segments, p.longest, p.stream);
    } else if constexpr (Greatest) {
      return Cub::ArgMax(scratch, size, p.in<T>(), found, p.segments, p.begins, p.ends, p.stream);
    } else {
      return Cub::ArgMin(scratch, size, p.in<T>(), found, p.segments, p.begins, p.ends, p.stream);
    }
  });
  T* const values = p.out<T>();
  int* const indices = p.out<int>(1);
  pipeline.convert(p.segments, [=] __device__(Index i) {
    const auto [index, value] = found[i];
    indices[i] = index;
    values[i] = value;
  });
  return pipeline.finish();
}

template <class T, Form F>
Call arg_reduction(const std::string& name) {
  Call call = reduction<T, F>(named<T>(name), keys<T>());
  call.outputs.push_back(output<int>(Extent::segments));
  return call;
}

template <class T>
Sweep segment_arg_min(Grid& grid) {
  return grid.add(arg_reduction<T, Form::offsets>("SegmentArgMin"),
                  BENCH_CASK(cask::SegmentArgMin(p.in<T>(), p.out<T>(), p.out<int>(1), p.offsets, p.segments, options)),
                  BENCH_CUB_ONCE(arg_extreme_in_pairs<T, false, false>(temp, bytes, p)));
}

template <class T>
Sweep arg_max_of_rows(Grid& grid) {
  return grid
      .add(arg_reduction<T, Form::rows>("SegmentArgMax"),
           BENCH_CASK(
               cask::SegmentArgMax(p.in<T>(), p.out<T>(), p.out<int>(1), cask::Rows(p.longest), p.segments, options)),
           BENCH_CUB_ONCE(arg_extreme_in_pairs<T, true, false>(temp, bytes, p)))
      .against(BENCH_RECENT_CUB(arg_extreme_in_pairs<T, true, true>(temp, bytes, p)));
}

void add_rows(Grid& grid) {
  const Sweep floats = sum<float, Form::offsets>(grid), ranges = sum<float, Form::ranges>(grid);
  floats.shapes(all_shapes()).at({medium, 64 * mebi});
  floats.shapes({all(131072), power_law}).headline_at({64 * mebi});
  floats.shapes({all(100)}).at({30'000});
  floats.shapes(rows_of(around<int>({48, 512, 2048}))).at({large});  // a lane, eight, a warp, and then a block
  floats.shapes(few_shapes()).at({small, medium, large, 64 * mebi});
  floats.shapes({between(500, 1500)}).with(&Row::workspace).at({medium});
  ranges.shapes(few_shapes()).at({medium, large, 64 * mebi});
  ranges.shapes({between(0, 256)}).with(&Row::shuffled).at({small, large});
  for (const Sweep& sweep : {sum<double, Form::offsets>(grid), segment_least<std::int16_t>(grid),
                             segment_arg_min<float>(grid), reduce<Struct<16>, UsersSum, Form::offsets>(grid)}) {
    sweep.shapes({between(1, 32), between(500, 1500)}).at({small, medium, 32 * mebi});
  }

  const Sweep rows = sum<float, Form::rows>(grid);
  rows.shapes(rows_of({1, 3, 16, 127, 1000, 50257})).at({small, medium, large, 64 * mebi});
  rows.shapes(rows_of({2, 8, 32, 64, 256, 4096, mebi})).at({huge});
  rows.shapes(rows_of({4096, 8192, 8193})).at({2 * mebi});
  rows.shapes(rows_of({127})).headline_at({64 * mebi});
  sum_of_strided_rows<float>(grid).shapes(rows_of({128, 4096, 50304})).at({medium, 64 * mebi});
  for (const Sweep& sweep :
       {greatest_of_rows<__half>(grid), arg_max_of_rows<float>(grid), reduce<u64, UsersMax, Form::rows>(grid)}) {
    sweep.shapes(rows_of({24, 768, 128 * kibi})).at({medium, large, 32 * mebi});
  }
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
