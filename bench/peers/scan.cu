#include <cub/device/device_scan.cuh>

#include "peers.cuh"

namespace bench {
namespace {

template <class T>
BENCH_PEER(Exclusive, cub::DeviceScan::ExclusiveSum(temp, bytes, p.items.in<T>(), p.first_out.out<T>(), n, p.stream));
template <class T>
BENCH_PEER(Inclusive, cub::DeviceScan::InclusiveSum(temp, bytes, p.items.in<T>(), p.first_out.out<T>(), n, p.stream));
BENCH_PEER(ByKey, cub::DeviceScan::InclusiveSumByKey(temp, bytes, p.second.in<u32>(), p.items.in<float>(),
                                                     p.first_out.out<float>(), n, cuda::std::equal_to<>{}, p.stream));

}  // namespace

void add_scan_peers(Table& table) {
  add_cub<Exclusive<u32>>(table, "ExclusiveSum u32");
  add_cub<Exclusive<u32>>(table, "ExclusiveSum u32, DeviceCount");
  add_cub<Inclusive<float>>(table, "InclusiveSum f32");
  add_cub<Exclusive<u64>>(table, "ExclusiveSum u64");
  add_cub<Inclusive<u8>>(table, "InclusiveSum u8");
  for (const char* call : {"InclusiveSumByKey", "SegmentInclusiveSum", "SegmentInclusiveSum, Rows"})
    add_cub<ByKey>(table, call);
}

}  // namespace bench
