#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_scan.cuh>

#include "segments.cuh"

#if BENCH_CUB_IS_RECENT
#include <cub/device/device_segmented_scan.cuh>
#endif

namespace bench {
namespace {

/// A scan by key is a baseline too, and is given each item's segment for nothing.
template <class T, Form F>
Call scan(const std::string& name) {
  const Input numbers = input<u32>(Fill::segment_number, Extent::none);
  return {Family::segmented_scans, named<T>(name), {addends<T>(), numbers}, {output<T>()}, {}, F};
}

struct RowOf {
  u32 length;

  __host__ __device__ u32 operator()(u32 index) const { return index / length; }
};

template <class T, class Count>
cudaError_t scan_by_computed_key(void* temp, std::size_t& bytes, const Problem& p, Count n) {
  const auto rows =
      thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), RowOf{static_cast<u32>(p.longest)});
  return cub::DeviceScan::InclusiveSumByKey(temp, bytes, rows, p.in<T>(), p.out<T>(), n, cuda::std::equal_to<>{},
                                            p.stream);
}

template <class T, Form F>
Sweep inclusive(Grid& grid) {
  Sweep sweep =
      grid.add(scan<T, F>("SegmentInclusiveSum"),
               BENCH_CASK(cask::SegmentInclusiveSum(p.in<T>(), p.out<T>(), segments_as<F>(p), p.segments, options)),
               BENCH_CUB(cub::DeviceScan::InclusiveSumByKey(temp, bytes, p.in<u32>(1), p.in<T>(), p.out<T>(), n,
                                                            cuda::std::equal_to<>{}, p.stream)))
          .against(BENCH_RECENT_CUB(cub::DeviceSegmentedScan::InclusiveSegmentedSum(
              temp, bytes, p.in<T>(), p.out<T>(), p.begins, p.ends, p.segments, p.stream)));
  if constexpr (F == Form::rows) sweep = sweep.against(BENCH_CUB(scan_by_computed_key<T>(temp, bytes, p, n)));
  return sweep;
}

template <class T>
Sweep exclusive(Grid& grid) {
  return grid
      .add(scan<T, Form::offsets>("SegmentExclusiveSum"),
           BENCH_CASK(cask::SegmentExclusiveSum(p.in<T>(), p.out<T>(), p.offsets, p.segments, options)),
           BENCH_CUB(cub::DeviceScan::ExclusiveSumByKey(temp, bytes, p.in<u32>(1), p.in<T>(), p.out<T>(), n,
                                                        cuda::std::equal_to<>{}, p.stream)))
      .against(BENCH_RECENT_CUB(cub::DeviceSegmentedScan::ExclusiveSegmentedSum(
          temp, bytes, p.in<T>(), p.out<T>(), p.begins, p.ends, p.segments, p.stream)));
}

void add_users_scans(Grid& grid) {
  grid.add(
          scan<u32, Form::offsets>("SegmentInclusiveScan, a user's max,"),
          BENCH_CASK(cask::SegmentInclusiveScan(p.in<u32>(), p.out<u32>(), p.offsets, p.segments, UsersMax{}, options)),
          BENCH_CUB(cub::DeviceScan::InclusiveScanByKey(temp, bytes, p.in<u32>(1), p.in<u32>(), p.out<u32>(),
                                                        UsersMax{}, n, cuda::std::equal_to<>{}, p.stream)))
      .against(BENCH_RECENT_CUB(cub::DeviceSegmentedScan::InclusiveSegmentedScan(
          temp, bytes, p.in<u32>(), p.out<u32>(), p.begins, p.ends, p.segments, UsersMax{}, p.stream)))
      .shapes(few_shapes())
      .at({small, 64 * mebi});
  grid.add(scan<u32, Form::offsets>("SegmentExclusiveScan, a user's max,"),
           BENCH_CASK(
               cask::SegmentExclusiveScan(p.in<u32>(), p.out<u32>(), p.offsets, p.segments, UsersMax{}, 0U, options)),
           BENCH_CUB(cub::DeviceScan::ExclusiveScanByKey(temp, bytes, p.in<u32>(1), p.in<u32>(), p.out<u32>(),
                                                         UsersMax{}, 0U, n, cuda::std::equal_to<>{}, p.stream)))
      .against(BENCH_RECENT_CUB(cub::DeviceSegmentedScan::ExclusiveSegmentedScan(
          temp, bytes, p.in<u32>(), p.out<u32>(), p.begins, p.ends, p.segments, UsersMax{}, 0U, p.stream)))
      .shapes(few_shapes())
      .at({large});
}

void add_rows(Grid& grid) {
  add_users_scans(grid);
  const Sweep floats = inclusive<float, Form::offsets>(grid), ranges = inclusive<float, Form::ranges>(grid);
  floats.shapes(all_shapes()).at({medium, 64 * mebi});
  floats.shapes({all(1024)}).headline_at({64 * mebi});
  floats.shapes(few_shapes()).at({small, large});
  floats.shapes({between(1, 32)}).at({kibi, 300'000});
  ranges.shapes(few_shapes()).at({kibi, small});
  // Warps take whole segments while they are few and light: one each, and then several.
  floats.shapes(rows_of(around<int>({3072}))).at({300'000});
  floats.shapes({all(200)}).at({800'000, 900'000});
  floats.shapes({all(4)}).at({500'000, 600'000});
  // The tiles' states are used once, and then again.
  floats.shapes({all(1024)}).at({447 * mebi, 449 * mebi});
  floats.shapes({all(1024)}).with(&Row::workspace).at({55 * mebi, 57 * mebi});
  ranges.shapes(few_shapes()).at({large});
  ranges.shapes(rows_of(around<int>({64}))).at({large});  // a lane, and then eight
  ranges.shapes({between(0, 256), all(1024)}).at({medium, 64 * mebi});
  ranges.shapes({between(0, 256)}).with(&Row::shuffled).at({large});
  inclusive<float, Form::rows>(grid).shapes(rows_of({1, 3, 16, 127, 1000, 50257})).at({medium, 64 * mebi});
  exclusive<u64>(grid).shapes({between(0, 32), between(500, 1500)}).at({small, medium, 32 * mebi});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
