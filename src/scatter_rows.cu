// The rows of a Matrix, folded by ids in any order. All types share one sort.
#include <cask/group.cuh>

#include "matrices.cuh"

namespace cask::detail {

CASK_HANDLER(ScatterSum, const AnyMatrix& in, AnyArray ids, AnyArray out, Count n, Index num_out) {
  return by_addends(in, out, [&](auto tag) {
    using Numbers = typename decltype(tag)::type;
    return ScatterSum(as_matrix<Numbers>(in), as<Erased<Index>>(ids), as<Numbers>(out), n, num_out, options);
  });
}

CASK_HANDLER(ScatterMin, const AnyMatrix& in, AnyArray ids, AnyArray out, Count n, Index num_out) {
  return by_compared(in, [&](auto tag) {
    using Numbers = typename decltype(tag)::type;
    return ScatterMin(as_matrix<Numbers>(in), as<Erased<Index>>(ids), as<Numbers>(out), n, num_out, options);
  });
}

CASK_HANDLER(ScatterMax, const AnyMatrix& in, AnyArray ids, AnyArray out, Count n, Index num_out) {
  return by_compared(in, [&](auto tag) {
    using Numbers = typename decltype(tag)::type;
    return ScatterMax(as_matrix<Numbers>(in), as<Erased<Index>>(ids), as<Numbers>(out), n, num_out, options);
  });
}

}  // namespace cask::detail
