#include "radix_sorts.cuh"

namespace bench {
namespace {

void add_rows(Grid& grid) {
  const Sweep words = sort_pairs<u32>(grid);
  words
      .fills({Fill::uniform, Fill::equal, Fill::two_values, Fill::rising, Fill::falling, Fill::sparse_bits,
              Fill::beats_sampling})
      .at(small_sort_sizes());
  words.at({3001, 20'011, 500'009});
  words.at(large_sort_sizes());
  words.headline_at({8 * kibi, mebi});
  // One block, then the sample sort in its four sizes, and then buckets.
  words.at(around({512, 16 * kibi, 256 * kibi, 400'000, mebi}));
  words.at(around({4'500'000}));       // one level of buckets, and then two
  words.at({36'000'000, 39'000'000});  // from 8,192 buckets, a block first tries fewer bits
  // A sample sort, counting passes, and then radix passes.
  words.parameters({18}).at(around({256 * kibi, 24'000'000}));
  add_hard_keys(words);
  words.parameters({8, 18}).at({small, 700'000, 16 * mebi});
  words.with(&Row::in_place).parameters({0, 18}).at({700'000, 16 * mebi});
  words.device_count().at({16 * mebi});
  words.device_count(large).at({60'000});
  words.fills({Fill::zipf_ids}).parameters({25, 32}).at(real_sort_sizes());
  words.fills({Fill::cell_ids}).parameters({18, 21}).at(real_sort_sizes());
  words.fills({Fill::cell_ids}).parameters({21}).at(around({10'000'000}));  // buckets, and then radix passes
  words.device_count(256 * mebi).at({1000});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
