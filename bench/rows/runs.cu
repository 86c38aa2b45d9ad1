#include <cask/select.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include "types.cuh"

namespace bench {
namespace {

/// A call that writes each run's key, and one item of each type in `Second`.
template <class Key, class... Second>
Call of_runs(const std::string& name, std::vector<Input> values = {}) {
  values.insert(values.begin(), input<Key>(Fill::runs));
  return {Family::runs, name, values, {output<Key>(Extent::kept), output<Second>(Extent::kept)...}, run_length};
}

template <class Key>
Sweep unique(Grid& grid) {
  return grid.add(
      of_runs<Key>(named<Key>("Unique")), BENCH_CASK(cask::Unique(p.in<Key>(), p.out<Key>(), p.count_out, n, options)),
      BENCH_CUB_ONCE(cub::DeviceSelect::Unique(temp, bytes, p.in<Key>(), p.out<Key>(), p.count_out, n, p.stream)));
}

template <class Key, class T>
Sweep unique_by_key(Grid& grid) {
  return grid.add(
      of_runs<Key, T>(named<Key, T>("UniqueByKey"), {input<T>(Fill::summable, Extent::kept)}),
      BENCH_CASK(cask::UniqueByKey(p.in<Key>(), p.in<T>(1), p.out<Key>(), p.out<T>(1), p.count_out, n, options)),
      BENCH_CUB(cub::DeviceSelect::UniqueByKey(temp, bytes, p.in<Key>(), p.in<T>(1), p.out<Key>(), p.out<T>(1),
                                               p.count_out, n, p.stream)));
}

template <class Key>
Sweep encode(Grid& grid) {
  return grid.add(of_runs<Key, int>(named<Key>("RunLengthEncode")),
                  BENCH_CASK(cask::RunLengthEncode(p.in<Key>(), p.out<Key>(), p.out<int>(1), p.count_out, n, options)),
                  BENCH_CUB(cub::DeviceRunLengthEncode::Encode(temp, bytes, p.in<Key>(), p.out<Key>(), p.out<int>(1),
                                                               p.count_out, n, p.stream)));
}

template <class Key, class T, class Op>
Sweep reduce_by_key(Grid& grid) {
  return grid.add(
      of_runs<Key, T>(named<Key, T, Op>("ReduceByKey"), {addends<T>()}),
      BENCH_CASK(cask::ReduceByKey(p.in<Key>(), p.in<T>(1), p.out<Key>(), p.out<T>(1), p.count_out, n, Op{}, options)),
      BENCH_CUB(cub::DeviceReduce::ReduceByKey(temp, bytes, p.in<Key>(), p.out<Key>(), p.in<T>(1), p.out<T>(1),
                                               p.count_out, for_cub(Op{}), n, p.stream)));
}

void add_rows(Grid& grid) {
  for (const Sweep& sweep : {unique<u32>(grid), unique_by_key<u32, float>(grid)}) sweep.parameters({2}).at(all_sizes());
  const Sweep sums = reduce_by_key<u32, float, cask::Plus>(grid);
  const Sweep maxima = reduce_by_key<u64, int, UsersMax>(grid);
  for (const Sweep& sweep : {encode<u32>(grid), sums}) {
    sweep.parameters({10}).at(all_sizes());
    sweep.parameters({1, 1000}).at({medium, huge});
    sweep.fills({Fill::equal}).at({medium, huge});
  }
  sums.parameters({10}).headline_at({huge});
  sums.parameters({10}).with(&Row::workspace).at({medium});
  for (const Sweep& sweep : {unique<u64>(grid), encode<u8>(grid), maxima}) sweep.parameters({10}).at(usual_sizes());
  maxima.fills({Fill::equal}).at({medium, huge});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
