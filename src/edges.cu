// Counts between edges.
#include <cask/histogram.cuh>

#include "parts.cuh"

namespace cask::detail {

CASK_HANDLER(HistogramByEdges, AnyArray in, AnyArray out_counts, Count n, Index num_bins, AnyArray edges) {
  const auto count = [&](auto items, auto between) {
    return HistogramByEdges(items, as<Erased<Index>>(out_counts), n, num_bins, between, options);
  };
  if (in.type == edges.type && in.type == ItemType{ItemType::ieee_float, 4})
    return count(as<const float*>(in), as<const float*>(edges));
  if (in.type.is_float() || edges.type.is_float()) return count(as<Reals>(in), as<Reals>(edges));
  return with_integers(
      in, [&](auto items) { return with_integers(edges, [&](auto between) { return count(items, between); }); });
}

}  // namespace cask::detail
