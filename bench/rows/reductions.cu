#include <cask/call.hpp>
#include <cask/reduce.cuh>
#include <cub/device/device_reduce.cuh>

#include "types.cuh"

namespace bench {
namespace {

template <class T>
Call reduction(const std::string& name, Input items = addends<T>()) {
  return {Family::reductions, name, {items}, {output<T>(Extent::one)}};
}

template <class T>
Call arg_reduction(const std::string& name) {
  return {Family::reductions, named<T>(name), {keys<T>()}, {output<T>(Extent::one), output<int>(Extent::one)}};
}

template <class T>
Peers cub_sum() {
  return BENCH_CUB(cub::DeviceReduce::Sum(temp, bytes, p.in<T>(), p.out<T>(), n, p.stream));
}

template <class T>
Sweep sum(Grid& grid) {
  return grid.add(reduction<T>(named<T>("Sum")), BENCH_CASK(cask::Sum(p.in<T>(), p.out<T>(), n, options)),
                  cub_sum<T>());
}

template <class T>
Sweep least(Grid& grid) {
  return grid.add(reduction<T>(named<T>("Min"), keys<T>()), BENCH_CASK(cask::Min(p.in<T>(), p.out<T>(), n, options)),
                  BENCH_CUB(cub::DeviceReduce::Min(temp, bytes, p.in<T>(), p.out<T>(), n, p.stream)));
}

template <class T>
Sweep greatest(Grid& grid) {
  return grid.add(reduction<T>(named<T>("Max"), keys<T>()), BENCH_CASK(cask::Max(p.in<T>(), p.out<T>(), n, options)),
                  BENCH_CUB(cub::DeviceReduce::Max(temp, bytes, p.in<T>(), p.out<T>(), n, p.stream)));
}

template <class T>
Sweep arg_min(Grid& grid) {
  return grid.add(
      arg_reduction<T>("ArgMin"), BENCH_CASK(cask::ArgMin(p.in<T>(), p.out<T>(), p.out<int>(1), n, options)),
      BENCH_CUB_ONCE(cub::DeviceReduce::ArgMin(temp, bytes, p.in<T>(), p.out<T>(), p.out<int>(1), p.n, p.stream)));
}

template <class T>
Sweep arg_max(Grid& grid) {
  return grid.add(
      arg_reduction<T>("ArgMax"), BENCH_CASK(cask::ArgMax(p.in<T>(), p.out<T>(), p.out<int>(1), n, options)),
      BENCH_CUB_ONCE(cub::DeviceReduce::ArgMax(temp, bytes, p.in<T>(), p.out<T>(), p.out<int>(1), p.n, p.stream)));
}

template <class T, class Op>
Sweep reduce(Grid& grid) {
  return grid.add(reduction<T>(named<T, Op>("Reduce")),
                  BENCH_CASK(cask::Reduce(p.in<T>(), p.out<T>(), n, Op{}, T{}, options)),
                  BENCH_CUB(cub::DeviceReduce::Reduce(temp, bytes, p.in<T>(), p.out<T>(), n, Op{}, T{}, p.stream)));
}

struct Cube {
  __host__ __device__ float operator()(float item) const { return item * item * item; }
};

Sweep transform_reduce(Grid& grid) {
  return grid.add(
      reduction<float>("TransformReduce f32"),
      BENCH_CASK(cask::TransformReduce(p.in<float>(), p.out<float>(), n, cask::Plus{}, Cube{}, 0.0F, options)),
      BENCH_CUB(cub::DeviceReduce::TransformReduce(temp, bytes, p.in<float>(), p.out<float>(), n, cuda::std::plus<>{},
                                                   Cube{}, 0.0F, p.stream)));
}

/// This shows what scratch from the pool costs beside scratch that was allocated beforehand.
Sweep sum_through_call(Grid& grid) {
  return grid.add(reduction<u32>("Call of CUB's Sum u32"),
                  BENCH_CASK(cask::Call(
                      [&](void* scratch, std::size_t& size) {
                        return cub::DeviceReduce::Sum(scratch, size, p.in<u32>(), p.out<u32>(), p.n, p.stream);
                      },
                      options)),
                  cub_sum<u32>());
}

void add_rows(Grid& grid) {
  const Sweep floats = sum<float>(grid);
  for (const Sweep& sweep : {floats, sum<double>(grid), greatest<float>(grid), greatest<double>(grid)}) {
    sweep.at(all_sizes());
    sweep.at({8 * kibi});
    sweep.with(&Row::misaligned).at({256 * mebi});
  }
  floats.headline_at({mebi, 256 * mebi});
  floats.at(around({16 * kibi}));  // the most for one block
  floats.with(&Row::workspace).at({150'000, large});
  floats.device_count().at({small, large});

  for (const Sweep& sweep : {sum<u8>(grid), sum<u32>(grid), sum<u128>(grid), sum<__half>(grid), sum<Struct<8>>(grid),
                             least<std::int16_t>(grid), greatest<__nv_bfloat16>(grid), arg_min<std::int64_t>(grid),
                             arg_max<float>(grid), transform_reduce(grid), reduce<u8, UsersMax>(grid),
                             reduce<u64, UsersMax>(grid), reduce<float, cuda::std::plus<>>(grid)}) {
    sweep.at(usual_sizes());
  }
  reduce<Struct<64>, UsersSum>(grid).at(usual_sizes<Struct<64>>());
  sum_through_call(grid).at({small, large});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
