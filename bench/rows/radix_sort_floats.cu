#include "radix_sorts.cuh"

namespace bench {
namespace {

void add_rows(Grid& grid) {
  const Sweep floats = sort_keys<float>(grid);
  floats.at(large_sort_sizes());
  floats.fills({Fill::normal, Fill::masked}).at({small, 700'000, large});

  sort_keys<__nv_bfloat16>(grid).at({small, 700'000, large, huge});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
