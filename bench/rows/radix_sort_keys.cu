#include "radix_sorts.cuh"

namespace bench {
namespace {

void add_rows(Grid& grid) {
  const Sweep words = sort_keys<u32>(grid);
  words.at(large_sort_sizes());
  words.at({kibi, small, 700'000});
  words.at(around({4 * mebi}));   // the most for short tiles
  words.at(around({3'000'000}));  // buckets, and then radix passes
  words.headline_at({256 * mebi, 400 * mebi});
  add_hard_keys(words);
  words.device_count().at({16 * mebi});
  words.with(&Row::workspace).at({small, large});
  words.with(&Row::in_place).parameters({0, 18}).at({700'000, 16 * mebi});

  const Sweep bytes = sort_keys<u8>(grid);
  bytes.at({small, 700'000, large, huge});
  bytes.at(around({12'000'000}));  // counting passes, and then radix passes
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
