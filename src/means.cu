// Means of segments. A plain array goes as a Matrix of one column.
#include <cask/segment_reduce.cuh>

#include "matrices.cuh"

namespace cask::detail {

CASK_HANDLER(SegmentMean, const AnyMatrix& in, AnyArray out, const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return fits_float(in, out)
               ? SegmentMean(as_matrix<Erased<float>>(in), as<Erased<float>>(out), offsets, segments.count, options)
               : SegmentMean(as_matrix<Reals>(in), as<Erased<double>>(out), offsets, segments.count, options);
  });
}

CASK_DEFINE(handle_SegmentMean(request.options, {request.array(0)}, request.array(1), *request.find<AnySegments>()),
            run_compiled<declare::SegmentMean>)

}  // namespace cask::detail
