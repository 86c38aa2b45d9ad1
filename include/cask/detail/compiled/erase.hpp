// From the arguments of a compiled call to its request, as its schema says. Types that the library lacks stop here.
#pragma once

#include <cask/detail/base/segments.hpp>
#include <cask/detail/calls/types.hpp>
#include <cask/detail/compiled/request.hpp>
#include <cask/detail/runtime/invocation.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T>
constexpr bool is_built_in = is_number<T> && sizeof(widened_t<T>) <= 8;

template <class T>
constexpr ItemType item_type() {
  static_assert(is_built_in<T>,
                "cask: the compiled library takes pointers to built-in numbers of up to 64 bits; for "
                "other items and for iterators, include <cask_algorithm.cuh> and compile with nvcc");
  if constexpr (!std::is_same_v<number_t<T>, T>) {
    return item_type<number_t<T>>();
  } else if constexpr (is_short_float<T>) {
    return {std::is_same_v<T, __half> ? ItemType::ieee_float : ItemType::brain_float, 2};
  } else {
    return {std::is_same_v<T, bool>       ? ItemType::boolean
            : std::is_floating_point_v<T> ? ItemType::ieee_float
            : std::is_signed_v<T>         ? ItemType::signed_integer
                                          : ItemType::unsigned_integer,
            sizeof(T)};
  }
}

template <class Array>
AnyArray erase_array([[maybe_unused]] const Array& array) {
  if constexpr (std::is_pointer_v<Array>) {
    return {const_cast<void*>(static_cast<const void*>(array)), item_type<item_t<Array>>()};
  } else {
    return {nullptr, item_type<Array*>()};  // which stops with the message
  }
}

/// An output of one item.
template <class Out>
AnyArray erase_single(const Out& out) {
  return detail::erase_array(out);
}
template <class T>
AnyArray erase_single(const HostResult<T>& result) {
  return {nullptr, item_type<T>(), &Access::state_of(result)};
}

// In these rules a type that is not built in passes, since it has a message of its own.

template <class T>
constexpr void require_integer() {
  static_assert(is_integer<T> || !is_built_in<T>,
                "cask: counts, indices, offsets and the keys of bins must have an integer type");
}

template <Items Held, class Source, class T>
constexpr void require_made_from() {
  if constexpr (is_built_in<Source> && is_built_in<T>) {
    static_assert(Held == Items::sums || item_type<Source>() == item_type<T>(),
                  "cask: in the compiled library this call's output must have its input's type");
    static_assert(Held != Items::sums || item_type<Source>().sums_to(item_type<T>()),
                  "cask: in the compiled library integers sum to integers other than bool, and floats to floats");
  }
}

template <class Offsets>
AnyArray erase_offsets(const Offsets& offsets) {
  require_integer<item_t<Offsets>>();
  return detail::erase_array(offsets);
}

template <class Description>
AnySegments erase_segments(const Description& description, const Count& count) {
  if constexpr (is_rows<Description>) {
    return {AnySegments::rows, count, {}, {}, description.length};
  } else if constexpr (is_strided<Description>) {
    return {AnySegments::strided_rows, count, {}, {}, description.length, largest_index, description.stride};
  } else if constexpr (is_ranges<Description>) {
    return {AnySegments::ranges, count, detail::erase_offsets(description.begins),
            detail::erase_offsets(description.ends)};
  } else {
    return {AnySegments::offsets, count, detail::erase_offsets(description)};
  }
}

template <class Description>
struct CountedSegments {
  Description description;
  Count count;
};

template <class Description>
CountedSegments<Description> counted(const Description& description, const Count& count) {
  return {description, count};
}

template <class Number>
AnyNumber erase_number([[maybe_unused]] const Number& number) {
  AnyNumber erased{item_type<Number>()};
  if constexpr (is_integer<Number>) erased.integer = detail::convert_on_host<std::uint64_t>(number);
  if constexpr (is_built_in<Number>) erased.real = detail::convert_on_host<double>(number);
  return erased;
}

template <class In>
struct NumbersOf : ItemOf<In> {};
template <class Numbers, class Ids, class Weights>
struct NumbersOf<Matrix<Numbers, Ids, Weights>> : ItemOf<Numbers> {};

template <class Call, int Place, class... Arguments, class Numbers, class Ids, class Weights>
AnyValue erase_argument(const Matrix<Numbers, Ids, Weights>& in) {
  AnyMatrix erased{detail::erase_array(in.numbers), in.width, in.row_stride, in.num_rows};
  if constexpr (is_given<Ids>) erased.ids = detail::erase_offsets(in.ids);
  if constexpr (is_given<Weights>) {
    static_assert(item_type<item_t<Numbers>>().takes_weight(item_type<item_t<Weights>>()),
                  "cask: in the compiled library floats take floats as weights, and integers their own type");
    erased.weights = detail::erase_array(in.factors);
  }
  return erased;
}

/// A discarded output has no width. The library's kernels write copies of items through plain pointers, and so always.
template <class Call, int Place, class... Arguments>
AnyValue erase_argument(const Discard&) {
  constexpr Items held = Call::schema.parameters[Place].items, next = Call::schema.parameters[Place + 1].items;
  static_assert(
      held == Items::indices || held == Items::counts || (held == Items::folds && next == Items::indices),
      "cask: in the compiled library only counts, indices and the values of an ArgMin or ArgMax can be discarded");
  return AnyArray{};
}

/// The argument at `Place` among the `Arguments` of `Call`.
template <class Call, int Place, class... Arguments, class T>
AnyValue erase_argument(const T& argument) {
  constexpr Parameter parameter = Call::schema.parameters[Place];
  constexpr Items held = parameter.items;
  if constexpr (held == Items::integers || held == Items::indices || held == Items::counts ||
                held == Items::segment_ids || (held == Items::flags && parameter.role == Role::output)) {
    require_integer<item_t<T>>();
  } else if constexpr (Call::schema.twin_of(Place) != Place) {
    static_assert(meets<SameItems<item_t<T>, item_t<twin_t<Call, Place, Arguments...>>>>);
  } else if constexpr (held == Items::reals || held == Items::seeds) {
    static_assert(meets<std::conditional_t<held == Items::reals, Real<item_t<T>>, Seed<item_t<T>>>>);
  } else if constexpr (parameter.role == Role::output) {
    require_made_from<held, typename NumbersOf<source_t<Call, Place, Arguments...>>::type, item_t<T>>();
  }
  static_assert(parameter.role != Role::output || !std::is_const_v<std::remove_pointer_t<T>>,
                "cask: an output must be a pointer to non-const device memory");

  if constexpr (parameter.role == Role::output && parameter.length == Length::one) {
    return detail::erase_single(argument);
  } else if constexpr (parameter.role == Role::input || parameter.role == Role::output) {
    return detail::erase_array(argument);
  } else if constexpr (parameter.role == Role::segments) {
    static_assert(meets<stride_rule_t<Call, decltype(T::description), Arguments...>>);
    return detail::erase_segments(argument.description, argument.count);
  } else if constexpr (parameter.role == Role::bound) {
    return detail::erase_number(argument);
  } else {
    return argument;
  }
}

template <class Call, int... Places, class... Arguments>
Request make_request(const Options& options, std::integer_sequence<int, Places...>, const Arguments&... arguments) {
  return {&Call::schema, options, {detail::erase_argument<Call, Places, Arguments...>(arguments)...}};
}

/// The counterpart of `invoke`.
template <class Call, class... Arguments>
cudaError_t call_compiled(const Options& options, const Arguments&... arguments) {
  static_assert(sizeof...(Arguments) == Call::schema.size, "cask: a call passes other arguments than its schema lists");
  Request request =
      detail::make_request<Call>(options, std::make_integer_sequence<int, sizeof...(Arguments)>{}, arguments...);
  // What stream 0 means is for the caller's build to say, not the library's.
  const_cast<Settings&>(settings_of(request.options)).stream = named_stream(options.stream());
  return detail::run_compiled<std::conditional_t<(is_matrix<Arguments> || ...), declare::OfMatrix<Call>, Call>>(
      request);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
