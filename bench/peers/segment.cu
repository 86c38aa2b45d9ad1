#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "peers.cuh"

namespace bench {
namespace {

BENCH_PEER(Sum, cub::DeviceSegmentedReduce::Sum(temp, bytes, p.items.in<float>(), p.first_out.out<float>(), p.segments,
                                                p.offsets.in<int>(), p.offsets.in<int>() + 1, p.stream));
BENCH_PEER(Sort,
           cub::DeviceSegmentedSort::SortKeys(temp, bytes, p.items.in<u32>(), p.first_out.out<u32>(), n, p.segments,
                                              p.offsets.in<int>(), p.offsets.in<int>() + 1, p.stream));
BENCH_PEER(SortPairs,
           cub::DeviceSegmentedSort::StableSortPairs(temp, bytes, p.items.in<u32>(), p.first_out.out<u32>(),
                                                     p.second.in<u32>(), p.second_out.out<u32>(), n, p.segments,
                                                     p.offsets.in<int>(), p.offsets.in<int>() + 1, p.stream));

}  // namespace

// These take their width from the offsets' type, not from a count.
void add_segment_peers(Table& table) {
  table.push_back({"SegmentSum", cub_name(), Role::cub, Sum::run<int>});
  table.push_back({"SegmentSum, Rows", cub_name(), Role::cub, Sum::run<int>});
  table.push_back({"SegmentSort", cub_name(), Role::cub, Sort::run<int>});
  table.push_back({"SegmentSortPairs", cub_name(), Role::cub, SortPairs::run<int>});
}

}  // namespace bench
