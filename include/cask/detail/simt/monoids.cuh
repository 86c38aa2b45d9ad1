// The engines work on monoids: an associative operator with an identity, which fills the places that have no item.
// A monoid has
//   Item, Value           the accumulator, and the form in which the engines carry it
//   identity()
//   lift(item), lower(value)
//   operator()(earlier, later)
//   commutative           whether operands may be reordered
//   exact                 whether they may be regrouped at will without changing a bit
#pragma once

#include <cask/detail/simt/intrinsics.cuh>
#include <cask/operators.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Plus, Minimum or Maximum on numbers, which have an identity of their own.
template <class T, class Op>
struct Numeric {
  using Item = T;
  using Value = T;
  static constexpr bool commutative = true;
  static constexpr bool exact = std::is_integral_v<T>;

  Op op;

  CASK_HOST_DEVICE static T identity() {
    if constexpr (std::is_same_v<Op, Plus>) {
      return static_cast<T>(-0.0);  // +0 would turn a sum of -0 into +0
    } else {
      return std::is_same_v<Op, Minimum> ? highest_number<T> : lowest_number<T>;
    }
  }
  CASK_HOST_DEVICE static T lift(T item) { return item; }
  CASK_DEVICE static T lower(T value) { return value; }

  CASK_DEVICE T operator()(T earlier, T later) const {
    if constexpr (std::is_same_v<T, float> && !std::is_same_v<Op, Plus>) {
      return extreme_or_nan<std::is_same_v<Op, Maximum>>(earlier, later);
    } else {
      return op(earlier, later);
    }
  }
};

template <class T>
using Addition = Numeric<T, Plus>;

template <class T>
struct Maybe {
  T item;
  bool present;
};

/// Any other operator. Its identity is "no item", so the operator itself only ever sees real ones.
template <class T, class Op>
struct Lifted {
  using Item = T;
  using Value = Maybe<T>;
  static constexpr bool commutative = false;
  static constexpr bool exact = false;

  mutable Op op;

  CASK_HOST_DEVICE static Value identity() { return {blank<T>(), false}; }
  CASK_HOST_DEVICE static Value lift(const T& item) { return {item, true}; }
  CASK_DEVICE static T lower(const Value& value) { return value.item; }

  CASK_DEVICE Value operator()(Value earlier, Value later) const {
    if (earlier.present && later.present) return {convert<T>(op(earlier.item, later.item)), true};
    return either(later.present, later, earlier);
  }
};

template <class Op>
constexpr bool is_own_operator = std::is_same_v<Op, Plus> || std::is_same_v<Op, Minimum> || std::is_same_v<Op, Maximum>;

template <class T, class Op>
using monoid_t = std::conditional_t<std::is_arithmetic_v<T> && is_own_operator<Op>, Numeric<T, Op>, Lifted<T, Op>>;

template <class T>
struct Indexed {
  T item;
  Index index;  // -1 for no item
};

/// The first minimum or maximum, with its index.
template <class T, class Op>
struct FirstExtreme {
  using Item = T;
  using Value = Indexed<T>;
  static constexpr bool commutative = false;

  CASK_HOST_DEVICE static Value identity() { return {blank<T>(), -1}; }

  CASK_DEVICE Value operator()(Value earlier, Value later) const {
    if (later.index >= 0 && (earlier.index < 0 || Op::prefers(later.item, earlier.item))) return later;
    return earlier;
  }
};

template <class Value, class Heads>
struct Open {
  Value value;  // of the items since the last head
  Heads heads;
};

/// `Inner`, begun afresh at each head of a run. `Heads` counts them, or as bool only tells whether there is one.
template <class Inner, class Heads = bool>
struct Segmented {
  using Value = Open<typename Inner::Value, Heads>;
  static constexpr bool commutative = false;
  static constexpr bool exact = Inner::exact;

  Inner inner;

  CASK_DEVICE static Value identity() { return {Inner::identity(), Heads{}}; }

  CASK_DEVICE Value operator()(Value earlier, Value later) const {
    if (!later.heads) later.value = inner(earlier.value, later.value);
    return {later.value, Plus{}(earlier.heads, later.heads)};
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
