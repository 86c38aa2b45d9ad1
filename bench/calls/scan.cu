#include <cask/scan.cuh>
#include <cask/select.cuh>

#include "calls.hpp"

namespace bench {
namespace {

IsBelow predicate(const Problem& p) { return {static_cast<u32>(p.parameter)}; }

}  // namespace

void add_cask_scans(Table& table) {
  BENCH_CALL("ExclusiveSum u32", ExclusiveSum, p.items.in<u32>(), p.first_out.out<u32>(), p.n);
  BENCH_CALL("ExclusiveSum u32, DeviceCount", ExclusiveSum, p.items.in<u32>(), p.first_out.out<u32>(),
             cask::DeviceCount(p.offsets.in<int>() + 1, 1 << 28));
  BENCH_CALL("InclusiveSum f32", InclusiveSum, p.items.in<float>(), p.first_out.out<float>(), p.n);
  BENCH_CALL("ExclusiveSum u64", ExclusiveSum, p.items.in<u64>(), p.first_out.out<u64>(), p.n);
  BENCH_CALL("InclusiveSum u8", InclusiveSum, p.items.in<u8>(), p.first_out.out<u8>(), p.n);
  BENCH_CALL("InclusiveSumByKey", InclusiveSumByKey, p.second.in<u32>(), p.items.in<float>(), p.first_out.out<float>(),
             p.n);

  BENCH_CALL("FlaggedSelect", FlaggedSelect, p.items.in<u32>(), p.second.in<u8>(), p.first_out.out<u32>(),
             p.count_out.out<int>(), p.n);
  BENCH_CALL("SelectIf", SelectIf, p.items.in<u32>(), p.first_out.out<u32>(), p.count_out.out<int>(), p.n,
             predicate(p));
  BENCH_CALL("PartitionIf", PartitionIf, p.items.in<u32>(), p.first_out.out<u32>(), p.second_out.out<u32>(),
             p.count_out.out<int>(), p.n, predicate(p));
  BENCH_CALL("Unique", Unique, p.second.in<u32>(), p.first_out.out<u32>(), p.count_out.out<int>(), p.n);
  BENCH_CALL("UniqueByKey", UniqueByKey, p.second.in<u32>(), p.items.in<float>(), p.first_out.out<u32>(),
             p.second_out.out<float>(), p.count_out.out<int>(), p.n);
  BENCH_CALL("RunLengthEncode", RunLengthEncode, p.second.in<u32>(), p.first_out.out<u32>(), p.second_out.out<int>(),
             p.count_out.out<int>(), p.n);
  BENCH_CALL("ReduceByKey", ReduceByKey, p.second.in<u32>(), p.items.in<float>(), p.first_out.out<u32>(),
             p.second_out.out<float>(), p.count_out.out<int>(), p.n, cask::Plus{});
}

}  // namespace bench
