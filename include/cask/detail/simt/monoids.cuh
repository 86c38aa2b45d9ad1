// The engines work on monoids: an associative operator with an identity, which fills the places that have no item.
// A monoid has
//   Item, Value           the accumulator, and the form in which the engines carry it
//   identity()
//   lift(item), lower(value)
//   operator()(earlier, later)
//   commutative           whether operands may be reordered
//   exact                 whether they may be regrouped at will without changing a bit
#pragma once

#include <cask/detail/base/known_operators.hpp>
#include <cask/detail/simt/items.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Whether `later` replaces `earlier` in a Minimum or Maximum: the first of equals stays, and so does the first NaN.
template <class Op, class T>
CASK_DEVICE bool prefers(const T& later, const T& earlier) {
  constexpr bool least = std::is_same_v<Op, Minimum>;
  if constexpr (std::is_floating_point_v<T>) {
    return !(least ? is_at_most(earlier, later) : is_at_most(later, earlier)) && earlier == earlier;
  } else {
    return static_cast<bool>(least ? later < earlier : earlier < later);
  }
}

template <class T>
using complex_t = std::enable_if_t<std::is_same_v<decltype(T(std::declval<T>().real(), std::declval<T>().imag())), T> &&
                                   sizeof(T) == 2 * sizeof(typename T::value_type)>;

/// `op(earlier, later)`. Our own operators serve the host too, and nvcc lets such code call an item's host-only
/// operator, and then drops the call. From device code that is an error.
template <class Op, class T>
CASK_DEVICE T combine(Op& op, T& earlier, T& later) {
  if constexpr (is_commutative<Op>) {
    return detail::combine(op.op, earlier, later);
  } else if constexpr (std::is_same_v<Op, Minimum> || std::is_same_v<Op, Maximum>) {
    return detail::either(detail::prefers<Op>(later, earlier), later, earlier);
  } else if constexpr (std::is_same_v<Op, Plus> && compiles<complex_t, T>) {
    // Where nvcc takes std::complex's operator+ for device code, it compiles it to nothing.
    return T(earlier.real() + later.real(), earlier.imag() + later.imag());
  } else if constexpr (std::is_same_v<Op, Plus> && !std::is_arithmetic_v<T>) {
    return static_cast<T>(static_cast<const T&>(earlier) + static_cast<const T&>(later));
  } else {
    return detail::convert<T>(op(earlier, later));
  }
}

/// Plus, Minimum or Maximum on numbers, which have an identity of their own.
template <class T, class Op>
struct Numeric {
  using Item = T;
  using Value = T;
  static constexpr bool commutative = true;
  static constexpr bool exact = !std::is_floating_point_v<T>;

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

template <class Monoid>
constexpr bool is_numeric = false;
template <class T, class Op>
constexpr bool is_numeric<Numeric<T, Op>> = true;

template <class T>
using Addition = Numeric<T, Plus>;

template <class T>
struct Maybe {
  static constexpr std::size_t alignment = alignof(held_t<T>);

  held_t<T> item;
  // Bytes of padding would be moved one by one.
  std::conditional_t<alignment >= 8, Word, std::conditional_t<alignment == 4, unsigned, bool>> present;
};

/// Any other operator. Its identity is "no item", so the operator itself only ever sees real ones.
template <class T, class Op>
struct Lifted {
  using Item = T;
  using Value = Maybe<T>;
  static constexpr bool commutative = is_commutative<Op>;
  static constexpr bool exact = false;  // also for integers, which may hold the bits of floats

  mutable Op op;

  CASK_HOST_DEVICE static Value identity() { return {blank<held_t<T>>(), false}; }
  CASK_HOST_DEVICE static Value lift(const T& item) { return {detail::recast<held_t<T>>(item), true}; }
  CASK_DEVICE static T lower(const Value& value) { return detail::recast<T>(value.item); }

  CASK_DEVICE Value operator()(Value earlier, Value later) const {
    if (!earlier.present || !later.present) return detail::either(later.present, later, earlier);
    T left = lower(earlier), right = lower(later);
    return lift(detail::combine(op, left, right));
  }
};

template <class Monoid>
constexpr bool is_lifted = false;
template <class T, class Op>
constexpr bool is_lifted<Lifted<T, Op>> = true;

/// The operator of a Lifted, for places that are known to hold items. It has no identity, and so needs no flag.
template <class T, class Op>
struct Bare {
  using Item = T;
  using Value = held_t<T>;
  static constexpr bool commutative = is_commutative<Op>;

  mutable Op op;

  CASK_DEVICE static Value lift(const T& item) { return detail::recast<Value>(item); }
  CASK_DEVICE static T lower(const Value& value) { return detail::recast<T>(value); }

  CASK_DEVICE Value operator()(Value earlier, Value later) const {
    T left = lower(earlier), right = lower(later);
    return lift(detail::combine(op, left, right));
  }
};

template <class T, class Op>
CASK_DEVICE Bare<T, Op> bare(const Lifted<T, Op>& monoid) {
  return {monoid.op};
}
template <class T, class Op>
CASK_DEVICE Numeric<T, Op> bare(const Numeric<T, Op>& monoid) {
  return monoid;
}

template <class T, class Op>
using monoid_t = std::conditional_t<(std::is_arithmetic_v<T> || is_wide_integer<T>) && is_own_operator<Op>,
                                    Numeric<T, Op>, Lifted<T, Op>>;

template <class T>
struct Indexed {
  held_t<T> item;
  Index index;  // -1 for no item
};

/// The first minimum or maximum, with its index.
template <class T, class Op>
struct FirstExtreme {
  using Item = T;
  using Value = Indexed<T>;
  static constexpr bool commutative = false;

  CASK_HOST_DEVICE static Value identity() { return {blank<held_t<T>>(), -1}; }

  CASK_DEVICE Value operator()(Value earlier, Value later) const {
    if (later.index >= 0 &&
        (earlier.index < 0 || detail::prefers<Op>(detail::recast<T>(later.item), detail::recast<T>(earlier.item))))
      return later;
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

/// The form in which a total is carried from tile to tile. A float would be rounded at each of them, and those errors
/// grow with the input's length; so float sums go on in double.
template <class Narrow>
struct LongRun {
  using Monoid = Narrow;
  using Value = typename Monoid::Value;

  CASK_DEVICE static Monoid monoid(const Narrow& narrow) { return narrow; }
  CASK_DEVICE static Value widen(const Value& value) { return value; }
  CASK_DEVICE static Value narrow(const Value& value) { return value; }
};

template <>
struct LongRun<Addition<float>> {
  using Monoid = Addition<double>;
  using Value = double;

  CASK_DEVICE static Monoid monoid(const Addition<float>&) { return {}; }
  CASK_DEVICE static double widen(float value) { return value; }
  CASK_DEVICE static float narrow(double value) { return static_cast<float>(value); }
};

/// A sum in double whose lowest bit tells whether there is a head. The look-back is slower for any more than 8 bytes.
struct FlaggedSum {
  Word bits;

  CASK_DEVICE static FlaggedSum of(double sum, bool has_head) {
    return {(recast<Word>(sum) & ~Word{1}) | (has_head ? 1 : 0)};
  }
  [[nodiscard]] CASK_DEVICE double sum() const { return recast<double>(bits & ~Word{1}); }
  [[nodiscard]] CASK_DEVICE bool has_head() const { return (bits & 1) != 0; }
};

template <>
struct LongRun<Segmented<Addition<float>>> {
  struct Monoid {
    using Value = FlaggedSum;
    static constexpr bool commutative = false, exact = false;

    CASK_DEVICE static Value identity() { return Value::of(-0.0, false); }
    CASK_DEVICE Value operator()(Value earlier, Value later) const {
      return later.has_head() ? later : Value::of(earlier.sum() + later.sum(), earlier.has_head());
    }
  };
  using Value = FlaggedSum;

  CASK_DEVICE static Monoid monoid(const Segmented<Addition<float>>&) { return {}; }
  CASK_DEVICE static Value widen(Open<float, bool> open) { return Value::of(open.value, open.heads); }
  CASK_DEVICE static Open<float, bool> narrow(Value value) {
    return {static_cast<float>(value.sum()), value.has_head()};
  }
};

template <class Heads>
struct LongRun<Segmented<Addition<float>, Heads>> {
  using Monoid = Segmented<Addition<double>, Heads>;
  using Value = Open<double, Heads>;

  CASK_DEVICE static Monoid monoid(const Segmented<Addition<float>, Heads>&) { return {}; }
  CASK_DEVICE static Value widen(Open<float, Heads> open) { return {open.value, open.heads}; }
  CASK_DEVICE static Open<float, Heads> narrow(Value open) { return {static_cast<float>(open.value), open.heads}; }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
