// The one place where cask runs CUB: its radix sort is the faster one for a whole array of more than a million numbers.
#pragma once

#include <cask/detail/sort/sorter.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/version.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

// CUB's tuning follows the type of its count: keys alone are faster with 64 bits. Before 2.2 it narrows them silently.
template <bool HasValues>
using cub_count_t = std::conditional_t<(HasValues || CUB_VERSION < 200200), int, Index>;

template <class Key, class Value>
cudaError_t run_cub_sort(void* temp, std::size_t& bytes, Rest<const Key, const Value> in, Rest<Key, Value> out,
                         Index items, Ordering order, cudaStream_t stream) {
  using Sort = cub::DeviceRadixSort;
  const auto n = static_cast<cub_count_t<!is_none<Value>>>(items);
  const int begin = order.begin_bit, end = order.whole_key ? 8 * static_cast<int>(sizeof(Key)) : order.end_bit;
  if constexpr (is_none<Value>) {
    return order.descending ? Sort::SortKeysDescending(temp, bytes, in.keys, out.keys, n, begin, end, stream)
                            : Sort::SortKeys(temp, bytes, in.keys, out.keys, n, begin, end, stream);
  } else {
    return order.descending
               ? Sort::SortPairsDescending(temp, bytes, in.keys, out.keys, in.values, out.values, n, begin, end, stream)
               : Sort::SortPairs(temp, bytes, in.keys, out.keys, in.values, out.values, n, begin, end, stream);
  }
}

/// CUB orders NaNs by their bits, and so leaves them at the two ends. This asks for another sort if there are any.
template <class Key>
struct CountIfNan {
  const Key* sorted;
  Index n;
  Index* count;

  CASK_DEVICE void operator()(Index) const {
    *count = sorted[0] != sorted[0] || sorted[n - 1] != sorted[n - 1] ? n : 0;
  }
};

template <class Key, class Columns>
void sort_with_cub(Steps& steps, Sorter<Columns> sorter, Ordering order) {
  using Value = typename Columns::Value;
  const Extent n = sorter.items();
  sorter.detach();
  const Columns& columns = sorter.columns();
  auto* const redo_count = steps.take<Index>(1);
  steps.briefly([&] {
    Rest<const Key, const Value> in{reinterpret_cast<const Key*>(columns.keys), columns.values};
    Rest<Key, Value> out{reinterpret_cast<Key*>(columns.out_keys), columns.out_values};
    if (!columns.wants_keys) out.keys = steps.take<Key>(n.capacity);
    if constexpr (std::is_integral_v<Value>) {
      if (!columns.wants_keys) {
        auto* const indices = steps.take<Value>(n.capacity);
        for_each(steps, n, CopyItem<Generated<Value, OwnIndex>, Value*>{{}, indices});
        in.values = indices;
      }
    }
    steps.two_phase([&](void* temp, std::size_t& bytes) {
      return run_cub_sort(temp, bytes, in, out, n.capacity, order, steps.stream());
    });
    if constexpr (is_floating<Key>) for_each(steps, Extent{1}, CountIfNan<Key>{out.keys, n.capacity, redo_count});
  });
  if constexpr (is_floating<Key>) sorter.of_first({n.capacity, redo_count, sizeof(Index), true}).sort_whole();
}

/// Sorts a whole array of `Key`s with whichever engine is faster, if CUB can take it at all.
template <class Key, class Columns>
void sort_numbers(Steps& steps, Sorter<Columns> sorter, [[maybe_unused]] Ordering order) {
  using Value = typename Columns::Value;
  constexpr bool is_plain = std::is_same_v<Columns, detail::Columns<typename Columns::Order, Value>>;
  if constexpr (is_plain && !is_short_float<Key> && (is_none<Value> || std::is_integral_v<Value>)) {
    using Bits = typename Columns::Key;
    using CubKey = std::conditional_t<is_floating<Key>, Key,
                                      std::conditional_t<std::is_signed_v<Key>, std::make_signed_t<Bits>, Bits>>;
    const Index n = sorter.items().capacity, most = std::numeric_limits<cub_count_t<Columns::has_values>>::max();
    const bool has_bits = order.whole_key || order.end_bit > order.begin_bit;
    if (n > sorter.longest_sampled() && has_bits) {
      if (n <= most && sorter.items().device_bytes == 0) {
        steps.measure_alternative([&] { sorter.of_first({sorter.longest_sampled()}).sort_whole(); });
        return sort_with_cub<CubKey>(steps, sorter, order);
      }
      steps.measure_alternative([&] { sort_with_cub<CubKey>(steps, sorter.of_first({smaller(n, most)}), order); });
    }
  }
  sorter.sort_whole();
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
