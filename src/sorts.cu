#include <cask/segment.cuh>
#include <cask/sort.cuh>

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
template <class Key, class OutKeys, class Values, class Value, class Body>
void with_plain_values(Steps& steps, const SortArrays<const Key*, OutKeys, Values, Erased<Value>>& arrays,
                       [[maybe_unused]] const Extent& items, const Extent& written, Index scale, Body body) {
  const bool narrow = arrays.out_values.array.type.bytes < sizeof(Value);
  Value* const out =
      narrow ? scratch_copy(steps, Generated<Value, Unwritten>{}, written, scale) : as<Value*>(arrays.out_values.array);
  if constexpr (std::is_same_v<Values, OwnIndices>) {
    body(sort_arrays(arrays.keys, arrays.out_keys, OwnIndices{}, out));
  } else {
    const Value* const in = narrow ? scratch_copy(steps, arrays.values, items) : as<const Value*>(arrays.values.array);
    body(sort_arrays(arrays.keys, arrays.out_keys, in, out));
  }
  if (narrow) for_each(steps, written, CopyIfWritten<Value>{out, arrays.out_values}, scale);
}

namespace {

template <class Key, class Value>
cudaError_t sort_as(const Request& r) {
  const auto* const in = as<const Key*>(r.in);
  auto* const out = as<Key*>(r.out);
  const bool whole = r.segments.form == AnySegments::none;
  if constexpr (is_none<Value>) {
    if (whole) return RadixSort(in, out, r.n, r.order, r.options);
    return with_segments<true>(r.segments, [&](const auto& segments) {
      return SegmentSort(in, out, r.n, segments, r.num_segments, r.order, r.options);
    });
  } else {
    const auto values = as<Erased<Value>>(r.second), second_out = as<Erased<Value>>(r.second_out);
    if (whole) {
      if (r.operation == Operation::arg_sort) return ArgSort(in, second_out, r.n, r.order, r.options);
      if (r.operation == Operation::top_k) return TopK(in, out, second_out, r.n, r.k, r.order, r.options);
      return RadixSortPairs(in, out, values, second_out, r.n, r.order, r.options);
    }
    return with_segments<true>(r.segments, [&](const auto& segments) {
      if (r.operation == Operation::arg_sort)
        return SegmentArgSort(in, second_out, r.n, segments, r.num_segments, r.order, r.options);
      if (r.operation == Operation::top_k)
        return SegmentTopK(in, out, second_out, r.n, segments, r.num_segments, r.k, r.order, r.options);
      return SegmentSortPairs(in, out, values, second_out, r.n, segments, r.num_segments, r.order, r.options);
    });
  }
}

}  // namespace

template <class Key, class Value>
cudaError_t run_sort(const Request& r) {
  // With many buckets CountingSort runs the kernels of these two parts.
  if constexpr (std::is_same_v<Key, u32> && !is_none<Value>) {
    if (r.operation == Operation::counting_sort) {
      return CountingSort(as<Erased<Index>>(r.in), as<Erased<Value>>(r.out), as<Erased<Index>>(r.second_out), r.n, r.k,
                          r.options);
    }
  }
  if constexpr (std::is_integral_v<Key>) {
    if (r.in.type.kind == ItemType::signed_integer) return sort_as<std::make_signed_t<Key>, Value>(r);
  } else if constexpr (is_short_float<Key>) {
    if (r.in.type.kind == ItemType::brain_float) return sort_as<__nv_bfloat16, Value>(r);
  }
  return sort_as<Key, Value>(r);
}

template cudaError_t run_sort<CASK_PART>(const Request&);

}  // namespace CASK_BUILD
}  // namespace cask::detail
