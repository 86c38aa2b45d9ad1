// From any key of a radix sort to one that the engines take.
#pragma once

#include <cask/detail/kernels/sort/fields.cuh>
#include <cask/detail/steps/sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Arrays>
using sort_key_t = item_t<decltype(Arrays::keys)>;

/// `arrays` with other keys, from which `decode` gives the caller's again.
template <class Arrays, class Keys, class Decode>
auto with_keys_replaced(const Arrays& arrays, const Keys& keys, [[maybe_unused]] const Decode& decode) {
  using OutKeys = decltype(arrays.out_keys);
  if constexpr (is_none<OutKeys>) {
    return detail::arrays_to_sort(keys, None{}, arrays.values, arrays.out_values);
  } else {
    return detail::arrays_to_sort(keys, Decoded<Decode, OutKeys>{decode, arrays.out_keys}, arrays.values,
                                  arrays.out_values);
  }
}

/// Calls `body(order, arrays, n)` with a radix order.
template <class Arrays, class Body>
void with_simple_keys([[maybe_unused]] Steps& steps, const Arrays& arrays, const Extent& n, Ordering ordering,
                      Body body) {
  using Key = sort_key_t<Arrays>;
  if constexpr (is_simple_key<Key>) {
    body(radix_order<Key>(ordering), arrays, n);
  } else if constexpr (is_packable<Key, decltype(Arrays::out_keys)>) {
    if (ordering.whole_key) ordering = {ordering.descending, false, false, 0, key_facts<Key>.bits};
    const Generated<packed_t<Key>, PackKey<decltype(arrays.keys)>> packed{{}, {arrays.keys}};
    body(radix_order<packed_t<Key>>(ordering), detail::with_keys_replaced(arrays, packed, UnpackKey<Key>{}), n);
  } else {
    const Extent count = frozen(steps, n);
    const auto last = static_cast<Word>(n.capacity - 1);
    auto* const sorted = steps.take<Key>(n.capacity);
    Word *const positions = steps.take<Word>(n.capacity), *const ranks = steps.take<Word>(n.capacity);
    detail::sort_arrays(steps, order_of_keys<Key>(ordering),
                        detail::arrays_to_sort(arrays.keys, sorted, OwnIndices{}, positions), count);
    detail::for_each(steps, count, NoteRank{positions, ranks, last});
    body(radix_order<Word>({}), detail::with_keys_replaced(arrays, ranks, KeyOfRank<Key>{sorted, last}), count);
  }
}

/// `arrays` with the keys among the values, so that no keys need be written.
template <class Arrays>
auto with_keys_as_values(const Arrays& arrays) {
  using Values = decltype(arrays.values);
  using OutValues = decltype(arrays.out_values);
  if constexpr (is_none<Values>) {
    return detail::arrays_to_sort(arrays.keys, None{}, arrays.keys, arrays.out_keys);
  } else {
    using Make = MakeRider<decltype(arrays.keys), Values>;
    const Generated<Rider<sort_key_t<Arrays>, item_t<Values>>, Make> riders{{}, {arrays.keys, arrays.values}};
    return detail::arrays_to_sort(
        arrays.keys, None{}, riders,
        RiderOutputs<decltype(arrays.out_keys), OutValues>{arrays.out_keys, arrays.out_values});
  }
}

/// Sorts a whole array of any keys.
template <class Arrays>
void sort_by_keys(Steps& steps, const Arrays& arrays, const Extent& n, const Ordering& ordering) {
  if constexpr (is_packable<sort_key_t<Arrays>, decltype(Arrays::out_keys)>) {
    detail::with_simple_keys(steps, arrays, n, ordering,
                             [&](const auto& order, const auto& simple, const Extent& count) {
                               detail::sort_arrays(steps, order, simple, count);
                             });
  } else if constexpr (is_packable<sort_key_t<Arrays>, None> && !is_simple_key<sort_key_t<Arrays>> &&
                       !std::is_same_v<decltype(Arrays::values), OwnIndices>) {
    detail::sort_by_keys(steps, detail::with_keys_as_values(arrays), n, ordering);
  } else {
    detail::sort_arrays(steps, order_of_keys<sort_key_t<Arrays>>(ordering), arrays, n);
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
