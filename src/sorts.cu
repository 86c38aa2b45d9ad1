// Sorts of keys alone.
// Parts: u32 | u64 | float | double | u16 | __half | u8
#include <cask/segment_sort.cuh>
#include <cask/sort.cuh>

#include "sort_keys.cuh"

namespace cask::detail {

template <class Call>
static cudaError_t route(Call, const Request& request) {
  return by_key_part(request.array(0).type,
                     [&](auto tag) { return run_part<Call, typename decltype(tag)::type>(request); });
}

CASK_HANDLER(RadixSort, AnyArray in, AnyArray out, Count n, Order order) {
  return with_keys<CASK_PART>(in, out, [&](auto from, auto to) { return RadixSort(from, to, n, order, options); });
}

CASK_HANDLER(SegmentSort, AnyArray in, AnyArray out, Count n, const AnySegments& segments, Order order) {
  return with_keys<CASK_PART>(in, out, [&](auto from, auto to) {
    return with_segments<true>(segments, [&](const auto& offsets) {
      return SegmentSort(from, to, n, offsets, segments.count, order, options);
    });
  });
}

}  // namespace cask::detail
