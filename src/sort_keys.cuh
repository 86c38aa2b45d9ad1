// The keys for which sorts have parts. An unsigned type shares its kernels with its signed twin, and __half with
// __nv_bfloat16.
#pragma once

#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Body>
cudaError_t by_key_part(ItemType type, Body body) {
  return by_type(type, [&](auto tag) {
    using Key = typename decltype(tag)::type;
    return body(Tag<std::conditional_t<is_short_float<Key>, __half, Key>>{});
  });
}

/// Calls `body(keys, out_keys)` with pointers to `Key` or to its twin.
template <class Key, class Body>
cudaError_t with_keys(const AnyArray& keys, const AnyArray& out_keys, Body body) {
  if constexpr (std::is_integral_v<Key>) {
    using Signed = std::make_signed_t<Key>;
    if (keys.type.kind == ItemType::signed_integer) return body(as<const Signed*>(keys), as<Signed*>(out_keys));
  } else if constexpr (is_short_float<Key>) {
    using Brain = __nv_bfloat16;
    if (keys.type.kind == ItemType::brain_float) return body(as<const Brain*>(keys), as<Brain*>(out_keys));
  }
  return body(as<const Key*>(keys), as<Key*>(out_keys));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
