// Arrays whose item type only the call knows. They are slower than pointers, since they cannot be read as vectors, but
// one kernel serves many types.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cask/detail/compiled/request.hpp>
#include <cask/detail/runtime/invocation.hpp>
#include <cask/detail/simt/items.cuh>
#include <cask/segments.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Integers of any type seen as integers of type `T`, or floats of any type as floats.
template <class T>
struct Erased : IteratorOf<T>, TypedAtRunTime {
  /// What `*(array + i) = value` writes through.
  struct Place {
    void* data;
    ItemType type;
    Index index;

    CASK_DEVICE Place operator*() const { return *this; }
    operator T() const;  // never called: it tells that the array stores its items

    CASK_DEVICE void operator=(T value) const {  // NOLINT(misc-unconventional-assign-operator)
      if constexpr (std::is_integral_v<T>) {
        if (type.bytes == 1) put<std::uint8_t>(value);
        if (type.bytes == 2) put<std::uint16_t>(value);
        if (type.bytes == 4) put<std::uint32_t>(value);
        if (type.bytes == 8) put<std::uint64_t>(value);
      } else {
        if (type.kind == ItemType::brain_float) return put<__nv_bfloat16>(value);
        if (type.bytes == 2) put<__half>(value);
        if (type.bytes == 4) put<float>(value);
        if (sizeof(T) == 8 && type.bytes == 8) put<double>(value);
      }
    }

    template <class Stored>
    CASK_DEVICE void put(T value) const {
      static_cast<Stored*>(data)[index] = convert<Stored>(value);
    }
  };

  AnyArray array;

  [[nodiscard]] Storage storage() const { return {array.data, array.type.bytes, array.type.bytes}; }

  [[nodiscard]] CASK_HOST_DEVICE bool exists() const { return array.type.bytes != 0; }

  // The limits of integers, as 64 bits. An output that is not written has none.
  [[nodiscard]] CASK_HOST_DEVICE Word highest() const {
    if (array.type.kind == ItemType::boolean) return 1;
    return ~Word{0} >> ((64 - 8 * array.type.bytes) % 64 + (array.type.kind == ItemType::signed_integer ? 1 : 0));
  }
  [[nodiscard]] CASK_HOST_DEVICE Word lowest() const {
    return array.type.kind == ItemType::signed_integer ? ~highest() : 0;
  }

  /// As an output of one item, which may be a HostResult.
  Erased opened(Invocation& call) const {
    if (array.result == nullptr) return *this;
    return {{}, {}, {call.open(*array.result, array.type.bytes), array.type}};
  }

  CASK_DEVICE Place operator+(Index i) const { return {array.data, array.type, i}; }

  /// With no branch, so that a thread's reads are all on their way at once.
  CASK_DEVICE T operator[](Index i) const {
    const int bytes = array.type.bytes;
    const Word bits = load_sized(static_cast<const char*>(array.data) + i * bytes, bytes);
    if constexpr (std::is_integral_v<T>) {
      const Word sign = array.type.kind == ItemType::signed_integer ? Word{1} << (8 * bytes - 1) : 0;
      return static_cast<T>((bits ^ sign) - sign);
    } else {
      const auto low = static_cast<unsigned>(bits) << (array.type.kind == ItemType::brain_float ? 16 : 0);
      const bool is_half = bytes == 2 && array.type.kind == ItemType::ieee_float;
      const float narrow = is_half ? convert<float>(from_bytes<__half>(&low)) : from_bytes<float>(&low);
      return sizeof(T) == 8 && bytes == 8 ? static_cast<T>(from_bytes<double>(&bits)) : narrow;
    }
  }
};

/// Numbers of any type as codes, which are equal or zero where the numbers are.
struct Codes : Erased<Word> {
  CASK_DEVICE Word operator[](Index i) const {
    if (!array.type.is_float()) return Erased<Word>::operator[](i);
    const Word sign = Word{1} << (8 * array.type.bytes - 1), bits = Erased<Word>::operator[](i), size = bits & ~sign;
    const int fraction_bits = array.type.kind == ItemType::brain_float ? 7
                              : array.type.bytes == 2                  ? 10
                              : array.type.bytes == 4                  ? 23
                                                                       : 52;
    const bool is_nan = size > (sign - 1) >> fraction_bits << fraction_bits;
    return is_nan ? ~static_cast<Word>(i % 2) : size == 0 ? 0 : bits;  // so a NaN differs from its neighbours
  }
};

/// Numbers of any type as doubles.
struct Reals : Erased<double> {
  CASK_DEVICE double operator[](Index i) const {
    if (array.type.is_float()) return Erased<double>::operator[](i);
    const Word bits = Erased<Word>{{}, {}, array}[i];
    return array.type.kind == ItemType::signed_integer ? static_cast<double>(static_cast<Index>(bits))
                                                       : static_cast<double>(bits);
  }
};

/// An output of one `T` that keeps its bits, and may be a HostResult.
template <class T>
struct ErasedBits : Erased<T> {
  ErasedBits opened(Invocation& call) const { return {Erased<T>::opened(call)}; }
  CASK_DEVICE T* operator+(Index i) const { return static_cast<T*>(this->array.data) + i; }
};

/// Offsets, of which those beyond the request's limit are read as that.
struct BoundedOffsets : Erased<Index> {
  Index limit;

  CASK_DEVICE Index operator[](Index i) const {
    const Index offset = Erased<Index>::operator[](i);
    return limit == largest_index ? offset : clamped<Index>(offset, 0, limit);
  }
};

template <class Array>
constexpr bool is_erased = !std::is_pointer_v<Array>;

/// `Array` is a pointer, which must suit the items, or one of the above.
template <class Array>
Array as(const AnyArray& any) {
  if constexpr (is_erased<Array>) {
    Array array{};
    array.array = any;
    return array;
  } else {
    return static_cast<Array>(any.data);
  }
}

template <class Array>
auto as_input(const AnyArray& any) {
  return as<std::conditional_t<is_erased<Array>, Array, const item_t<Array>*>>(any);
}

/// Calls `body` with integers of any type as 64 bits that keep their values.
template <class Body>
cudaError_t with_integers(const AnyArray& any, Body body) {
  return any.type.kind == ItemType::signed_integer ? body(as<Erased<Index>>(any)) : body(as<Erased<Word>>(any));
}

/// Calls `body` with the segments as the calls take them. Ranges are read item by item whatever the array, so only the
/// kernels for erased arrays need them.
template <bool WithRanges, class Body>
cudaError_t with_segments(const AnySegments& segments, Body body) {
  const auto bounded = [&](const AnyArray& any) { return BoundedOffsets{{{}, {}, any}, segments.limit}; };
  if constexpr (WithRanges) {
    if (segments.form == AnySegments::ranges) return body(Ranges(bounded(segments.begins), bounded(segments.ends)));
  }
  return segments.form == AnySegments::rows ? body(Rows(segments.row_length)) : body(bounded(segments.begins));
}

/// The same for the calls that take rows with a stride, whose gaps too make them read item by item.
template <bool WithGaps = true, class Body>
cudaError_t with_strided_segments(const AnySegments& segments, Body body) {
  if constexpr (WithGaps) {
    if (segments.form == AnySegments::strided_rows) return body(Rows(segments.row_length).stride(segments.row_stride));
  }
  return with_segments<WithGaps>(segments, body);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
