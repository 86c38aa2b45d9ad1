#include <cask/sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "pipeline.cuh"
#include "types.cuh"

namespace bench {
namespace {

template <class Count>
cudaError_t sort_and_search(void* temp, std::size_t& bytes, const Problem& p, Count n) {
  Pipeline pipeline(temp, bytes, p);
  u32* const sorted = pipeline.take<u32>(n);
  int* const offsets = p.out<int>(1);
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceRadixSort::SortPairs(scratch, size, p.in<u32>(), sorted, p.in<int>(1), p.out<int>(), n, 0,
                                           bits_below(p.parameter), p.stream);
  });
  pipeline.for_each(p.parameter + 1, [=] __device__(Index bucket) {
    offsets[bucket] = count_below(sorted, static_cast<int>(n), bucket);
  });
  return pipeline.finish();
}

void add_rows(Grid& grid) {
  const Sweep sweep =
      grid.add({Family::counting_sort,
                "CountingSort i32",
                {ids<int>(), given_indices},
                {output<int>(), output<int>(Extent::bins_and_one)},
                {"{} buckets", 1, 4 * mebi}},
               BENCH_CASK(cask::CountingSort(p.in<int>(), p.out<int>(), p.out<int>(1), n, p.parameter, options)),
               BENCH_CUB(sort_and_search(temp, bytes, p, n)));
  sweep.parameters({256, 257}).at({8 * kibi, 100'003, mebi, huge});   // CUB takes one pass, and then two
  sweep.parameters(around<int>({1024, 1 << 20})).at({small, large});  // one pass, two, and then a sort
  sweep.parameters({8, 32'768, 1'000'000}).at({small, large});
  sweep.parameters({32'768}).at({huge});
  sweep.parameters({32'768}).at(around({64 * kibi}));            // a sort, and then two passes
  sweep.parameters({8, 256}).at({300, 2 * kibi, 2 * kibi + 1});  // one block, and then counting
  sweep.parameters({1025, mebi}).at({300, 8 * kibi, 8 * kibi + 1});
  sweep.parameters({64, 32'768}).fills({Fill::zipf}).at({medium});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
