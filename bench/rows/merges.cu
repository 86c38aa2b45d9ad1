// Merges and set operations of the two halves of one array.
#include <thrust/set_operations.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cask/merge.cuh>
#include <cub/device/device_merge.cuh>

#include "pipeline.cuh"
#include "types.cuh"

namespace bench {
namespace {

#define BENCH_HALVES(Key) p.in<Key>(), p.n / 2, p.in<Key>() + p.n / 2, p.n - p.n / 2
#define BENCH_HALVES_WITH_VALUES(Key) \
  p.in<Key>(), p.in<int>(1), p.n / 2, p.in<Key>() + p.n / 2, p.in<int>(1) + p.n / 2, p.n - p.n / 2

/// Hands Thrust pieces of scratch that was allocated beforehand.
struct Prepared {
  using value_type = char;

  Pipeline* pipeline;

  [[nodiscard]] char* allocate(std::ptrdiff_t bytes) const { return pipeline->take<char>(bytes); }
  void deallocate(char*, std::size_t) const {}
};

struct SetCount {
  int* out;
  int count;
  __device__ void operator()(Index) const { *out = count; }
};

/// Thrust waits for its count, so it cannot be captured.
template <class Operation>
Peers by_thrust(const std::string& name, Operation operation) {
  const auto run = [operation](void* temp, std::size_t& bytes, const Problem& p) {
    Pipeline pipeline(temp, bytes, p);
    if (temp == nullptr) {
      pipeline.take<char>(p.n + mebi);  // far more than its tiles' states need
    } else {
      Prepared scratch{&pipeline};
      const u32 *const a = p.in<u32>(), *const b = a + p.n / 2;
      const u32* const end = operation(thrust::cuda::par_nosync(scratch).on(p.stream), a, b, b, a + p.n, p.out<u32>());
      pipeline.convert(1, SetCount{p.count_out, static_cast<int>(end - p.out<u32>())});
    }
    return pipeline.finish();
  };
  return without(&Peer::captures, {{"Thrust " + name, run}});
}

Call set_operation(const char* name) {
  return {Family::merges, named<u32>(name), {input<u32>(Fill::two_runs)}, {output<u32>(Extent::kept)}};
}

#define BENCH_THRUST_SET(name) by_thrust(#name, [](auto... all) { return thrust::name(all...); })

void add_rows(Grid& grid) {
  grid.add({Family::merges, "Merge u32", {input<u32>(Fill::two_runs)}, {output<u32>()}},
           BENCH_CASK(cask::Merge(BENCH_HALVES(u32), p.out<u32>(), options)),
           BENCH_CUB_ONCE(cub::DeviceMerge::MergeKeys(temp, bytes, BENCH_HALVES(u32), p.out<u32>(), cuda::std::less<>{},
                                                      p.stream)))
      .at(usual_sizes());
  grid.add({Family::merges,
            "MergePairs u64",
            {input<u64>(Fill::two_runs), input<int>(Fill::index)},
            {output<u64>(), output<int>()}},
           BENCH_CASK(cask::MergePairs(BENCH_HALVES_WITH_VALUES(u64), p.out<u64>(), p.out<int>(1), options)),
           BENCH_CUB_ONCE(cub::DeviceMerge::MergePairs(temp, bytes, BENCH_HALVES_WITH_VALUES(u64), p.out<u64>(),
                                                       p.out<int>(1), cuda::std::less<>{}, p.stream)))
      .at(usual_sizes());
  const Sizes sizes{small, medium, 16 * mebi};
  grid.add(set_operation("SetUnion"), BENCH_CASK(cask::SetUnion(BENCH_HALVES(u32), p.out<u32>(), p.count_out, options)),
           BENCH_THRUST_SET(set_union))
      .at(sizes);
  grid.add(set_operation("SetIntersection"),
           BENCH_CASK(cask::SetIntersection(BENCH_HALVES(u32), p.out<u32>(), p.count_out, options)),
           BENCH_THRUST_SET(set_intersection))
      .at(sizes);
  grid.add(set_operation("SetDifference"),
           BENCH_CASK(cask::SetDifference(BENCH_HALVES(u32), p.out<u32>(), p.count_out, options)),
           BENCH_THRUST_SET(set_difference))
      .at(sizes);
}

const Registration registration(add_rows);

}  // namespace
}  // namespace bench
