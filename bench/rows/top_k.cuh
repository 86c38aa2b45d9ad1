// What the rows of TopK and SegmentTopK share, and CUB's top-k of segments.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "pipeline.cuh"
#include "types.cuh"

#if BENCH_CUB_IS_RECENT
// On a GPU that lacks clusters it then declines at run time.
#define CUB_DISABLE_TOPK_UNSUPPORTED_ARCH_ASSERT
#include <cub/device/device_batched_topk.cuh>
#include <cuda/iterator>
#endif

namespace bench {

template <class T>
Call top_k_call(Form form, int most_k) {
  return {form == Form::whole ? Family::top_k : Family::segment_top_k,
          named<T>(form == Form::whole ? "TopK" : "SegmentTopK"),
          {keys<T>(), given_indices},
          {output<T>(Extent::k_each), output<int>(Extent::k_each)},
          {"k = {}", 1, most_k},
          form};
}

/// Takes the first k of each segment, or of the whole, from the arrays of a full sort.
template <class T>
void keep_first_k(Pipeline& pipeline, const Problem& p, const T* sorted, const int* origins) {
  const int k = p.parameter, *const begins = p.begins;
  T* const values = p.out<T>();
  int* const indices = p.out<int>(1);
  pipeline.convert(Index{k} * std::max(p.segments, 1), [=] __device__(Index i) {
    const Index place = begins == nullptr ? i : begins[i / k] + i % k;
    values[i] = sorted[place];
    indices[i] = origins[place];
  });
}

#if BENCH_CUB_IS_RECENT

/// Segments begin at their offsets if there are any, and else `stride` items apart.
template <class T>
struct SegmentStart {
  T* array;
  Index stride;
  const int* offsets;

  __host__ __device__ T* operator()(Index i) const { return array + (offsets == nullptr ? i * stride : offsets[i]); }
};

struct SegmentLength {
  const int* offsets;

  __host__ __device__ int operator()(Index i) const { return offsets[i + 1] - offsets[i]; }
};

template <class Function>
auto for_each_segment(Function function) {
  return thrust::make_transform_iterator(thrust::counting_iterator<Index>(0), function);
}

constexpr int longest_batched = 2 * mebi;

/// CUB specialises its kernels on these bounds. It sorts the k, but may choose any of the items that tie.
template <class T, Form F, int MostLength, int MostK>
cudaError_t batched_top_k(void* temp, std::size_t& bytes, const Problem& p) {
  namespace args = cuda::args;
  namespace execution = cuda::execution;
  const int length = F == Form::whole ? static_cast<int>(p.n) : p.longest, k = p.parameter;
  if (length > MostLength || k > MostK) return does_not_apply;
  const auto run = [&](auto lengths) {
    return cub::DeviceBatchedTopK::MaxPairs(
        temp, bytes,
        for_each_segment(SegmentStart<const T>{p.in<T>(), length, F == Form::offsets ? p.offsets : nullptr}),
        for_each_segment(SegmentStart<T>{p.out<T>(), k, nullptr}),
        cuda::make_constant_iterator(thrust::counting_iterator<int>(0)),
        for_each_segment(SegmentStart<int>{p.out<int>(1), k, nullptr}), lengths,
        args::immediate{k, args::bounds<1, MostK>()}, args::immediate{Index{std::max(p.segments, 1)}},
        cuda::std::execution::env{cuda::stream_ref(p.stream), execution::require(execution::determinism::not_guaranteed,
                                                                                 execution::tie_break::unspecified,
                                                                                 execution::output_ordering::sorted)});
  };
  if constexpr (F == Form::offsets) {
    return run(args::deferred_sequence{for_each_segment(SegmentLength{p.offsets}), args::bounds<1, MostLength>(),
                                       args::bounds(1, length)});
  } else {
    return run(args::immediate{length, args::bounds<1, MostLength>()});
  }
}

#endif

}  // namespace bench

/// `batched_top_k` with these template arguments, as a baseline.
#define BENCH_BATCHED_TOP_K(...) \
  without(&Peer::keeps_ties, BENCH_RECENT_CUB(batched_top_k<__VA_ARGS__>(temp, bytes, p)))
