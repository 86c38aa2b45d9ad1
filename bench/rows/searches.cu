// Searches of a table of `parameter` items, and for the first item that a predicate holds for.
#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cask/reduce.cuh>
#include <cask/search.cuh>
#include <cub/device/device_reduce.cuh>

#include "pipeline.cuh"
#include "types.cuh"

#if BENCH_CUB_IS_RECENT
#include <cub/device/device_find.cuh>
#endif

namespace bench {
namespace {

struct UsersLess {
  template <class T>
  __host__ __device__ bool operator()(const T& a, const T& b) const {
    return a < b;
  }
};

template <class Key, class Out = int>
Call search(const std::string& name) {
  return {Family::searches,
          name,
          {keys<Key>(), input<Key>(Fill::rising, Extent::bins)},
          {output<Out>()},
          {"in {}", 1, 16 * mebi}};
}

#define BENCH_THRUST_SEARCH(name, Key, Out)                                                                          \
  Peers {                                                                                                            \
    {                                                                                                                \
      "Thrust " #name, [](void* temp, std::size_t&, const Problem& p) {                                              \
        return without_scratch(temp, [&] {                                                                           \
          thrust::name(thrust::cuda::par_nosync.on(p.stream), p.in<Key>(1), p.in<Key>(1) + p.parameter, p.in<Key>(), \
                       p.in<Key>() + p.n, p.out<Out>());                                                             \
        });                                                                                                          \
      }                                                                                                              \
    }                                                                                                                \
  }

template <bool ByUser>
auto order() {
  if constexpr (ByUser) {
    return UsersLess{};
  } else {
    return cask::ascending;
  }
}

template <class Key, bool ByUser>
Sweep lower_bound(Grid& grid) {
  return grid
      .add(search<Key>(named<Key>("LowerBound") + (ByUser ? ", a user's less" : "")),
           BENCH_CASK(
               cask::LowerBound(p.in<Key>(1), p.parameter, p.in<Key>(), p.out<int>(), n, order<ByUser>(), options)),
           BENCH_THRUST_SEARCH(lower_bound, Key, int))
      .against(BENCH_RECENT_CUB(cub::DeviceFind::LowerBound(temp, bytes, p.in<Key>(1), p.parameter, p.in<Key>(), n,
                                                            p.out<int>(), cuda::std::less<>{}, p.stream)));
}

/// Of rising keys, it holds from `percent` of the way on.
struct IsPast {
  IsBelow before;
  __host__ __device__ bool operator()(u32 item) const { return !before(item); }
};

struct IndexIfPast {
  const u32* items;
  IsPast is_past;
  __host__ __device__ u32 operator()(u32 i) const { return is_past(items[i]) ? i : ~0U; }
};

void add_predicates(Grid& grid) {
  grid.add({Family::reductions, "CountIf u32", {keys<u32>()}, {output<int>(Extent::one)}, percent_kept},
           BENCH_CASK(cask::CountIf(p.in<u32>(), p.out<int>(), n, IsBelow{p.parameter}, options)),
           BENCH_CUB(cub::DeviceReduce::TransformReduce(temp, bytes, p.in<u32>(), p.out<int>(), n,
                                                        cuda::std::plus<int>{}, IsBelow{p.parameter}, 0, p.stream)))
      .parameters({50})
      .at(usual_sizes());
  grid.add({Family::searches,
            "FindIf u32",
            {input<u32>(Fill::rising, Extent::none)},
            {output<u32>(Extent::one)},
            {"{}% of the way", 1, 90}},
           BENCH_CASK(cask::FindIf(p.in<u32>(), p.out<u32>(), n, IsPast{{p.parameter}}, options)),
           BENCH_CUB(cub::DeviceReduce::TransformReduce(temp, bytes, thrust::counting_iterator<u32>(0), p.out<u32>(), n,
                                                        cuda::minimum<>{}, IndexIfPast{p.in<u32>(), {{p.parameter}}},
                                                        ~0U, p.stream)))
      .against(BENCH_RECENT_CUB(
          cub::DeviceFind::FindIf(temp, bytes, p.in<u32>(), p.out<u32>(), IsPast{{p.parameter}}, n, p.stream)))
      .parameters({1, 90})
      .at(usual_sizes());
}

void add_rows(Grid& grid) {
  const std::vector<int> tables{kibi, mebi, 16 * mebi};
  const Sweep words = lower_bound<u32, false>(grid);
  words.parameters(tables).fills({Fill::uniform, Fill::rising}).at({kibi, small, 16 * mebi});
  // Halving, and then a tree, which a short table gets later and a long one with hints.
  words.parameters({kibi, 32 * kibi}).at(around({576 * kibi}));
  words.parameters({32 * kibi + 1, 256 * kibi, mebi}).at(around({192 * kibi}));
  words.parameters({mebi}).at(around({960 * kibi}));
  words.parameters({16 * mebi}).at(around({512 * kibi - 1}));
  lower_bound<u64, false>(grid).parameters(tables).at({small, 16 * mebi});
  lower_bound<u32, true>(grid).parameters(tables).at({16 * mebi});
  grid.add(search<u32>("UpperBound u32"),
           BENCH_CASK(cask::UpperBound(p.in<u32>(1), p.parameter, p.in<u32>(), p.out<int>(), n, options)),
           BENCH_THRUST_SEARCH(upper_bound, u32, int))
      .against(BENCH_RECENT_CUB(cub::DeviceFind::UpperBound(temp, bytes, p.in<u32>(1), p.parameter, p.in<u32>(), n,
                                                            p.out<int>(), cuda::std::less<>{}, p.stream)))
      .parameters({mebi})
      .at({medium});
  grid.add(search<u32, bool>("Contains u32"),
           BENCH_CASK(cask::Contains(p.in<u32>(1), p.parameter, p.in<u32>(), p.out<bool>(), n, options)),
           BENCH_THRUST_SEARCH(binary_search, u32, bool))
      .parameters({mebi})
      .at({small, 16 * mebi});
  add_predicates(grid);
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
