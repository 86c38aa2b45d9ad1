// A Matrix whose parts only the call knows.
#pragma once

#include <cask/detail/kernels/tree/cells.cuh>

#include "parts.cuh"

namespace cask::detail {
inline namespace CASK_BUILD {

/// Its items have 2 or 4 bytes.
template <>
struct Fours<Erased<float>> {
  using Vector = Words<Array<float, 4>>;
  static constexpr bool exist = true;

  CASK_HOST_DEVICE static bool start_at(const Erased<float>& items, Index i) {
    const Word bytes = items.array.type.bytes;
    return ((reinterpret_cast<std::uintptr_t>(items.array.data) + i * bytes) & (4 * bytes - 1)) == 0 && bytes != 0;
  }
  template <Reuse>
  CASK_DEVICE static Vector load(const Erased<float>& items, Index i) {
    const char* const address = static_cast<const char*>(items.array.data) + i * items.array.type.bytes;
    Vector vector{};
    if (items.array.type.bytes == 4) load_words<16, Reuse::none>(address, vector.words);
    if (items.array.type.bytes == 2) load_words<8, Reuse::none>(address, vector.words);
    return vector;
  }
  CASK_DEVICE static float item(const Erased<float>& items, const Vector& vector, int k) {
    const unsigned narrow = vector.words[k / 2] >> (k % 2 * 16), shifted = narrow << 16;
    const float half = items.array.type.kind == ItemType::brain_float ? from_bytes<float>(&shifted)
                                                                      : convert<float>(from_bytes<__half>(&narrow));
    return items.array.type.bytes == 4 ? from_bytes<float>(vector.words + k) : half;
  }
  CASK_DEVICE static void store(const Erased<float>& items, Index i, const Array<float, 4>& four) {
    if (items.array.type.kind == ItemType::brain_float) return store_as<__nv_bfloat16>(items, i, four);
    if (items.array.type.bytes == 2) return store_as<__half>(items, i, four);
    store_as<float>(items, i, four);
  }
  CASK_DEVICE static Erased<float> over(Array<float, 4>& four) {
    return {{}, {}, {four.items, {ItemType::ieee_float, 4}}};
  }

 private:
  template <class Stored>
  CASK_DEVICE static void store_as(const Erased<float>& items, Index i, const Array<float, 4>& four) {
    write_cells<4>(static_cast<Stored*>(items.array.data), i, [&](int c) { return four[c]; });
  }
};

struct IdsIfAny : Erased<Index> {
  CASK_DEVICE Index operator[](Index i) const { return exists() ? Erased<Index>::operator[](i) : i; }
};

template <class Numbers>
struct WeightsIfAny : Numbers {
  CASK_DEVICE item_t<Numbers> operator[](Index i) const { return this->exists() ? Numbers::operator[](i) : 1; }
};

/// Most have neither ids nor weights, and are then read through a pointer.
template <>
struct Fastest<Matrix<Erased<float>, IdsIfAny, WeightsIfAny<Erased<float>>>> {
  template <class In, class Body>
  CASK_DEVICE static void of(const In& in, Body body) {
    const AnyArray& array = in.numbers.array;
    if (in.ids.exists() || in.factors.exists()) return body(in);
    const auto plainly = [&](const auto* numbers) CASK_INLINE {
      Matrix<decltype(numbers)> plain(numbers, in.width);
      plain.row_stride = in.row_stride;
      body(plain);
    };
    if (array.type.bytes == 4) return plainly(static_cast<const float*>(array.data));
    if (array.type.kind == ItemType::brain_float) return plainly(static_cast<const __nv_bfloat16*>(array.data));
    plainly(static_cast<const __half*>(array.data));
  }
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
