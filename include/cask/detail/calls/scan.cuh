#pragma once

#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/steps/scan.cuh>
#include <cask/detail/steps/tree.cuh>
#include <cask/detail/steps/tree_scan.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <ScanKind Kind>
struct SummingUp {
  CASK_EITHER_SIDE
  template <class AnySteps, class In, class Out>
  CASK_HOST_DEVICE static void run(AnySteps& steps, const In& in, const Out& out, const Extent& n) {
    using T = accumulator_t<In, Out>;
    if constexpr (Kind != ScanKind::exclusive_with_total &&
                  meets<std::bool_constant<may_vary<T, AnySteps>>, Foldable<In, Out, T>>) {
      if (steps.invariant()) return detail::sum_up_whole_in_tree<T>(steps, in, out, n, Kind == ScanKind::inclusive);
    }
    sum(steps, in, out, OneRun{n}, n);
  }

  CASK_EITHER_SIDE
  template <class AnySteps, class Keys, class In, class Out>
  CASK_HOST_DEVICE static void run(AnySteps& steps, const Keys& keys, const In& in, const Out& out, const Extent& n) {
    sum(steps, in, out, RunsOfKeys<Keys>{{n}, keys, {}}, n);
  }

 private:
  CASK_EITHER_SIDE
  template <class AnySteps, class In, class Out, class Runs>
  CASK_HOST_DEVICE static void sum(AnySteps& steps, const In& in, const Out& out, const Runs& runs, const Extent& n) {
    using T = accumulator_t<In, Out>;
    if constexpr (meets<Foldable<In, Out, T>, Summable<T>>)
      detail::scan_sum<Kind, T>(steps, in, out, runs, ChainSize::of(n));
  }
};

struct Scanning {
  template <class In, class Out, class Op, class Init = None>
  static void run(Steps& steps, const In& in, const Out& out, const Extent& n, const Op& op, const Init& init = {}) {
    if constexpr (can_scan<In, Out, Op, Init>)
      detail::scan_with<scanned_t<In, Out, Init>>(steps, in, out, OneRun{n}, ChainSize::of(n), op, init);
  }
};

struct ScanningByKey {
  template <class Keys, class In, class Out, class Op, class Init, class Equal = SameItem>
  static void run(Steps& steps, const Keys& keys, const In& in, const Out& out, const Extent& n, const Op& op,
                  const Init& init, const Equal& equal = {}) {
    if constexpr (can_scan<In, Out, Op, Init> && meets<Callable<Equal, item_t<Keys>, item_t<Keys>>>)
      detail::scan_with<scanned_t<In, Out, Init>>(steps, in, out, RunsOfKeys<Keys, Equal>{{n}, keys, equal},
                                                  ChainSize::of(n), op, init);
  }
};

struct ScanningByKeyInclusively {
  template <class Keys, class In, class Out, class Op, class... Equal>
  static void run(Steps& steps, const Keys& keys, const In& in, const Out& out, const Extent& n, const Op& op,
                  const Equal&... equal) {
    ScanningByKey::run(steps, keys, in, out, n, op, None{}, equal...);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
