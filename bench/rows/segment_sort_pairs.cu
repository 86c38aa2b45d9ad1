#include "pipeline.cuh"
#include "segment_sorts.cuh"

namespace bench {
namespace {

/// CUB has to write the sorted keys too.
struct SortGivenIndices {
  template <Sorter Which>
  static cudaError_t run(void* temp, std::size_t& bytes, const Problem& p) {
    Pipeline pipeline(temp, bytes, p);
    const SortArrays<u32, u32> arrays{p.in<u32>(), pipeline.take<u32>(p.n), p.in<u32>(1), p.out<u32>()};
    pipeline.run(
        [&](void* scratch, std::size_t& size) { return sort_segments<Which, false>(scratch, size, p, arrays); });
    return pipeline.finish();
  }
};

void add_rows(Grid& grid) {
  const Sweep pairs = grid.add({Family::segmented_sorts,
                                "SegmentSortPairs u32",
                                {keys<u32>(), input<u32>(Fill::index)},
                                {output<u32>(), output<u32>()},
                                {},
                                Form::offsets},
                               BENCH_CASK(cask::SegmentSortPairs(p.in<u32>(), p.out<u32>(), p.in<u32>(1), p.out<u32>(1),
                                                                 n, p.offsets, p.segments, options)),
                               with_both_sorters<SortUpwards<u32, u32>>());
  pairs.shapes(all_shapes()).at({64 * mebi});
  pairs.shapes({between(50, 100)}).at({small, medium, 16 * mebi});
  pairs.shapes(around_sort_thresholds()).at({large});

  grid.add({Family::segmented_sorts,
            "SegmentArgSort u32",
            {keys<u32>(), given_indices},
            {output<u32>()},
            {},
            Form::offsets},
           BENCH_CASK(cask::SegmentArgSort(p.in<u32>(), p.out<u32>(), n, p.offsets, p.segments, options)),
           with_both_sorters<SortGivenIndices>())
      .shapes(few_shapes())
      .at({medium});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
