#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/segment.cuh>

#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Array>
cudaError_t run_sum(const Request& r) {
  const auto in = as_input<Array>(r.in);
  const auto out = as<Array>(r.out);
  if (r.segments.form != AnySegments::none) {
    return with_segments<is_erased<Array>>(r.segments, [&](const auto& segments) {
      if (r.operation == Operation::sum) return SegmentSum(in, out, segments, r.num_segments, r.options);
      if (r.operation == Operation::inclusive_sum)
        return SegmentInclusiveSum(in, out, segments, r.num_segments, r.options);
      return SegmentExclusiveSum(in, out, segments, r.num_segments, r.options);
    });
  }
  const auto keys = as<std::conditional_t<is_erased<Array>, Codes, const u32*>>(r.second);
  switch (r.operation) {
    case Operation::sum: return Sum(in, as<Erased<widened_t<item_t<Array>>>>(r.out), r.n, r.options);
    case Operation::inclusive_sum: return InclusiveSum(in, out, r.n, r.options);
    case Operation::exclusive_sum: return ExclusiveSum(in, out, r.n, r.options);
    case Operation::offsets: return Offsets(in, out, r.n, r.options);
    case Operation::inclusive_sum_by_key: return InclusiveSumByKey(keys, in, out, r.n, r.options);
    default: return ExclusiveSumByKey(keys, in, out, r.n, r.options);
  }
}

template cudaError_t run_sum<CASK_PART>(const Request&);

}  // namespace CASK_BUILD
}  // namespace cask::detail
