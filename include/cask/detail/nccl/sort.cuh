// The sort across ranks. Each rank sorts its part; a select finds exactly where the parts are to be cut; each item goes
// to its rank; and the runs that arrive there are merged or, if they are many, sorted again.
#pragma once

#include <cask/detail/calls/merge.cuh>
#include <cask/detail/nccl/radix_select.cuh>
#include <cask/detail/steps/sort_keys.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// 1 more than a rank's length, so that an absent rank differs from an empty one.
struct NoteLength {
  Extent count;
  Index* length;

  CASK_DEVICE void operator()(Index) const { *length = read_count(count) + 1; }
};

/// Target r is the first item of rank r's share.
struct StartOfShare {
  const Index* lengths;

  CASK_DEVICE Index operator()(Index, int target) const {
    Index start = 0;
    for (int rank = 0; rank < target; ++rank) start += lengths[rank] - 1;
    return start;
  }
};

/// In sorted keys a bin is found by two searches.
template <class Order>
struct CountSortedDigit {
  Order order;
  const typename Order::Key* keys;
  Extent count;
  Digit digit;
  Word* counts;

  CASK_DEVICE void operator()(Index bin) const {
    const Word known = digit.targets == nullptr ? 0 : digit.targets[bin >> digit.bits].code >> digit.shift;
    const Word digits = known | (bin & ((Index{1} << digit.bits) - 1));
    const auto digits_at = [&](Index i) { return Word{order.code(keys[i])} >> digit.shift; };
    const Index n = read_count(count),
                begin = detail::first_failing(Index{0}, n, [&](Index i) { return digits_at(i) < digits; });
    counts[bin] = detail::first_failing_near(begin, n, [&](Index i) { return digits_at(i) == digits; }) - begin;
  }
};

/// All that a rank tells the others' hosts: its length as above, each share's `below` and `equal`, and its order.
struct NoteCuts {
  const Target* targets;
  const Index* length;
  Index* row;
  int ranks;
  Index order;

  CASK_HOST_DEVICE static Index words(int ranks) { return 2 + 2 * ranks; }

  CASK_DEVICE void operator()(Index share) const {
    if (share == 0) {
      row[0] = *length;
      row[words(ranks) - 1] = order;
    }
    row[1 + 2 * share] = targets[share].wanted < 0 ? *length - 1 : targets[share].below;
    row[2 + 2 * share] = targets[share].equal;
  }
};

/// What one rank sends, and what it receives, as offsets.
struct Exchange {
  std::vector<Index> cuts, starts;

  /// Returns false, alike on all ranks, unless they have one order, and each would get as many items as it has.
  bool plan(const std::vector<Index>& rows, int own, int ranks) {
    const auto at = [&](int rank, int word) { return rows[rank * NoteCuts::words(ranks) + word]; };
    std::vector<Index> begins(ranks), ends(ranks);
    Index share_end = 0;
    cuts = starts = {0};
    for (int share = 0; share < ranks; ++share, begins = ends) {
      if (at(share, 1 + 2 * ranks) != at(0, 1 + 2 * ranks)) return false;
      // Equal keys go to the earlier share from the first rank on, which keeps the sort stable.
      const bool is_last = share == ranks - 1;
      Index missing = share_end += at(share, 0) - 1;
      for (int rank = 0; rank < ranks; ++rank)
        missing -= ends[rank] = is_last ? at(rank, 0) - 1 : at(rank, 3 + 2 * share);
      for (int rank = 0; rank < ranks; ++rank) {
        const Index taken = is_last ? 0 : clamped<Index>(missing, 0, at(rank, 4 + 2 * share));
        missing -= taken;
        ends[rank] += taken;
        if (ends[rank] < begins[rank] || ends[rank] >= at(rank, 0)) return false;
        if (share == own) starts.push_back(starts.back() + ends[rank] - begins[rank]);
      }
      if (missing != 0) return false;
      cuts.push_back(ends[own]);
    }
    return true;
  }
};

struct SortingAcross : Waits {
  template <class In, class Out>
  static void run(RankSteps& steps, const In& in, const Out& out, const Extent& n, const cask::Order& order) {
    run(steps, in, out, static_cast<const char*>(nullptr), Discard{}, n, order);
  }

  template <class Keys, class OutKeys, class Values, class OutValues>
  static void run(RankSteps& steps, const Keys& keys, const OutKeys& out_keys, const Values& values,
                  const OutValues& out_values, const Extent& count, const cask::Order& order) {
    using Key = item_t<Keys>;
    using Buffers = KeysAndValues<Key, item_t<Values>>;
    static_assert(is_simple_key<Key>, "cask: across ranks, keys must be numbers of up to 64 bits");
    constexpr bool has_values = !is_discard<OutValues>;
    const Extent n = frozen(steps, count);
    const auto take_buffers = [&] {
      return Buffers{steps.take<Key>(n.capacity), steps.take<item_t<Values>>(has_values ? n.capacity : 0)};
    };
    Buffers from = take_buffers(), to = take_buffers();
    const auto values_at = [](const Buffers& buffers, Index start) {
      if constexpr (has_values) {
        return detail::advanced(buffers.values, start);
      } else {
        return Discard{};
      }
    };
    detail::sort_by_keys(steps, detail::arrays_to_sort(keys, to.keys, values, values_at(to, 0)), n, ordering_of(order));

    Exchange exchange;
    const bool goes_on = plan(steps, radix_order<Key>(ordering_of(order)), to.keys, n, &exchange);
    if (goes_on) steps.exchange(to.keys, exchange.cuts, from.keys, exchange.starts);
    if (goes_on && has_values) steps.exchange(to.values, exchange.cuts, from.values, exchange.starts);

    if (steps.ranks() > most_runs_to_merge && (goes_on || !steps.call().has_begun)) {
      // The runs lie in the order of their ranks, so this is stable too.
      return detail::sort_by_keys(steps, detail::arrays_to_sort(from.keys, out_keys, from.values, out_values), n,
                                  ordering_of(order));
    }
    if (!goes_on) return;

    const auto merge = [&](int first, int run, const auto& target_keys, const auto& target_values) {
      const auto start = [&](int rank) { return exchange.starts[smaller(rank, steps.ranks())]; };
      const Index a = start(first), b = start(first + run), end = start(first + 2 * run);
      Merging::run(steps, detail::advanced(from.keys, a), detail::advanced(from.values, a), Extent{b - a},
                   detail::advanced(from.keys, b), detail::advanced(from.values, b), Extent{end - b}, target_keys,
                   target_values, order);
    };
    int run = 1;
    for (; 2 * run < steps.ranks(); run *= 2, std::swap(from, to)) {
      for (int first = 0; first < steps.ranks(); first += 2 * run)
        merge(first, run, detail::advanced(to.keys, exchange.starts[first]), values_at(to, exchange.starts[first]));
    }
    merge(0, run, out_keys, out_values);
  }

 private:
  static constexpr int most_runs_to_merge = 4;  // three rounds of merges take longer than a sort

  /// Returns whether the sort goes on.
  template <class Order>
  static bool plan(RankSteps& steps, const Order& order, const void* sorted, const Extent& n, Exchange* exchange) {
    const int rank = steps.rank(), ranks = steps.ranks();
    const auto* const keys = static_cast<const typename Order::Key*>(sorted);
    const Index row = NoteCuts::words(ranks);
    Index *const lengths = steps.take<Index>(ranks), *const rows = steps.take<Index>(ranks * row);
    detail::for_each(steps, Extent{1}, NoteLength{n, detail::advanced(lengths, rank)});
    steps.all_gather(lengths, 1);
    const Selected selected = detail::radix_select(
        steps, 8 * sizeof(*keys), 8, ranks, StartOfShare{lengths}, [&](const Digit& digit, Word* counts) {
          detail::for_each(steps, Extent{digit.bins()}, CountSortedDigit<Order>{order, keys, n, digit, counts});
        });
    detail::for_each(steps, Extent{ranks},
                     NoteCuts{selected.targets, detail::advanced(lengths, rank), detail::advanced(rows, rank * row),
                              ranks, static_cast<Index>(Word{order.flip} + 2 * Word{order.mask} + order.infinity)});
    steps.all_gather(rows, row);

    if (!steps.call().has_begun) {
      // The runs' lengths are not known yet. Each merge takes three pieces of scratch, and a word for each tile.
      for (int run = 1; run < 2 * smaller(ranks, most_runs_to_merge); run *= 2)
        steps.take<Index>(n.capacity / 128 + (ranks / run + 1) * scratch_alignment / 2);
      return false;
    }
    const std::vector<Index> all = steps.fetch(rows, ranks * row);
    if (all.empty()) return false;
    for (int other = 0; other < ranks; ++other) {
      if (all[other * row] == 0) steps.call().refuse("rank %d has refused its call, so nothing was sorted", other);
    }
    if (exchange->plan(all, rank, ranks)) return true;
    steps.call().refuse("the ranks disagree about the keys; all must pass the same types and order");
    return false;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
