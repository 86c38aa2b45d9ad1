#include "segment_sorts.cuh"

namespace bench {
namespace {

template <Form F>
Sweep sort_keys(Grid& grid) {
  return grid.add({Family::segmented_sorts, "SegmentSort u32", {keys<u32>()}, {output<u32>()}, {}, F},
                  BENCH_CASK(cask::SegmentSort(p.in<u32>(), p.out<u32>(), n, segments_as<F>(p), p.segments, options)),
                  with_both_sorters<SortUpwards<u32, cub::NullType>>());
}

void add_rows(Grid& grid) {
  const Sweep words = sort_keys<Form::offsets>(grid);
  words.shapes(all_shapes()).at({64 * mebi});
  words.shapes({between(0, 256)}).headline_at({64 * mebi});
  words.shapes(few_shapes()).at({kibi, small, medium});
  words.shapes({all(20)}).at({132 * 20, 133 * 20, 512 * 20, 513 * 20});  // large blocks, small ones too, and then warps
  words.shapes({all(20)}).at({8180, 8200});  // few segments, of which one might be too long for a block
  words.shapes({between(1, 91)}).at({4 * kibi, 20'000});
  words.shapes({between(500, 1500)}).fills({Fill::zipf, Fill::rising}).at({large});
  sort_keys<Form::rows>(grid).shapes(around_sort_thresholds()).at({large});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
