// One of the two files of a program that is built in each way that users build theirs, and run if there is a GPU. This
// one calls every engine on the types that some builds stumble over.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <cask_algorithm.cuh>
#include <complex>
#include <cub/util_type.cuh>

#include "program.cuh"

#if defined(CUB_WRAPPED_NAMESPACE)
namespace cub = CUB_WRAPPED_NAMESPACE::cub;
#endif

namespace {

struct Percent {
  __host__ __device__ int operator()(float x) const { return static_cast<int>(x * 100); }
};

struct Mixed {
  bool flag;
  float x, y;
};

__global__ void use_the_block(int* items, cask::GridResult<int> result) {
  items[threadIdx.x] = cask::BlockExclusiveSum(1);
  cask::GridReduce(result, 1);
}

void check_denormals() {
  const Shared<float> items{0, 1e-40F, 3e-40F, 2e-40F}, out(4);
  const Shared<int> integers(4), count(1);
  EXPECT(cask::ArgMax(items.data, out.data, integers.data, 4), integers[0] == 2);
  EXPECT(cask::SegmentArgMin(items.data + 1, out.data, integers.data, cask::Rows(3), 1), integers[0] == 0);
  EXPECT(cask::Nonzero(items.data, integers.data, count.data, 4), count[0] == 3);
  EXPECT(cask::Unique(items.data, out.data, count.data, 4), count[0] == 4);
  EXPECT(cask::Histogram(items.data, integers.data, 4, 2, 0.0, 3e-40), integers[0] == 2 && integers[1] == 2);
}

void check_short_floats() {
  const Shared<__half> halves{__float2half(2), __float2half(-1)};
  const Shared<__nv_bfloat16> sums(2);
  EXPECT(cask::InclusiveSum(halves.data, sums.data, 2), __bfloat162float(sums[1]) == 1);
  EXPECT(cask::Min(sums.data, halves.data, 2), __half2float(halves[0]) == 1);
}

void check_neighbours() {
  const Shared<float> items{0.25F, 0.5F, 1.75F}, total(1);
  const Shared<int> out(32);
  EXPECT(cask::InclusiveSum(items.data, thrust::make_transform_output_iterator(out.data, Percent{}), 3),
         out[0] == 25 && out[2] == 250);
  EXPECT(cask::Reduce(items.data, total.data, 2, cask::Plus{}, cub::FutureValue<float>(items.data + 2)),
         total[0] == 2.5F);
#if defined(__CUDACC_RELAXED_CONSTEXPR__)
  const Shared<std::complex<float>> complex{{1, 2}, {3, 4}};
  EXPECT(cask::InclusiveSum(complex.data, complex.data, 2), complex[1] == std::complex<float>(4, 6));
#endif
  const auto launch = [&](cask::GridResult<int> result) { use_the_block<<<1, 31>>>(out.data, result); };
  EXPECT(cask::GridReduce(out.data + 31, 1, launch), out[30] == 30 && out[31] == 31);
}

/// Functions of the other file, in every engine that runs the caller's code.
void check_callees() {
  constexpr int n = 30000;
  const Shared<int> items(n), keys(n), out(n), count(1);
  for (int i = 0; i < n; ++i) items[i] = n - i;
  const auto add = [] __device__(int a, int b) { return through_registers(a) + b; };
  EXPECT(cask::Reduce(items.data, out.data, n, add, 0), out[0] == n / 2 * (n + 1));
  EXPECT(cask::SegmentReduce(items.data, out.data, cask::Rows(2), 2, add, 0), out[1] == 2 * n - 5);
  EXPECT(cask::ReduceByKey(items.data, items.data, keys.data, out.data, count.data, n, add), count[0] == n);
  const auto less = [] __device__(int a, int b) { return through_registers(a) < b; };
  EXPECT(cask::MergeSort(items.data, out.data, n, less), out[0] == 1 && out[n - 1] == n);
}

template <class Value>
void check_sorts() {
  constexpr int n = 1100000;
  const Shared<int> keys(n), offsets{0, 5, 3000, n};
  const Shared<Value> values(n);
  for (int i = 0; i < n; ++i) keys[i] = n - 1 - i;
  values[0].x = 7;
  EXPECT(cask::RadixSortPairs(keys.data, keys.data, values.data, values.data, n), keys[5] == 5 && values[n - 1].x == 7);
  EXPECT(cask::SegmentSortPairs(keys.data, keys.data, values.data, values.data, n, offsets.data, 3, cask::descending),
         keys[0] == 4 && values[3000].x == 7);
  const Shared<int> indices(4);
#if CASK_RELOCATABLE
  const Shared<double> reals{1, 3, 2};
  EXPECT(cask::TopK(reals.data, reals.data, indices.data, 3, 2), indices[1] == 2);
#endif
  EXPECT(cask::CountingSort(keys.data, indices.data, offsets.data, n, 3), indices[0] == 4 && offsets[3] == 3);
}

}  // namespace

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return 77;
  count_many_bins();
  count_many_bins_in_the_second_file();
  check_denormals();
  check_short_floats();
  check_neighbours();
  check_callees();
  check_sorts<std::conditional_t<CASK_RELOCATABLE, Mixed, uchar3>>();  // one for each build, since sorts compile slowly
  return failures == 0 ? 0 : 1;
}
