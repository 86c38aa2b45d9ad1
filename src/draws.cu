// Draws from rows of logits.
#include <cask/top_k.cuh>

#include "parts.cuh"

namespace cask::detail {

CASK_HANDLER(Sample, AnyArray logits, AnyArray out_indices, const AnySegments& rows, AnyArray seeds,
             Setting temperature, Setting top_k, Setting top_p, Setting min_p) {
  return by_type(logits.type, [&](auto tag) {
    using Logit =
        std::conditional_t<std::is_integral_v<typename decltype(tag)::type>, float, typename decltype(tag)::type>;
    return with_strided_segments(rows, [&](const auto& description) {
      return invoke<declare::Sample, Drawing>(options, as<const Logit*>(logits), as<Erased<Index>>(out_indices),
                                              segments_of(description, rows.count), as<Erased<u64>>(seeds), temperature,
                                              top_k, top_p, min_p);
    });
  });
}

}  // namespace cask::detail
