#pragma once

#include <cask/detail/calls/sort_arrays.cuh>
#include <cask/detail/steps/counting_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct RadixSorting {
  template <class Arrays>
  static void sort(Steps& steps, const Arrays& arrays, const Extent& n, const cask::Order& order) {
    detail::sort_by_keys(steps, arrays, n, ordering_of(order));
  }
};

/// A sort in place, which has the second buffers in place of a copy in scratch.
struct SortingInBuffers {
  template <class Key>
  static void run(Steps& steps, Key* keys, Key*, Key* spare_keys, const Extent& n, const cask::Order& order) {
    sort(steps, detail::arrays_to_sort(keys, keys), spare_keys, nullptr, n, order);
  }

  template <class Key, class Value>
  static void run(Steps& steps, Key* keys, Key*, Key* spare_keys, Value* values, Value*, Value* spare_values,
                  const Extent& n, const cask::Order& order) {
    sort(steps, detail::arrays_to_sort(keys, keys, values, values), spare_keys, spare_values, n, order);
  }

 private:
  template <class Arrays>
  static void sort(Steps& steps, const Arrays& arrays, [[maybe_unused]] void* spare_keys,
                   [[maybe_unused]] void* spare_values, const Extent& n, const cask::Order& order) {
    if constexpr (is_simple_key<sort_key_t<Arrays>>) {
      auto job = detail::make_sort_job(steps, radix_order<sort_key_t<Arrays>>(ordering_of(order)), arrays, n);
      job.has_lent = true;
      job.lent = {static_cast<decltype(job.lent.keys)>(spare_keys),
                  static_cast<decltype(job.lent.values)>(spare_values)};
      detail::sort(steps, job);
    } else {
      RadixSorting::sort(steps, arrays, n, order);
    }
  }
};

struct MergeSorting {
  template <class Arrays, class Less>
  static void sort(Steps& steps, const Arrays& arrays, const Extent& n, const Less& less) {
    using Key = sort_key_t<Arrays>;
    if constexpr (meets<Callable<Less, Key, Key>>)
      detail::sort_arrays(steps, ComparisonOrder<Key, Less>{less}, arrays, n);
  }
};

struct CountingSorting {
  template <class... Arguments>
  static void run(Steps& steps, const Arguments&... arguments) {
    detail::counting_sort(steps, arguments...);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
