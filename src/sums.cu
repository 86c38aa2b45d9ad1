// Running sums, and the sums of segments.
// Parts: Erased<u32> | Erased<u64> | Erased<float> | Erased<double> | u32* | u64* | float* | double*
// Parts: __half* | __nv_bfloat16*
#include <cask/scan.cuh>
#include <cask/segment_reduce.cuh>

#include "sum_types.cuh"

namespace cask::detail {

using Numbers = CASK_PART;
using ScanKeys = std::conditional_t<is_erased<Numbers>, Codes, const u32*>;

template <class Call>
static cudaError_t route(Call, const Request& request) {
  constexpr int keys = Call::schema.place_of("keys"), out = Call::schema.place_of(Role::output);
  constexpr int in = Call::schema.place_of(Call::schema.parameters[out].source);
  bool may_be_plain = !has_gaps(request);
  if constexpr (keys >= 0) may_be_plain = request.array(keys).type.bytes == 4 && !request.array(keys).type.is_float();
  return by_sum_array(request.array(in).type, request.array(out).type, may_be_plain,
                      [&](auto tag) { return run_part<Call, typename decltype(tag)::type>(request); });
}

CASK_HANDLER(InclusiveSum, AnyArray in, AnyArray out, Count n) {
  return InclusiveSum(as_input<Numbers>(in), as<Numbers>(out), n, options);
}

CASK_HANDLER(ExclusiveSum, AnyArray in, AnyArray out, Count n) {
  return ExclusiveSum(as_input<Numbers>(in), as<Numbers>(out), n, options);
}

CASK_HANDLER(Offsets, AnyArray counts, AnyArray out, Count n) {
  return Offsets(as_input<Numbers>(counts), as<Numbers>(out), n, options);
}

CASK_HANDLER(InclusiveSumByKey, AnyArray keys, AnyArray in, AnyArray out, Count n) {
  return InclusiveSumByKey(as<ScanKeys>(keys), as_input<Numbers>(in), as<Numbers>(out), n, options);
}

CASK_HANDLER(ExclusiveSumByKey, AnyArray keys, AnyArray in, AnyArray out, Count n) {
  return ExclusiveSumByKey(as<ScanKeys>(keys), as_input<Numbers>(in), as<Numbers>(out), n, options);
}

CASK_HANDLER(SegmentSum, AnyArray in, AnyArray out, const AnySegments& segments) {
  return with_strided_segments<is_erased<Numbers>>(segments, [&](const auto& offsets) {
    return SegmentSum(as_input<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(SegmentInclusiveSum, AnyArray in, AnyArray out, const AnySegments& segments) {
  return with_strided_segments<is_erased<Numbers>>(segments, [&](const auto& offsets) {
    return SegmentInclusiveSum(as_input<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(SegmentExclusiveSum, AnyArray in, AnyArray out, const AnySegments& segments) {
  return with_strided_segments<is_erased<Numbers>>(segments, [&](const auto& offsets) {
    return SegmentExclusiveSum(as_input<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

}  // namespace cask::detail
