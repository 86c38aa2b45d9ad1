// Distinct is made of other steps: a sort brings equal items together, and a scan numbers the groups. Many integers are
// first counted in a table, and if that holds them all, only its keys are sorted.
#pragma once

#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/kernels/histogram/key_table.cuh>
#include <cask/detail/kernels/select/pass.cuh>
#include <cask/detail/steps/histogram.cuh>
#include <cask/detail/steps/reduce.cuh>
#include <cask/detail/steps/scan.cuh>
#include <cask/detail/steps/sort_keys.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// 1 for each sorted key that the sort tells apart from the one before it.
template <class Order>
struct StartsGroup {
  Order order;
  const typename Order::Key* sorted;

  CASK_DEVICE int operator()(Index i) const { return i == 0 || order.precedes(sorted[i - 1], sorted[i]) ? 1 : 0; }
};

/// Writes what follows from the number of groups through each sorted key, and notes where each group starts.
template <class Item, class Position, class OutValues, class OutInverse>
struct PlaceInGroup {
  const Item* sorted;
  const Position *positions, *groups_through;
  Position* starts;
  OutValues out_values;
  OutInverse out_inverse;

  CASK_DEVICE void operator()(Index i) const {
    const Position group = groups_through[i] - 1;
    if constexpr (!is_discard<OutInverse>)
      detail::write(out_inverse, static_cast<Index>(positions[i]), static_cast<Index>(group));
    if (i > 0 && groups_through[i - 1] == groups_through[i]) return;
    detail::write(out_values, static_cast<Index>(group), sorted[i]);
    starts[group] = static_cast<Position>(i);
  }
};

template <class Position, class OutCounts, class OutCount>
struct CountGroup {
  const Position *groups_through, *starts;
  Extent count;
  OutCounts out_counts;
  OutCount out_count;

  CASK_DEVICE void operator()(Index group) const {
    const Index n = read_count(count), groups = n == 0 ? 0 : static_cast<Index>(groups_through[n - 1] - 1) + 1;
    if (group == 0) detail::write(out_count, 0, groups);
    if (group >= groups) return;
    const Index end = group + 1 < groups ? static_cast<Index>(starts[group + 1]) : n;
    detail::write(out_counts, group, end - static_cast<Index>(starts[group]));
  }
};

/// The counts of the work that is left once the items are counted. Either the table's or the sort's are 0.
struct DistinctPlan {
  Index sorted_items, counted_items, slots;
};

struct PlanDistinct {
  const unsigned* overflowed;
  Extent count;
  Index slots;
  DistinctPlan* plan;

  CASK_DEVICE void operator()(Index) const {
    const Index n = read_count(count);
    *plan = *overflowed != 0 ? DistinctPlan{n, 0, 0} : DistinctPlan{0, n, slots};
  }
};

/// Writes a distinct key's count, and leaves its place among the keys in the counter.
template <class Table, class OutCounts>
struct RankSlot {
  Table table;
  const typename Table::Key* sorted;
  unsigned* counters;
  OutCounts out_counts;

  CASK_DEVICE void operator()(Index place) const {
    const std::uint64_t slot = smaller<std::uint64_t>(table(sorted[place]), table.slots() - 1);
    detail::write(out_counts, place, Index{counters[slot]});
    counters[slot] = static_cast<unsigned>(place);
  }
};

template <class Table, class OutInverse>
struct LookUpPlace {
  Table table;
  const typename Table::Key* keys;
  const unsigned* places;
  OutInverse out_inverse;

  CASK_DEVICE void operator()(Index i) const {
    detail::write(out_inverse, i, Index{places[smaller<std::uint64_t>(table(keys[i]), table.slots() - 1)]});
  }
};

template <class Out>
struct WriteSum {
  const Index *first, *second;
  Out out;

  CASK_DEVICE void operator()(Index) const { detail::write(out, 0, *first + *second); }
};

struct FindingDistinct {
  template <class In, class OutValues, class OutInverse, class OutCounts, class OutCount>
  static void run(Steps& steps, const In& in, const OutValues& out_values, const OutInverse& out_inverse,
                  const OutCounts& out_counts, const OutCount& out_count, const Extent& count) {
    const auto by_sorting = [&](const Extent& n) {
      sort(steps, in, out_values, out_inverse, out_counts, out_count, n);
    };
    const Extent own = frozen(steps, count);
    if constexpr (is_simple_key<item_t<In>> && !is_float_key<item_t<In>>) {
      const auto by_table = [&](const Extent& n) {
        tally(steps, in, out_values, out_inverse, out_counts, out_count, n);
      };
      steps.choose(own, detail::up_to(steps.thresholds().sorted_distinct_items, by_sorting),
                   detail::up_to(highest_number<unsigned>, by_table), detail::beyond(by_sorting));
    } else {
      by_sorting(own);
    }
  }

 private:
  template <class OutInverse>
  using position_t = unsigned_t<larger<std::size_t>(sizeof(output_t<OutInverse, Index>), 4)>;

  /// Both ways sort alike, so that they share its kernels. There are positions only for an inverse.
  template <class OutInverse, class In>
  static KeysAndValues<item_t<In>, position_t<OutInverse>> sorted_copy(Steps& steps, const In& in, const Extent& n) {
    auto* const sorted = steps.take<item_t<In>>(n.capacity);
    auto* const positions = steps.take<position_t<OutInverse>>(is_discard<OutInverse> ? 0 : n.capacity);
    if constexpr (is_discard<OutInverse>) {
      detail::sort_by_keys(steps, detail::arrays_to_sort(in, sorted), n, {});
    } else {
      detail::sort_by_keys(steps, detail::arrays_to_sort(in, sorted, OwnIndices{}, positions), n, {});
    }
    return {sorted, positions};
  }

  template <class In, class OutValues, class OutInverse, class OutCounts, class OutCount>
  static void tally(Steps& steps, const In& in, const OutValues& out_values, const OutInverse& out_inverse,
                    const OutCounts& out_counts, const OutCount& out_count, const Extent& n) {
    using Item = item_t<In>;
    using Order = decltype(radix_order<Item>({}));
    using Table = KeyTable<Order>;
    using Key = typename Table::Key;
    // A slot for every four to eight items, and no more than the L2 cache serves well.
    int bits = 1;
    while (bits < smaller<int>(8 * sizeof(Key), 23) && Index{8} << bits <= n.capacity) ++bits;
    const Index slots = Index{1} << bits;
    const Key* const keys = detail::as_array<Key>(steps, in, n);
    auto* const range = steps.take<CodeRange>(1);
    const Table table{radix_order<Item>({}), range, steps.take<Word>(slots), steps.take<unsigned>(1), bits};
    auto* const counters = steps.take<unsigned>(slots);

    using Join = Commutative<JoinRanges>;
    using Fold = FoldFromInit<CodeRange, Join, CodeRange*, CodeRange, RangeOfKey<Order>>;
    detail::reduce(steps, keys, Fold{{Join({})}, range, {~Word{0}, 0}, {table.order}}, n);
    detail::for_each(steps, Extent{slots}, ClearKeyTable<Table>{table});
    detail::count_bins(steps, keys, table, n, counters, slots);
    auto* const plan = steps.take<DistinctPlan>(1);
    detail::for_each(steps, Extent{1}, PlanDistinct{table.overflowed, n, slots, plan});
    const auto planned = [&](Index capacity, Index DistinctPlan::* member) {
      return Extent{capacity, plan == nullptr ? nullptr : &(plan->*member), sizeof(Index), true};
    };

    const Extent listed = planned(slots, &DistinctPlan::slots);
    auto* const found = steps.take<Key>(slots);
    auto* const found_count = steps.take<Index>(1);
    using Keys = Generated<Key, KeyOfSlot<Table>>;
    detail::chain(steps,
                  SelectPass<Keys, Key*, ByFlags<const unsigned*>, Index*>{
                      {{{}, {table}}, found}, {counters}, found_count, listed},
                  ChainSize::of(listed));
    const Extent distinct{smaller(slots, n.capacity), found_count, sizeof(Index), true};
    const Item* const sorted = sorted_copy<OutInverse>(steps, reinterpret_cast<const Item*>(found), distinct).keys;
    detail::for_each(steps, distinct,
                     RankSlot<Table, OutCounts>{table, reinterpret_cast<const Key*>(sorted), counters, out_counts});
    if constexpr (!is_discard<OutInverse>) {
      detail::for_each(steps, planned(n.capacity, &DistinctPlan::counted_items),
                       LookUpPlace<Table, OutInverse>{table, keys, counters, out_inverse});
    }
    detail::for_each(steps, distinct, CopyItem<const Item*, OutValues>{sorted, out_values});

    auto* const sorted_count = steps.take<Index>(1);
    sort(steps, in, out_values, out_inverse, out_counts, sorted_count,
         planned(n.capacity, &DistinctPlan::sorted_items));
    detail::for_each(steps, Extent{1}, WriteSum<OutCount>{found_count, sorted_count, out_count});
  }

  template <class In, class OutValues, class OutInverse, class OutCounts, class OutCount>
  static void sort(Steps& steps, const In& in, const OutValues& out_values, const OutInverse& out_inverse,
                   const OutCounts& out_counts, const OutCount& out_count, const Extent& n) {
    using Item = item_t<In>;
    using Position = position_t<OutInverse>;
    const auto [sorted, positions] = sorted_copy<OutInverse>(steps, in, n);
    auto order = order_of_keys<Item>({});

    using Starts = StartsGroup<decltype(order)>;
    const Generated<Position, Starts> heads{{},
                                            {order, reinterpret_cast<const typename decltype(order)::Key*>(sorted)}};
    auto* const groups_through = steps.take<Position>(n.capacity);
    detail::scan_sum<ScanKind::inclusive, Position>(steps, heads, groups_through, OneRun{n}, ChainSize::of(n));

    auto* const starts = steps.take<Position>(n.capacity);
    using Place = PlaceInGroup<Item, Position, OutValues, OutInverse>;
    detail::for_each(steps, n, Place{sorted, positions, groups_through, starts, out_values, out_inverse});
    using Count = CountGroup<Position, OutCounts, OutCount>;
    detail::for_each(steps, Extent{is_discard<OutCounts> ? 1 : larger<Index>(n.capacity, 1)},
                     Count{groups_through, starts, n, out_counts, out_count});
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
