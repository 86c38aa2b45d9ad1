// One call of each engine, for the builds that are only compiled: other toolkits, architectures and options.
#include <cask_algorithm.cuh>

__global__ void use_the_block(int* items, cask::GridResult<float> result) {
  items[threadIdx.x] = cask::BlockExclusiveSum(items[threadIdx.x]);
  cask::GridReduce(result, 1);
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
  const cudaLaunchConfig_t config{1, 32, 0, nullptr, nullptr, 0};
  cask::GridReduce(out, 1, [&](auto result) { return cudaLaunchKernelEx(&config, use_the_block, integers, result); });
#if !defined(QUICK)  // the slowest to compile
  cask::RadixSort(in, out, n);
  cask::CountingSort(keys, integers, integers, n, 10);
  cask::MergeSort(in, out, n, [] __device__(float a, float b) { return a < b; });
#endif
}
