// Folds by ids in any order. The baselines are what users write, a kernel of atomics, and CUB's sort and reduction.
#include <cask/group.cuh>
#include <cask/matrix.hpp>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "pipeline.cuh"
#include "types.cuh"

namespace bench {
namespace {

constexpr Parameter outputs{"into {}", 1, 16 * mebi};

struct Add {
  template <class T>
  __device__ void operator()(T* total, T item) const {
    atomicAdd(total, item);
  }
};

struct KeepLeast {
  __device__ void operator()(int* least, int item) const { atomicMin(least, item); }
};

struct KeepMost {
  __device__ void operator()(int* most, int item) const { atomicMax(most, item); }
};

template <class T, int Width, class Atomic>
cudaError_t by_atomics(void* temp, std::size_t& bytes, const Problem& p, T start) {
  Pipeline pipeline(temp, bytes, p);
  const int* const ids = p.in<int>();
  const T* const in = p.in<T>(1);
  T* const out = p.out<T>();
  pipeline.for_each(Index{p.parameter} * Width, [=] __device__(Index i) { out[i] = start; });
  pipeline.for_each(p.n * Width,
                    [=] __device__(Index i) { Atomic{}(out + Index{ids[i / Width]} * Width + i % Width, in[i]); });
  return pipeline.finish();
}

template <class T, int Width, class Atomic>
Peers atomics(T start = 0) {
  return {{"a kernel of atomics", [=](void* temp, std::size_t& bytes, const Problem& p) {
             return by_atomics<T, Width, Atomic>(temp, bytes, p, start);
           }}};
}

template <class T>
cudaError_t sort_and_sum(void* temp, std::size_t& bytes, const Problem& p, int n) {
  Pipeline pipeline(temp, bytes, p);
  int *const ids = pipeline.take<int>(n), *const offsets = pipeline.take<int>(p.parameter + 1);
  T* const sorted = pipeline.take<T>(n);
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceRadixSort::SortPairs(scratch, size, p.in<int>(), ids, p.in<T>(1), sorted, n, 0,
                                           bits_below(p.parameter), p.stream);
  });
  pipeline.for_each(p.parameter + 1, [=] __device__(Index id) { offsets[id] = count_below(ids, n, id); });
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceSegmentedReduce::Sum(scratch, size, sorted, p.out<T>(), p.parameter, offsets, offsets + 1,
                                           p.stream);
  });
  return pipeline.finish();
}

template <class T, int Width = 1>
Call scatter(const std::string& name) {
  Input items = addends<T>();
  items.width = Width;
  return {Family::scatters,
          named<T>(name) + (Width == 1 ? "" : ", width " + std::to_string(Width)),
          {ids<int>(), items},
          {{Width * sizeof(T), Extent::bins}},
          {outputs.title, outputs.least, outputs.most / Width}};
}

template <class T>
Sweep sums(Grid& grid) {
  return grid
      .add(scatter<T>("ScatterSum"),
           BENCH_CASK(cask::ScatterSum(p.in<T>(1), p.in<int>(), p.out<T>(), n, p.parameter, options)),
           atomics<T, 1, Add>())
      .against(BENCH_CUB_ONCE(sort_and_sum<T>(temp, bytes, p, n)))
      .fills({Fill::uniform, Fill::zipf});
}

void add_rows(Grid& grid) {
  const Sweep floats = sums<float>(grid);
  floats.parameters({256, 2 * mebi, 16 * mebi}).at({32 * mebi});
  floats.parameters({256, 50'000, mebi}).at({64 * kibi, medium});
  const Sweep uniform = floats.fills({Fill::uniform});
  floats.parameters({3, 50'000, 8 * mebi}).at({kibi});
  uniform.parameters({256}).at(around({16 * kibi}));
  uniform.parameters(around<int>({1024})).at({32 * kibi});
  uniform.parameters({50'000, mebi}).at({64 * kibi + 1});     // past the most of which each block reads all ids
  uniform.parameters({16 * mebi, 16 * mebi + 1}).at({kibi});  // more blocks than multiprocessors
  uniform.parameters(around<int>({32'767})).at({16 * kibi});  // blocks own single outputs, and then stretches
  uniform.parameters({200'000}).at(around({951'424}));        // lists, and then words for all planes
  uniform.parameters({4 * mebi})
      .at({200'000, 512 * kibi, 512 * kibi + 1});  // lists are found from the items, and then from the outputs
  uniform.parameters({mebi}).at(around({3 * mebi, 9 * mebi}));  // lists, a few planes, and then all
  uniform.parameters({50'000}).at(around({4 * mebi}));          // a cache, and then buckets
  sums<double>(grid).parameters({256, 2 * mebi}).at({kibi, 64 * kibi, 32 * mebi});
  sums<int>(grid).parameters({256, 2 * mebi}).at({kibi, 16 * kibi, 16 * kibi + 1, small, 32 * mebi});

  grid.add(scatter<float, 64>("ScatterSum"),
           BENCH_CASK(cask::ScatterSum(cask::Matrix(p.in<float>(1), 64), p.in<int>(), p.out<float>(), n, p.parameter,
                                       options)),
           atomics<float, 64, Add>())
      .fills({Fill::uniform, Fill::zipf})
      .parameters({256, 1024, 1025, 32 * kibi})
      .at({kibi, 16 * kibi, 512 * kibi});
  grid.add(scatter<int>("ScatterMin"),
           BENCH_CASK(cask::ScatterMin(p.in<int>(1), p.in<int>(), p.out<int>(), n, p.parameter, options)),
           atomics<int, 1, KeepLeast>(INT_MAX))
      .parameters({256, 2 * mebi})
      .at({small, 32 * mebi});
  grid.add(scatter<int>("ScatterMax"),
           BENCH_CASK(cask::ScatterMax(p.in<int>(1), p.in<int>(), p.out<int>(), n, p.parameter, options)),
           atomics<int, 1, KeepMost>(INT_MIN))
      .fills({Fill::zipf})
      .parameters({256, 2 * mebi})
      .at({small, 32 * mebi});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
