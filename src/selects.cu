#include <cask/select.cuh>

#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

/// The selects by flags only move their items, so they are in the parts for integers alone.
template <class Item>
cudaError_t run_select(const Request& r) {
  const auto* const in = as<const Item*>(r.in);
  auto* const out = as<Item*>(r.out);
  const auto count = as<Erased<Index>>(r.out_count);
  if constexpr (std::is_integral_v<Item>) {
    const auto select = [&](auto flags) {
      if constexpr (sizeof(Item) >= 4) {
        if (r.operation == Operation::nonzero)
          return Nonzero(flags, as<Erased<Item>>(r.second_out), count, r.n, r.options);
      }
      return FlaggedSelect(in, flags, out, count, r.n, r.options);
    };
    if (r.operation == Operation::flagged_select || r.operation == Operation::nonzero) {
      const AnyArray& flags = r.operation == Operation::nonzero ? r.in : r.second;
      return flags.type.bytes == 1 ? select(as<const u8*>(flags)) : select(as<Codes>(flags));
    }
  }
  if (r.operation == Operation::unique) return Unique(in, out, count, r.n, r.options);
  if (r.operation == Operation::run_length_encode)
    return RunLengthEncode(in, out, as<Erased<Index>>(r.second_out), count, r.n, r.options);
  if (r.second.type.bytes == 4)
    return UniqueByKey(in, as<const u32*>(r.second), out, as<u32*>(r.second_out), count, r.n, r.options);
  return UniqueByKey(in, as<Erased<u64>>(r.second), out, as<Erased<u64>>(r.second_out), count, r.n, r.options);
}

template cudaError_t run_select<CASK_PART>(const Request&);

}  // namespace CASK_BUILD
}  // namespace cask::detail
