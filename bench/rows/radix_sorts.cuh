// The radix sorts, which compile so slowly that their types are spread over several files.
#pragma once

#include <cask/sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "pipeline.cuh"
#include "types.cuh"

namespace bench {

template <class Key>
constexpr Parameter low_bits{"low {} bits", 1, 8 * sizeof(Key)};

inline cask::Order order_for(const Problem& p) {
  return p.parameter == 0 ? cask::ascending : cask::ascending.bits(0, p.parameter);
}

/// `Value` is cub::NullType for keys alone.
template <class Key, class Value, class Count>
cudaError_t radix_sort(void* temp, std::size_t& bytes, const Problem& p, Count n) {
  using Cub = cub::DeviceRadixSort;
  constexpr bool has_values = !std::is_same_v<Value, cub::NullType>;
  const int bits = p.parameter == 0 ? static_cast<int>(8 * sizeof(Key)) : p.parameter;
  Key* const out_keys = p.out<Key>();
  auto* const out_values = p.out<Value>(1);
  if (!p.in_place) {
    if constexpr (has_values) {
      return Cub::SortPairs(temp, bytes, p.in<Key>(), out_keys, p.in<Value>(1), out_values, n, 0, bits, p.stream);
    } else {
      return Cub::SortKeys(temp, bytes, p.in<Key>(), out_keys, n, 0, bits, p.stream);
    }
  }

  // A DoubleBuffer may leave the result in either of its halves.
  Pipeline pipeline(temp, bytes, p);
  cub::DoubleBuffer<Key> both_keys(out_keys, pipeline.take<Key>(n));
  cub::DoubleBuffer<Value> both_values(out_values, pipeline.take<Value>(has_values ? n : 0));
  pipeline.run([&](void* scratch, std::size_t& size) {
    if constexpr (has_values) {
      return Cub::SortPairs(scratch, size, both_keys, both_values, n, 0, bits, p.stream);
    } else {
      return Cub::SortKeys(scratch, size, both_keys, n, 0, bits, p.stream);
    }
  });
  const Key* const sorted_keys = both_keys.Current();
  const Value* const sorted_values = both_values.Current();
  pipeline.convert(n, [=] __device__(Index i) { out_keys[i] = sorted_keys[i]; });
  pipeline.convert(has_values ? n : 0, [=] __device__(Index i) { out_values[i] = sorted_values[i]; });
  return pipeline.finish();
}

template <class Key>
Sweep sort_keys(Grid& grid) {
  return grid.add({Family::radix_sorts, named<Key>("RadixSort"), {keys<Key>()}, {output<Key>()}, low_bits<Key>},
                  BENCH_CASK(cask::RadixSort(p.in<Key>(), p.out<Key>(), n, order_for(p), options)),
                  BENCH_CUB(radix_sort<Key, cub::NullType>(temp, bytes, p, n)));
}

template <class Key>
Sweep sort_pairs(Grid& grid) {
  return grid.add({Family::radix_sorts,
                   named<Key>("RadixSortPairs"),
                   {keys<Key>(), input<u32>(Fill::index)},
                   {output<Key>(), output<u32>()},
                   low_bits<Key>},
                  BENCH_CASK(cask::RadixSortPairs(p.in<Key>(), p.out<Key>(), p.in<u32>(1), p.out<u32>(1), n,
                                                  order_for(p), options)),
                  BENCH_CUB(radix_sort<Key, u32>(temp, bytes, p, n)));
}

inline Sizes small_sort_sizes() { return {kibi, 8 * kibi, 64 * kibi, 256 * kibi, mebi}; }
inline Sizes large_sort_sizes() { return {1'100'009, 1'500'007, 5'000'011, 16 * mebi, 70'000'027, 256 * mebi}; }

inline Sizes real_sort_sizes() { return {medium, 3'000'017, large, 16 * mebi, 256 * mebi}; }

/// Keys that defeat one shortcut or another of a large sort.
inline void add_hard_keys(const Sweep& sweep) {
  sweep
      .fills({Fill::sparse_bits, Fill::zipf, Fill::copies, Fill::equal, Fill::rising, Fill::long_runs,
              Fill::padded_2000, Fill::padded_7000})
      .at({16 * mebi, 256 * mebi});
  sweep.fills({Fill::clusters, Fill::nearly_sorted, Fill::hot_key}).at({700'000, large});
}

}  // namespace bench
