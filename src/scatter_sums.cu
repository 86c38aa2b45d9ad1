// Sums by ids in any order.
// Parts: Erased<u64> | Erased<float> | Erased<double>
#include <cask/group.cuh>

#include "matrices.cuh"

namespace cask::detail {

template <class Call>
static cudaError_t route(Call, const Request& request) {
  return by_addends({request.array(0)}, request.array(2),
                    [&](auto tag) { return run_part<Call, typename decltype(tag)::type>(request); });
}

template <class Numbers>
static cudaError_t scatter(AnyArray in, AnyArray ids, Numbers out, Count n, Index num_out, const Options& options) {
  if constexpr (std::is_same_v<Numbers, Erased<float>>) {
    if (in.type.bytes == 4 && ids.type == ItemType{ItemType::signed_integer, 4})
      return ScatterSum(as<const float*>(in), as<const int*>(ids), out, n, num_out, options);
    if (in.type.bytes == 4 && ids.type.bytes == 8)
      return ScatterSum(as<const float*>(in), as<const Index*>(ids), out, n, num_out, options);
  }
  return ScatterSum(as<Numbers>(in), as<Erased<Index>>(ids), out, n, num_out, options);
}

CASK_HANDLER(ScatterSum, AnyArray in, AnyArray ids, AnyArray out, Count n, Index num_out) {
  return scatter(in, ids, as<CASK_PART>(out), n, num_out, options);
}

}  // namespace cask::detail
