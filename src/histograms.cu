// Counts in bins.
#include <cask/histogram.cuh>

#include "parts.cuh"

namespace cask::detail {

template <class Body>
cudaError_t with_counts(const AnyArray& out, Body body) {
  if (out.type.bytes == 8) return body(as<Index*>(out));
  if (out.type.bytes < 4) return body(as<Erased<Index>>(out));
  return out.type.kind == ItemType::signed_integer ? body(as<int*>(out)) : body(as<u32*>(out));
}

template <class Body>
cudaError_t with_integer(const AnyNumber& number, Body body) {
  return number.type.kind == ItemType::signed_integer ? body(static_cast<Index>(number.integer)) : body(number.integer);
}

/// Integer bounds of integer items stay exact.
template <class Item, class Body>
cudaError_t with_bounds(const AnyNumber& lo, const AnyNumber& hi, Body body) {
  if constexpr (std::is_integral_v<Item>) {
    if (!lo.type.is_float() && !hi.type.is_float()) {
      return with_integer(lo, [&](auto low) { return with_integer(hi, [&](auto high) { return body(low, high); }); });
    }
  }
  return body(lo.real, hi.real);
}

template <class Body>
cudaError_t with_samples(const AnyArray& in, Body body) {
  if (in.type == ItemType{ItemType::ieee_float, 4}) return body(as<const float*>(in));
  if (in.type == ItemType{ItemType::ieee_float, 2}) return body(as<const __half*>(in));
  if (in.type.kind == ItemType::brain_float) return body(as<const __nv_bfloat16*>(in));
  if (in.type.is_float()) return body(as<const double*>(in));
  return with_integers(in, body);
}

CASK_HANDLER(Bincount, AnyArray in, AnyArray out_counts, Count n, Index num_bins) {
  return with_counts(out_counts, [&](const auto& counts) {
    const auto count = [&](const auto& items) { return Bincount(items, counts, n, num_bins, options); };
    if (in.type == ItemType{ItemType::signed_integer, 4}) return count(as<const int*>(in));
    if (in.type == ItemType{ItemType::unsigned_integer, 1}) return count(as<const u8*>(in));
    return count(as<Erased<Index>>(in));
  });
}

CASK_HANDLER(Histogram, AnyArray in, AnyArray out_counts, Count n, Index num_bins, AnyNumber lo, AnyNumber hi) {
  return with_counts(out_counts, [&](const auto& counts) {
    return with_samples(in, [&](auto items) {
      return with_bounds<item_t<decltype(items)>>(
          lo, hi, [&](auto low, auto high) { return Histogram(items, counts, n, num_bins, low, high, options); });
    });
  });
}

}  // namespace cask::detail
