// Minima and maxima by ids in any order.
#include <cask/group.cuh>

#include "matrices.cuh"

namespace cask::detail {

CASK_HANDLER(ScatterMin, AnyArray in, AnyArray ids, AnyArray out, Count n, Index num_out) {
  return by_compared({in}, [&](auto tag) {
    using Numbers = typename decltype(tag)::type;
    return ScatterMin(as<Numbers>(in), as<Erased<Index>>(ids), as<Numbers>(out), n, num_out, options);
  });
}

CASK_HANDLER(ScatterMax, AnyArray in, AnyArray ids, AnyArray out, Count n, Index num_out) {
  return by_compared({in}, [&](auto tag) {
    using Numbers = typename decltype(tag)::type;
    return ScatterMax(as<Numbers>(in), as<Erased<Index>>(ids), as<Numbers>(out), n, num_out, options);
  });
}

}  // namespace cask::detail
