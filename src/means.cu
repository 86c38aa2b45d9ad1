// Means of segments. A plain array goes as a Matrix of one column, unless its rows have a stride.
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

static cudaError_t mean_of_numbers(const Options& options, AnyArray in, AnyArray out, const AnySegments& segments) {
  if (segments.form != AnySegments::strided_rows) return handle_SegmentMean(options, {in}, out, segments);
  const StridedRows rows{segments.row_length, segments.row_stride};
  return fits_float({in}, out)
             ? SegmentMean(as<Erased<float>>(in), as<Erased<float>>(out), rows, segments.count, options)
             : SegmentMean(as<Reals>(in), as<Erased<double>>(out), rows, segments.count, options);
}

CASK_DEFINE(mean_of_numbers(request.options, request.array(0), request.array(1), *request.find<AnySegments>()),
            run_compiled<declare::SegmentMean>)

}  // namespace cask::detail
