// A Matrix whose parts only the call knows.
#pragma once

#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

struct IdsIfAny : Erased<Index> {
  CASK_DEVICE Index operator[](Index i) const { return exists() ? Erased<Index>::operator[](i) : i; }
};

template <class Numbers>
struct WeightsIfAny : Numbers {
  CASK_DEVICE item_t<Numbers> operator[](Index i) const { return this->exists() ? Numbers::operator[](i) : 1; }
};

template <class Numbers>
auto as_matrix(const AnyMatrix& any) {
  return Matrix(as<Numbers>(any.numbers), any.width)
      .stride(any.row_stride)
      .gather(as<IdsIfAny>(any.ids), any.num_rows)
      .weights(as<WeightsIfAny<Numbers>>(any.weights));
}

/// Whether `float` holds the numbers and weights of `in`, and the items of `out`.
inline bool fits_float(const AnyMatrix& in, const AnyArray& out = {}) {
  return in.numbers.type.is_float() && in.numbers.type.bytes < 8 && in.weights.type.bytes < 8 && out.type.bytes < 8;
}

/// Calls `body` with the array as which the numbers of `in` are added up.
template <class Body>
cudaError_t by_addends(const AnyMatrix& in, const AnyArray& out, Body body) {
  if (!in.numbers.type.is_float()) return body(Tag<Erased<u64>>{});
  return fits_float(in, out) ? body(Tag<Erased<float>>{}) : body(Tag<Erased<double>>{});
}

/// The same for those that are compared.
template <class Body>
cudaError_t by_compared(const AnyMatrix& in, Body body) {
  return in.numbers.type.kind == ItemType::signed_integer ? body(Tag<Erased<Index>>{}) : by_addends(in, {}, body);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
