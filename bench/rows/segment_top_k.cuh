// SegmentTopK, which compiles so slowly that each type has a file. No segment in its rows is shorter than k.
#pragma once

#include "segment_sorts.cuh"
#include "top_k.cuh"

namespace bench {

/// These alone break ties as cask does, so they are what confirms the indices.
template <class T>
struct SortEverySegment {
  template <Sorter Which>
  static cudaError_t run(void* temp, std::size_t& bytes, const Problem& p) {
    Pipeline pipeline(temp, bytes, p);
    const SortArrays<T, int> arrays{p.in<T>(), pipeline.take<T>(p.n), p.in<int>(1), pipeline.take<int>(p.n)};
    pipeline.run(
        [&](void* scratch, std::size_t& size) { return sort_segments<Which, true>(scratch, size, p, arrays); });
    keep_first_k<T>(pipeline, p, arrays.out_keys, arrays.out_values);
    return pipeline.finish();
  }
};

template <class T, Form F>
Sweep segment_top_k(Grid& grid) {
  return grid
      .add(top_k_call<T>(F, 2048),
           BENCH_CASK(cask::SegmentTopK(p.in<T>(), p.out<T>(), p.out<int>(1), n, segments_as<F>(p), p.segments,
                                        p.parameter, options)),
           with_both_sorters<SortEverySegment<T>>())
      .against(BENCH_BATCHED_TOP_K(T, F, longest_batched, 64))
      .against(BENCH_BATCHED_TOP_K(T, F, longest_batched, 2048))
      .against(BENCH_BATCHED_TOP_K(T, F, 4096, 64));
}

constexpr int vocabulary = 128 * kibi;

}  // namespace bench
