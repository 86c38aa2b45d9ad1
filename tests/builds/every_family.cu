// One call of each engine, for the builds that are only compiled: other toolkits, architectures and options.
#include <cask_algorithm.cuh>
#if !defined(QUICK)
#include <thrust/iterator/zip_iterator.h>
#endif

__global__ void use_the_block(int* items, cask::GridResult<float> result) {
  items[threadIdx.x] = cask::BlockExclusiveSum(items[threadIdx.x]);
  int own[2] = {cask::WarpSum<8>(items[0]), cask::BlockSum<32>(items[1])};
  cask::BlockSort<32>(own);
  cask::GridReduce(result, own[0]);
}

#if defined(CASK_DEVICE_CALLS)
__global__ void call_from_a_kernel(const float* in, float* out, const int* keys, int* count, int n,
                                   cask::Options options) {
  cask::Max(in, out, n, options);
  cask::InclusiveSumByKey(keys, in, out, n, options);
  cask::FlaggedSelect(in, keys, out, count, n, options);
  cask::SegmentSum(in, out, cask::Rows(3), n, options);
  cask::RadixSort(in, out, n, cask::descending, options);
}
#endif

void call_every_family(const float* in, float* out, const int* keys, int* integers, std::int64_t n) {
  cask::Sum(in, cask::HostResult<double>(), n);
  cask::ArgMax(in, out, integers, n);
  cask::TransformReduce(in, out, n, cask::Plus{}, [] __device__(float x) { return x * x; }, 0);
  cask::InclusiveSumByKey(keys, in, out, n);
  cask::SelectIf(in, out, integers, n, [] __device__(float x) { return x > 0; });
  cask::ReduceByKey(keys, in, integers, out, integers, n, cask::Plus{});
  cask::SegmentSum(in, out, keys, n);
  cask::SegmentExclusiveSum(in, out, cask::Ranges(keys, keys), n);
  cask::SegmentArgSort(in, integers, n, keys, n);
  cask::Histogram(keys, integers, n, 10, 0, 100);
  cask::LowerBound(in, n, in, integers, n);
  cask::SegmentIds(integers, keys, n);
  cask::SegmentMean(cask::Matrix(in, 64).gather(keys, n).weights(in), out, keys, n);
  cask::ScatterMax(in, keys, out, n, 10);
  const cudaLaunchConfig_t config{1, 32, 0, nullptr, nullptr, 0};
  cask::GridReduce(out, 1, [&](auto result) { return cudaLaunchKernelEx(&config, use_the_block, integers, result); });
#if !defined(QUICK)  // the slowest to compile
  cask::RadixSort(in, out, n);
  const auto edges = thrust::make_zip_iterator(integers, integers);
  cask::RadixSort(edges, edges, n);
  cask::SegmentQuantiles(in, out, n, keys, n, in, 3);
  cask::Sample(in, integers, cask::Rows(n), n, &n, {});
  cask::SetUnion(in, n, in, n, out, integers);
  cask::FindIf(in, integers, n, [] __device__(float x) { return x > 0; });
  cask::ScatterSum(in, keys, out, n, 10);
  cask::ScatterSum(cask::Matrix(in, 64), keys, out, n, 10);
  cask::CountingSort(keys, integers, integers, n, 10);
  cask::MergeSort(in, out, n, [] __device__(float a, float b) { return a < b; });
#endif
}
