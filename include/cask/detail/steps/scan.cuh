#pragma once

#include <cask/detail/kernels/scan/pass.cuh>
#include <cask/detail/steps/chain.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Sums in type `T`, afresh at each head of `runs`.
CASK_EITHER_SIDE
template <ScanKind Kind, class T, class AnySteps, class In, class Out, class Runs>
CASK_HOST_DEVICE void scan_sum(AnySteps& steps, const In& in, const Out& out, const Runs& runs, ChainSize size) {
  if (size.most_items == 0 && Kind != ScanKind::exclusive_with_total) return;
  detail::chain(steps, ScanPass<Kind, monoid_t<T, Plus>, In, Out, Runs>{{}, in, out, runs, T{}}, size);
}

/// The `init` of a running sum.
template <ScanKind Kind, class T>
using zero_t = std::conditional_t<Kind == ScanKind::inclusive, None, T>;

/// The pass of a scan with any operator. An inclusive scan has None for its `init`.
template <class T, class In, class Out, class Runs, class Op, class Init>
auto scan_pass(const In& in, const Out& out, const Runs& runs, const Op& op, [[maybe_unused]] const Init& init) {
  const auto start = [&] {
    if constexpr (is_none<Init>) {
      return blank<T>();
    } else {
      return detail::settled_init<T>(init);
    }
  }();
  using Pass = ScanPass<is_none<Init> ? ScanKind::inclusive : ScanKind::exclusive, monoid_t<T, known_operator_t<Op, T>>,
                        In, Out, Runs, std::remove_const_t<decltype(start)>>;
  return Pass{{detail::known_operator<T>(op)}, in, out, runs, start};
}

template <class T, class In, class Out, class Runs, class Op, class Init>
void scan_with(Steps& steps, const In& in, const Out& out, const Runs& runs, ChainSize size, const Op& op,
               const Init& init) {
  if (size.most_items != 0) detail::chain(steps, detail::scan_pass<T>(in, out, runs, op, init), size);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
