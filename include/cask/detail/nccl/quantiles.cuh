// Kth and the quantiles across ranks. Each round of the select reads the rank's part once.
#pragma once

#include <cask/detail/calls/top_k.cuh>
#include <cask/detail/nccl/radix_select.cuh>
#include <cask/detail/steps/histogram.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Order>
struct BinOfDigit {
  static constexpr std::size_t cost = 8;

  Order order;
  Digit digit;

  CASK_DEVICE std::uint64_t operator()(typename Order::Key key) const {
    const Word code = order.code(key);
    return Word(digit.histogram_of(code)) << digit.bits | (code >> digit.shift & ((Word{1} << digit.bits) - 1));
  }
};

template <class Order, class Wanted>
Selected select_unsorted(RankSteps& steps, const Order& order, const typename Order::Key* keys, const Extent& n,
                         int targets, const Wanted& wanted) {
  return detail::radix_select(steps, 8 * sizeof(*keys), 11, targets, wanted, [&](const Digit& digit, Word* counts) {
    detail::count_bins(steps, keys, BinOfDigit<Order>{order, digit}, n, counts, digit.bins());
  });
}

struct PlaceK {
  Index k;
  CASK_DEVICE Index operator()(Index, int) const { return k; }
};

/// Equal items go by rank, so one rank has the k-th. This gives its place in that rank's own sort, and -1 on the
/// others.
struct FindOwnPlace {
  const Target* all;  // of each rank
  int rank;
  Index* place;

  CASK_DEVICE void operator()(Index) const {
    Index wanted = all[rank].wanted;
    for (int earlier = 0; earlier < rank; ++earlier) wanted -= all[earlier].equal;
    *place = wanted >= 0 && wanted < all[rank].equal ? all[rank].below + wanted : -1;
  }
};

template <class Bits>
struct KthOffer {
  Index length, place;  // 1 more than the item's index in the part; 0 on a rank that lacks it
  Bits key;
};

template <class Bits>
struct OfferKth {
  const Bits* keys;
  Extent count;
  const Index* own_place;
  const Found* found;
  KthOffer<Bits>* offer;

  CASK_DEVICE void operator()(Index) const {
    const Index n = read_count(count);
    const Index index = *own_place >= 0 && *own_place < n ? clamped<Index>(found->position, 0, n - 1) : -1;
    *offer = {n, index + 1, index >= 0 ? keys[index] : Bits{}};
  }
};

template <class Key, class OutValue, class OutIndex>
struct TakeKth {
  const KthOffer<unsigned_t<sizeof(Key)>>* offers;
  int ranks;
  OutValue out_value;
  OutIndex out_index;

  CASK_DEVICE void operator()(Index) const {
    Index start = 0, index = -1;
    for (int rank = 0; rank < ranks && index < 0; start += offers[rank++].length) {
      if (offers[rank].place == 0) continue;
      index = start + offers[rank].place - 1;
      detail::write(out_value, 0, detail::from_bytes<Key>(&offers[rank].key));
    }
    detail::write(out_index, 0, index);
  }
};

struct FindingKthAcross {
  template <class In, class OutValue, class OutIndex>
  static void run(RankSteps& steps, const In& in, const OutValue& out_value, const OutIndex& out_index,
                  const Extent& count, Index k, const cask::Order& order) {
    using Key = item_t<In>;
    using Bits = unsigned_t<sizeof(Key)>;
    static_assert(is_simple_key<Key>, "cask: across ranks, keys must be numbers of up to 64 bits");
    const auto radix = radix_order<Key>(ordering_of(order));
    const Extent n = frozen(steps, count);
    const Bits* const keys = detail::as_array<Bits>(steps, in, n);
    const Selected selected = detail::select_unsorted(steps, radix, keys, n, 1, PlaceK{k});

    auto* const targets = steps.take<Target>(steps.ranks());
    auto* const own_place = steps.take<Index>(1);
    detail::for_each(steps, Extent{1},
                     CopyItem<const Target*, Target*>{selected.targets, detail::advanced(targets, steps.rank())});
    steps.all_gather(targets, 1);
    detail::for_each(steps, Extent{1}, FindOwnPlace{targets, steps.rank(), own_place});

    const Found* const found = detail::find_ranks(steps, radix, keys, n, {0, {}, own_place}, 1).found;
    auto* const offers = steps.take<KthOffer<Bits>>(steps.ranks());
    detail::for_each(steps, Extent{1},
                     OfferKth<Bits>{keys, n, own_place, found, detail::advanced(offers, steps.rank())});
    steps.all_gather(offers, 1);
    detail::for_each(steps, Extent{1}, TakeKth<Key, OutValue, OutIndex>{offers, steps.ranks(), out_value, out_index});
  }
};

/// The two places around each quantile, and then the last, which tells of a NaN.
struct PlacesOfQuantiles {
  Ranks ranks;
  int quantiles;

  CASK_DEVICE Index operator()(Index length, int target) const {
    if (target == 2 * quantiles) return length - 1;
    const Index lower = ranks(length, target / 2);
    return lower < 0 ? -1 : smaller(lower + target % 2, length - 1);
  }
};

template <class Order>
struct NoteQuantile {
  const Target* targets;
  AtRanks<Order> goal;

  CASK_DEVICE void operator()(Index i) const {
    goal.note(i, targets[2 * i].code, 0, targets[2 * i + 1].code, targets[2 * goal.queries].code);
  }
};

struct FindingQuantilesAcross : WithOwnCheck {
  template <class In, class Out, class Shares>
  static void check(Invocation& call, const In&, const Out&, const Extent&, const Shares&, Index num_q) {
    if (num_q > 1024) call.refuse("num_q is %lld; across ranks it must be at most 1024", static_cast<long long>(num_q));
  }

  template <class In, class Out, class Shares>
  static void run(RankSteps& steps, const In& in, const Out& out, const Extent& count, const Shares& q, Index num_q) {
    if (num_q == 0) return;
    using Number = item_t<In>;
    using Order = decltype(radix_order<Number>({}));
    const int quantiles = static_cast<int>(num_q);
    const Extent n = frozen(steps, count);
    const AtRanks<Order> goal{radix_order<Number>({}), detail::as_array<typename Order::Key>(steps, in, n),
                              detail::ranks_at(steps, q, num_q), quantiles, steps.take<Found>(num_q)};
    const Selected selected = detail::select_unsorted(steps, goal.key_order, goal.items, n, 2 * quantiles + 1,
                                                      PlacesOfQuantiles{goal.rank, quantiles});
    detail::for_each(steps, Extent{num_q}, NoteQuantile<Order>{selected.targets, goal});
    const Extent whole{largest_index, selected.length, sizeof(Index), true};
    detail::for_each(steps, Extent{num_q},
                     WriteQuantile<RowSpans, Number, Order, Out>{{largest_index}, whole, goal, out});
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
