#pragma once

#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/kernels/select/run_pass.cuh>
#include <cask/detail/steps/chain.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

CASK_EITHER_SIDE
template <class AnySteps, class In, class Out, class Selector, class OutCount>
CASK_HOST_DEVICE void select(AnySteps& steps, const In& in, const Out& out, const Selector& selector,
                             const OutCount& out_count, const Extent& n) {
  detail::chain(steps, SelectPass<In, Out, Selector, OutCount>{{in, out}, selector, out_count, n}, ChainSize::of(n));
}

struct SelectingByFlags {
  CASK_EITHER_SIDE
  template <class AnySteps, class In, class Flags, class Out, class OutCount>
  CASK_HOST_DEVICE static void run(AnySteps& steps, const In& in, const Flags& flags, const Out& out,
                                   const OutCount& out_count, const Extent& n) {
    detail::select(steps, in, out, ByFlags<Flags>{flags}, out_count, n);
  }

  /// Without items, it selects their indices.
  template <class Flags, class Out, class OutCount>
  static void run(Steps& steps, const Flags& flags, const Out& out, const OutCount& out_count, const Extent& n) {
    run(steps, Generated<output_t<Out, Index>, OwnIndex>{}, flags, out, out_count, n);
  }
};

struct SelectingByPredicate {
  template <class In, class Out, class OutCount, class Predicate>
  static void run(Steps& steps, const In& in, const Out& out, const OutCount& out_count, const Extent& n,
                  const Predicate& predicate) {
    run(steps, in, out, None{}, out_count, n, predicate);
  }

  template <class In, class OutTrue, class OutFalse, class OutCount, class Predicate>
  static void run(Steps& steps, const In& in, const OutTrue& out_true, const OutFalse& out_false,
                  const OutCount& out_count, const Extent& n, const Predicate& predicate) {
    if constexpr (meets<Callable<Predicate, item_t<In>>>) {
      using Pass = SelectPass<In, OutTrue, ByPredicate<Predicate>, OutCount, NoColumn, wanted_t<OutFalse>>;
      detail::chain(steps, Pass{{in, out_true}, {predicate}, out_count, n, {}, detail::wanted(out_false)},
                    ChainSize::of(n));
    }
  }
};

struct SelectingFirsts {
  template <class In, class Out, class OutCount, class Equal = SameItem>
  static void run(Steps& steps, const In& in, const Out& out, const OutCount& out_count, const Extent& n,
                  const Equal& equal = {}) {
    if constexpr (meets<Callable<Equal, item_t<In>, item_t<In>>>)
      detail::select(steps, in, out, FirstOfEachRun<Equal>{equal}, out_count, n);
  }

  template <class Keys, class Values, class OutKeys, class OutValues, class OutCount, class Equal = SameItem>
  static void run(Steps& steps, const Keys& keys, const Values& values, const OutKeys& out_keys,
                  const OutValues& out_values, const OutCount& out_count, const Extent& n, const Equal& equal = {}) {
    if constexpr (is_discard<OutValues>) {
      run(steps, keys, out_keys, out_count, n, equal);
    } else if constexpr (meets<Callable<Equal, item_t<Keys>, item_t<Keys>>>) {
      using Pass = SelectPass<Keys, OutKeys, FirstOfEachRun<Equal>, OutCount, Column<Values, OutValues>>;
      detail::chain(steps, Pass{{keys, out_keys}, {equal}, out_count, n, {values, out_values}}, ChainSize::of(n));
    }
  }
};

struct FoldingRuns {
  template <class Keys, class Values, class OutKeys, class OutValues, class OutCount, class Op, class Equal = SameItem>
  static void run(Steps& steps, const Keys& keys, const Values& values, const OutKeys& out_keys,
                  const OutValues& out_values, const OutCount& out_count, const Extent& n, const Op& op,
                  const Equal& equal = {}) {
    using T = accumulator_t<Values, OutValues>;
    if constexpr (is_discard<OutValues>) {
      SelectingFirsts::run(steps, keys, out_keys, out_count, n, equal);
    } else if constexpr (meets<Foldable<Values, OutValues, T>, Callable<Op, T, T>,
                               Callable<Equal, item_t<Keys>, item_t<Keys>>>) {
      using Pass = RunPass<monoid_t<T, known_operator_t<Op, T>>, Keys, OutKeys, Values, OutValues, OutCount, Equal>;
      detail::chain(steps,
                    Pass{{detail::known_operator<T>(op)}, {keys, out_keys}, {values, out_values}, out_count, n, equal},
                    ChainSize::of(n));
    }
  }

  /// Without values, it counts the keys.
  template <class In, class OutValues, class OutLengths, class OutCount, class Equal = SameItem>
  static void run(Steps& steps, const In& in, const OutValues& out_values, const OutLengths& out_lengths,
                  const OutCount& out_count, const Extent& n, const Equal& equal = {}) {
    run(steps, in, Generated<number_t<output_t<OutLengths, Index>>, AlwaysOne>{}, out_values, out_lengths, out_count, n,
        Plus{}, equal);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
