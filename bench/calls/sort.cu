#include <cask/histogram.cuh>
#include <cask/sort.cuh>

#include "calls.hpp"

namespace bench {
namespace {

struct Less {
  __device__ bool operator()(u32 a, u32 b) const { return a < b; }
};

template <class Key>
void add_pairs(Table& table, const char* call) {
  BENCH_CALL(call, RadixSortPairs, p.items.in<Key>(), p.first_out.out<Key>(), p.second.in<u32>(),
             p.second_out.out<u32>(), p.n);
}

}  // namespace

void add_cask_sorts(Table& table) {
  BENCH_CALL("RadixSort u32", RadixSort, p.items.in<u32>(), p.first_out.out<u32>(), p.n);
  BENCH_CALL("RadixSort f32", RadixSort, p.items.in<float>(), p.first_out.out<float>(), p.n);
  add_pairs<u32>(table, "RadixSortPairs u32");
  add_pairs<float>(table, "RadixSortPairs f32");
  add_pairs<u64>(table, "RadixSortPairs u64");
  BENCH_CALL("RadixSort u32, DeviceCount", RadixSort, p.items.in<u32>(), p.first_out.out<u32>(),
             cask::DeviceCount(p.offsets.in<int>() + 1, p.n));
  BENCH_CALL("RadixSortPairs u32, DeviceCount", RadixSortPairs, p.items.in<u32>(), p.first_out.out<u32>(),
             p.second.in<u32>(), p.second_out.out<u32>(), cask::DeviceCount(p.offsets.in<int>() + 1, p.n));
  BENCH_CALL("MergeSort", MergeSort, p.items.in<u32>(), p.first_out.out<u32>(), p.n, Less{});
  BENCH_CALL("TopK", TopK, p.items.in<float>(), p.first_out.out<float>(), p.second_out.out<u32>(), p.n, p.parameter);
  BENCH_CALL("CountingSort", CountingSort, p.items.in<int>(), p.second_out.out<int>(), p.first_out.out<int>(), p.n,
             p.parameter);
  BENCH_CALL("Bincount", Bincount, p.items.in<int>(), p.first_out.out<int>(), p.n, p.parameter);
}

}  // namespace bench
