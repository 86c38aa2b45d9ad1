// For the calls whose `order` may be a comparison.
#pragma once

#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/kernels/sort/fields.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Call, class Engine, class Given, class... Arguments>
cudaError_t invoke_in_order(const Options& options, const Given& order, const Arguments&... arguments) {
  if constexpr (std::is_same_v<Given, cask::Order>) {
    return detail::invoke<Call, Engine>(options, arguments..., order);
  } else {
    return detail::invoke<declare::ByComparison<Call>, Engine>(options, arguments..., order);
  }
}

template <class Given, class Key>
constexpr bool orders = meets<Only<!std::is_same_v<Given, cask::Order>, Callable<Given, Key, Key>>>;

}  // namespace CASK_BUILD
}  // namespace cask::detail
