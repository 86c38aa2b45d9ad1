#include <cask/scan.cuh>
#include <cub/device/device_scan.cuh>

#include "types.cuh"

namespace bench {
namespace {

template <class T>
Call scan(const std::string& name) {
  return {Family::scans, name, {addends<T>()}, {output<T>()}};
}

template <class T>
Sweep inclusive_sum(Grid& grid) {
  return grid.add(scan<T>(named<T>("InclusiveSum")), BENCH_CASK(cask::InclusiveSum(p.in<T>(), p.out<T>(), n, options)),
                  BENCH_CUB(cub::DeviceScan::InclusiveSum(temp, bytes, p.in<T>(), p.out<T>(), n, p.stream)));
}

template <class T>
Sweep exclusive_sum(Grid& grid) {
  return grid.add(scan<T>(named<T>("ExclusiveSum")), BENCH_CASK(cask::ExclusiveSum(p.in<T>(), p.out<T>(), n, options)),
                  BENCH_CUB(cub::DeviceScan::ExclusiveSum(temp, bytes, p.in<T>(), p.out<T>(), n, p.stream)));
}

template <class T, class Op>
Sweep inclusive_scan(Grid& grid) {
  return grid.add(scan<T>(named<T, Op>("InclusiveScan")),
                  BENCH_CASK(cask::InclusiveScan(p.in<T>(), p.out<T>(), n, Op{}, options)),
                  BENCH_CUB(cub::DeviceScan::InclusiveScan(temp, bytes, p.in<T>(), p.out<T>(), Op{}, n, p.stream)));
}

template <class T, class Op>
Sweep exclusive_scan(Grid& grid) {
  return grid.add(
      scan<T>(named<T, Op>("ExclusiveScan")),
      BENCH_CASK(cask::ExclusiveScan(p.in<T>(), p.out<T>(), n, Op{}, T{}, options)),
      BENCH_CUB(cub::DeviceScan::ExclusiveScan(temp, bytes, p.in<T>(), p.out<T>(), Op{}, T{}, n, p.stream)));
}

/// CUB gets the total by scanning one item more, whose value does not count.
Sweep offsets(Grid& grid) {
  return grid.add({Family::scans, "Offsets u32", {input<u32>(Fill::summable)}, {output<u32>(Extent::items_and_one)}},
                  BENCH_CASK(cask::Offsets(p.in<u32>(), p.out<u32>(), n, options)),
                  BENCH_CUB(cub::DeviceScan::ExclusiveSum(temp, bytes, p.in<u32>(), p.out<u32>(), n + 1, p.stream)));
}

void add_rows(Grid& grid) {
  const Sweep words = exclusive_sum<u32>(grid), floats = inclusive_sum<float>(grid);
  for (const Sweep& sweep : {words, floats, exclusive_sum<u64>(grid), inclusive_sum<u8>(grid)}) sweep.at(all_sizes());
  floats.headline_at({mebi, 256 * mebi});
  words.at({10'000, huge});
  words.at(around({8 * kibi}));  // one tile
  words.device_count(256 * mebi).at({10'000});
  words.device_count().headline_at({400 * mebi});
  words.with(&Row::workspace).at({150'000, large});
  words.with(&Row::in_place).at({medium, huge});
  words.with(&Row::misaligned).at({medium, huge});

  const Sweep users_max = inclusive_scan<u64, UsersMax>(grid);
  for (const Sweep& sweep : {inclusive_sum<__nv_bfloat16>(grid), inclusive_sum<double>(grid), exclusive_sum<u128>(grid),
                             offsets(grid), users_max, inclusive_scan<float, cuda::std::plus<>>(grid),
                             exclusive_scan<int, UsersMax>(grid), inclusive_scan<Struct<8>, UsersAffine>(grid)}) {
    sweep.at(usual_sizes());
  }
  users_max.headline_at({huge});
  exclusive_scan<Struct<64>, UsersSum>(grid).at(usual_sizes<Struct<64>>());
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
