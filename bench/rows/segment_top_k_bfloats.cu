#include "segment_top_k.cuh"

namespace bench {
namespace {

/// So few values are distinct that many tie at the k-th place.
void add_rows(Grid& grid) {
  const Sweep rows = segment_top_k<__nv_bfloat16, Form::rows>(grid);
  rows.shapes({all(vocabulary)}).parameters({50, 2048}).at({vocabulary, 32 * vocabulary, 256 * vocabulary});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
