// The segmented sorts, each against both of CUB's.
#pragma once

#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "segments.cuh"

namespace bench {

template <class Key, class Value>
struct SortArrays {
  const Key* keys;
  Key* out_keys;
  const Value* values;
  Value* out_values;
};

/// CUB's segmented radix sort spends a block on each segment in each pass. For this many short ones it cannot win, and
/// would take most of the benchmark's time.
inline bool too_many_for_radix_sort(const Problem& p) { return p.segments > 200'000 && p.n / p.segments < 64; }

enum class Sorter : u8 { by_length, radix };

/// `Value` is cub::NullType for keys alone, which are only sorted upwards.
template <Sorter Which, bool Descending, class Key, class Value>
cudaError_t sort_segments(void* temp, std::size_t& bytes, const Problem& p, const SortArrays<Key, Value>& a) {
  const auto n = static_cast<int>(p.n);
  if constexpr (Which == Sorter::radix) {
    using Cub = cub::DeviceSegmentedRadixSort;
    constexpr int bits = 8 * sizeof(Key);
    if (too_many_for_radix_sort(p)) return does_not_apply;
    if constexpr (std::is_same_v<Value, cub::NullType>) {
      return Cub::SortKeys(temp, bytes, a.keys, a.out_keys, n, p.segments, p.begins, p.ends, 0, bits, p.stream);
    } else if constexpr (Descending) {
      return Cub::SortPairsDescending(temp, bytes, a.keys, a.out_keys, a.values, a.out_values, n, p.segments, p.begins,
                                      p.ends, 0, bits, p.stream);
    } else {
      return Cub::SortPairs(temp, bytes, a.keys, a.out_keys, a.values, a.out_values, n, p.segments, p.begins, p.ends, 0,
                            bits, p.stream);
    }
  } else {
    using Cub = cub::DeviceSegmentedSort;
    if constexpr (std::is_same_v<Value, cub::NullType>) {
      return Cub::SortKeys(temp, bytes, a.keys, a.out_keys, n, p.segments, p.begins, p.ends, p.stream);
    } else if constexpr (Descending) {
      return Cub::StableSortPairsDescending(temp, bytes, a.keys, a.out_keys, a.values, a.out_values, n, p.segments,
                                            p.begins, p.ends, p.stream);
    } else {
      return Cub::StableSortPairs(temp, bytes, a.keys, a.out_keys, a.values, a.out_values, n, p.segments, p.begins,
                                  p.ends, p.stream);
    }
  }
}

/// `Baseline::run<Which>` is a Function. The sort by length reads its counts back, so no graph can capture it.
template <class Baseline>
Peers with_both_sorters() {
  Peer by_length{peer_name("DeviceSegmentedSort"), Baseline::template run<Sorter::by_length>};
  by_length.captures = false;
  return {by_length, {peer_name("DeviceSegmentedRadixSort"), Baseline::template run<Sorter::radix>}};
}

template <class Key, class Value>
struct SortUpwards {
  template <Sorter Which>
  static cudaError_t run(void* temp, std::size_t& bytes, const Problem& p) {
    const SortArrays<Key, Value> arrays{p.in<Key>(), p.out<Key>(), p.in<Value>(1), p.out<Value>(1)};
    return sort_segments<Which, false>(temp, bytes, p, arrays);
  }
};

/// Lengths on each side of what a warp, a small block and a large block can sort.
inline std::vector<Shape> around_sort_thresholds() { return rows_of(around<int>({256, 2048, 8192})); }

}  // namespace bench
