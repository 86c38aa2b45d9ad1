#include "radix_sorts.cuh"

namespace bench {
namespace {

void add_rows(Grid& grid) {
  const Sweep wide = sort_pairs<u64>(grid);
  wide.at(small_sort_sizes());
  wide.at(large_sort_sizes());
  wide.headline_at({256 * mebi});
  add_hard_keys(wide);
  wide.parameters({45}).at({300'000, medium, large});
  wide.fills({Fill::tile_and_depth}).parameters({45}).at(real_sort_sizes());
  wide.fills({Fill::morton_codes, Fill::timestamps, Fill::edges}).at(real_sort_sizes());
  wide.fills({Fill::zipf}).at({medium, large});
  wide.at(around({550'000}));       // a sample sort, and then buckets
  wide.at({3'500'000, 3'600'000});  // one level of buckets, and then two
  sort_keys<u64>(grid).fills({Fill::uniform, Fill::morton_codes}).at(real_sort_sizes());
  wide.with(&Row::in_place).at({large});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
