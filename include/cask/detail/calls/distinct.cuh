// Distinct is made of other steps: a sort brings equal items together, and a scan numbers the groups. Many integers are
// first counted in a table, and if that holds them all, only its keys are sorted.
#pragma once

#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/kernels/histogram/bins.cuh>
#include <cask/detail/kernels/histogram/key_table.cuh>
#include <cask/detail/kernels/select/pass.cuh>
#include <cask/detail/steps/histogram.cuh>
#include <cask/detail/steps/scan.cuh>
#include <cask/detail/steps/scatter.cuh>
#include <cask/detail/steps/sort_keys.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// 1 for each sorted key that the sort tells apart from the one before it.
template <class Order>
struct StartsGroup {
  Order order;
  const typename Order::Key* sorted;

  CASK_DEVICE int operator()(Index i) const { return i > 0 && order.precedes(sorted[i - 1], sorted[i]) ? 1 : 0; }
};

template <class Position, class OutCount>
struct CountGroups {
  const Position* groups_before;
  Extent count;
  const Index* in_table;  // null if none was tried
  Position* starts;
  Index* groups;
  OutCount out_count;

  CASK_DEVICE void operator()(Index) const {
    const Index n = read_count(count);
    *groups = n == 0 ? 0 : static_cast<Index>(groups_before[n - 1]) + 1;
    starts[*groups] = static_cast<Position>(n);
    detail::write(out_count, 0, *groups + (in_table == nullptr ? 0 : *in_table));
  }
};

/// Writes the first key of each group, and notes where the group starts.
template <class Item, class Position, class OutValues, class OutInverse, class OutCount>
struct NoteGroup {
  struct Found {
    held_t<Item> key;
    Position previous, own, position;
  };

  const Item* sorted;
  const Position* positions;  // null unless this writes the inverse too
  CountGroups<Position, OutCount> all;
  OutValues out_values;
  OutInverse out_inverse;

  [[nodiscard]] CASK_DEVICE Found load(Index i) const {
    return {detail::recast<held_t<Item>>(sorted[i]), all.groups_before[larger<Index>(i - 1, 0)], all.groups_before[i],
            positions == nullptr ? 0 : positions[i]};
  }
  CASK_DEVICE void store(Index i, const Found& found) const {
    // A sort of keys that change may leave any position.
    if (positions != nullptr && static_cast<Word>(found.position) < static_cast<Word>(read_count(all.count)))
      detail::write(out_inverse, static_cast<Index>(found.position), static_cast<Index>(found.own));
    if (all.count.device_bytes == 0 && i == all.count.capacity - 1) all(0);
    if (i > 0 && found.previous == found.own) return;
    detail::write(out_values, static_cast<Index>(found.own), detail::recast<Item>(found.key));
    all.starts[found.own] = static_cast<Position>(i);
  }
};

template <class Position, class OutCounts>
struct WriteGroupSize {
  const Position* starts;
  OutCounts out_counts;

  // Less 1, since a Position need not hold n itself.
  [[nodiscard]] CASK_DEVICE Position load(Index group) const { return starts[group + 1] - starts[group] - 1; }
  CASK_DEVICE void store(Index group, Position size) const {
    detail::write(out_counts, group, static_cast<Index>(size) + 1);
  }
};

/// The counts of the work that is left once the items are counted. Either the table's or the sort's are 0.
struct DistinctPlan {
  Index sorted_items, counted_items, slots;
};

struct PlanDistinct {
  const KeySurvey* survey;
  Extent count;
  Index slots;
  DistinctPlan* plan;

  CASK_DEVICE void operator()(Index) const {
    const Index n = read_count(count);
    *plan = survey->too_many != 0 ? DistinctPlan{n, 0, 0} : DistinctPlan{0, n, slots};
  }
};

/// Writes a distinct key and its count, and leaves its place among the keys in the counter.
template <class Table, class Item, class OutValues, class OutCounts>
struct RankSlot {
  struct Found {
    Item key;
    unsigned slot, count;
  };

  Table table;
  const Item* sorted;
  unsigned* counters;
  OutValues out_values;
  OutCounts out_counts;

  [[nodiscard]] CASK_DEVICE Found load(Index place) const {
    const Item key = sorted[place];
    const auto slot =
        smaller(table(detail::recast<typename Table::Key>(key)), static_cast<unsigned>(table.slots() - 1));
    return {key, slot, counters[slot]};
  }
  CASK_DEVICE void store(Index place, const Found& found) const {
    detail::write(out_values, place, found.key);
    detail::write(out_counts, place, Index{found.count});
    counters[found.slot] = static_cast<unsigned>(place);
  }
};

template <class OutInverse>
struct LookUpPlace {
  const unsigned *slots, *places;
  unsigned last_slot;
  OutInverse out_inverse;

  [[nodiscard]] CASK_DEVICE unsigned load(Index i) const {
    unsigned slot = 0;
    load_words<4, Reuse::none>(slots + i, &slot);
    return places[smaller(slot, last_slot)];
  }
  CASK_DEVICE void store(Index i, unsigned place) const { detail::write(out_inverse, i, Index{place}); }
};

struct FindingDistinct {
  template <class In, class OutValues, class OutInverse, class OutCounts, class OutCount>
  static void run(Steps& steps, const In& in, const OutValues& out_values, const OutInverse& out_inverse,
                  const OutCounts& out_counts, const OutCount& out_count, const Extent& count) {
    const auto by_sorting = [&](const Extent& n) {
      sort(steps, in, out_values, out_inverse, out_counts, out_count, n, nullptr);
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
    const Table table{radix_order<Item>({}), steps.take<KeySurvey>(1), steps.take<typename Table::Atomic>(slots), bits};
    auto *const own_slots = steps.take<unsigned>(n.capacity), *const counters = steps.take<unsigned>(slots);

    using Survey = SurveyKeysKernel<Table>;
    detail::clear(steps, reinterpret_cast<Word*>(table.survey), sizeof(KeySurvey) / sizeof(Word));
    steps.launch_in_shifts(Survey{keys, n, table, steps.control()},
                           {divide_up<Index>(n.capacity, Survey::tile_items), Survey::tile_items * sizeof(Word)});
    detail::load_then_store(steps, Extent{slots}, ClearKeyTable<Table>{table});
    detail::load_then_store(steps, n, NoteSlot<Table>{table, keys, own_slots});
    detail::count_bins(steps, static_cast<const unsigned*>(own_slots), OwnBin{}, n, counters, slots);
    auto* const plan = steps.take<DistinctPlan>(1);
    detail::for_each(steps, Extent{1}, PlanDistinct{table.survey, n, slots, plan});

    const Extent listed = detail::planned(slots, plan, &DistinctPlan::slots);
    auto* const found = steps.take<Key>(slots);
    auto* const found_count = steps.take<Index>(1);
    using Keys = Generated<Key, KeyOfSlot<Table>>;
    detail::chain(steps,
                  SelectPass<Keys, Key*, ByFlags<const unsigned*>, Index*>{
                      {{{}, {table}}, found}, {counters}, found_count, listed},
                  ChainSize::of(listed));
    const Extent distinct{smaller(slots, n.capacity), found_count, sizeof(Index), true};
    const Item* const sorted = sorted_copy<OutInverse>(steps, reinterpret_cast<const Item*>(found), distinct).keys;
    detail::load_then_store(
        steps, distinct, RankSlot<Table, Item, OutValues, OutCounts>{table, sorted, counters, out_values, out_counts});
    if constexpr (!is_discard<OutInverse>) {
      detail::load_then_store(
          steps, detail::planned(n.capacity, plan, &DistinctPlan::counted_items),
          LookUpPlace<OutInverse>{own_slots, counters, static_cast<unsigned>(slots - 1), out_inverse});
    }
    sort(steps, in, out_values, out_inverse, out_counts, out_count,
         detail::planned(n.capacity, plan, &DistinctPlan::sorted_items), found_count);
  }

  template <class In, class OutValues, class OutInverse, class OutCounts, class OutCount>
  static void sort(Steps& steps, const In& in, const OutValues& out_values, const OutInverse& out_inverse,
                   const OutCounts& out_counts, const OutCount& out_count, const Extent& n, const Index* in_table) {
    using Item = item_t<In>;
    using Position = position_t<OutInverse>;
    const auto [sorted, positions] = sorted_copy<OutInverse>(steps, in, n);
    auto order = order_of_keys<Item>({});

    using Starts = StartsGroup<decltype(order)>;
    const Generated<Position, Starts> heads{{},
                                            {order, reinterpret_cast<const typename decltype(order)::Key*>(sorted)}};
    auto* const groups_before = steps.take<Position>(n.capacity);
    detail::scan_sum<ScanKind::inclusive, Position>(steps, heads, groups_before, OneRun{n}, ChainSize::of(n));

    auto* const starts = steps.take<Position>(n.capacity + 1);
    auto* const groups = steps.take<Index>(1);
    bool lacks_inverse = false;
    if constexpr (!is_discard<OutInverse>)
      lacks_inverse = !detail::permute_in_buckets<Position>(steps, groups_before, positions, out_inverse, n);
    const CountGroups<Position, OutCount> count{groups_before, n, in_table, starts, groups, out_count};
    detail::load_then_store(steps, n,
                            NoteGroup<Item, Position, OutValues, OutInverse, OutCount>{
                                sorted, lacks_inverse ? positions : nullptr, count, out_values, out_inverse});
    if (n.device_bytes != 0 || n.capacity == 0) detail::for_each(steps, Extent{1}, count);  // else the last item counts
    if constexpr (!is_discard<OutCounts>) {
      detail::load_then_store(steps, Extent{n.capacity, groups, sizeof(Index), true},
                              WriteGroupSize<Position, OutCounts>{starts, out_counts});
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
