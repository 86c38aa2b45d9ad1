// Minima, maxima and their indices.
// Parts: Erased<Index> | Erased<u64> | Erased<double> | int* | float* | __half* | __nv_bfloat16*
#include <cask/reduce.cuh>
#include <cask/segment_reduce.cuh>

#include "parts.cuh"

namespace cask::detail {

using Numbers = CASK_PART;
using Extremes = Erased<widened_t<item_t<Numbers>>>;

template <class Call>
static cudaError_t route(Call, const Request& request) {
  const ItemType type = request.array(0).type;
  if (!has_gaps(request)) {
    if (type == ItemType{ItemType::signed_integer, 4}) return run_part<Call, int*>(request);
    if (type == ItemType{ItemType::ieee_float, 4}) return run_part<Call, float*>(request);
    if (type == ItemType{ItemType::ieee_float, 2}) return run_part<Call, __half*>(request);
    if (type.kind == ItemType::brain_float) return run_part<Call, __nv_bfloat16*>(request);
  }
  if (type.is_float()) return run_part<Call, Erased<double>>(request);
  if (type.kind == ItemType::signed_integer) return run_part<Call, Erased<Index>>(request);
  return run_part<Call, Erased<u64>>(request);
}

CASK_HANDLER(Min, AnyArray in, AnyArray out, Count n) {
  return Min(as_input<Numbers>(in), as<Extremes>(out), n, options);
}

CASK_HANDLER(ArgMin, AnyArray in, AnyArray out_value, AnyArray out_index, Count n) {
  return ArgMin(as_input<Numbers>(in), as<Extremes>(out_value), as<Erased<Index>>(out_index), n, options);
}

CASK_HANDLER(SegmentMin, AnyArray in, AnyArray out, const AnySegments& segments) {
  return with_strided_segments<is_erased<Numbers>>(segments, [&](const auto& offsets) {
    return SegmentMin(as_input<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(SegmentArgMin, AnyArray in, AnyArray out_values, AnyArray out_indices, const AnySegments& segments) {
  return with_strided_segments<is_erased<Numbers>>(segments, [&](const auto& offsets) {
    return SegmentArgMin(as_input<Numbers>(in), as<Extremes>(out_values), as<Erased<Index>>(out_indices), offsets,
                         segments.count, options);
  });
}

CASK_HANDLER(Max, AnyArray in, AnyArray out, Count n) {
  return Max(as_input<Numbers>(in), as<Extremes>(out), n, options);
}

CASK_HANDLER(ArgMax, AnyArray in, AnyArray out_value, AnyArray out_index, Count n) {
  return ArgMax(as_input<Numbers>(in), as<Extremes>(out_value), as<Erased<Index>>(out_index), n, options);
}

CASK_HANDLER(SegmentMax, AnyArray in, AnyArray out, const AnySegments& segments) {
  return with_strided_segments<is_erased<Numbers>>(segments, [&](const auto& offsets) {
    return SegmentMax(as_input<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(SegmentArgMax, AnyArray in, AnyArray out_values, AnyArray out_indices, const AnySegments& segments) {
  return with_strided_segments<is_erased<Numbers>>(segments, [&](const auto& offsets) {
    return SegmentArgMax(as_input<Numbers>(in), as<Extremes>(out_values), as<Erased<Index>>(out_indices), offsets,
                         segments.count, options);
  });
}

}  // namespace cask::detail
