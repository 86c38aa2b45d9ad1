#pragma once

#include <cask/detail/calls/segment_debug.cuh>
#include <cask/detail/steps/segment_reduce.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The counterpart of WholeArray.
struct EachSegment : ChecksSegments {
  CASK_EITHER_SIDE
  template <class AnySteps, class In, class Fold, class Description>
  CASK_HOST_DEVICE static void reduce(AnySteps& steps, const In& in, const Fold& fold,
                                      const Segments<Description>& segments) {
    if constexpr (!is_matrix<In>) {
      detail::reduce_segments(steps, in, fold, segments);
    } else if constexpr (std::is_same_v<AnySteps, Steps>) {
      reduce_invariantly(steps, in, fold, segments);
    }
  }

  template <class In, class Fold, class Description>
  static void reduce_invariantly(Steps& steps, const In& in, const Fold& fold, const Segments<Description>& segments) {
    if (segments.count.capacity == 0) return;
    detail::reduce_in_tree(steps, detail::without_gaps(in, segments.description), fold,
                           detail::tree_input(steps, segments));
  }
};

struct AveragingSegments : ChecksSegments {
  template <class In, class Out, class Description>
  static void run(Steps& steps, const In& in, const Out& out, const Segments<Description>& segments) {
    using T = common_accumulator_t<output_t<Out, double>, item_t<In>>;
    detail::add_up<EachSegment>(steps, in, MeanFold<T, Out>{{{}, out, T{}, {}}}, segments);
  }
};

struct ScanningSegments : ChecksSegments {
  template <class In, class Out, class Description, class Op, class Init = None>
  static void run(Steps& steps, const In& in, const Out& out, const Segments<Description>& segments, const Op& op,
                  const Init& init = {}) {
    if constexpr (can_scan<In, Out, Op, Init>) scan<scanned_t<In, Out, Init>>(steps, in, out, segments, op, init);
  }

  template <class T, class In, class Out, class Description, class Op, class Init>
  static void scan(Steps& steps, const In& in, const Out& out, const Segments<Description>& segments, const Op& op,
                   const Init& init) {
    if (segments.count.capacity == 0) return;
    if constexpr (is_matrix<In> || (may_vary<T, Steps> && std::is_same_v<Op, Plus>)) {
      if (is_matrix<In> || steps.invariant()) {
        return detail::scan_in_tree<T>(steps, detail::without_gaps(in, segments.description), out,
                                       detail::tree_input(steps, segments), op, init);
      }
    }
    if constexpr (!is_matrix<In>) detail::scan_segments<T>(steps, in, out, segments, op, init);
  }
};

template <ScanKind Kind>
struct SummingUpSegments : ChecksSegments {
  template <class In, class Out, class Description>
  static void run(Steps& steps, const In& in, const Out& out, const Segments<Description>& segments) {
    using T = accumulator_t<In, Out>;
    if constexpr (meets<Foldable<In, Out, T>, Summable<T>>)
      ScanningSegments::scan<T>(steps, in, out, segments, Plus{}, zero_t<Kind, T>{});
  }
};

struct VisitingSegments : ChecksSegments {
  template <class Description, class Function>
  static void run(Steps& steps, const Segments<Description>& segments, const Function& f) {
    if constexpr (meets<Callable<Function, Index, Index>>) detail::for_each_in_segments(steps, segments, f);
  }
};

struct FillingSegments : ChecksSegments {
  template <class Values, class Out, class Description>
  static void run(Steps& steps, const Values& values, const Out& out, const Segments<Description>& segments) {
    detail::for_each_in_segments(steps, segments, FillFromSegment<Values, Out>{values, out});
  }

  /// Without values, each segment has its number.
  template <class Out, class Description>
  static void run(Steps& steps, const Out& out, const Segments<Description>& segments) {
    run(steps, Generated<Index, OwnIndex>{}, out, segments);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
