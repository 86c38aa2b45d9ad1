#include <thrust/iterator/counting_iterator.h>

#include <cask/select.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

#include "pipeline.cuh"
#include "types.cuh"

namespace bench {
namespace {

template <class T>
Call selection(const std::string& name, const std::vector<Input>& inputs) {
  return {Family::selects, named<T>(name), inputs, {output<T>(Extent::kept)}, percent_kept};
}

template <class T>
Sweep flagged(Grid& grid) {
  return grid.add(selection<T>("FlaggedSelect", {input<u8>(Fill::flags), input<T>(Fill::uniform, Extent::kept)}),
                  BENCH_CASK(cask::FlaggedSelect(p.in<T>(1), p.in<u8>(), p.out<T>(), p.count_out, n, options)),
                  BENCH_CUB_ONCE(cub::DeviceSelect::Flagged(temp, bytes, p.in<T>(1), p.in<u8>(), p.out<T>(),
                                                            p.count_out, n, p.stream)));
}

template <class T>
Sweep select_if(Grid& grid) {
  return grid.add(selection<T>("SelectIf", {keys<T>()}),
                  BENCH_CASK(cask::SelectIf(p.in<T>(), p.out<T>(), p.count_out, n, IsBelow{p.parameter}, options)),
                  BENCH_CUB_ONCE(cub::DeviceSelect::If(temp, bytes, p.in<T>(), p.out<T>(), p.count_out, n,
                                                       IsBelow{p.parameter}, p.stream)));
}

Sweep nonzero(Grid& grid) {
  return grid.add(selection<int>("Nonzero", {input<u8>(Fill::flags)}),
                  BENCH_CASK(cask::Nonzero(p.in<u8>(), p.out<int>(), p.count_out, n, options)),
                  BENCH_CUB_ONCE(cub::DeviceSelect::Flagged(temp, bytes, thrust::counting_iterator<int>(0), p.in<u8>(),
                                                            p.out<int>(), p.count_out, n, p.stream)));
}

/// CUB puts the rejected items at the end of its one output, in reverse.
template <class T, class Count>
cudaError_t partition_in_one_array(void* temp, std::size_t& bytes, const Problem& p, Count n) {
  Pipeline pipeline(temp, bytes, p);
  T *const both = p.out<T>(), *const rejected = p.out<T>(1);
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DevicePartition::If(scratch, size, p.in<T>(), both, p.count_out, n, IsBelow{p.parameter}, p.stream);
  });
  pipeline.convert(n, [=] __device__(Index i) { rejected[i] = both[n - 1 - i]; });
  return pipeline.finish();
}

template <class T>
Sweep partition(Grid& grid) {
  Call call = selection<T>("PartitionIf", {keys<T>()});
  call.outputs.push_back(output<T>(Extent::rejected));
  return grid.add(
      call,
      BENCH_CASK(cask::PartitionIf(p.in<T>(), p.out<T>(), p.out<T>(1), p.count_out, n, IsBelow{p.parameter}, options)),
      BENCH_CUB(partition_in_one_array<T>(temp, bytes, p, n)));
}

void add_rows(Grid& grid) {
  const Sweep by_flag = flagged<u32>(grid), by_predicate = select_if<u32>(grid), half = by_predicate.parameters({50});
  for (const Sweep& sweep : {by_flag, by_predicate}) sweep.parameters({50, 1}).at(all_sizes());
  partition<u32>(grid).parameters({50}).at(all_sizes());
  by_flag.parameters({50}).headline_at({mebi, 256 * mebi});
  by_predicate.parameters({99}).at({medium, huge});
  by_predicate.fills({Fill::rising}).parameters({50}).at({medium, huge});
  half.at(around({8 * kibi}));  // one tile
  half.with(&Row::workspace).at({150'000, large});
  half.device_count().at({large});

  for (const Sweep& sweep : {select_if<u8>(grid), flagged<u64>(grid), nonzero(grid)})
    sweep.parameters({20}).at(usual_sizes());
  select_if<Struct<32>>(grid).parameters({50}).at(usual_sizes<Struct<32>>());
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
