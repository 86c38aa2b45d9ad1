// What the calls require of their types. A call tests its list with `meets`, which stops at the first that fails, and
// compiles its engine only if none does: so a wrong type gives one message.
#pragma once

#include <cask/detail/base/keys.hpp>
#include <cask/detail/base/segments.hpp>
#include <cask/detail/base/traits.hpp>
#include <cask/operators.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class... Requirements>
constexpr bool meets = std::conjunction_v<Requirements...>;

template <bool Applies, class Requirement>
using Only = std::conditional_t<Applies, Requirement, std::true_type>;

template <class T>
using subscript_t = decltype(std::declval<const T&>()[Index{}]);
template <class Out, class T>
using assignment_t = decltype(*(std::declval<const Out&>() + Index{}) = std::declval<T>());
template <class T>
using sum_t = decltype(static_cast<T>(std::declval<const T&>() + std::declval<const T&>()), T{});
template <class T>
using less_t = decltype(static_cast<bool>(std::declval<const T&>() < std::declval<const T&>()));
template <class T>
using equal_t = decltype(static_cast<bool>(std::declval<const T&>() == std::declval<const T&>()));

// Looser than is_trivially_copyable, so that the tuples of a zip iterator pass.
template <class T>
constexpr bool is_plain = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

template <class In>
struct Readable {
  static constexpr bool is_iterator = !is_none<item_t<In>> && compiles<subscript_t, In>;
  static constexpr bool value = is_iterator && is_plain<item_t<In>>;
  static_assert(!is_matrix<In>, "cask: only the segmented reductions and scans, and the scatters, take a Matrix");
  static_assert(is_iterator || is_matrix<In>, "cask: an input must be a device pointer or a random-access iterator");
  static_assert(value || !is_iterator, "cask: items must be trivially copyable");
};

template <class From, class To>
struct Converts {
  static constexpr bool value = compiles<cast_t, widened_t<From>, widened_t<To>>;
  static_assert(value, "cask: the input's items, and init, must convert to the output's type");
};

template <class Out, class T>
struct Assignable {
  static constexpr bool value = std::is_pointer_v<Out>
                                    ? !is_none<item_t<Out>> && !std::is_const_v<std::remove_pointer_t<Out>> &&
                                          (is_plain<item_t<Out>> || compiles<assignment_t, Out, item_t<Out>>)
                                    : compiles<assignment_t, Out, output_t<Out, T>>;
  static_assert(value, "cask: an output must be a pointer to non-const device memory, or a writable iterator");
};

/// `Out` takes items of type `T`.
template <class Out, class T>
struct Writable : std::conjunction<Assignable<Out, T>, Converts<T, output_t<Out, T>>> {};

/// The items of `In` can be folded in a `T`, and that written to `Out`.
template <class In, class Out, class T>
struct Foldable : std::conjunction<Writable<Out, T>, Converts<item_t<In>, T>> {};

template <class T>
struct Number {
  static constexpr bool value = is_number<T> && sizeof(T) <= 8;
  static_assert(value, "cask: this call needs integers or floats of up to 64 bits");
};

template <class T>
struct RadixKey {
  static constexpr bool value = key_facts<T>.is_key;
  static_assert(
      value,
      "cask: this call needs integers or floats, enums, or tuples of them; to sort any other type, use MergeSort");
};

template <class T, class Other>
struct SameItems {
  static constexpr bool value = std::is_same_v<number_t<T>, number_t<Other>> ||
                                (is_integer<T> && is_integer<Other> && sizeof(T) == sizeof(Other) &&
                                 std::is_signed_v<number_t<T>> == std::is_signed_v<number_t<Other>>);
  static_assert(value,
                "cask: both inputs of a search or a merge must have one type; a transform iterator can convert one");
};

template <class T>
struct Real {
  static constexpr bool value = is_floating<T> && sizeof(T) <= 8;
  static_assert(value, "cask: logits, means, quantiles and q must be floats");
};

template <class T>
struct Seed {
  static constexpr bool value = is_integer<T> && sizeof(T) == 8;
  static_assert(value, "cask: seeds must be 64-bit integers");
};

template <class T>
struct Integer {
  static constexpr bool value = is_integer<T>;
  static_assert(value, "cask: buckets and bins must be given by integers; Histogram takes floats");
};

template <class T>
struct RowId {
  static constexpr bool value = is_integer<T>;
  static_assert(value, "cask: the ids of a gather must be integers");
};

template <class In>
struct ReadableOrMatrix : Readable<In> {};
template <class Numbers, class Ids, class Weights>
struct ReadableOrMatrix<Matrix<Numbers, Ids, Weights>>
    : std::conjunction<Readable<Numbers>, Number<item_t<Numbers>>, Only<is_given<Ids>, Readable<Ids>>,
                       Only<is_given<Ids>, RowId<item_t<Ids>>>, Only<is_given<Weights>, Readable<Weights>>,
                       Only<is_given<Weights>, Number<item_t<Weights>>>> {};

template <class Out>
struct HoldsIntegers {
  static constexpr bool value = is_integer<output_t<Out, Index>>;
  static_assert(value, "cask: counts and indices must be written to an integer type");
};

template <class Out>
struct TakesIndices : std::conjunction<HoldsIntegers<Out>, Assignable<Out, Index>> {};

template <class T>
struct Summable {
  static constexpr bool value = compiles<sum_t, T>;
  static_assert(value, "cask: a sum needs numbers, or items with operator+ and a default constructor");
};

template <class T>
struct Ordered {
  static constexpr bool value = compiles<less_t, widened_t<T>>;
  static_assert(value, "cask: a minimum or maximum needs numbers, or items with operator<");
};

template <class T>
struct Comparable {
  static constexpr bool value = compiles<equal_t, widened_t<T>>;
  static_assert(value, "cask: finding equal neighbours needs numbers, or items with operator==");
};

template <class T>
struct Flag {
  static constexpr bool value = compiles<cast_t, widened_t<T>, bool>;
  static_assert(value, "cask: flags must be numbers, or convert to bool");
};

template <class Offsets>
struct DescribesSegments {
  static constexpr bool value = is_integer<item_t<Offsets>> && compiles<subscript_t, Offsets>;
  static_assert(value, "cask: offsets must be a device pointer or iterator to integers, cask::Rows or cask::Ranges");
};
template <>
struct DescribesSegments<Rows> : std::true_type {};
template <>
struct DescribesSegments<StridedRows> : std::true_type {};

template <class Description>
struct Unstrided {
  static constexpr bool value = !is_strided<Description>;
  static_assert(
      value,
      "cask: Rows with a stride are for reductions, scans and selections, and not of a Matrix; use cask::Ranges");
};

template <class Begins, class Ends>
struct DescribesSegments<Ranges<Begins, Ends>> : std::conjunction<DescribesSegments<Begins>, DescribesSegments<Ends>> {
};

/// The host sees only a placeholder of a __device__ lambda, and can ask nothing about its call.
template <class Function>
struct IsDeviceLambda
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    : std::bool_constant<__nv_is_extended_device_lambda_closure_type(Function)> {
#elif defined(__clang__) && defined(__CUDA__)
    : std::true_type {  // nor can clang's host pass about any __device__ operator
#else
    : std::false_type {
#endif
};

template <class Function, class... Arguments>
struct Callable {
  static constexpr bool is_object = std::is_class_v<Function>;
  static constexpr bool value =
      is_object && std::disjunction_v<IsDeviceLambda<Function>, std::is_invocable<Function&, Arguments&...>>;
  static_assert(is_object, "cask: an operator must be a functor or a __device__ lambda, not a function pointer");
  static_assert(value || !is_object, "cask: the operator cannot be called with these items");
};
template <class Op, class... Arguments>
struct Callable<Commutative<Op>, Arguments...> : Callable<Op, Arguments...> {};

}  // namespace CASK_BUILD
}  // namespace cask::detail
