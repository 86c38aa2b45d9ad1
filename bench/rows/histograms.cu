#include <cask/histogram.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "pipeline.cuh"
#include "types.cuh"

namespace bench {
namespace {

Call histogram(const std::string& name, Input items, int most_bins = 0) {
  return {Family::histograms, name, {items}, {output<int>(Extent::bins)}, {"{} bins", 1, most_bins}};
}

template <class T>
Sweep bincount(Grid& grid, int most_bins) {
  return grid.add(histogram(named<T>("Bincount"), ids<T>(), most_bins),
                  BENCH_CASK(cask::Bincount(p.in<T>(), p.out<int>(), n, p.parameter, options)),
                  BENCH_CUB_ONCE(cub::DeviceHistogram::HistogramEven(temp, bytes, p.in<T>(), p.out<int>(),
                                                                     p.parameter + 1, 0, p.parameter, n, p.stream)));
}

/// With very many bins CUB's histogram is slower than this, or needs more scratch than a GPU has.
cudaError_t sort_and_search(void* temp, std::size_t& bytes, const Problem& p, int n) {
  Pipeline pipeline(temp, bytes, p);
  u32* const sorted = pipeline.take<u32>(n);
  int* const counts = p.out<int>();
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceRadixSort::SortKeys(scratch, size, p.in<u32>(), sorted, n, 0, bits_below(p.parameter), p.stream);
  });
  pipeline.for_each(p.parameter, [=] __device__(Index bin) {
    counts[bin] = count_below(sorted, n, bin + 1) - count_below(sorted, n, bin);
  });
  return pipeline.finish();
}

/// The libraries round differently, so the numbers of bins are only such as the lattice is safe for.
template <class T>
Sweep of_floats(Grid& grid) {
  return grid.add(histogram(named<T>("Histogram"), input<T>(Fill::lattice)),
                  BENCH_CASK(cask::Histogram(p.in<T>(), p.out<int>(), n, p.parameter, T{-4}, T{4}, options)),
                  BENCH_CUB_ONCE(cub::DeviceHistogram::HistogramEven(temp, bytes, p.in<T>(), p.out<int>(),
                                                                     p.parameter + 1, T{-4}, T{4}, n, p.stream)));
}

Sweep of_integers(Grid& grid) {
  using u16 = std::uint16_t;
  return grid.add(histogram("Histogram u16", keys<u16>(), 65536),
                  BENCH_CASK(cask::Histogram(p.in<u16>(), p.out<int>(), n, p.parameter, 0, 65536, options)),
                  BENCH_CUB_ONCE(cub::DeviceHistogram::HistogramEven(temp, bytes, p.in<u16>(), p.out<int>(),
                                                                     p.parameter + 1, 0, 65536, n, p.stream)));
}

/// No item lies on the last edge, which CUB leaves out.
Sweep by_edges(Grid& grid) {
  Call call = histogram("HistogramByEdges f32", input<float>(Fill::lattice));
  call.inputs.push_back(input<float>(Fill::rising, Extent::bins_and_one));
  return grid.add(
      call, BENCH_CASK(cask::HistogramByEdges(p.in<float>(), p.out<int>(), n, p.parameter, p.in<float>(1), options)),
      BENCH_CUB_ONCE(cub::DeviceHistogram::HistogramRange(temp, bytes, p.in<float>(), p.out<int>(), p.parameter + 1,
                                                          p.in<float>(1), n, p.stream)));
}

void add_rows(Grid& grid) {
  by_edges(grid).parameters({10, 1000}).at(usual_sizes());
  const Sweep words = bincount<int>(grid, 16 * mebi).against(BENCH_CUB_ONCE(sort_and_search(temp, bytes, p, n)));
  words.parameters({200, 1000, 10'000, 50'000}).at({small, medium, 64 * mebi});
  words.parameters({1000}).headline_at({64 * mebi});
  words.parameters({200}).fills({Fill::equal}).at({64 * mebi});
  // A copy of the bins for each lane, then fewer copies, then one, and then none in shared memory.
  words.parameters(around<int>({256, 4096, 57344})).at({large});
  words.parameters(around<int>({4096})).at({small});  // the kernel clears the counts, and then a launch does
  const Sweep many = words.parameters({100'000, 1'000'000, 16 * mebi});
  many.fills({Fill::uniform, Fill::zipf}).at({medium, huge});
  many.fills({Fill::hot_key, Fill::rising}).at({large, huge});
  words.parameters({1'000'000}).at(around({4 * mebi}));  // a cache, and then a partition

  const Sweep of_bytes = bincount<u8>(grid, 256).parameters({256});
  of_bytes.fills({Fill::uniform, Fill::hot_key}).at(usual_sizes());
  of_floats<float>(grid).parameters({100, 2048}).at(usual_sizes());
  of_floats<double>(grid).parameters({256}).at(usual_sizes());
  of_integers(grid).parameters({100}).at(usual_sizes());
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
