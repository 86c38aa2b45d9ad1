#include <cask/sort.cuh>
#include <cub/device/device_merge_sort.cuh>

#include "types.cuh"

namespace bench {
namespace {

struct Less {
  template <class T>
  __device__ bool operator()(const T& a, const T& b) const {
    return leading_word(a) < leading_word(b);
  }
};

template <class Key>
Sweep merge_keys(Grid& grid) {
  return grid.add(
      {Family::merge_sort, named<Key>("MergeSort"), {keys<Key>()}, {output<Key>()}},
      BENCH_CASK(cask::MergeSort(p.in<Key>(), p.out<Key>(), n, Less{}, options)),
      BENCH_CUB(cub::DeviceMergeSort::StableSortKeysCopy(temp, bytes, p.in<Key>(), p.out<Key>(), n, Less{}, p.stream)));
}

/// CUB has no copying sort of pairs that is called stable, but this one runs the same kernels as those that are.
template <class Key, class Value>
Sweep merge_pairs(Grid& grid) {
  return grid.add(
      {Family::merge_sort,
       named<Key, Value>("MergeSortPairs"),
       {keys<Key>(), input<Value>(Fill::index)},
       {output<Key>(), output<Value>()}},
      BENCH_CASK(cask::MergeSortPairs(p.in<Key>(), p.out<Key>(), p.in<Value>(1), p.out<Value>(1), n, Less{}, options)),
      BENCH_CUB(cub::DeviceMergeSort::SortPairsCopy(temp, bytes, p.in<Key>(), p.in<Value>(1), p.out<Key>(),
                                                    p.out<Value>(1), n, Less{}, p.stream)));
}

void add_rows(Grid& grid) {
  const Sweep words = merge_keys<u32>(grid);
  words.at({kibi, 8 * kibi, 64 * kibi, 256 * kibi, 16 * mebi});
  words.headline_at({16 * mebi});
  words.at(around({2 * kibi, 16 * kibi, 400'000}));  // one block, one kernel, the sample sort, and merge passes
  words.at({mebi, mebi + 1});
  words.fills({Fill::nearly_sorted, Fill::zipf}).at({700'000, large});
  for (const Sweep& sweep : {merge_keys<Struct<16>>(grid), merge_pairs<u32, u64>(grid)})
    sweep.at({kibi, small, 256 * kibi, 700'000, medium, large});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
