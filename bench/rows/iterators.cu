// One call of each engine, with Thrust's iterators in place of pointers.
#include <thrust/device_vector.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cask_algorithm.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/tuple>

#include "types.cuh"

namespace bench {
namespace {

struct Triple {
  __host__ __device__ u32 operator()(u32 item) const { return 3 * item; }
};

struct Product {
  template <class Both>
  __host__ __device__ u32 operator()(const Both& both) const {
    return cuda::std::get<0>(both) * cuda::std::get<1>(both);
  }
};

struct ByFirst {
  template <class Left, class Right>
  __host__ __device__ bool operator()(const Left& a, const Right& b) const {
    return cuda::std::get<0>(a) < cuda::std::get<0>(b);
  }
};

auto zipped_inputs(const Problem& p) { return thrust::make_zip_iterator(p.in<u32>(), p.in<u32>(1)); }
auto zipped_outputs(const Problem& p) { return thrust::make_zip_iterator(p.out<u32>(), p.out<u32>(1)); }

/// CUB is fastest with the pointers inside these iterators, so that is what it gets.
struct DeviceVector {
  static constexpr const char* name = " u32, device_vector";
  static constexpr int arrays = 1;

  static auto in(const Problem& p) {
    return thrust::device_vector<u32>::const_iterator(thrust::device_pointer_cast(p.in<u32>()));
  }
  static auto out(const Problem& p) {
    return thrust::device_vector<u32>::iterator(thrust::device_pointer_cast(p.out<u32>()));
  }
  static auto cubs_in(const Problem& p) { return p.in<u32>(); }
};

struct Transformed {
  static constexpr const char* name = " u32, transform iterator";
  static constexpr int arrays = 1;

  static auto in(const Problem& p) { return thrust::make_transform_iterator(p.in<u32>(), Triple{}); }
  static auto out(const Problem& p) { return p.out<u32>(); }
  static auto cubs_in(const Problem& p) { return in(p); }
};

struct Zipped {
  static constexpr const char* name = " u32, products of a zip iterator";
  static constexpr int arrays = 2;

  static auto in(const Problem& p) { return thrust::make_transform_iterator(zipped_inputs(p), Product{}); }
  static auto out(const Problem& p) { return p.out<u32>(); }
  static auto cubs_in(const Problem& p) { return in(p); }
};

template <class Way>
Call call_with(Family family, const std::string& name, Extent written, Parameter parameter = {},
               Form form = Form::whole) {
  return {family, name + Way::name, std::vector<Input>(Way::arrays, keys<u32>()), {output<u32>(written)}, parameter,
          form};
}

template <class Way>
void add_folds(Grid& grid) {
  grid.add(call_with<Way>(Family::reductions, "Sum", Extent::one),
           BENCH_CASK(cask::Sum(Way::in(p), Way::out(p), n, options)),
           BENCH_CUB(cub::DeviceReduce::Sum(temp, bytes, Way::cubs_in(p), p.out<u32>(), n, p.stream)))
      .at({small, large, huge});
  grid.add(call_with<Way>(Family::scans, "InclusiveSum", Extent::items),
           BENCH_CASK(cask::InclusiveSum(Way::in(p), Way::out(p), n, options)),
           BENCH_CUB(cub::DeviceScan::InclusiveSum(temp, bytes, Way::cubs_in(p), p.out<u32>(), n, p.stream)))
      .at({small, large, huge});
}

template <class Way>
void add_select(Grid& grid) {
  grid.add(call_with<Way>(Family::selects, "SelectIf", Extent::kept, percent_kept),
           BENCH_CASK(cask::SelectIf(Way::in(p), Way::out(p), p.count_out, n, IsBelow{p.parameter}, options)),
           BENCH_CUB_ONCE(cub::DeviceSelect::If(temp, bytes, Way::cubs_in(p), p.out<u32>(), p.count_out, n,
                                                IsBelow{p.parameter}, p.stream)))
      .parameters({50})
      .at({small, large, huge});
}

template <class Way>
void add_segment_sum(Grid& grid) {
  grid.add(call_with<Way>(Family::segmented_reductions, "SegmentSum", Extent::segments, {}, Form::offsets),
           BENCH_CASK(cask::SegmentSum(Way::in(p), Way::out(p), p.offsets, p.segments, options)),
           BENCH_CUB_ONCE(cub::DeviceSegmentedReduce::Sum(temp, bytes, Way::cubs_in(p), p.out<u32>(), p.segments,
                                                          p.begins, p.ends, p.stream)))
      .shapes({between(500, 1500)})
      .at({medium, huge});
}

void add_rows(Grid& grid) {
  add_folds<DeviceVector>(grid);
  add_folds<Transformed>(grid);
  add_folds<Zipped>(grid);
  add_select<DeviceVector>(grid);
  add_select<Transformed>(grid);
  add_segment_sum<Zipped>(grid);
  grid.add({Family::merge_sort,
            "MergeSort u32, zip iterators",
            {keys<u32>(), input<u32>(Fill::index)},
            {output<u32>(), output<u32>()}},
           BENCH_CASK(cask::MergeSort(zipped_inputs(p), zipped_outputs(p), n, ByFirst{}, options)),
           BENCH_CUB(cub::DeviceMergeSort::StableSortKeysCopy(temp, bytes, zipped_inputs(p), zipped_outputs(p), n,
                                                              ByFirst{}, p.stream)))
      .at({small, medium, large});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
