#pragma once

#include <cask/detail/calls/segment_debug.cuh>
#include <cask/detail/steps/scatter.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// `Op` is Plus, Minimum or Maximum.
template <class Op>
struct Scattering : WithOwnCheck {
  template <class In, class Ids, class Out>
  static void check(Invocation& call, const In& in, const Ids&, const Out&, const Extent& n, Index) {
    if (n.capacity > ExactSum<double>::most_items)
      call.refuse("n is %lld; it must be at most 2^36", static_cast<long long>(n.capacity));
    if (call.debugging()) detail::check_row_ids(call, in, Segments<Rows>{Rows(1), n});
  }

  template <class In, class Ids, class Out>
  static void run(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& n, Index outputs) {
    using T = accumulator_t<In, Out>;
    if constexpr (meets<Number<T>, Foldable<In, Out, T>>) {
      if (outputs != 0) scatter<T>(steps, in, ids, out, n, outputs);
    }
  }

 private:
  template <class T, class In, class Ids, class Out>
  static void scatter(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& n, Index outputs) {
    constexpr bool adds = std::is_same_v<Op, Plus>;
    [[maybe_unused]] const auto by_tallies = [&](const auto& tally) {
      detail::scatter_by_count(
          steps, in, ids, out, n, outputs, [&](Index) { return tally; },
          [&](const Extent& many) { detail::scatter_by_tallies(steps, in, ids, out, many, outputs, tally); });
    };
    if constexpr (is_matrix<In> && adds) {
      detail::scatter_rows(steps, in, ids, FoldFromInit<T, Plus, Out>{{}, out, T{}, {}}, n, outputs);
    } else if constexpr (is_matrix<In>) {
      detail::scatter_rows(steps, in, ids, ExtremeFold<T, Op, Out>(out), n, outputs);
    } else if constexpr (!adds) {
      auto if_empty = ExtremeFold<T, Op, Out>(out).if_empty;
      by_tallies(ExtremeTally<T, decltype(if_empty)>{std::is_same_v<Op, Minimum>, if_empty});
    } else if constexpr (std::is_floating_point_v<T>) {
      detail::scatter_by_count(steps, in, ids, out, n, outputs, ExactSum<T>::of, [&](const Extent& many) {
        detail::scatter_floats<T>(steps, in, ids, out, many, outputs);
      });
    } else {
      by_tallies(IntegerSum<T>{});
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
