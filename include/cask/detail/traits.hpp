// What the calls need to know of types: an iterator's item, the accumulator, and conversions between them.
#pragma once

#include <cask/detail/config.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>

// Declared only: their headers take longer to compile than all of ours, and whoever has such items includes them.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace cask {
inline namespace v1 {
template <class T>
class HostResult;
}  // namespace v1

namespace detail {
inline namespace CASK_BUILD {

using Index = std::int64_t;
constexpr Index largest_index = std::numeric_limits<Index>::max();

/// Stands for an argument that a call does not have.
struct None {};

template <class T>
constexpr bool is_none = std::is_same_v<T, None>;

template <class T>
CASK_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
CASK_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T>
CASK_HOST_DEVICE constexpr T clamped(T value, T low, T high) {
  return smaller(larger(value, low), high);
}
template <class T>
CASK_HOST_DEVICE constexpr T divide_up(T a, T b) {
  return a / b + (a % b > 0 ? 1 : 0);
}

/// For counts that are not negative.
CASK_HOST_DEVICE constexpr Index saturated_sum(Index a, Index b) {
  return a > largest_index - b ? largest_index : a + b;
}

/// `first ? a : b`. On structs the operator itself picks an address, which moves both out of their registers.
template <class T>
CASK_HOST_DEVICE T either(bool first, T a, T b) {
  if (first) return a;
  return b;
}

template <class Iterator>
auto value_type_of(int) -> std::remove_cv_t<typename std::iterator_traits<Iterator>::value_type>*;
template <class Iterator>
void* value_type_of(...);

template <class Iterator>
struct ItemOf {
  using Value = std::remove_pointer_t<decltype(value_type_of<Iterator>(0))>;
  using type = std::conditional_t<std::is_void_v<Value>, None, Value>;
};
template <class T>
struct ItemOf<T*> {
  using type = std::conditional_t<std::is_void_v<T>, None, std::remove_cv_t<T>>;
};
template <class T>
struct ItemOf<HostResult<T>> {
  using type = T;
};

/// The items of a pointer or iterator; None for anything else.
template <class Iterator>
using item_t = typename ItemOf<Iterator>::type;

/// The items of an output. One that names no type, as a discarding iterator does, is given `Otherwise`.
template <class Out, class Otherwise>
using output_t = std::conditional_t<std::is_empty_v<item_t<Out>>, Otherwise, item_t<Out>>;

/// What a kernel writes through for a single output.
template <class Out>
struct SingleOutput {
  using type = Out;
};
template <class T>
struct SingleOutput<HostResult<T>> {
  using type = T*;
};
template <class Out>
using single_output_t = typename SingleOutput<Out>::type;

template <class T>
constexpr bool is_short_float = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

template <class T>
using widened_t = std::conditional_t<is_short_float<T>, float, T>;

template <class T>
constexpr bool is_number = std::is_arithmetic_v<widened_t<T>>;

template <bool AllNumbers, class Out, class... Others>
struct Accumulator {
  using type = widened_t<Out>;
};
template <class Out, class... Others>
struct Accumulator<true, Out, Others...> : std::common_type<widened_t<Out>, widened_t<Others>...> {};

/// The common type of the output's items and `Others` where all are numbers, else the output's.
template <class Out, class... Others>
using common_accumulator_t = typename Accumulator<(is_number<Out> && ... && is_number<Others>), Out, Others...>::type;

template <class In, class Out, class... Init>
using accumulator_t = common_accumulator_t<output_t<Out, item_t<In>>, item_t<In>, Init...>;

/// A cast that takes 16-bit floats through float, the one conversion that every toolkit gives them.
template <class To, class From>
CASK_HOST_DEVICE To convert(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else if constexpr (is_short_float<To> || is_short_float<From>) {
    return static_cast<To>(static_cast<float>(from));
  } else {
    return static_cast<To>(from);
  }
}

/// Room for `N` items that need no default constructor.
template <class T, int N>
struct Array {
  CASK_HOST_DEVICE Array() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  CASK_HOST_DEVICE T& operator[](int i) { return items[i]; }
  CASK_HOST_DEVICE const T& operator[](int i) const { return items[i]; }

  union {
    T items[N];
  };
};

template <class T>
CASK_HOST_DEVICE T from_bytes(const void* bytes) {
  Array<T, 1> result;
  memcpy(static_cast<void*>(result.items), bytes, sizeof(T));
  return result[0];
}

/// An item of zero bits, to fill a place that is never read as an item.
template <class T>
CASK_HOST_DEVICE T blank() {
  const unsigned char zeros[sizeof(T)] = {};
  return from_bytes<T>(zeros);
}

template <class T>
constexpr T highest_number =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();
template <class T>
constexpr T lowest_number =
    std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::lowest();

/// Writes `value` to `out[index]`, converted to the output's type.
template <class Out, class T>
CASK_DEVICE void write(const Out& out, Index index, const T& value) {
  *(out + index) = convert<output_t<Out, T>>(value);
}

template <class In>
CASK_DEVICE item_t<In> read(const In& in, Index index) {
  return in[index];
}

/// The member types that make a class an iterator over `T`.
template <class T>
struct IteratorOf {
  using value_type = T;
  using reference = T;
  using pointer = void;
  using difference_type = Index;
  using iterator_category = std::random_access_iterator_tag;
};

/// An input that is computed: item i is `function(i)`.
template <class T, class Function>
struct Generated : IteratorOf<T> {
  Function function;

  CASK_DEVICE T operator[](Index i) const { return static_cast<T>(function(i)); }
};

struct OwnIndex {
  CASK_DEVICE Index operator()(Index i) const { return i; }
};
struct AlwaysOne {
  CASK_DEVICE int operator()(Index) const { return 1; }
};

}  // namespace CASK_BUILD
}  // namespace detail
}  // namespace cask
