// What a schema requires of its arguments' types.
#pragma once

#include <cask/detail/base/requirements.hpp>
#include <cask/detail/calls/schema.hpp>
#include <cask/options.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

template <int Place, class First, class... Others>
struct TypeAt : TypeAt<Place - 1, Others...> {};
template <class First, class... Others>
struct TypeAt<0, First, Others...> {
  using type = First;
};

/// The argument that the output at `Place` is made from.
template <class Call, int Place, class... Arguments>
using source_t = typename TypeAt<Call::schema.place_of(Call::schema.parameters[Place].source), Arguments...>::type;

/// The first input that has the part which the one at `Place` has for the call's second count.
template <class Call, int Place, class... Arguments>
using twin_t = typename TypeAt<Call::schema.twin_of(Place), Arguments...>::type;

/// The accumulator of a scan with an operator, whose `init` is None if it has none.
template <class In, class Out, class Init>
using scanned_t = std::conditional_t<is_none<Init>, accumulator_t<In, Out>, accumulator_t<In, Out, Init>>;

template <class In, class Out, class Op, class Init, class T = scanned_t<In, Out, Init>>
constexpr bool can_scan =
    meets<Foldable<In, Out, T>, Only<!is_none<Init>, Converts<init_t<Init>, T>>, Callable<Op, T, T>>;

/// An optional argument before the options: an order, a comparison or a test of equality.
template <class T>
using if_not_options_t = std::enable_if_t<std::is_class_v<T> && !std::is_convertible_v<T&, Options>, int>;

/// What a call demands of a stride in its segments.
template <class Call, class Description, class... Arguments>
using stride_rule_t =
    Only<!Call::schema.parameters[Call::schema.place_of(Role::segments)].takes_stride || (is_matrix<Arguments> || ...),
         Unstrided<Description>>;

/// Outputs of folds and sums depend on the accumulator, and are left to the call.
template <class Call, int Place, class... Arguments>
constexpr bool suits() {
  constexpr Parameter parameter = Call::schema.parameters[Place];
  using T = typename TypeAt<Place, Arguments...>::type;
  using Out = std::conditional_t<parameter.length == Length::one, single_output_t<T>, T>;
  if constexpr (parameter.role == Role::segments) {
    return meets<DescribesSegments<decltype(T::description)>,
                 stride_rule_t<Call, decltype(T::description), Arguments...>>;
  } else if constexpr (parameter.role == Role::bound) {
    return meets<Number<T>>;
  } else if constexpr (parameter.role == Role::input) {
    return meets<
        std::conditional_t<parameter.takes_matrix, ReadableOrMatrix<T>, Readable<T>>,
        Only<parameter.items == Items::flags, Flag<item_t<T>>>,
        Only<parameter.items == Items::comparable && Call::schema.place_of("equal") < 0, Comparable<item_t<T>>>,
        Only<parameter.items == Items::keys, RadixKey<item_t<T>>>,
        Only<parameter.length == Length::other_items, SameItems<item_t<T>, item_t<twin_t<Call, Place, Arguments...>>>>,
        Only<parameter.items == Items::numbers, Number<item_t<T>>>,
        Only<parameter.items == Items::reals, Real<item_t<T>>>, Only<parameter.items == Items::seeds, Seed<item_t<T>>>,
        Only<parameter.items == Items::integers, Integer<item_t<T>>>>;
  } else if constexpr (parameter.items == Items::reals) {
    return meets<Real<output_t<Out, double>>, Writable<Out, double>>;
  } else if constexpr (parameter.items == Items::copies) {
    return meets<Writable<Out, item_t<source_t<Call, Place, Arguments...>>>>;
  } else {
    return meets<
        Only<parameter.role == Role::output && parameter.items != Items::folds && parameter.items != Items::sums,
             TakesIndices<Out>>>;
  }
}

/// Stops at the first argument that does not suit, so that there is one message.
template <class Call, int Place, class... Arguments>
constexpr bool all_suit() {
  if constexpr (Place == sizeof...(Arguments)) {
    return true;
  } else if constexpr (suits<Call, Place, Arguments...>()) {
    return all_suit<Call, Place + 1, Arguments...>();
  } else {
    return false;
  }
}

template <class Call, class... Arguments>
constexpr bool fits_schema = all_suit<Call, 0, Arguments...>();

}  // namespace CASK_BUILD
}  // namespace cask::detail
