// The one place where cask runs CUB: its merge sort is the faster one for a whole array of more than a million items.
#pragma once

#include <cask/detail/sort/sorter.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/version.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The caller's `less` on copies of the keys, as our own engines call it.
template <class Order>
struct KeyLess {
  Order order;

  CASK_DEVICE bool operator()(typename Order::Key a, typename Order::Key b) const {
    return static_cast<bool>(order.key_less(a, b));
  }
};

/// Most of CUB's stable merge sorts work in place, so the inputs are first copied to the outputs.
template <class Columns>
void merge_with_cub(Steps& steps, const Columns& columns, int n) {
  using Sort = cub::DeviceMergeSort;
  const KeyLess<typename Columns::Order> less{columns.order};
  const auto copy = [&](const auto* from, auto* to) {
    if (from != to) for_each(steps, Extent{n}, CopyItem<decltype(from), decltype(to)>{from, to});
  };
  if constexpr (Columns::has_values) {
    copy(columns.keys, columns.out_keys);
    copy(columns.values, columns.out_values);
    steps.two_phase([&](void* temp, std::size_t& bytes) {
      return Sort::StableSortPairs(temp, bytes, columns.out_keys, columns.out_values, n, less, steps.stream());
    });
  } else {
#if CUB_VERSION >= 200200
    if (columns.keys != columns.out_keys) {
      return steps.two_phase([&](void* temp, std::size_t& bytes) {
        return Sort::StableSortKeysCopy(temp, bytes, columns.keys, columns.out_keys, n, less, steps.stream());
      });
    }
#endif
    copy(columns.keys, columns.out_keys);
    steps.two_phase([&](void* temp, std::size_t& bytes) {
      return Sort::StableSortKeys(temp, bytes, columns.out_keys, n, less, steps.stream());
    });
  }
}

/// CUB gets plain arrays of small items, more than a sample sort takes, if the host knows their number.
template <class Columns>
void sort_by_comparison([[maybe_unused]] Steps& steps, Sorter<Columns> sorter) {
  using Key = typename Columns::Key;
  if constexpr (has_plain_outputs<Columns> && (!Columns::has_values || std::is_integral_v<typename Columns::Value>) &&
                sizeof(Key) <= 16 && std::is_default_constructible_v<Key>) {
    const Index n = sorter.items().capacity, most = Index{1} << 30;
    const auto with_cub = [&] { merge_with_cub(steps, sorter.columns(), static_cast<int>(smaller(n, most))); };
    if (n > sorter.longest_sampled()) {
      if (n <= most && sorter.items().device_bytes == 0) {
        steps.measure_alternative([&] { sorter.of_first({sorter.longest_sampled()}).sort_whole(); });
        return with_cub();
      }
      steps.measure_alternative(with_cub);
    }
  }
  sorter.sort_whole();
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
