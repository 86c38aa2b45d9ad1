#include <cask/histogram.cuh>

#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

namespace {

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

template <class In, class Out>
cudaError_t count_evenly(const Request& r, const In& in, const Out& out) {
  if constexpr (std::is_integral_v<item_t<In>>) {
    if (!r.low.type.is_float() && !r.high.type.is_float()) {
      return with_integer(r.low, [&](auto low) {
        return with_integer(r.high, [&](auto high) { return Histogram(in, out, r.n, r.k, low, high, r.options); });
      });
    }
  }
  return Histogram(in, out, r.n, r.k, r.low.real, r.high.real, r.options);
}

}  // namespace

cudaError_t run_histogram(const Request& r) {
  const ItemType type = r.in.type;
  return with_counts(r.out, [&](const auto& out) {
    if (r.operation == Operation::bincount) {
      if (type == ItemType{ItemType::signed_integer, 4})
        return Bincount(as<const int*>(r.in), out, r.n, r.k, r.options);
      if (type == ItemType{ItemType::unsigned_integer, 1})
        return Bincount(as<const u8*>(r.in), out, r.n, r.k, r.options);
      return Bincount(as<Erased<Index>>(r.in), out, r.n, r.k, r.options);
    }
    if (type == ItemType{ItemType::ieee_float, 4}) return count_evenly(r, as<const float*>(r.in), out);
    if (type.is_float()) return count_evenly(r, as<Erased<double>>(r.in), out);
    if (type.kind == ItemType::signed_integer) return count_evenly(r, as<Erased<Index>>(r.in), out);
    return count_evenly(r, as<Erased<u64>>(r.in), out);
  });
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
