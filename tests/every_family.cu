// One call of each engine, for the builds that are only compiled: other toolkits, architectures and options.
#include <cask_algorithm.cuh>

void call_every_family(const float* in, float* out, const int* keys, int* integers, std::int64_t n) {
  cask::ArgMax(in, out, integers, n);
  cask::TransformReduce(in, out, n, cask::Plus{}, [] __device__(float x) { return x * x; }, 0);
  cask::InclusiveSumByKey(keys, in, out, n);
  cask::SelectIf(in, out, integers, n, [] __device__(float x) { return x > 0; });
  cask::ReduceByKey(keys, in, integers, out, integers, n, cask::Plus{});
  cask::SegmentSum(in, out, keys, n);
  cask::SegmentExclusiveSum(in, out, cask::Ranges(keys, keys), n);
  cask::SegmentArgSort(in, integers, n, keys, n);
  cask::Histogram(keys, integers, n, 10, 0, 100);
#if !defined(QUICK)  // the slowest to compile
  cask::ArgSort(in, integers, n);
  cask::MergeSort(in, out, n, [] __device__(float a, float b) { return a < b; });
#endif
}
