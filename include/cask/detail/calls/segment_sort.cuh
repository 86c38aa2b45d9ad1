#pragma once

#include <cask/detail/calls/segment_debug.cuh>
#include <cask/detail/calls/sort_arrays.cuh>
#include <cask/detail/steps/segment_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct SortingSegments : ChecksSegments {
  template <class Arrays, class Description>
  static void sort(Steps& steps, const Arrays& arrays, const Extent& n, const Segments<Description>& segments,
                   const cask::Order& order) {
    if (segments.count.capacity == 0) return;
    detail::with_simple_keys(steps, arrays, n, ordering_of(order),
                             [&](const auto& radix, const auto& simple, const Extent& items) {
                               detail::sort_segments_of_arrays(steps, radix, simple, items, segments);
                             });
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
