#pragma once

#include <cask/detail/calls/ordered.cuh>
#include <cask/detail/kernels/sort/merge/sets.cuh>
#include <cask/detail/steps/chain.cuh>
#include <cask/detail/steps/merge.cuh>
#include <cask/detail/steps/sort_job.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Given, class A, class B>
auto two_runs(Steps& steps, const Given& given, const A& a, const Extent& n_a, const B& b, const Extent& n_b) {
  auto order = detail::order_from<item_t<A>>(given);
  using Key = typename decltype(order)::Key;
  const Extent of_a = frozen(steps, n_a), of_b = frozen(steps, n_b);
  return TwoRuns<decltype(order)>{order, detail::as_array<Key>(steps, a, of_a), detail::as_array<Key>(steps, b, of_b),
                                  of_a, of_b};
}

/// `values` are those of `a`, those of `b` and their output, or none.
template <class T, class Runs, class OutKeys, class... Values>
void merge_arrays(Steps& steps, const Runs& runs, const OutKeys& out_keys, const Values&... values) {
  auto target = detail::as_output<T, typename Runs::Key>(out_keys);
  using Sink = MergedItems<decltype(target), Values...>;
  const MergePlan plan = detail::plan_merges<Runs, Sink>(steps, saturated_sum(runs.n_a.capacity, runs.n_b.capacity));
  detail::merge_runs(steps, plan, runs, Sink{target, values...});
}

struct Merging {
  template <class A, class B, class Out, class Given>
  static void run(Steps& steps, const A& a, const Extent& n_a, const B& b, const Extent& n_b, const Out& out,
                  const Given& given) {
    if constexpr (orders<Given, item_t<A>>)
      detail::merge_arrays<item_t<A>>(steps, detail::two_runs(steps, given, a, n_a, b, n_b), out);
  }

  template <class A, class ValuesA, class B, class ValuesB, class OutKeys, class OutValues, class Given>
  static void run(Steps& steps, const A& a, const ValuesA& values_a, const Extent& n_a, const B& b,
                  const ValuesB& values_b, const Extent& n_b, const OutKeys& out_keys, const OutValues& out_values,
                  const Given& given) {
    if constexpr (is_discard<OutValues>) {
      run(steps, a, n_a, b, n_b, out_keys, given);
    } else if constexpr (orders<Given, item_t<A>>) {
      detail::merge_arrays<item_t<A>>(steps, detail::two_runs(steps, given, a, n_a, b, n_b), out_keys, values_a,
                                      values_b, out_values);
    }
  }
};

enum class KeptIn : unsigned char { either, both, first_alone };

template <KeptIn Kept>
struct CombiningSets {
  template <class A, class B, class Out, class OutCount, class Given>
  static void run(Steps& steps, const A& a, const Extent& n_a, const B& b, const Extent& n_b, const Out& out,
                  const OutCount& out_count, const Given& given) {
    if constexpr (orders<Given, item_t<A>>) {
      auto runs = detail::two_runs(steps, given, a, n_a, b, n_b);
      using Key = typename decltype(runs)::Key;
      // In place, a tile writes only where earlier ones have read. But a union can overtake them, and large keys are
      // read late.
      if ((Kept == KeptIn::either || sizeof(Key) > 32) && detail::may_alias(steps, a, out))
        runs.a = detail::scratch_copy(steps, runs.a, runs.n_a);

      auto target = detail::as_output<item_t<A>, Key>(out);
      using Pass = SetPass<decltype(runs), decltype(target), OutCount>;
      const Index total = saturated_sum(n_a.capacity, n_b.capacity);
      const Index tiles = larger<Index>(divide_up<Index>(total, Pass::Tile::items), 1);
      auto* const splits = steps.take<Split<Index>>(tiles + 1);
      using Splitter = SplitRunsKernel<decltype(runs), Pass::Tile::items, BalanceSplits>;
      steps.launch(Splitter{runs, tiles, splits}, Splitter::blocks(tiles));

      constexpr KeptItems kept{Kept != KeptIn::both, Kept == KeptIn::either, Kept != KeptIn::first_alone};
      const Index room = kept.of_b ? total : kept.of_a ? n_a.capacity : smaller(n_a.capacity, n_b.capacity);
      detail::chain(steps, Pass{runs, splits, kept, target, out_count, room},
                    {total, n_a.device_bytes + n_b.device_bytes != 0});
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
