// Merges and set operations of two sorted arrays. `order` is that of their sorts, ascending unless told, or a
// comparison. If they are not sorted, the result is some of their items, within the outputs.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/core.hpp>
#include <cask/detail/calls/merge.cuh>
#include <cask/order.hpp>

namespace cask {
inline namespace CASK_BUILD {

/// Writes all items of both, with those of `a` first among equals.
template <class A, class B, class Out, class Ordering, detail::if_not_options_t<Ordering> = 0>
cudaError_t Merge(A a, Count n_a, B b, Count n_b, Out out, Ordering order, const Options& options = {}) {
  return detail::invoke_in_order<detail::declare::Merge, detail::Merging>(options, order, a, extent_of(n_a), b,
                                                                          extent_of(n_b), out);
}

template <class A, class B, class Out>
cudaError_t Merge(A a, Count n_a, B b, Count n_b, Out out, const Options& options = {}) {
  return cask::Merge(a, n_a, b, n_b, out, ascending, options);
}

/// Merge that moves a value with each key.
template <class KeysA, class ValuesA, class KeysB, class ValuesB, class OutKeys, class OutValues, class Ordering,
          detail::if_not_options_t<Ordering> = 0>
cudaError_t MergePairs(KeysA keys_a, ValuesA values_a, Count n_a, KeysB keys_b, ValuesB values_b, Count n_b,
                       OutKeys out_keys, OutValues out_values, Ordering order, const Options& options = {}) {
  return detail::invoke_in_order<detail::declare::MergePairs, detail::Merging>(
      options, order, keys_a, values_a, extent_of(n_a), keys_b, values_b, extent_of(n_b), out_keys, out_values);
}

template <class KeysA, class ValuesA, class KeysB, class ValuesB, class OutKeys, class OutValues>
cudaError_t MergePairs(KeysA keys_a, ValuesA values_a, Count n_a, KeysB keys_b, ValuesB values_b, Count n_b,
                       OutKeys out_keys, OutValues out_values, const Options& options = {}) {
  return cask::MergePairs(keys_a, values_a, n_a, keys_b, values_b, n_b, out_keys, out_values, ascending, options);
}

/// Of an item that occurs m times in `a` and n times in `b`, keeps those of `a` and the last n - m of `b`, as
/// std::set_union does. `out` may be `a`, in the next two as well.
template <class A, class B, class Out, class OutCount, class Ordering, detail::if_not_options_t<Ordering> = 0>
cudaError_t SetUnion(A a, Count n_a, B b, Count n_b, Out out, OutCount out_count, Ordering order,
                     const Options& options = {}) {
  return detail::invoke_in_order<detail::declare::SetUnion, detail::CombiningSets<detail::KeptIn::either>>(
      options, order, a, extent_of(n_a), b, extent_of(n_b), out, out_count);
}

template <class A, class B, class Out, class OutCount>
cudaError_t SetUnion(A a, Count n_a, B b, Count n_b, Out out, OutCount out_count, const Options& options = {}) {
  return cask::SetUnion(a, n_a, b, n_b, out, out_count, ascending, options);
}

/// Keeps the first n of those in `a`.
template <class A, class B, class Out, class OutCount, class Ordering, detail::if_not_options_t<Ordering> = 0>
cudaError_t SetIntersection(A a, Count n_a, B b, Count n_b, Out out, OutCount out_count, Ordering order,
                            const Options& options = {}) {
  return detail::invoke_in_order<detail::declare::SetIntersection, detail::CombiningSets<detail::KeptIn::both>>(
      options, order, a, extent_of(n_a), b, extent_of(n_b), out, out_count);
}

template <class A, class B, class Out, class OutCount>
cudaError_t SetIntersection(A a, Count n_a, B b, Count n_b, Out out, OutCount out_count, const Options& options = {}) {
  return cask::SetIntersection(a, n_a, b, n_b, out, out_count, ascending, options);
}

/// Keeps the last m - n of those in `a`.
template <class A, class B, class Out, class OutCount, class Ordering, detail::if_not_options_t<Ordering> = 0>
cudaError_t SetDifference(A a, Count n_a, B b, Count n_b, Out out, OutCount out_count, Ordering order,
                          const Options& options = {}) {
  return detail::invoke_in_order<detail::declare::SetDifference, detail::CombiningSets<detail::KeptIn::first_alone>>(
      options, order, a, extent_of(n_a), b, extent_of(n_b), out, out_count);
}

template <class A, class B, class Out, class OutCount>
cudaError_t SetDifference(A a, Count n_a, B b, Count n_b, Out out, OutCount out_count, const Options& options = {}) {
  return cask::SetDifference(a, n_a, b, n_b, out, out_count, ascending, options);
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
