// Sorts of values and indices whose width only the call knows.
#pragma once

#include <cask/detail/steps/sort_job.cuh>

#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

/// Marks a place in scratch that the sort has not written. No value of 1 or 2 bytes widens to it.
constexpr u32 unwritten = 1U << 31;

struct Unwritten {
  CASK_DEVICE u32 operator()(Index) const { return unwritten; }
};

template <class Value>
struct CopyIfWritten {
  const Value* in;
  Erased<Value> out;

  CASK_DEVICE void operator()(Index i) const {
    if (in[i] != unwritten) write(out, i, in[i]);
  }
};

/// The kernels take values and indices of 4 or 8 bytes. Narrower ones pass through scratch.
template <class Key, class OutKeys, class Values, class Value>
struct PlainValues<SortArrays<const Key*, OutKeys, Values, Erased<Value>>> {
  template <class Body>
  static void with(Steps& steps, const SortArrays<const Key*, OutKeys, Values, Erased<Value>>& arrays,
                   [[maybe_unused]] const Extent& items, const Extent& written, Index scale, Body body) {
    const bool narrow = arrays.out_values.array.type.bytes < sizeof(Value);
    Value* const out = narrow ? scratch_copy(steps, Generated<Value, Unwritten>{}, written, scale)
                              : as<Value*>(arrays.out_values.array);
    if constexpr (std::is_same_v<Values, OwnIndices>) {
      body(detail::arrays_to_sort(arrays.keys, arrays.out_keys, OwnIndices{}, out));
    } else {
      const Value* const in =
          narrow ? scratch_copy(steps, arrays.values, items) : as<const Value*>(arrays.values.array);
      body(detail::arrays_to_sort(arrays.keys, arrays.out_keys, in, out));
    }
    if (narrow) for_each(steps, written, CopyIfWritten<Value>{out, arrays.out_values}, scale);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
