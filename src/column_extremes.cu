// Minima and maxima of the columns of a Matrix, and their indices.
// Parts: Erased<Index> | Erased<u64> | Erased<float> | Erased<double>
#include <cask/segment_reduce.cuh>

#include "matrices.cuh"

namespace cask::detail {

using Numbers = CASK_PART;

template <class Call>
static cudaError_t route(Call, const Request& request) {
  return by_compared(*request.find<AnyMatrix>(),
                     [&](auto tag) { return run_part<Call, typename decltype(tag)::type>(request); });
}

CASK_HANDLER(SegmentMin, const AnyMatrix& in, AnyArray out, const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return SegmentMin(as_matrix<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(SegmentMax, const AnyMatrix& in, AnyArray out, const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return SegmentMax(as_matrix<Numbers>(in), as<Numbers>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(SegmentArgMin, const AnyMatrix& in, AnyArray out_values, AnyArray out_indices,
             const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return SegmentArgMin(as_matrix<Numbers>(in), as<Numbers>(out_values), as<Erased<Index>>(out_indices), offsets,
                         segments.count, options);
  });
}

CASK_HANDLER(SegmentArgMax, const AnyMatrix& in, AnyArray out_values, AnyArray out_indices,
             const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return SegmentArgMax(as_matrix<Numbers>(in), as<Numbers>(out_values), as<Erased<Index>>(out_indices), offsets,
                         segments.count, options);
  });
}

}  // namespace cask::detail
