// The sum of a whole array. It is on its own, so that a program that only sums stays small.
#include <cask/reduce.cuh>

#include "sum_types.cuh"

namespace cask::detail {

CASK_HANDLER(Sum, AnyArray in, AnyArray out, Count n) {
  return by_sum_array(in.type, out.type, true, [&](auto tag) {
    using Numbers = typename decltype(tag)::type;
    return Sum(as_input<Numbers>(in), as<Erased<widened_t<item_t<Numbers>>>>(out), n, options);
  });
}

}  // namespace cask::detail
