#include "segment_top_k.cuh"

namespace bench {
namespace {

void add_rows(Grid& grid) {
  const Sweep rows = segment_top_k<float, Form::rows>(grid).against(BENCH_BATCHED_TOP_K(float, Form::rows, 256, 64));
  const Sweep logits = rows.shapes({all(vocabulary)});
  logits.parameters({50, 2048}).at({vocabulary, 32 * vocabulary, 256 * vocabulary});
  logits.parameters({50}).headline_at({32 * vocabulary});
  logits.parameters(around<int>({1024})).at({32 * vocabulary});
  logits.parameters({2048}).at({64 * vocabulary, 65 * vocabulary});  // many blocks for a row, and then one
  logits.parameters({50}).fills({Fill::masked, Fill::rising}).at({32 * vocabulary});
  rows.shapes(around_sort_thresholds()).parameters({8}).at({4 * mebi});
  rows.shapes(rows_of({2049, 3328, 3329, 8192, 8193}))
      .parameters({58})
      .at({4 * mebi});  // listed, searched, and then in large blocks
  rows.shapes({all(3000)})
      .parameters({58})
      .at({264 * 3000, 265 * 3000});  // large blocks while all rows get one at once
  rows.shapes({all(8192)}).parameters(around<int>({2048})).at({4 * mebi});  // small blocks, and then large
  rows.shapes({all(64)}).parameters({2}).at({small, 4 * mebi});

  const Sweep ragged = segment_top_k<float, Form::offsets>(grid);
  ragged.shapes({between(64, vocabulary)}).parameters({64}).at({medium, 16 * mebi});
  ragged.shapes({between(2048, 32 * kibi)}).parameters({2048}).at({medium, 64 * mebi});
  ragged.shapes({between(10, 1000)}).parameters({10}).at({kibi, small, large});
  ragged.shapes({between(500, 1500)}).parameters({100}).at({small, large});
  ragged.shapes({all(40)}).parameters({4}).at({256 * 40, 257 * 40});  // all are listed, and then warps go first
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
