// The calls on runs of equal neighbours.
// Parts: u8 | u16 | u32 | u64 | float | double | __half | __nv_bfloat16
#include <cask/select.cuh>

#include "parts.cuh"

namespace cask::detail {

using RunKey = CASK_PART;

template <class Call>
static cudaError_t route(Call, const Request& request) {
  return by_type(request.array(0).type,
                 [&](auto tag) { return run_part<Call, typename decltype(tag)::type>(request); });
}

CASK_HANDLER(Unique, AnyArray in, AnyArray out, AnyArray out_count, Count n) {
  return Unique(as<const RunKey*>(in), as<RunKey*>(out), as<Erased<Index>>(out_count), n, options);
}

CASK_HANDLER(UniqueByKey, AnyArray keys, AnyArray values, AnyArray out_keys, AnyArray out_values, AnyArray out_count,
             Count n) {
  const auto select = [&](auto tag) {
    using Values = typename decltype(tag)::type;
    return UniqueByKey(as<const RunKey*>(keys), as_input<Values>(values), as<RunKey*>(out_keys), as<Values>(out_values),
                       as<Erased<Index>>(out_count), n, options);
  };
  return values.type.bytes == 4 ? select(Tag<u32*>{}) : select(Tag<Erased<u64>>{});
}

CASK_HANDLER(RunLengthEncode, AnyArray in, AnyArray out_values, AnyArray out_lengths, AnyArray out_count, Count n) {
  return RunLengthEncode(as<const RunKey*>(in), as<RunKey*>(out_values), as<Erased<Index>>(out_lengths),
                         as<Erased<Index>>(out_count), n, options);
}

}  // namespace cask::detail
