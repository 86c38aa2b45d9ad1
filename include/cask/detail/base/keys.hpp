// The keys of the radix sorts: numbers, enums, 8-bit floats, and pairs and tuples of keys. Those of other libraries are
// told by their shapes, so that none has to be included.
#pragma once

#include <cask/detail/base/traits.hpp>

struct __nv_fp8_e4m3;  // NOLINT(bugprone-reserved-identifier)
struct __nv_fp8_e5m2;  // NOLINT(bugprone-reserved-identifier)

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T>
constexpr bool is_byte_float = std::is_same_v<number_t<T>, __nv_fp8_e4m3> || std::is_same_v<number_t<T>, __nv_fp8_e5m2>;

template <class T>
constexpr bool is_float_key = is_floating<T> || is_byte_float<T>;

/// A key whose bits the engines order as they are.
template <class T>
constexpr bool is_simple_key = (is_number<T> || is_byte_float<T> || std::is_enum_v<number_t<T>>) && sizeof(T) <= 8;

template <class T>
CASK_HOST_DEVICE constexpr bool has_sign_bit() {
  if constexpr (std::is_enum_v<number_t<T>>) {
    return std::is_signed_v<std::underlying_type_t<number_t<T>>>;
  } else {
    return is_float_key<T> || std::is_signed_v<number_t<T>>;
  }
}

/// The greatest bits of a float that are not a NaN.
template <class T>
CASK_HOST_DEVICE constexpr std::uint64_t bits_of_infinity() {
  if constexpr (is_byte_float<T>) {
    return std::is_same_v<number_t<T>, __nv_fp8_e4m3> ? 0x7e : 0x7c;  // the first has no infinity
  } else {
    return ~std::uint64_t{0} >> (65 - 8 * sizeof(T)) >> fraction_bits<number_t<T>> << fraction_bits<number_t<T>>;
  }
}

template <class T>
using if_pair_t = decltype(std::declval<typename T::first_type>(), T::second);
template <class T>
using if_list_t = decltype(std::declval<typename T::head_type>(), T::head);  // the tuples of Thrust before 2.3
template <class T>
using if_tail_t = decltype(T::tail);
template <class T>
using if_tuple_t = decltype(std::tuple_size<T>::value);

/// What the fields of a key come to. A 128-bit integer counts as two.
struct KeyFacts {
  bool is_key = true, has_floats = false;
  int fields = 0, bits = 0;

  constexpr KeyFacts operator+(const KeyFacts& other) const {
    return {is_key && other.is_key, has_floats || other.has_floats, fields + other.fields, bits + other.bits};
  }
};

template <class T>
constexpr KeyFacts facts_of_key();

template <class T, std::size_t... Places>
constexpr KeyFacts facts_of_tuple(std::index_sequence<Places...>) {
  return (KeyFacts{sizeof...(Places) > 0} + ... + facts_of_key<std::tuple_element_t<Places, T>>());
}

template <class T>
constexpr KeyFacts facts_of_key() {
  if constexpr (is_simple_key<T> || is_wide_integer<number_t<T>>) {
    return {true, is_float_key<T>, sizeof(T) > 8 ? 2 : 1, 8 * sizeof(T)};
  } else if constexpr (compiles<if_pair_t, T>) {
    return facts_of_key<typename T::first_type>() + facts_of_key<typename T::second_type>();
  } else if constexpr (compiles<if_list_t, T> && compiles<if_tail_t, T>) {
    return facts_of_key<typename T::head_type>() + facts_of_key<typename T::tail_type>();
  } else if constexpr (compiles<if_list_t, T>) {
    return facts_of_key<typename T::head_type>();
  } else if constexpr (compiles<if_tuple_t, T>) {
    return facts_of_tuple<T>(std::make_index_sequence<std::tuple_size<T>::value>{});
  } else {
    return {false};
  }
}

template <class T>
constexpr KeyFacts key_facts = facts_of_key<T>();

template <class Key>
using if_double_buffer_t = decltype(*std::declval<Key&>().Current(), *std::declval<Key&>().Alternate(), 0);

}  // namespace CASK_BUILD
}  // namespace cask::detail
