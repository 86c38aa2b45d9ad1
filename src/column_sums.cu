// Sums and running sums of the columns of a Matrix.
// Parts: Erased<float> | Erased<double> | Erased<u64>
#include <cask/segment_reduce.cuh>

#include "matrices.cuh"

namespace cask::detail {

using Numbers = CASK_PART;

template <class Call>
static cudaError_t route(Call, const Request& request) {
  return by_addends(*request.find<AnyMatrix>(), request.array(1),
                    [&](auto tag) { return run_part<Call, typename decltype(tag)::type>(request); });
}

CASK_HANDLER(SegmentSum, const AnyMatrix& in, AnyArray out, const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return SegmentSum(as_matrix<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(SegmentInclusiveSum, const AnyMatrix& in, AnyArray out, const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return SegmentInclusiveSum(as_matrix<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(SegmentExclusiveSum, const AnyMatrix& in, AnyArray out, const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return SegmentExclusiveSum(as_matrix<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

}  // namespace cask::detail
