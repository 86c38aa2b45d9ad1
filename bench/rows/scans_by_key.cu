#include <cask/scan.cuh>
#include <cub/device/device_scan.cuh>

#include "types.cuh"

namespace bench {
namespace {

template <class Key, class T>
Call scan_by_key(const std::string& name) {
  return {Family::scans, named<Key, T>(name), {input<Key>(Fill::runs), addends<T>()}, {output<T>()}, run_length};
}

template <class Key, class T>
Sweep inclusive(Grid& grid) {
  return grid.add(scan_by_key<Key, T>("InclusiveSumByKey"),
                  BENCH_CASK(cask::InclusiveSumByKey(p.in<Key>(), p.in<T>(1), p.out<T>(), n, options)),
                  BENCH_CUB(cub::DeviceScan::InclusiveSumByKey(temp, bytes, p.in<Key>(), p.in<T>(1), p.out<T>(), n,
                                                               cuda::std::equal_to<>{}, p.stream)));
}

template <class Key, class T>
Sweep exclusive(Grid& grid) {
  return grid.add(scan_by_key<Key, T>("ExclusiveSumByKey"),
                  BENCH_CASK(cask::ExclusiveSumByKey(p.in<Key>(), p.in<T>(1), p.out<T>(), n, options)),
                  BENCH_CUB(cub::DeviceScan::ExclusiveSumByKey(temp, bytes, p.in<Key>(), p.in<T>(1), p.out<T>(), n,
                                                               cuda::std::equal_to<>{}, p.stream)));
}

void add_rows(Grid& grid) {
  const Sweep floats = inclusive<u32, float>(grid);
  floats.parameters({10}).at(all_sizes());
  floats.fills({Fill::equal}).at({medium, huge});
  exclusive<u64, u64>(grid).parameters({1000}).at(usual_sizes());

  grid.add(scan_by_key<u32, u32>("InclusiveScanByKey, a user's max,"),
           BENCH_CASK(cask::InclusiveScanByKey(p.in<u32>(), p.in<u32>(1), p.out<u32>(), n, UsersMax{}, options)),
           BENCH_CUB(cub::DeviceScan::InclusiveScanByKey(temp, bytes, p.in<u32>(), p.in<u32>(1), p.out<u32>(),
                                                         UsersMax{}, n, cuda::std::equal_to<>{}, p.stream)))
      .parameters({10})
      .at(usual_sizes());
  grid.add(scan_by_key<u32, u32>("ExclusiveScanByKey, a user's max,"),
           BENCH_CASK(cask::ExclusiveScanByKey(p.in<u32>(), p.in<u32>(1), p.out<u32>(), n, UsersMax{}, 0U, options)),
           BENCH_CUB(cub::DeviceScan::ExclusiveScanByKey(temp, bytes, p.in<u32>(), p.in<u32>(1), p.out<u32>(),
                                                         UsersMax{}, 0U, n, cuda::std::equal_to<>{}, p.stream)))
      .parameters({1000})
      .at({small, huge});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
