#pragma once

#include <cask/detail/calls/ordered.cuh>
#include <cask/detail/kernels/select/pass.cuh>
#include <cask/detail/kernels/sort/merge/two_runs.cuh>
#include <cask/detail/steps/chain.cuh>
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

template <class Runs, class Sink>
void merge_runs(Steps& steps, const Runs& runs, const Sink& sink) {
  using Kernel = MergeTwoRunsKernel<Runs, Sink>;
  const Index tiles = divide_up<Index>(saturated_sum(runs.n_a.capacity, runs.n_b.capacity), Kernel::Tile::items);
  // Blocks that all run at once wait for their searches only once.
  const bool is_one_wave = tiles <= steps.device().multiprocessors * Kernel::blocks_per_multiprocessor;
  Index* const splits = steps.take<Index>(is_one_wave ? 0 : tiles + 1);
  if (!is_one_wave) detail::for_each(steps, Extent{tiles + 1}, SplitTwoRuns<Runs>{runs, Kernel::Tile::items, splits});
  steps.launch(Kernel{runs, sink, splits}, tiles);
}

struct Merging {
  template <class A, class B, class Out, class Given>
  static void run(Steps& steps, const A& a, const Extent& n_a, const B& b, const Extent& n_b, const Out& out,
                  const Given& given) {
    if constexpr (orders<Given, item_t<A>>)
      detail::merge_runs(steps, detail::two_runs(steps, given, a, n_a, b, n_b), MergedItems<item_t<A>, Out>{out});
  }

  template <class A, class ValuesA, class B, class ValuesB, class OutKeys, class OutValues, class Given>
  static void run(Steps& steps, const A& a, const ValuesA& values_a, const Extent& n_a, const B& b,
                  const ValuesB& values_b, const Extent& n_b, const OutKeys& out_keys, const OutValues& out_values,
                  const Given& given) {
    if constexpr (is_discard<OutValues>) {
      run(steps, a, n_a, b, n_b, out_keys, given);
    } else if constexpr (orders<Given, item_t<A>>) {
      using Sink = MergedItems<item_t<A>, OutKeys, ValuesA, ValuesB, OutValues>;
      detail::merge_runs(steps, detail::two_runs(steps, given, a, n_a, b, n_b),
                         Sink{out_keys, values_a, values_b, out_values});
    }
  }
};

/// A merge that flags the items to keep, and a select.
template <KeptIn Kept>
struct CombiningSets {
  template <class A, class B, class Out, class OutCount, class Given>
  static void run(Steps& steps, const A& a, const Extent& n_a, const B& b, const Extent& n_b, const Out& out,
                  const OutCount& out_count, const Given& given) {
    if constexpr (orders<Given, item_t<A>>) {
      auto runs = detail::two_runs(steps, given, a, n_a, b, n_b);
      using Key = typename decltype(runs)::Key;
      Extent total{saturated_sum(n_a.capacity, n_b.capacity)};
      auto* const on_device = steps.take<Index>(1);
      if (n_a.device_bytes + n_b.device_bytes != 0) {
        detail::for_each(steps, Extent{1}, NoteTotal<decltype(runs)>{runs, on_device});
        total = {total.capacity, on_device, sizeof(Index), true};
      }
      const FlaggedForSet<Key> merged{Kept, steps.take<Key>(total.capacity), steps.take<bool>(total.capacity)};
      detail::merge_runs(steps, runs, merged);

      // Arrays that are not sorted could give more items than the output has room for.
      auto target = detail::as_output<item_t<A>, Key>(out);
      using Pass = SelectPass<const Key*, FirstPlaces<decltype(target)>, ByFlags<const bool*>, AtMost<OutCount>>;
      const Index most = Kept == KeptIn::either ? total.capacity
                         : Kept == KeptIn::both ? smaller(n_a.capacity, n_b.capacity)
                                                : n_a.capacity;
      detail::chain(steps, Pass{{merged.keys, {target, most}}, {merged.flags}, {{out_count, most}}, total},
                    ChainSize::of(total));
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
