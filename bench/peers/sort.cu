#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "peers.cuh"

namespace bench {
namespace {

template <class Key>
BENCH_PEER(Keys, cub::DeviceRadixSort::SortKeys(temp, bytes, p.items.in<Key>(), p.first_out.out<Key>(), n, 0,
                                                8 * sizeof(Key), p.stream));
template <class Key, int Bits = 8 * sizeof(Key)>
BENCH_PEER(Pairs, cub::DeviceRadixSort::SortPairs(temp, bytes, p.items.in<Key>(), p.first_out.out<Key>(),
                                                  p.second.in<u32>(), p.second_out.out<u32>(), n, 0, Bits, p.stream));
BENCH_PEER(Descending,
           cub::DeviceRadixSort::SortPairsDescending(temp, bytes, p.items.in<float>(), p.first_out.out<float>(),
                                                     p.second.in<u32>(), p.second_out.out<u32>(), n, 0, 32, p.stream));
BENCH_PEER(Merge, cub::DeviceMergeSort::StableSortKeysCopy(temp, bytes, p.items.in<u32>(), p.first_out.out<u32>(), n,
                                                           cuda::std::less<>{}, p.stream));

/// Grouping in CUB's terms: an 8-bit pair sort, a histogram and a scan. The offsets replace the sorted keys.
struct Counting {
  template <class Count>
  static cudaError_t run(void* temp, std::size_t& bytes, const Problem& p) {
    int* const offsets = p.first_out.out<int>();
    std::size_t sizes[] = {bytes, bytes, bytes};
    const cudaError_t statuses[] = {
        Pairs<u32, 8>::run<Count>(temp, sizes[0], p),
        cub::DeviceHistogram::HistogramEven(temp, sizes[1], p.items.in<int>(), offsets, p.parameter + 1, 0, p.parameter,
                                            static_cast<Count>(p.n), p.stream),
        cub::DeviceScan::ExclusiveSum(temp, sizes[2], offsets, offsets, p.parameter + 1, p.stream)};
    bytes = *std::max_element(sizes, sizes + 3);
    return *std::max_element(statuses, statuses + 3);
  }
};

}  // namespace

void add_sort_peers(Table& table) {
  add_cub<Keys<u32>>(table, "RadixSort u32");
  add_cub<Keys<float>>(table, "RadixSort f32");
  add_cub<Pairs<u32>>(table, "RadixSortPairs u32");
  add_cub<Pairs<float>>(table, "RadixSortPairs f32");
  add_cub<Pairs<u64>>(table, "RadixSortPairs u64");
  add_cub<Descending>(table, "TopK");
  add_cub<Merge>(table, "MergeSort");
  add_cub<Counting>(table, "CountingSort");
}

}  // namespace bench
