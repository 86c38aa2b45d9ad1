#include <cask/sort.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "top_k.cuh"

#if BENCH_CUB_IS_RECENT
#include <cub/device/device_topk.cuh>
#endif

namespace bench {
namespace {

/// This is slow, but alone in breaking ties as cask does, so it is what confirms the indices.
cudaError_t sort_everything(void* temp, std::size_t& bytes, const Problem& p, int n) {
  Pipeline pipeline(temp, bytes, p);
  auto* const sorted = pipeline.take<float>(n);
  int* const origins = pipeline.take<int>(n);
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceRadixSort::SortPairsDescending(scratch, size, p.in<float>(), sorted, p.in<int>(1), origins, n, 0,
                                                     32, p.stream);
  });
  keep_first_k<float>(pipeline, p, sorted, origins);
  return pipeline.finish();
}

#if BENCH_CUB_IS_RECENT

template <class Count>
cudaError_t unsorted_top_k(void* temp, std::size_t& bytes, const Problem& p, Count n, float* values, int* indices) {
  namespace execution = cuda::execution;
  const cuda::std::execution::env environment{
      cuda::stream_ref(p.stream),
      execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted)};
  return cub::DeviceTopK::MaxPairs(temp, bytes, p.in<float>(), values, thrust::counting_iterator<int>(0), indices, n,
                                   p.parameter, environment);
}

template <class Count>
cudaError_t top_k_and_radix_sort(void* temp, std::size_t& bytes, const Problem& p, Count n) {
  Pipeline pipeline(temp, bytes, p);
  auto* const values = pipeline.take<float>(p.parameter);
  int* const indices = pipeline.take<int>(p.parameter);
  pipeline.run([&](void* scratch, std::size_t& size) { return unsorted_top_k(scratch, size, p, n, values, indices); });
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceRadixSort::SortPairsDescending(scratch, size, values, p.out<float>(), indices, p.out<int>(1),
                                                     p.parameter, 0, 32, p.stream);
  });
  return pipeline.finish();
}

template <class Count>
cudaError_t top_k_and_merge_sort(void* temp, std::size_t& bytes, const Problem& p, Count n) {
  Pipeline pipeline(temp, bytes, p);
  auto* const values = p.out<float>();
  int* const indices = p.out<int>(1);
  pipeline.run([&](void* scratch, std::size_t& size) { return unsorted_top_k(scratch, size, p, n, values, indices); });
  pipeline.run([&](void* scratch, std::size_t& size) {
    return cub::DeviceMergeSort::SortPairs(scratch, size, values, indices, p.parameter, cuda::std::greater<>{},
                                           p.stream);
  });
  return pipeline.finish();
}

Sweep against_recent_cub(const Sweep& sweep) {
  return sweep.against(without(&Peer::keeps_ties, BENCH_CUB(top_k_and_radix_sort(temp, bytes, p, n))))
      .against(without(&Peer::keeps_ties, BENCH_CUB(top_k_and_merge_sort(temp, bytes, p, n))))
      .against(BENCH_BATCHED_TOP_K(float, Form::whole, longest_batched, 64))
      .against(BENCH_BATCHED_TOP_K(float, Form::whole, longest_batched, 2048))
      .against(without(&Peer::is_baseline,
                       BENCH_CUB_ONCE(unsorted_top_k(temp, bytes, p, n, p.out<float>(), p.out<int>(1)))));
}

#else

Sweep against_recent_cub(const Sweep& sweep) { return sweep; }

#endif

void add_rows(Grid& grid) {
  const Sweep floats = against_recent_cub(
      grid.add(top_k_call<float>(Form::whole, 100'000),
               BENCH_CASK(cask::TopK(p.in<float>(), p.out<float>(), p.out<int>(1), n, p.parameter, options)),
               BENCH_CUB_ONCE(sort_everything(temp, bytes, p, n))));
  floats.parameters({50, 1024}).at({128 * kibi, mebi, 16 * mebi, 256 * mebi});
  floats.parameters({50}).headline_at({16 * mebi});
  floats.parameters({50}).at(around({512}));  // a sort, and then a selection
  floats.parameters({100}).at(around({2 * kibi}));
  floats.parameters({1000}).at(around({256 * kibi}));
  // Each block keeps all k, then only its share of them, then a search collects them, and then they are selected.
  floats.parameters(around<int>({64, 1024, 2048, 4096})).at({small, large});
  floats.parameters({1, 20'000}).at({small, medium, huge});
  floats.parameters({2048}).at({medium, huge});
  floats.parameters({100}).fills({Fill::rising, Fill::periodic, Fill::equal, Fill::masked}).at({medium, 16 * mebi});
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
