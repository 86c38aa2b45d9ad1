#pragma once

#include <cask/detail/calls/ordered.cuh>
#include <cask/detail/steps/bucket_starts.cuh>
#include <cask/detail/steps/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// An array of keys as a kernel takes it. Pointers to types of one width then share their code.
template <class Key, class Array>
auto as_keys(const Array& array) {
  if constexpr (std::is_pointer_v<Array>) {
    return reinterpret_cast<const Key*>(array);
  } else {
    return array;
  }
}

template <Bound Wanted>
struct Searching {
  template <class Sorted, class Needles, class Out, class Given>
  static void run(Steps& steps, const Sorted& sorted, const Extent& n, const Needles& needles, const Out& out,
                  const Extent& count, const Given& given) {
    if constexpr (orders<Given, item_t<Sorted>>) {
      auto order = detail::order_from<item_t<Sorted>>(given);
      using Key = typename decltype(order)::Key;
      using Search = NeedleSearch<decltype(order), decltype(detail::as_keys<Key>(sorted)),
                                  decltype(detail::as_keys<Key>(needles)), Out>;
      detail::search_needles(
          steps, Search{order, detail::as_keys<Key>(sorted), n, detail::as_keys<Key>(needles), count, out, Wanted});
    }
  }
};

struct FindingBucketOffsets {
  template <class Keys, class OutOffsets>
  static void run(Steps& steps, const Keys& keys, const OutOffsets& out_offsets, const Extent& n, Index buckets) {
    detail::find_bucket_starts(steps, keys, n, buckets, out_offsets);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
