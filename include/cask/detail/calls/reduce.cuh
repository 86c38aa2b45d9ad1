// The reductions. `Over::reduce(steps, in, fold, shape)` runs a fold over a whole array, or over each segment.
#pragma once

#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/kernels/reduce/find.cuh>
#include <cask/detail/steps/reduce.cuh>
#include <cask/detail/steps/tree.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct WholeArray {
  CASK_EITHER_SIDE
  template <class AnySteps, class In, class Fold>
  CASK_HOST_DEVICE static void reduce(AnySteps& steps, const In& in, const Fold& fold, const Extent& n) {
    detail::reduce(steps, in, fold, n);
  }

  template <class In, class Fold>
  static void reduce_invariantly(Steps& steps, const In& in, const Fold& fold, const Extent& n) {
    detail::reduce_whole_in_tree(steps, in, fold, n);
  }
};

/// `Over::reduce` for a fold that adds.
CASK_EITHER_SIDE
template <class Over, class AnySteps, class In, class Fold, class Shape>
CASK_HOST_DEVICE void add_up(AnySteps& steps, const In& in, const Fold& fold, const Shape& shape) {
  if constexpr (may_vary<typename Fold::Value, AnySteps>) {
    if (steps.invariant()) return Over::reduce_invariantly(steps, in, fold, shape);
  }
  Over::reduce(steps, in, fold, shape);
}

template <class Over>
struct Summing : Over {
  CASK_EITHER_SIDE
  template <class AnySteps, class In, class Out, class Shape>
  CASK_HOST_DEVICE static void run(AnySteps& steps, const In& in, const Out& out, const Shape& shape) {
    using T = accumulator_t<In, Out>;
    if constexpr (meets<Foldable<In, Out, T>, Summable<T>>)
      detail::add_up<Over>(steps, in, FoldFromInit<T, Plus, Out>{{}, out, T{}, {}}, shape);
  }
};

/// `Op` is Minimum or Maximum.
template <class Op, class Over>
struct FindingExtreme : Over {
  CASK_EITHER_SIDE
  template <class AnySteps, class In, class Out, class Shape>
  CASK_HOST_DEVICE static void run(AnySteps& steps, const In& in, const Out& out, const Shape& shape) {
    using T = accumulator_t<In, Out>;
    if constexpr (meets<Foldable<In, Out, T>, Ordered<T>>) Over::reduce(steps, in, ExtremeFold<T, Op, Out>(out), shape);
  }

  template <class In, class OutValues, class OutIndices, class Shape>
  static void run(Steps& steps, const In& in, const OutValues& out_values, const OutIndices& out_indices,
                  const Shape& shape) {
    using T = accumulator_t<In, OutValues>;
    // The first of equal floats may differ in its bits from the one that a plain minimum finds.
    if constexpr (is_discard<OutIndices> && std::is_integral_v<T>) {
      run(steps, in, out_values, shape);
    } else if constexpr (meets<Foldable<In, OutValues, T>, Ordered<T>>) {
      Over::reduce(steps, in, ArgFold<T, Op, OutValues, OutIndices>{{}, out_values, out_indices}, shape);
    }
  }
};

template <class Over>
struct Reducing : Over {
  template <class In, class Out, class Shape, class Op, class Init>
  static void run(Steps& steps, const In& in, const Out& out, const Shape& shape, const Op& op, const Init& init) {
    using T = accumulator_t<In, Out, Init>;
    if constexpr (meets<Foldable<In, Out, T>, Converts<init_t<Init>, T>, Callable<Op, T, T>>) {
      auto start = detail::settled_init<T>(init);
      Over::reduce(steps, in,
                   FoldFromInit<T, known_operator_t<Op, T>, Out, decltype(start)>{
                       {detail::known_operator<T>(op)}, out, start, {}},
                   shape);
    }
  }

  template <class In, class Out, class Op, class Transform, class Init>
  static void run(Steps& steps, const In& in, const Out& out, const Extent& n, const Op& op, const Transform& transform,
                  const Init& init) {
    if constexpr (meets<Writable<Out, init_t<Init>>, Callable<Transform, item_t<In>>>) {
      Over::reduce(steps, in, TransformFold<Op, Out, Transform, Init>{op, out, init, transform}, n);
    }
  }
};

struct CountingIf {
  template <class In, class OutCount, class Predicate>
  static void run(Steps& steps, const In& in, const OutCount& out_count, const Extent& n, const Predicate& predicate) {
    using T = unsigned_t<larger<std::size_t>(sizeof(output_t<OutCount, Index>), 4)>;
    using Total = std::conditional_t<std::is_pointer_v<OutCount>, T, Index>;
    if constexpr (meets<Callable<Predicate, item_t<In>>>)
      detail::reduce(steps, in,
                     FoldFromInit<Total, Plus, OutCount, Total, OneIf<Predicate>>{{}, out_count, 0, {predicate}}, n);
  }
};

struct FindingIf {
  template <class In, class OutIndex, class Predicate>
  static void run(Steps& steps, const In& in, const OutIndex& out_index, const Extent& n, const Predicate& predicate) {
    if constexpr (meets<Callable<Predicate, item_t<In>>>) {
      using Kernel = FindKernel<In, Predicate, OutIndex>;
      const Index tiles = larger<Index>(divide_up<Index>(n.capacity, Kernel::tile_items), 1);
      steps.launch_in_shifts(Kernel{in, predicate, out_index, n, steps.control()},
                             {tiles, Kernel::tile_items * sizeof(item_t<In>)});
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
