// Sorts of keys alone, and the items at some ranks: many quantiles come from a sort.
// Parts: float | u32 | u64 | double | u16 | __half | u8
#include <cask/segment_sort.cuh>
#include <cask/sort.cuh>
#include <cask/top_k.cuh>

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

CASK_HANDLER(Kth, AnyArray in, AnyArray out_value, AnyArray out_index, Count n, Index k, Order order) {
  return with_keys<CASK_PART>(in, {}, [&](auto from, auto) {
    return Kth(from, as<ErasedBits<item_t<decltype(from)>>>(out_value), as<Erased<Index>>(out_index), n, k, order,
               options);
  });
}

CASK_HANDLER(SegmentKth, AnyArray in, AnyArray out_values, AnyArray out_indices, Count n, const AnySegments& segments,
             Index k, Order order) {
  return with_keys<CASK_PART>(in, out_values, [&](auto from, auto to) {
    return with_strided_segments(segments, [&](const auto& offsets) {
      return SegmentKth(from, to, as<Erased<Index>>(out_indices), n, offsets, segments.count, k, order, options);
    });
  });
}

CASK_HANDLER(Quantiles, AnyArray in, AnyArray out, Count n, AnyArray q, Index num_q) {
  return with_keys<CASK_PART>(in, {}, [&](auto from, auto) {
    return Quantiles(from, as<Erased<double>>(out), n, as<Erased<double>>(q), num_q, options);
  });
}

CASK_HANDLER(SegmentQuantiles, AnyArray in, AnyArray out, Count n, const AnySegments& segments, AnyArray q,
             Index num_q) {
  return with_keys<CASK_PART>(in, {}, [&](auto from, auto) {
    return with_strided_segments(segments, [&](const auto& offsets) {
      return SegmentQuantiles(from, as<Erased<double>>(out), n, offsets, segments.count, as<Erased<double>>(q), num_q,
                              options);
    });
  });
}

}  // namespace cask::detail
