// Distinct, and operators that the caller declares to commute.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cask/group.cuh>
#include <cask/reduce.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>

#include "pipeline.cuh"
#include "types.cuh"

namespace bench {
namespace {

template <class Key>
struct StartsLaterRun {
  const Key* sorted;

  __host__ __device__ int operator()(int i) const { return i > 0 && sorted[i] != sorted[i - 1] ? 1 : 0; }
};

template <class Key, class Count>
cudaError_t sort_encode_and_scatter(void* temp, std::size_t& bytes, const Problem& p, Count n) {
  Pipeline pipeline(temp, bytes, p);
  Key* const sorted = pipeline.take<Key>(n);
  int *const origins = pipeline.take<int>(n), *const ranks = pipeline.take<int>(n), *const inverse = p.out<int>(1);
  const auto heads = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), StartsLaterRun<Key>{sorted});
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceRadixSort::SortPairs(scratch, size, p.in<Key>(), sorted, p.in<int>(1), origins, n, 0,
                                           8 * sizeof(Key), p.stream);
  });
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceRunLengthEncode::Encode(scratch, size, sorted, p.out<Key>(), p.out<int>(2), p.count_out, n,
                                              p.stream);
  });
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceScan::InclusiveSum(scratch, size, heads, ranks, n, p.stream);
  });
  pipeline.for_each(n, [=] __device__(Index i) { inverse[origins[i]] = ranks[i]; });
  return pipeline.finish();
}

template <class T, class Op>
Sweep commutative_reduce(Grid& grid) {
  return grid.add(
      {Family::reductions, named<T, Op>("Reduce") + ", Commutative", {addends<T>()}, {output<T>(Extent::one)}},
      BENCH_CASK(cask::Reduce(p.in<T>(), p.out<T>(), n, cask::Commutative(Op{}), T{}, options)),
      BENCH_CUB(cub::DeviceReduce::Reduce(temp, bytes, p.in<T>(), p.out<T>(), n, Op{}, T{}, p.stream)));
}

template <class Key>
Sweep distinct(Grid& grid) {
  return grid
      .add({Family::distinct,
            named<Key>("Distinct"),
            {keys<Key>(), given_indices},
            {output<Key>(Extent::kept), output<int>(), output<int>(Extent::kept)}},
           BENCH_CASK(cask::Distinct(p.in<Key>(), p.out<Key>(), p.out<int>(1), p.out<int>(2), p.count_out, n, options)),
           BENCH_CUB(sort_encode_and_scatter<Key>(temp, bytes, p, n)))
      .fills({Fill::uniform, Fill::zipf, Fill::copies});
}

void add_rows(Grid& grid) {
  const Sweep words = distinct<u32>(grid);
  words.at({kibi, small, medium, 16 * mebi, 32 * mebi});
  words.at(around({512 * kibi, 4 * mebi}));  // the inverse goes through buckets, and then a table is tried
  distinct<u64>(grid).at({small, 32 * mebi});

  commutative_reduce<u8, UsersMax>(grid).at(usual_sizes());
  commutative_reduce<Struct<16>, UsersSum>(grid).at(usual_sizes());
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
