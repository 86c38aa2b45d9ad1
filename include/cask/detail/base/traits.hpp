// What the calls need to know of types: an iterator's item, the accumulator, and conversions between them.
#pragma once

#include <cask/device_value.hpp>
#include <cask/discard.hpp>
#include <cask/matrix.hpp>
#include <cask/number_traits.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

// Declared only: their headers take longer to compile than all of ours, and whoever has such items includes them.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace cask {
inline namespace CASK_LAYOUT {
template <class T>
class HostResult;
}  // namespace CASK_LAYOUT

namespace detail {
inline namespace CASK_BUILD {

using Index = std::int64_t;
constexpr Index largest_index = std::numeric_limits<Index>::max();

/// Stands for an argument that a call does not have.
struct None {};

template <class T>
constexpr bool is_none = std::is_same_v<T, None>;

template <class Out>
constexpr bool is_discard = std::is_same_v<Out, Discard>;

/// An output, or None in place of a discarded one.
template <class Out>
using wanted_t = std::conditional_t<is_discard<Out>, None, Out>;

template <class Out>
wanted_t<Out> wanted([[maybe_unused]] const Out& out) {
  if constexpr (is_discard<Out>) {
    return {};
  } else {
    return out;
  }
}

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

template <class Void, template <class...> class Expression, class... Types>
struct Detect : std::false_type {};
template <template <class...> class Expression, class... Types>
struct Detect<std::void_t<Expression<Types...>>, Expression, Types...> : std::true_type {};

template <template <class...> class Expression, class... Types>
constexpr bool compiles = Detect<void, Expression, Types...>::value;

template <class From, class To>
using cast_t = decltype(static_cast<To>(std::declval<const From&>()));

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

template <class Out>
using place_t = decltype(*(std::declval<const Out&>() + Index{}));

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

/// The standard library counts these among the integers only where GNU extensions are on.
template <class T>
constexpr bool is_wide_integer = std::is_same_v<T, __int128_t> || std::is_same_v<T, __uint128_t>;

template <class T>
constexpr bool is_short_float = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

/// The built-in number that `T` is declared to be, or else `T`.
template <class T>
using number_t = typename NumberTraits<T>::type;

template <class T>
using widened_t = std::conditional_t<is_short_float<number_t<T>>, float, number_t<T>>;

template <class T>
constexpr bool is_number = std::is_arithmetic_v<widened_t<T>>;
template <class T>
constexpr bool is_integer = std::is_integral_v<number_t<T>>;
template <class T>
constexpr bool is_floating = std::is_floating_point_v<widened_t<T>>;

template <class In>
constexpr bool is_matrix = false;
template <class Numbers, class Ids, class Weights>
constexpr bool is_matrix<Matrix<Numbers, Ids, Weights>> = true;

/// Whether a Matrix has the ids or weights of this type.
template <class Part>
constexpr bool is_given = !std::is_null_pointer_v<Part>;

template <class Numbers, class Ids>
struct ItemOf<Matrix<Numbers, Ids>> : ItemOf<Numbers> {};
template <class Numbers, class Ids, class Weights>
struct ItemOf<Matrix<Numbers, Ids, Weights>>
    : std::common_type<widened_t<item_t<Numbers>>, widened_t<item_t<Weights>>> {};

template <class Real>
constexpr int fraction_bits = std::is_same_v<Real, __half> ? 10
                              : sizeof(Real) == 2          ? 7
                              : sizeof(Real) == 4          ? 23
                                                           : 52;

template <std::size_t Bytes>
using unsigned_t = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) Opaque {
  unsigned_t<smaller<std::size_t>(Alignment, 8)> words[Size / smaller<std::size_t>(Alignment, 8)];
};

/// The bits of a `T`, for code that only moves it. Types of one size and alignment then share that code.
template <class T>
using bits_t = std::conditional_t<sizeof(T) == alignof(T) && sizeof(T) <= 8, unsigned_t<sizeof(T)>,
                                  Opaque<sizeof(T), smaller<std::size_t>(alignof(T), 16)>>;

/// A `T` as the engines hold it: as its bits if a const member forbids assigning to it, or if it is so aligned that it
/// may be mostly padding, which nvcc copies byte by byte.
template <class T>
using held_t = std::conditional_t<std::is_copy_assignable_v<T> && alignof(T) <= 16, T, bits_t<T>>;

// An `init` is a value, a DeviceValue, or anything in the shape of cub::FutureValue.

template <class Init>
using future_t =
    decltype(std::declval<typename Init::iterator_type>(), std::declval<Init&>().operator typename Init::value_type());

template <class Init, bool IsFuture = compiles<future_t, Init>>
struct InitOf {
  using type = Init;
};
template <class Init>
struct InitOf<Init, true> {
  using type = std::remove_cv_t<typename Init::value_type>;
};
template <class T>
struct InitOf<DeviceValue<T>, false> {
  using type = std::remove_cv_t<T>;
};

template <class Init>
using init_t = typename InitOf<Init>::type;
template <class Init>
constexpr bool is_read_on_device = !std::is_same_v<init_t<Init>, Init>;

template <bool AllNumbers, class Out, class... Others>
struct Accumulator {
  using type = widened_t<Out>;
};
template <class Out, class... Others>
struct Accumulator<true, Out, Others...> : std::common_type<widened_t<Out>, widened_t<Others>...> {};

/// The common type of the output's items and `Others` where all are numbers, else the output's.
template <class Out, class... Others>
using common_accumulator_t = typename Accumulator<(is_number<Out> && ... && is_number<Others>), Out, Others...>::type;

/// Whether an output is given its own items, when the call has an `Own`. One that cannot be read back discards or
/// transforms what it gets, and is given the call's value; unless that takes an explicit cast to become its item.
template <class Out, class Own>
constexpr bool takes_own_items() {
  using Item = item_t<Out>;
  if constexpr (std::is_empty_v<Item>) {
    return false;
  } else if constexpr (std::is_pointer_v<Out> || !compiles<place_t, Out>) {
    return true;
  } else {
    return std::is_convertible_v<place_t<Out>, Item> ||
           (!is_number<Item> && !std::is_convertible_v<Own, Item> && compiles<cast_t, Own, Item>);
  }
}

/// What to write to an output.
template <class Out, class Own>
using output_t = std::conditional_t<takes_own_items<Out, Own>(), item_t<Out>, Own>;

/// Whether `Wide` is a number that holds each value of the number `Narrow`.
template <class Wide, class Narrow>
constexpr bool holds_all() {
  if constexpr (std::is_arithmetic_v<Wide> && std::is_arithmetic_v<Narrow>) {
    return std::numeric_limits<Wide>::digits >= std::numeric_limits<Narrow>::digits &&
           (std::is_signed_v<Wide> || !std::is_signed_v<Narrow>) &&
           (std::is_floating_point_v<Wide> || !std::is_floating_point_v<Narrow>);
  } else {
    return false;
  }
}

/// What an output adds to the choice of accumulator. The type behind a transform may widen it, but never loses a value.
template <class Out, class Own>
using named_item_t =
    std::conditional_t<holds_all<widened_t<item_t<Out>>, widened_t<Own>>(), item_t<Out>, output_t<Out, Own>>;

template <class In, class Out, class... Init>
using accumulator_t = common_accumulator_t<named_item_t<Out, item_t<In>>, item_t<In>, init_t<Init>...>;

/// Room for `N` items that need no default constructor.
template <class T, int N>
struct Array {
  CASK_HOST_DEVICE Array() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  CASK_HOST_DEVICE T& operator[](int i) { return items[i]; }
  CASK_HOST_DEVICE const T& operator[](int i) const { return items[i]; }

  /// Unlike an assignment, this suits items with a const member too.
  CASK_HOST_DEVICE void set(int i, const T& item) { ::new (static_cast<void*>(items + i)) T(item); }

  union {
    T items[N];
  };
};

/// A list with room for `N`.
template <class T, int N>
class Bounded {
 public:
  /// False if there is no room.
  [[nodiscard]] bool add(const T& item) {
    if (size_ == N) return false;
    items_.set(size_++, item);
    return true;
  }

  [[nodiscard]] const T* begin() const { return items_.items; }
  [[nodiscard]] const T* end() const { return items_.items + size_; }

 private:
  Array<T, N> items_;
  int size_ = 0;
};

template <class T>
CASK_HOST_DEVICE T from_bytes(const void* bytes) {
  Array<T, 1> result;
  ::memcpy(static_cast<void*>(result.items), bytes, sizeof(T));
  return result[0];
}

template <class To, class From>
CASK_HOST_DEVICE To recast(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else {
    static_assert(sizeof(To) == sizeof(From) && (alignof(To) == alignof(From) || sizeof(To) > 16),
                  "cask: a type in NumberTraits must have the size and alignment of its number");
    return detail::from_bytes<To>(&from);
  }
}

/// A float as an argument for which the compiler looks beside `Short` for a function: those of the 16-bit floats may be
/// declared after this header.
template <class Short>
struct FloatFor {
  float value;

  CASK_HOST_DEVICE operator float() const { return value; }
};

/// A cast that knows declared numbers, and takes 16-bit floats through float by CUDA's functions: builds for PyTorch
/// turn their conversions off. `Cast` does the rest.
CASK_EITHER_SIDE
template <class To, class Cast, class From>
CASK_HOST_DEVICE To convert_by(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else if constexpr (!std::is_same_v<number_t<From>, From>) {
    return detail::convert_by<To, Cast>(detail::recast<number_t<From>>(from));
  } else if constexpr (!std::is_same_v<number_t<To>, To>) {
    return detail::recast<To>(detail::convert_by<number_t<To>, Cast>(from));
  } else if constexpr (std::is_same_v<From, __half>) {
    return detail::convert_by<To, Cast>(__half2float(from));
  } else if constexpr (std::is_same_v<From, __nv_bfloat16>) {
    return detail::convert_by<To, Cast>(__bfloat162float(from));
  } else if constexpr (std::is_same_v<To, __half>) {
    return __float2half(FloatFor<To>{detail::convert_by<float, Cast>(from)});
  } else if constexpr (std::is_same_v<To, __nv_bfloat16>) {
    return __float2bfloat16(FloatFor<To>{detail::convert_by<float, Cast>(from)});
  } else {
    return Cast::template to<To>(from);
  }
}

struct HostCast {
  template <class To, class From>
  static To to(const From& from) {
    return static_cast<To>(from);
  }
};

template <class To, class From>
To convert_on_host(const From& from) {
  return detail::convert_by<To, HostCast>(from);
}

/// An item of zero bits, to fill a place that is never read as an item.
template <class T>
CASK_HOST_DEVICE T blank() {
  const unsigned char zeros[sizeof(T)] = {};
  return detail::from_bytes<T>(zeros);
}

template <class T>
constexpr T highest_number =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();
template <class T>
constexpr T lowest_number =
    std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::lowest();

template <>
inline constexpr __uint128_t highest_number<__uint128_t> = ~__uint128_t{0};
template <>
inline constexpr __int128_t highest_number<__int128_t> = static_cast<__int128_t>(~__uint128_t{0} >> 1);
template <>
inline constexpr __int128_t lowest_number<__int128_t> = -highest_number<__int128_t> - 1;

/// The base of arrays whose item type only the call knows. They tell of themselves through members.
struct TypedAtRunTime {};

template <class Array>
constexpr bool is_typed_at_run_time = std::is_base_of_v<TypedAtRunTime, Array>;

/// The member types that make a class an iterator over `T`.
template <class T>
struct IteratorOf {
  using value_type = T;
  using reference = T;
  using pointer = void;
  using difference_type = Index;
  using iterator_category = std::random_access_iterator_tag;
};

}  // namespace CASK_BUILD
}  // namespace detail
}  // namespace cask
