// A fold says what a reduction computes, for whole arrays and for segments alike. It has
//   monoid
//   lift(item, index)            an input item as the monoid's value
//   finish(slot, total, span)    writes output `slot`, given the total of the items in `span`
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct Unchanged {
  template <class T>
  CASK_DEVICE T operator()(const T& item) const {
    return item;
  }
};

/// op(init, transform(item 0), transform(item 1), ...)
template <class T, class Op, class Out, class Init = T, class Transform = Unchanged>
struct FoldFromInit {
  using Monoid = monoid_t<T, Op>;
  using Value = typename Monoid::Value;

  Monoid monoid;
  Out out;
  Init init;
  mutable Transform transform;

  template <class Item>
  CASK_DEVICE Value lift(Item item, Index) const {
    return Monoid::lift(detail::convert<T>(transform(item)));
  }
  CASK_DEVICE void finish(Index slot, const Value& total, Span) const {
    detail::write(out, slot, Monoid::lower(monoid(Monoid::lift(detail::read_init<T>(init)), total)));
  }
};

/// The sum over the number of items, or 0.
template <class T, class Out>
struct MeanFold : FoldFromInit<T, Plus, Out> {
  CASK_DEVICE void finish(Index slot, T total, Span span) const {
    const auto items = static_cast<double>(span.end - span.begin);
    detail::write(this->out, slot, detail::convert<T>(items > 0 ? detail::convert<double>(total) / items : 0));
  }
};

/// The minimum or maximum of no items. That is the output's own limit: the accumulator's may not fit it.
CASK_EITHER_SIDE
template <class Op, class Result, class Out>
CASK_HOST_DEVICE Result empty_extreme(Op, [[maybe_unused]] const Result& otherwise, [[maybe_unused]] const Out& out) {
  using Limits = std::numeric_limits<Result>;
  if constexpr (is_typed_at_run_time<Out> && std::is_integral_v<Result>) {
    return static_cast<Result>(std::is_same_v<Op, Minimum> ? out.highest() : out.lowest());
  } else if constexpr (std::is_arithmetic_v<Result> || is_wide_integer<Result>) {
    return Numeric<Result, Op>::identity();
  } else if constexpr (Limits::is_specialized) {
    return std::is_same_v<Op, Minimum> ? Limits::max() : Limits::lowest();
  } else if constexpr (std::is_default_constructible_v<Result>) {
    return Result{};
  } else {
    return otherwise;
  }
}

/// The minimum or the maximum.
template <class T, class Op, class Out>
struct ExtremeFold {
  using Monoid = monoid_t<T, Op>;
  using Value = typename Monoid::Value;
  using Result = widened_t<output_t<Out, T>>;

  Monoid monoid;
  Out out;
  Result if_empty;

  CASK_EITHER_SIDE
  CASK_HOST_DEVICE explicit ExtremeFold(Out output)
      : monoid{Op{}}, out(output), if_empty(detail::empty_extreme(Op{}, blank<Result>(), output)) {}

  template <class Item>
  CASK_DEVICE Value lift(const Item& item, Index) const {
    return Monoid::lift(detail::convert<T>(item));
  }
  CASK_DEVICE void finish(Index slot, const Value& total, Span span) const {
    detail::write(out, slot, span.end > span.begin ? detail::convert<Result>(Monoid::lower(total)) : if_empty);
  }
};

/// The first minimum or maximum, and its index from the start of the span.
template <class T, class Op, class OutValues, class OutIndices>
struct ArgFold {
  using Monoid = FirstExtreme<T, Op>;
  using Value = typename Monoid::Value;

  Monoid monoid;
  OutValues out_values;
  OutIndices out_indices;

  template <class Item>
  CASK_DEVICE Value lift(const Item& item, Index index) const {
    return {detail::recast<held_t<T>>(detail::convert<T>(item)),
            index & largest_index};  // the mask shows the compiler that there is an item
  }
  CASK_DEVICE void finish(Index slot, const Value& total, Span span) const {
    detail::write(out_values, slot, detail::recast<T>(total.item));
    detail::write(out_indices, slot, total.index < 0 ? -1 : total.index - span.begin);
  }
};

/// A FoldFromInit whose accumulator follows from the transform's result. Only device code may ask a __device__ lambda
/// for that, so the kernel settles the type, and the host plans for the widest that it could be.
template <class Op, class Out, class Transform, class Init>
struct TransformFold {
  using Result = named_item_t<Out, init_t<Init>>;
  using Widest = std::conditional_t<is_number<Result>, double, Result>;
  using Monoid = monoid_t<Widest, Op>;
  using Value = typename Monoid::Value;

  Op op;
  Out out;
  Init init;
  Transform transform;
};

/// Calls `body` with the fold that a kernel runs on items of type `Item`.
template <class Item, class Fold, class Body>
CASK_DEVICE void with_settled(const Fold& fold, Body body) {
  body(fold);
}

template <class Item, class Op, class Out, class Transform, class Init, class Body>
CASK_DEVICE void with_settled(const TransformFold<Op, Out, Transform, Init>& fold, Body body) {
  Transform transform = fold.transform;
  [[maybe_unused]] Item* const item = nullptr;
  using Transformed = std::decay_t<decltype(transform(*item))>;
  using T = common_accumulator_t<named_item_t<Out, init_t<Init>>, Transformed, init_t<Init>>;
  body(FoldFromInit<T, known_operator_t<Op, T>, Out, Init, Transform>{
      {detail::known_operator<T>(fold.op)}, fold.out, fold.init, transform});
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
