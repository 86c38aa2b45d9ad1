#include <cask/reduce.cuh>
#include <cask/segment.cuh>

#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Array>
cudaError_t run_extreme(const Request& r) {
  const auto in = as_input<Array>(r.in);
  const auto indices = as<Erased<Index>>(r.second_out);
  const auto out = as<Erased<widened_t<item_t<Array>>>>(r.out);
  if (r.segments.form != AnySegments::none) {
    return with_segments<is_erased<Array>>(r.segments, [&](const auto& segments) {
      switch (r.operation) {
        case Operation::min: return SegmentMin(in, as<Array>(r.out), segments, r.num_segments, r.options);
        case Operation::max: return SegmentMax(in, as<Array>(r.out), segments, r.num_segments, r.options);
        case Operation::arg_min: return SegmentArgMin(in, out, indices, segments, r.num_segments, r.options);
        default: return SegmentArgMax(in, out, indices, segments, r.num_segments, r.options);
      }
    });
  }
  switch (r.operation) {
    case Operation::min: return Min(in, out, r.n, r.options);
    case Operation::max: return Max(in, out, r.n, r.options);
    case Operation::arg_min: return ArgMin(in, out, indices, r.n, r.options);
    default: return ArgMax(in, out, indices, r.n, r.options);
  }
}

template cudaError_t run_extreme<CASK_PART>(const Request&);

}  // namespace CASK_BUILD
}  // namespace cask::detail
