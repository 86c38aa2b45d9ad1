// The one place where cask runs CUB: its sorts are the faster ones for a whole array of more than a million items.
#pragma once

#include <cask/detail/sort/sorter.cuh>
#include <cub/device/device_merge_sort.cuh>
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

/// The caller's `less` on copies of the keys, as our own engines call it.
template <class Order>
struct KeyLess {
  Order order;

  CASK_DEVICE bool operator()(typename Order::Key a, typename Order::Key b) const {
    return static_cast<bool>(order.key_less(a, b));
  }
};

/// CUB's stable merge sort works in place, so the inputs are first copied to the outputs.
template <class Columns>
void merge_with_cub(Steps& steps, const Sorter<Columns>& sorter) {
  using Key = typename Columns::Key;
  using Value = typename Columns::Value;
  const Columns& columns = sorter.columns();
  const KeyLess<typename Columns::Order> less{columns.order};
  const auto n = static_cast<int>(sorter.items().capacity);
  if (columns.keys != columns.out_keys)
    for_each(steps, Extent{n}, CopyItem<const Key*, Key*>{columns.keys, columns.out_keys});
  if constexpr (Columns::has_values) {
    if (columns.values != columns.out_values) {
      for_each(steps, Extent{n}, CopyItem<const Value*, Value*>{columns.values, columns.out_values});
    }
  }
  steps.two_phase([&](void* temp, std::size_t& bytes) {
    if constexpr (Columns::has_values) {
      return cub::DeviceMergeSort::StableSortPairs(temp, bytes, columns.out_keys, columns.out_values, n, less,
                                                   steps.stream());
    } else {
      return cub::DeviceMergeSort::StableSortKeys(temp, bytes, columns.out_keys, n, less, steps.stream());
    }
  });
}

/// CUB gets plain arrays, with values that are plain words.
template <class Other>
constexpr bool suits_cub = false;
template <class Order, class Value>
constexpr bool suits_cub<Columns<Order, Value>> = is_none<Value> || std::is_integral_v<Value>;

/// Calls `with_cub(sorter)` for more items than a sample sort takes, up to `most`, if the host knows their number.
template <class Sorter, class WithCub>
void sort_either_way(Steps& steps, Sorter sorter, Index most, WithCub with_cub) {
  const Index n = sorter.items().capacity;
  if (n > sorter.longest_sampled()) {
    if (n <= most && sorter.items().device_bytes == 0) {
      steps.measure_alternative([&] { sorter.of_first({sorter.longest_sampled()}).sort_whole(); });
      return with_cub(sorter);
    }
    steps.measure_alternative([&] { with_cub(sorter.of_first({smaller(n, most)})); });
  }
  sorter.sort_whole();
}

template <class Key, class Columns>
void sort_numbers([[maybe_unused]] Steps& steps, Sorter<Columns> sorter, [[maybe_unused]] Ordering order) {
  if constexpr (suits_cub<Columns> && !is_short_float<Key>) {
    using Bits = typename Columns::Key;
    using Integer = std::conditional_t<std::is_signed_v<Key>, std::make_signed_t<Bits>, Bits>;
    if (order.whole_key || order.end_bit > order.begin_bit) {
      return sort_either_way(steps, sorter, std::numeric_limits<cub_count_t<Columns::has_values>>::max(),
                             [&](const Sorter<Columns>& chosen) {
                               sort_with_cub<std::conditional_t<is_floating<Key>, Key, Integer>>(steps, chosen, order);
                             });
    }
  }
  sorter.sort_whole();
}

template <class Columns>
void sort_by_comparison([[maybe_unused]] Steps& steps, Sorter<Columns> sorter) {
  using Key = typename Columns::Key;
  if constexpr (suits_cub<Columns> && sizeof(Key) <= 16 && std::is_default_constructible_v<Key>) {
    sort_either_way(steps, sorter, Index{1} << 30,
                    [&](const Sorter<Columns>& chosen) { merge_with_cub(steps, chosen); });
  } else {
    sorter.sort_whole();
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
