// What each segment has, written at each of its places; and the way back, from sorted keys to offsets.
#include <cask/search.cuh>
#include <cask/segment_reduce.cuh>

#include "parts.cuh"

namespace cask::detail {

CASK_HANDLER(SegmentIds, AnyArray out, const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return SegmentIds(as<Erased<Index>>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(SegmentFill, AnyArray values, AnyArray out, const AnySegments& segments) {
  return with_segments<true>(segments, [&](const auto& offsets) {
    return SegmentFill(as<Erased<Word>>(values), as<Erased<Word>>(out), offsets, segments.count, options);
  });
}

CASK_HANDLER(BucketOffsets, AnyArray sorted_keys, AnyArray out_offsets, Count n, Index num_buckets) {
  return with_integers(sorted_keys, [&](auto keys) {
    return BucketOffsets(keys, as<Erased<Index>>(out_offsets), n, num_buckets, options);
  });
}

}  // namespace cask::detail
