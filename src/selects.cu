// The selects by flags. They only move their items, so types of one width share their kernels.
#include <cask/select.cuh>

#include "parts.cuh"

namespace cask::detail {

template <class Body>
cudaError_t with_flags(const AnyArray& flags, Body body) {
  return flags.type.bytes == 1 ? body(as<const u8*>(flags)) : body(as<Codes>(flags));
}

CASK_HANDLER(FlaggedSelect, AnyArray in, AnyArray flags, AnyArray out, AnyArray out_count, Count n) {
  return by_width(in.type.bytes, [&](auto tag) {
    using Item = typename decltype(tag)::type;
    return with_flags(flags, [&](auto typed) {
      return FlaggedSelect(as<const Item*>(in), typed, as<Item*>(out), as<Erased<Index>>(out_count), n, options);
    });
  });
}

CASK_HANDLER(Nonzero, AnyArray flags, AnyArray out_indices, AnyArray out_count, Count n) {
  const auto count = as<Erased<Index>>(out_count);
  return with_flags(flags, [&](auto typed) {
    if (out_indices.type.bytes == 8) return Nonzero(typed, as<Erased<u64>>(out_indices), count, n, options);
    return Nonzero(typed, as<Erased<u32>>(out_indices), count, n, options);
  });
}

}  // namespace cask::detail
