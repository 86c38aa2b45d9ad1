// Every call that sorts keys with values or indices. A part is a key and the width of what moves with it.
// Parts: u32, u32 | u32, u64 | u64, u32 | u64, u64 | float, u32 | float, u64 | double, u32 | double, u64
// Parts: u16, u32 | u16, u64 | __half, u32 | __half, u64 | u8, u32 | u8, u64
#include <cask/group.cuh>
#include <cask/segment_sort.cuh>
#include <cask/sort.cuh>
#include <cask/top_k.cuh>
#include <tuple>

#include "narrow_values.cuh"
#include "sort_keys.cuh"

namespace cask::detail {

using PartKey = std::tuple_element_t<0, std::tuple<CASK_PART>>;
using PartValues = Erased<std::tuple_element_t<1, std::tuple<CASK_PART>>>;

template <class Call>
cudaError_t route_by_width(const Request& request, bool wide) {
  return by_key_part(request.array(0).type, [&](auto tag) {
    using Key = typename decltype(tag)::type;
    return wide ? run_part<Call, Key, u64>(request) : run_part<Call, Key, u32>(request);
  });
}

/// The values or indices are the last array, which comes just before n.
template <class Call>
static cudaError_t route(Call, const Request& request) {
  constexpr int moved = Call::schema.place_of(Role::count) - 1;
  return route_by_width<Call>(request, request.array(moved).type.bytes == 8);
}

CASK_HANDLER(RadixSortPairs, AnyArray keys, AnyArray out_keys, AnyArray values, AnyArray out_values, Count n,
             Order order) {
  return with_keys<PartKey>(keys, out_keys, [&](auto from, auto to) {
    return RadixSortPairs(from, to, as<PartValues>(values), as<PartValues>(out_values), n, order, options);
  });
}

CASK_HANDLER(ArgSort, AnyArray keys, AnyArray out_indices, Count n, Order order) {
  return with_keys<PartKey>(
      keys, {}, [&](auto from, auto) { return ArgSort(from, as<PartValues>(out_indices), n, order, options); });
}

CASK_HANDLER(TopK, AnyArray in, AnyArray out_values, AnyArray out_indices, Count n, Index k, Order order) {
  return with_keys<PartKey>(in, out_values, [&](auto from, auto to) {
    return TopK(from, to, as<PartValues>(out_indices), n, k, order, options);
  });
}

CASK_HANDLER(SegmentSortPairs, AnyArray keys, AnyArray out_keys, AnyArray values, AnyArray out_values, Count n,
             const AnySegments& segments, Order order) {
  return with_keys<PartKey>(keys, out_keys, [&](auto from, auto to) {
    return with_segments<true>(segments, [&](const auto& offsets) {
      return SegmentSortPairs(from, to, as<PartValues>(values), as<PartValues>(out_values), n, offsets, segments.count,
                              order, options);
    });
  });
}

CASK_HANDLER(SegmentArgSort, AnyArray keys, AnyArray out_indices, Count n, const AnySegments& segments, Order order) {
  return with_keys<PartKey>(keys, {}, [&](auto from, auto) {
    return with_segments<true>(segments, [&](const auto& offsets) {
      return SegmentArgSort(from, as<PartValues>(out_indices), n, offsets, segments.count, order, options);
    });
  });
}

CASK_HANDLER(SegmentTopK, AnyArray in, AnyArray out_values, AnyArray out_indices, Count n, const AnySegments& segments,
             Index k, Order order) {
  return with_keys<PartKey>(in, out_values, [&](auto from, auto to) {
    return with_strided_segments(segments, [&](const auto& offsets) {
      return SegmentTopK(from, to, as<PartValues>(out_indices), n, offsets, segments.count, k, order, options);
    });
  });
}

/// What moves with its keys are their positions, in scratch, so they need be no wider than n.
template <class Call = declare::Distinct>
static cudaError_t route(declare::Distinct, const Request& request) {
  return route_by_width<Call>(request, extent_of(*request.find<Count>()).capacity > highest_number<u32>);
}

CASK_HANDLER(Distinct, AnyArray in, AnyArray out_values, AnyArray out_inverse, AnyArray out_counts, AnyArray out_count,
             Count n) {
  return with_keys<PartKey>(in, out_values, [&](auto from, auto to) {
    return Distinct(from, to, as<PartValues>(out_inverse), as<Erased<Index>>(out_counts), as<Erased<Index>>(out_count),
                    n, options);
  });
}

// With many buckets CountingSort sorts their numbers, which the first two parts have the kernels for.
#if CASK_PART_NUMBER < 2
template <class Call = declare::CountingSort>
static cudaError_t route(declare::CountingSort, const Request& request) {
  const bool wide = request.array(Call::schema.place_of("out_indices")).type.bytes == 8;
  return wide ? run_part<Call, u32, u64>(request) : run_part<Call, u32, u32>(request);
}

CASK_HANDLER(CountingSort, AnyArray keys, AnyArray out_indices, AnyArray out_offsets, Count n, Index num_buckets) {
  return CountingSort(as<Erased<Index>>(keys), as<PartValues>(out_indices), as<Erased<Index>>(out_offsets), n,
                      num_buckets, options);
}
#endif

}  // namespace cask::detail
