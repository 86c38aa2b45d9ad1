// Kth, the quantiles and Sample. CUB has none of them, so the baselines sort.
#include <cub/device/device_radix_sort.cuh>

#include "segment_sorts.cuh"
#include "top_k.cuh"

namespace bench {
namespace {

__device__ const double shares[] = {0.5,    0.25,   0.75,   0.125,  0.875,  0.375,  0.625,  0.0625,
                                    0.1875, 0.3125, 0.4375, 0.5625, 0.6875, 0.8125, 0.9375, 1};

const double* shares_on_device() {
  static const double* const address = [] {
    void* found = nullptr;
    cudaGetSymbolAddress(&found, shares);
    return static_cast<const double*>(found);
  }();
  return address;
}

/// Sorts the array, or each row, with its indices. Then `Pick` reads each result from that.
template <Form F, class Pick>
struct SortAndPick {
  template <Sorter Which>
  static cudaError_t run(void* temp, std::size_t& bytes, const Problem& p) {
    Pipeline pipeline(temp, bytes, p);
    const SortArrays<float, int> arrays{p.in<float>(), pipeline.take<float>(p.n), p.in<int>(1),
                                        pipeline.take<int>(p.n)};
    pipeline.run([&](void* scratch, std::size_t& size) {
      if constexpr (F == Form::whole) {
        return cub::DeviceRadixSort::SortPairs(scratch, size, arrays.keys, arrays.out_keys, arrays.values,
                                               arrays.out_values, static_cast<int>(p.n), 0, 32, p.stream);
      } else {
        return sort_segments<Which, false>(scratch, size, p, arrays);
      }
    });
    pipeline.convert(std::max(p.segments, 1),
                     Pick{{p, F == Form::whole ? p.n : p.longest, arrays.out_keys, arrays.out_values}});
    return pipeline.finish();
  }
};

struct Sorted {
  Problem p;
  Index length;
  const float* keys;
  const int* origins;
};

struct PickMedian : Sorted {
  __device__ void operator()(Index row) const {
    static_cast<float*>(p.outputs[0])[row] = keys[row * length + length / 2];
    static_cast<int*>(p.outputs[1])[row] = origins[row * length + length / 2];
  }
};

/// The shares have so few bits that every way to interpolate two floats in double gives the same.
struct PickQuantiles : Sorted {
  __device__ void operator()(Index row) const {
    for (int i = 0; i < p.parameter; ++i) {
      const double place = shares[i] * static_cast<double>(length - 1),
                   low = keys[row * length + static_cast<Index>(place)];
      const double high = keys[row * length + static_cast<Index>(ceil(place))];
      static_cast<float*>(p.outputs[0])[row * p.parameter + i] =
          static_cast<float>(low + (high - low) * (place - floor(place)));
    }
  }
};

template <Form F, class Pick>
Peers by_sorting() {
  using Baseline = SortAndPick<F, Pick>;
  if constexpr (F == Form::whole) {
    return BENCH_CUB_ONCE(Baseline::template run<Sorter{}>(temp, bytes, p));
  } else {
    return with_both_sorters<Baseline>();
  }
}

Call median_call(const char* name, Form form, Extent each) {
  return {Family::ranks, name, {keys<float>(), given_indices}, {output<float>(each), output<int>(each)}, {}, form};
}

Call quantiles_call(const char* name, Form form) {
  return {Family::ranks,         name, {keys<float>(), given_indices}, {output<float>(Extent::k_each)},
          {"{} of them", 1, 16}, form};
}

constexpr float top_p = 0.9F;

#if !defined(BENCH_PEERS_ONLY)
template <class T, Form F>
cudaError_t sample(const Problem& p, const cask::Options& options) {
  return cask::Sample(p.in<T>(), p.out<int>(), segments_as<F>(p), p.segments, thrust::counting_iterator<u64>(0),
                      cask::Sampling().top_k(p.parameter).top_p(top_p), options);
}

/// Spoils a draw that lies outside the nucleus of its sorted row.
template <class T>
struct SpoilIfRuledOut {
  Problem p;
  const T* keys;
  const int* origins;

  __device__ void operator()(Index row) const {
    int& drawn = static_cast<int*>(p.outputs[0])[row];
    const int begin = p.begins[row], length = p.ends[row] - begin;
    double total = 0, before = HUGE_VAL;
    for (int i = begin; i < begin + (p.parameter == 0 || p.parameter > length ? length : p.parameter); ++i) {
      if (origins[i] == drawn) before = total;
      total += expf(static_cast<float>(keys[i] - keys[begin]));
    }
    if (length == 0 ? drawn != -1 : before > 1.0001 * top_p * total) drawn = -2;
  }
};

/// Only the sort is timed, with which top-p would begin. No peer can repeat a draw, so the check is that cask's is
/// allowed.
template <class T, Form F>
struct SortToSample {
  template <Sorter Which>
  static cudaError_t run(void* temp, std::size_t& bytes, const Problem& p) {
    Pipeline pipeline(temp, bytes, p);
    const SortArrays<T, int> arrays{p.in<T>(), pipeline.take<T>(p.n), p.in<int>(1), pipeline.take<int>(p.n)};
    pipeline.run(
        [&](void* scratch, std::size_t& size) { return sort_segments<Which, true>(scratch, size, p, arrays); });
    if (p.checking) {
      pipeline.run(
          [&](void* scratch, std::size_t&) { return scratch == nullptr ? cudaSuccess : sample<T, F>(p, p.stream); });
    }
    pipeline.convert(p.segments, SpoilIfRuledOut<T>{p, arrays.out_keys, arrays.out_values});
    return pipeline.finish();
  }
};

template <class T, Form F>
Sweep samples(Grid& grid) {
  const Call call{Family::ranks,
                  named<T>("Sample") + ", top-p 0.9",
                  {keys<T>(), given_indices},
                  {output<int>(Extent::segments)},
                  {"top-k {}", 1, 10'000},
                  F};
  return grid.add(call, BENCH_CASK(sample<T, F>(p, options)), with_both_sorters<SortToSample<T, F>>())
      .parameters({0, 50});
}

void add_samples(Grid& grid) {
  const Sweep draws = samples<float, Form::rows>(grid), ragged = samples<float, Form::offsets>(grid);
  draws.shapes({all(128 * kibi)}).fills({Fill::normal, Fill::masked}).at({128 * kibi, 4 * mebi, 32 * mebi});
  draws.shapes(rows_of({6, 100})).at({small, large});
  draws.shapes(rows_of(around<int>({512, 16 * kibi}))).at({2 * mebi});  // some lanes, a block, and then many
  draws.shapes(rows_of(around<int>({8 * kibi}))).at({large});           // small blocks, and then large
  draws.shapes({all(kibi)}).at({264 * kibi, 265 * kibi});               // large blocks while all rows get one at once
  draws.shapes({all(8 * kibi)})
      .parameters(around<int>({2048}))
      .at({large});  // a small block lists the top-k, and then not
  draws.shapes(rows_of({kibi, 4 * kibi})).at({64 * kibi, large});
  draws.shapes({all(32 * kibi)}).at({128 * 32 * kibi, 129 * 32 * kibi});  // many blocks for a row, and then one
  samples<double, Form::rows>(grid).shapes(rows_of(around<int>({256}))).at({2 * mebi});
  ragged.shapes(few_shapes()).at({kibi, small, large});
  ragged.shapes({all(16 * kibi), between(8 * kibi, 24 * kibi)})
      .at({12 * mebi, 64 * mebi});                      // a block for each, and then several rows
  ragged.shapes({all(16)}).at({4095 * 16, 4096 * 16});  // one row for a warp, and then two
}
#else
void add_samples(Grid&) {}
#endif

void add_rows(Grid& grid) {
  add_samples(grid);
  const Sweep medians =
      grid.add(median_call("Kth f32, the median", Form::whole, Extent::one),
               BENCH_CASK(cask::Kth(p.in<float>(), p.out<float>(), p.out<int>(1), n, p.n / 2, options)),
               by_sorting<Form::whole, PickMedian>());
  medians.at({kibi, small, medium, 32 * mebi});
  medians.at(around({4 * kibi, 16 * kibi}));  // listed whole, then searched by one block, and then by many
  medians.fills({Fill::rising, Fill::equal, Fill::masked}).at({32 * mebi});
  grid.add(median_call("SegmentKth f32, the median", Form::rows, Extent::segments),
           BENCH_CASK(cask::SegmentKth(p.in<float>(), p.out<float>(), p.out<int>(1), n, cask::Rows(p.longest),
                                       p.segments, p.longest / 2, options)),
           by_sorting<Form::rows, PickMedian>())
      .shapes(rows_of({9, 256, 257, 512, 513, 1024, 3328, 3329, 4096, 8192, 8193, 128 * kibi, 4 * mebi}))
      .at({32 * mebi});

  grid.add(quantiles_call("Quantiles f32", Form::whole),
           BENCH_CASK(cask::Quantiles(p.in<float>(), p.out<float>(), n, shares_on_device(), p.parameter, options)),
           by_sorting<Form::whole, PickQuantiles>())
      .parameters({1, 5, 7, 8, 16})
      .at({small, 32 * mebi});
  grid.add(quantiles_call("SegmentQuantiles f32", Form::rows),
           BENCH_CASK(cask::SegmentQuantiles(p.in<float>(), p.out<float>(), n, cask::Rows(p.longest), p.segments,
                                             shares_on_device(), p.parameter, options)),
           by_sorting<Form::rows, PickQuantiles>())
      .parameters({1, 3, 4, 5, 7, 8, 16})
      .shapes(rows_of({16, 100, 1000, 4096, 4097, 8192, 8193, 128 * kibi}))
      .at({32 * mebi});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
