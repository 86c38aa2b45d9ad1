#pragma once

#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/kernels/histogram/bins.cuh>
#include <cask/detail/steps/histogram.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct CountingIntegers {
  template <class In, class Out>
  static void run(Steps& steps, const In& in, const Out& out_counts, const Extent& n, Index bins) {
    detail::count_bins(steps, in, OwnBin{}, n, out_counts, bins);
  }
};

struct CountingBetweenEdges {
  template <class In, class Out, class Edges>
  static void run(Steps& steps, const In& in, const Out& out_counts, const Extent& n, Index bins, const Edges& edges) {
    detail::count_bins(steps, in, BinsByEdges<Edges>{edges, bins}, n, out_counts, bins);
  }
};

struct CountingEvenBins : WithOwnCheck {
  template <class In, class Low, class High>
  using Bound = std::conditional_t<is_integer<item_t<In>> && is_integer<Low> && is_integer<High>, __int128_t, double>;

  template <class In, class Out, class Low, class High>
  static void check(Invocation& call, const In&, const Out&, const Extent&, Index, const Low& low, const High& high) {
    const auto from = detail::convert_on_host<Bound<In, Low, High>>(low),
               to = detail::convert_on_host<Bound<In, Low, High>>(high);
    if (from < to && from - from == 0 && to - to == 0) return;
    call.refuse("lo is %g and hi is %g; both must be finite, with lo < hi", static_cast<double>(from),
                static_cast<double>(to));
  }

  template <class In, class Out, class Low, class High>
  static void run(Steps& steps, const In& in, const Out& out_counts, const Extent& n, Index bins, const Low& low,
                  const High& high) {
    using Edge = Bound<In, Low, High>;
    using Real = std::conditional_t<is_integer<item_t<In>>, double, number_t<item_t<In>>>;
    using Bins = std::conditional_t<std::is_same_v<Edge, double>, RealBins<Real>, IntegerBins>;
    const auto from = detail::convert_on_host<Edge>(low), to = detail::convert_on_host<Edge>(high);
    if constexpr (std::is_same_v<Bins, IntegerBins> && sizeof(item_t<In>) <= 8) {
      using Near = FixedPointBins<number_t<item_t<In>>>;
      if (Near::suits(from, to, bins)) return detail::count_bins(steps, in, Near(from, to, bins), n, out_counts, bins);
    }
    detail::count_bins(steps, in, Bins(from, to, bins), n, out_counts, bins);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
