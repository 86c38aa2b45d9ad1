// Keys of two fields. CUB sorts them through a decomposer.
#include <cuda/std/tuple>
#include <cuda/std/utility>

#include "radix_sorts.cuh"

namespace bench {
namespace {

template <class Key>
struct Fields {
  __host__ __device__ auto operator()(Key& key) const { return cuda::std::tie(key.first, key.second); }
};

/// CUB has to write the sorted keys, wanted or not.
template <class Key, bool WantsKeys>
cudaError_t sort_by_fields(void* temp, std::size_t& bytes, const Problem& p, int n) {
  Pipeline pipeline(temp, bytes, p);
  Key* const sorted = WantsKeys ? p.out<Key>(1) : pipeline.take<Key>(n);
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceRadixSort::SortPairs(scratch, size, p.in<Key>(), sorted, p.in<u32>(1), p.out<u32>(), n,
                                           Fields<Key>{}, p.stream);
  });
  return pipeline.finish();
}

template <class Key>
Sweep pairs(Grid& grid, const std::string& fields) {
  return grid.add({Family::radix_sorts,
                   "RadixSortPairs " + fields,
                   {keys<u64>(), input<u32>(Fill::index)},
                   {output<u32>(), output<u64>()}},
                  BENCH_CASK(cask::RadixSortPairs(p.in<Key>(), p.out<Key>(1), p.in<u32>(1), p.out<u32>(), n, options)),
                  BENCH_CUB_ONCE(sort_by_fields<Key, true>(temp, bytes, p, n)));
}

void add_rows(Grid& grid) {
  using Splat = cuda::std::pair<float, u32>;
  const Sizes sizes{small, medium, 16 * mebi};
  pairs<cuda::std::pair<u32, u32>>(grid, "(u32, u32)").fills({Fill::edges}).at(sizes);
  pairs<Splat>(grid, "(f32, u32)").fills({Fill::tile_and_depth}).at(sizes);
  grid.add({Family::radix_sorts, "ArgSort (f32, u32)", {keys<u64>(), given_indices}, {output<u32>()}},
           BENCH_CASK(cask::ArgSort(p.in<Splat>(), p.out<u32>(), n, options)),
           BENCH_CUB_ONCE(sort_by_fields<Splat, false>(temp, bytes, p, n)))
      .fills({Fill::tile_and_depth})
      .at(sizes);
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
