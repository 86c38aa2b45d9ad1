// What a search is for. A goal has
//   Order, order(), keys(), from_least
//   wants_next()                    whether the code after a rank is wanted too
//   queries, rank(length, query)    the ranks that are wanted of each row; -1 for none
//   sorts_more_than(items)          whether the finish of a longer list may
//   finish(piece, settled, shared)
#pragma once

#include <cask/detail/kernels/select_k/search.cuh>
#include <cask/detail/kernels/sort/short/long_segments.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The end of a search, beside its shortlist.
struct Settled {
  Tally tally;
  Index base;                  // of the entries' positions
  int first_query, end_query;  // that the list answers

  /// Only keys that changed under the search leave it none, or too many.
  [[nodiscard]] CASK_DEVICE int listed(int capacity) const {
    return static_cast<int>(smaller<Word>(tally.picked, capacity));
  }
};

CASK_DEVICE unsigned last_position_in(Index length) {
  return static_cast<unsigned>(smaller<Index>(length - 1, highest_number<unsigned>));
}

/// The first k of each row.
template <class Columns>
struct FirstK {
  using Order = typename Columns::Order;
  static constexpr bool from_least = true;
  static constexpr int queries = 1;

  Columns columns;
  bool any_order;

  [[nodiscard]] CASK_DEVICE const Order& order() const { return columns.order; }
  [[nodiscard]] CASK_DEVICE const typename Order::Key* keys() const { return columns.keys; }
  [[nodiscard]] CASK_DEVICE static bool wants_next() { return false; }
  [[nodiscard]] CASK_DEVICE Index rank(Index length, int) const { return smaller(columns.k, length) - 1; }

  [[nodiscard]] bool sorts_more_than(int items) const { return columns.k > items; }

  template <class List = Shortlist<Order>>
  CASK_DEVICE void finish(const Piece& piece, const Settled& settled, typename List::Shared& shared) const {
    const int listed = settled.listed(List::capacity), k = static_cast<int>(columns.k);
    if (listed == 0) return;
    auto limit = Order::last_entry();
    int count = listed;
    // A few more than k are sooner sorted than cut off.
    if (listed > (any_order ? k : smaller(k + List::threads * 2, List::Sort::capacity))) {
      limit = List(shared, listed, last_position_in(piece.length)).at(order(), k - 1).entry;
      count = k;
    }
    detail::emit(columns, piece, 0, List::take(order(), shared, listed, limit, count, !any_order),
                 [] { __syncthreads(); });
  }
};

/// Gives -1 to the slots of a top-k past each segment's length.
template <class Spans, class OutIndices>
struct PadIndices {
  Spans spans;
  Extent segments, array;
  Index k;
  OutIndices out_indices;
  int shift;  // a segment has two to this power threads

  /// The launch that pads, which may be given lists to prepare too.
  [[nodiscard]] PrepareListsKernel<Spans, PadIndices> kernel() const {
    return {spans, segments, array, nullptr, 0, {}, false, *this, is_none<OutIndices> ? 0 : segments.capacity << shift};
  }

  CASK_DEVICE void operator()([[maybe_unused]] Index thread) const {
    if constexpr (!is_none<OutIndices>) {
      const Index segment = thread >> shift, step = Index{1} << shift;
      if (segment >= read_count(segments)) return;
      const Span span = clipped(spans(segment), read_count(array));
      for (Index slot = span.end - span.begin + (thread & (step - 1)); slot < k; slot += step)
        detail::write(out_indices, segment * k + slot, -1);
    }
  }
};

/// One rank, or those of some quantiles.
struct Ranks {
  Index k = 0;
  Setting q;                         // if it is an array, in place of `k`
  const Index* on_device = nullptr;  // likewise

  /// NumPy's virtual index; negative or NaN where there is none.
  [[nodiscard]] CASK_DEVICE double place(Index length, Index query) const {
    const double share = read_setting(q, query);
    return share >= 0 && share <= 1 && length > 0 ? rounded_product(share, static_cast<double>(length - 1)) : -1;
  }

  CASK_DEVICE Index operator()(Index length, Index query) const {
    if (q.device_bytes != 0) return static_cast<Index>(place(length, query));
    const Index wanted = on_device != nullptr ? *on_device : k;
    return wanted < length ? wanted : -1;
  }
};

struct alignas(16) Found {
  Word code;
  union {
    Index position;  // for one rank
    Word next_code;  // for a quantile: that of the item after it
  };
};

/// Notes the items at some ranks in scratch, so that calls with any outputs share the search.
template <class OrderType>
struct AtRanks {
  using Order = OrderType;
  static constexpr bool from_least = false;
  static constexpr int most_unsorted = 6;  // queries of one list, for which selects are quicker than a sort

  Order key_order;
  const typename Order::Key* items;
  Ranks rank;
  int queries;
  Found* found;  // [segment][query]; not written where there is no such rank

  [[nodiscard]] CASK_DEVICE const Order& order() const { return key_order; }
  [[nodiscard]] CASK_DEVICE const typename Order::Key* keys() const { return items; }
  [[nodiscard]] CASK_DEVICE bool wants_next() const { return rank.q.device_bytes != 0; }
  [[nodiscard]] CASK_DEVICE static bool is_nan(Word code) { return Order::is_floating && code == Order::all_bits; }

  [[nodiscard]] bool sorts_more_than(int) const { return queries > most_unsorted; }

  /// A NaN anywhere in the row becomes each of its quantiles.
  [[nodiscard]] CASK_DEVICE Found found_from(Word code, Index position, Word next_code, Word greatest_code) const {
    Found result{wants_next() && is_nan(greatest_code) ? greatest_code : code, {position}};
    if (wants_next()) result.next_code = next_code;
    return result;
  }
  CASK_DEVICE void note(Index slot, Word code, Index position, Word next_code, Word greatest_code) const {
    found[slot] = found_from(code, position, next_code, greatest_code);
  }

  template <class List = Shortlist<Order>>
  CASK_DEVICE void finish(const Piece& piece, const Settled& settled, typename List::Shared& shared) const {
    const int listed = settled.listed(List::capacity);
    if (listed == 0) return;
    if (settled.end_query - settled.first_query > most_unsorted) return sort_and_pick<List>(piece, listed, shared);
    const List list(shared, listed, last_position_in(piece.length));
    CASK_NO_UNROLL
    for (int query = settled.first_query; query < settled.end_query; ++query) {
      const Index place = detail::read_for_block(&shared.next_rank, [&] { return rank(piece.length, query); }) -
                          static_cast<Index>(settled.tally.below);
      if (place < 0 || place >= listed) continue;
      const auto at = list.at(key_order, static_cast<int>(place));
      if (thread_index() != 0) continue;
      note(piece.segment * queries + query, at.entry.code(), settled.base + at.entry.position,
           place + 1 < listed ? at.next : ~settled.tally.inverted_next,
           larger<Word>(list.greatest(), settled.tally.greatest));
    }
  }

 private:
  /// For all the queries of a row that is listed whole.
  template <class List>
  CASK_DEVICE void sort_and_pick(const Piece& piece, int length, typename List::Shared& shared) const {
    const auto own = List::take(key_order, shared, length, Order::last_entry(), length, true);
    auto& sorted = shared.sort.entries;
    __syncthreads();
    CASK_UNROLL
    for (int i = 0; i < List::Sort::items_per_thread; ++i) {
      if (own.ranks[i] >= 0) sorted[own.ranks[i]] = own.entries[i];
    }
    __syncthreads();
    for (int query = thread_index(); query < queries; query += List::threads) {
      const auto place = static_cast<int>(rank(length, query));
      if (place < 0) continue;
      note(piece.segment * queries + query, sorted[place].code(), sorted[place].position,
           sorted[smaller(place + 1, length - 1)].code(), sorted[length - 1].code());
    }
  }
};

// These take what was found to a call's outputs. They bound its positions, in case the input changed under the search.

template <class Spans, class Key, class Order, class OutValues, class OutIndices>
struct WriteKth {
  Spans spans;
  Extent array;
  AtRanks<Order> goal;
  OutValues out_values;
  OutIndices out_indices;

  CASK_DEVICE void operator()(Index segment) const {
    const Span span = clipped(spans(segment), read_count(array));
    const Index length = span.end - span.begin;
    Index position = -1;
    if (goal.rank.k < length) {
      const Found found = goal.found[segment];
      position = clamped<Index>(found.position, 0, length - 1);
      if constexpr (!is_none<OutValues>) {
        const auto entry = Order::Entry::of(static_cast<typename Order::Code>(found.code), 0);
        const auto bits = goal.key_order.key_of(entry, goal.items + span.begin + position);
        detail::write(out_values, segment, detail::from_bytes<Key>(&bits));
      }
    }
    if constexpr (!is_none<OutIndices>) detail::write(out_indices, segment, position);
  }
};

/// A goal that has nothing `found` has sorted items.
template <class Spans, class Number, class Order, class Out>
struct WriteQuantile {
  Spans spans;
  Extent array;
  AtRanks<Order> goal;
  Out out;

  CASK_DEVICE void operator()(Index slot) const {
    const Index segment = slot / goal.queries;
    const Span span = clipped(spans(segment), read_count(array));
    const double place = goal.rank.place(span.end - span.begin, slot - segment * goal.queries);
    double result = recast<double>(~Word{0} >> 1);  // NaN
    if (place >= 0) {
      const auto rank = static_cast<Index>(place);
      const auto code_at = [&](Index i) { return goal.key_order.code(goal.items[smaller(i, span.end - 1)]); };
      const Found found = goal.found != nullptr ? goal.found[slot]
                                                : goal.found_from(code_at(span.begin + rank), 0,
                                                                  code_at(span.begin + rank + 1), code_at(span.end));
      const double weight = place - static_cast<double>(rank);
      if (!goal.is_nan(found.code))
        result =
            weight > 0 ? between(number_of(found.code), number_of(found.next_code), weight) : number_of(found.code);
    }
    detail::write(out, slot, result);
  }

 private:
  [[nodiscard]] CASK_DEVICE double number_of(Word code) const {
    const auto key = goal.key_order.plain_key(static_cast<typename Order::Code>(code));
    return detail::convert<double>(detail::from_bytes<Number>(&key));
  }

  /// NumPy's rounding, except that one infinity, or a distance too great for a double, gives no NaN.
  CASK_DEVICE static double between(double low, double high, double weight) {
    const double distance = high - low;
    if (!(distance < highest_number<double>)) return low * (1 - weight) + high * weight;
    return weight < 0.5 ? low + rounded_product(distance, weight) : high - rounded_product(distance, 1 - weight);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
