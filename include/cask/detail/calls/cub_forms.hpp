// Overloads for calls that are written as CUB's would be. Each only stops with a message that shows cask's form.
#pragma once

#include <cask/detail/base/traits.hpp>
#include <tuple>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class...>
constexpr bool never = false;

/// The argument at `Place`, or None.
template <std::size_t Place, class... Arguments>
using argument_t = std::tuple_element_t<smaller(Place, sizeof...(Arguments)), std::tuple<Arguments..., None>>;

/// Two integers at `Place`, where cask has an order and then the options.
template <std::size_t Place, class... Arguments>
using if_bit_range_t = std::enable_if_t<std::is_integral_v<argument_t<Place, Arguments...>> &&
                                        std::is_integral_v<argument_t<Place + 1, Arguments...>>>;

/// An array of integers after `Place`, where cask has its segments and then their number.
template <std::size_t Place, class... Arguments>
using if_two_offsets_t = std::enable_if_t<is_integer<item_t<argument_t<Place + 1, Arguments...>>>>;

}  // namespace CASK_BUILD
}  // namespace cask::detail

#define CASK_REFUSE_FORM(Call, form, place, message)                       \
  template <class... Arguments, class = detail::form<place, Arguments...>> \
  cudaError_t Call(Arguments...) {                                         \
    static_assert(detail::never<Arguments...>, message);                   \
    return cudaErrorInvalidValue;                                          \
  }

/// `place` is that of the call's `order`, from 0.
#define CASK_REFUSE_BIT_RANGE(Call, place)                     \
  CASK_REFUSE_FORM(Call, if_bit_range_t, place,                \
                   "cask: a bit range is one argument: " #Call \
                   "(..., n, cask::ascending.bits(begin_bit, end_bit), stream)")

/// `place` is that of the call's `offsets`, from 0.
#define CASK_REFUSE_TWO_OFFSETS(Call, place)                                      \
  CASK_REFUSE_FORM(Call, if_two_offsets_t, place,                                 \
                   "cask: segments are one argument, before their number: " #Call \
                   "(..., offsets, num_segments) or (..., cask::Ranges(begins, ends), num_segments)")
