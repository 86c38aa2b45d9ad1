// What is known of a caller's operator. Those of other libraries are told by their names, since including their headers
// would take longer than compiling all of cask's.
#pragma once

#include <cask/operators.hpp>
#include <string_view>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Op>
constexpr bool is_own_operator = std::is_same_v<Op, Plus> || std::is_same_v<Op, Minimum> || std::is_same_v<Op, Maximum>;

template <class Op>
constexpr bool is_commutative = false;
template <class Op>
constexpr bool is_commutative<Commutative<Op>> = true;

/// The qualified name of a class, without its template arguments.
template <class T>
constexpr std::string_view class_name() {
  constexpr std::string_view signature = __PRETTY_FUNCTION__;
  constexpr std::size_t start = signature.find("T = ") + 4;
  return signature.substr(start, signature.find_first_of("<;]", start) - start);
}

/// Whether the first name in `path` is one that those libraries put between their own and a functor's.
constexpr bool is_inner_namespace(std::string_view path) {
  return path.rfind("std::", 0) == 0 || path[0] == '_' || path.rfind("THRUST_", 0) == 0 || path.rfind("CUB_", 0) == 0;
}

/// Whether `name` is `std::plus`, `cuda::std::plus`, `cub::Sum` or the like, in their inline namespaces too.
constexpr bool is_standard_name(std::string_view name, std::string_view lower_case, std::string_view cubs) {
  const std::string_view library = name.substr(0, name.find(':'));
  if (library == name || (library != "cub" && library != "std" && library != "cuda" && library != "thrust"))
    return false;
  do {
    name = name.substr(name.find(':') + 2);
  } while (name.find(':') != std::string_view::npos && is_inner_namespace(name));
  return name == (library == "cub" ? cubs : lower_case);
}

/// Whether the functor works in type `T`, and not in another that it was made for.
template <class Op, class T>
constexpr bool works_in = true;
template <template <class> class Functor, class Operand, class T>
constexpr bool works_in<Functor<Operand>, T> = std::is_void_v<Operand> || std::is_same_v<Operand, T>;

template <class Op, class T>
struct KnownOperator {
  static constexpr bool applies =
      (std::is_arithmetic_v<T> || is_wide_integer<T>) && std::is_empty_v<Op> && works_in<Op, T>;
  static constexpr bool adds = applies && is_standard_name(class_name<Op>(), "plus", "Sum");
  static constexpr bool least = applies && is_standard_name(class_name<Op>(), "minimum", "Min");
  static constexpr bool greatest = applies && is_standard_name(class_name<Op>(), "maximum", "Max");

  // On floats their minima and maxima treat NaN otherwise than ours, and so stay as they are.
  using Extreme =
      std::conditional_t<std::is_floating_point_v<T>, Commutative<Op>, std::conditional_t<least, Minimum, Maximum>>;
  using type = std::conditional_t<adds, Plus, std::conditional_t<least || greatest, Extreme, Op>>;
};

template <class Op, class T>
struct KnownOperator<Commutative<Op>, T> {
  using Inner = typename KnownOperator<Op, T>::type;
  using type = std::conditional_t<std::is_same_v<Inner, Op> && !is_own_operator<Op>, Commutative<Op>, Inner>;
};

/// The operator that the engines run for `Op` on items of type `T`.
template <class Op, class T>
using known_operator_t = typename KnownOperator<Op, T>::type;

CASK_EITHER_SIDE
template <class T, class Op>
CASK_HOST_DEVICE known_operator_t<Op, T> known_operator([[maybe_unused]] const Op& op) {
  if constexpr (is_own_operator<known_operator_t<Op, T>>) {
    return {};
  } else {
    return known_operator_t<Op, T>(op);
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
