#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include "peers.cuh"

namespace bench {
namespace {

IsBelow predicate(const Problem& p) { return {static_cast<u32>(p.parameter)}; }

BENCH_PEER(Flagged, cub::DeviceSelect::Flagged(temp, bytes, p.items.in<u32>(), p.second.in<u8>(),
                                               p.first_out.out<u32>(), p.count_out.out<int>(), n, p.stream));
BENCH_PEER(If, cub::DeviceSelect::If(temp, bytes, p.items.in<u32>(), p.first_out.out<u32>(), p.count_out.out<int>(), n,
                                     predicate(p), p.stream));
BENCH_PEER(Partition, cub::DevicePartition::If(temp, bytes, p.items.in<u32>(), p.first_out.out<u32>(),
                                               p.count_out.out<int>(), n, predicate(p), p.stream));
BENCH_PEER(Unique, cub::DeviceSelect::Unique(temp, bytes, p.second.in<u32>(), p.first_out.out<u32>(),
                                             p.count_out.out<int>(), n, p.stream));
BENCH_PEER(UniqueByKey,
           cub::DeviceSelect::UniqueByKey(temp, bytes, p.second.in<u32>(), p.items.in<float>(), p.first_out.out<u32>(),
                                          p.second_out.out<float>(), p.count_out.out<int>(), n, p.stream));
BENCH_PEER(Encode, cub::DeviceRunLengthEncode::Encode(temp, bytes, p.second.in<u32>(), p.first_out.out<u32>(),
                                                      p.second_out.out<int>(), p.count_out.out<int>(), n, p.stream));
BENCH_PEER(ReduceByKey, cub::DeviceReduce::ReduceByKey(temp, bytes, p.second.in<u32>(), p.first_out.out<u32>(),
                                                       p.items.in<float>(), p.second_out.out<float>(),
                                                       p.count_out.out<int>(), cuda::std::plus<>{}, n, p.stream));

}  // namespace

void add_select_peers(Table& table) {
  add_cub<Flagged>(table, "FlaggedSelect");
  add_cub<If>(table, "SelectIf");
  add_cub<Partition>(table, "PartitionIf");
  add_cub<Unique>(table, "Unique");
  add_cub<UniqueByKey>(table, "UniqueByKey");
  add_cub<Encode>(table, "RunLengthEncode");
  add_cub<ReduceByKey>(table, "ReduceByKey");
}

}  // namespace bench
