// The arrays for which sums have kernels.
#pragma once

#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

/// Calls `body` with a pointer type if `may_be_plain` and there are kernels for the very types, and else an erased one.
template <class Body>
cudaError_t by_sum_array(ItemType in, ItemType out, bool may_be_plain, Body body) {
  const bool plain = may_be_plain && (in.is_float() ? in == out : in.bytes == out.bytes);
  return by_type(in, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if constexpr (!std::is_integral_v<T> || sizeof(T) >= 4) {
      if (plain) return body(Tag<T*>{});
    }
    if (in.is_float())
      return in.bytes == 8 || out.bytes == 8 ? body(Tag<Erased<double>>{}) : body(Tag<Erased<float>>{});
    return out.bytes == 8 ? body(Tag<Erased<u64>>{}) : body(Tag<Erased<u32>>{});
  });
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
