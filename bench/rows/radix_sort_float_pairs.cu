#include "radix_sorts.cuh"

namespace bench {
namespace {

/// CUB has to write the sorted keys too.
template <class Count>
cudaError_t sort_given_indices(void* temp, std::size_t& bytes, const Problem& p, Count n) {
  Pipeline pipeline(temp, bytes, p);
  auto* const sorted = pipeline.take<float>(n);
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceRadixSort::SortPairs(scratch, size, p.in<float>(), sorted, p.in<u32>(1), p.out<u32>(), n, 0, 32,
                                           p.stream);
  });
  return pipeline.finish();
}

void add_rows(Grid& grid) {
  const Sweep floats = sort_pairs<float>(grid);
  floats.at(small_sort_sizes());
  floats.at(large_sort_sizes());

  grid.add({Family::radix_sorts, "ArgSort f32", {keys<float>(), given_indices}, {output<u32>()}},
           BENCH_CASK(cask::ArgSort(p.in<float>(), p.out<u32>(), n, options)),
           BENCH_CUB(sort_given_indices(temp, bytes, p, n)))
      .at(usual_sizes());
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
