// What a search is for. A goal has
//   Order, order(), keys(), from_least
//   queries, rank(length, query)    the ranks that are wanted of each row; -1 for none
//   finish(piece, query, own, settled)
#pragma once

#include <cask/detail/kernels/select_k/search.cuh>
#include <cask/detail/simt/marks.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The end of a search, beside its sorted entries.
struct Settled {
  Tally tally;
  Index base;  // of the entries' positions
};

/// The first k of each row, in order.
template <class Columns>
struct FirstK {
  using Order = typename Columns::Order;
  static constexpr bool from_least = true;
  static constexpr int queries = 1;

  Columns columns;

  [[nodiscard]] CASK_DEVICE const Order& order() const { return columns.order; }
  [[nodiscard]] CASK_DEVICE const typename Order::Key* keys() const { return columns.keys; }
  [[nodiscard]] CASK_DEVICE Index rank(Index length, int) const { return smaller(columns.k, length) - 1; }

  template <class Own>
  CASK_DEVICE void finish(const Piece& piece, int, const Own& own, const Settled&) const {
    detail::emit(columns, piece, 0, own, [] { __syncthreads(); });
  }
};

/// The slots of a top-k past a segment's length.
template <class Spans, class OutIndices>
struct PadIndices {
  Spans spans;
  Extent array;
  Index k;
  OutIndices out_indices;

  CASK_DEVICE void operator()(Index slot) const {
    const Span span = clipped(spans(slot / k), read_count(array));
    if (slot % k >= span.end - span.begin) detail::write(out_indices, slot, -1);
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

struct Found {
  Index position;
  Word code, next_code, greatest_code;  // of the item, of the one after it, and of the row's last
};

/// Notes the items at some ranks in scratch, so that calls with any outputs share the search.
template <class OrderType>
struct AtRanks {
  using Order = OrderType;
  static constexpr bool from_least = false;

  Order key_order;
  const typename Order::Key* items;
  Ranks rank;
  int queries;
  Found* found;  // [segment][query]; not written where there is no such rank

  [[nodiscard]] CASK_DEVICE const Order& order() const { return key_order; }
  [[nodiscard]] CASK_DEVICE const typename Order::Key* keys() const { return items; }

  template <class Entry, int N>
  CASK_DEVICE void finish(const Piece& piece, int query, const Ranked<Entry, N>& own, const Settled& settled) const {
    const Index place = rank(piece.length, query) - static_cast<Index>(settled.tally.below);
    Found& result = found[piece.segment * queries + query];
    CASK_UNROLL
    for (int i = 0; i < N; ++i) {
      if (place < 0 || own.ranks[i] < 0) continue;
      if (own.ranks[i] == place + 1) result.next_code = own.entries[i].code();
      if (own.ranks[i] != place) continue;
      result.position = settled.base + own.entries[i].position;
      result.code = own.entries[i].code();
      result.greatest_code = settled.tally.greatest;
      if (static_cast<Word>(place) + 1 == settled.tally.picked) result.next_code = ~settled.tally.inverted_next;
    }
  }
};

// These take what was found to a call's outputs. They bound its positions, in case the input changed under the search.

template <class Spans, class Key, class OutValues, class OutIndices>
struct WriteKth {
  Spans spans;
  Extent array;
  const Key* keys;
  Index k;
  const Found* found;
  OutValues out_values;
  OutIndices out_indices;

  CASK_DEVICE void operator()(Index segment) const {
    const Span span = clipped(spans(segment), read_count(array));
    const Index length = span.end - span.begin,
                position = k < length ? clamped<Index>(found[segment].position, 0, length - 1) : -1;
    if constexpr (!is_none<OutValues>) {
      if (position >= 0) detail::write(out_values, segment, keys[span.begin + position]);
    }
    if constexpr (!is_none<OutIndices>) detail::write(out_indices, segment, position);
  }
};

template <class Spans, class Number, class Order, class Out>
struct WriteQuantile {
  Spans spans;
  Extent array;
  AtRanks<Order> goal;
  Out out;

  CASK_DEVICE void operator()(Index slot) const {
    const Span span = clipped(spans(slot / goal.queries), read_count(array));
    const double place = goal.rank.place(span.end - span.begin, slot % goal.queries);
    double result = recast<double>(~Word{0} >> 1);  // NaN
    if (place >= 0 && number_of(goal.found[slot].greatest_code) == number_of(goal.found[slot].greatest_code)) {
      const double weight = place - static_cast<double>(static_cast<Index>(place));
      result = number_of(goal.found[slot].code);
      if (weight > 0) result = between(result, number_of(goal.found[slot].next_code), weight);
    }
    detail::write(out, slot, result);
  }

 private:
  [[nodiscard]] CASK_DEVICE double number_of(Word code) const {
    const auto key = goal.key_order.plain_key(static_cast<typename Order::Code>(code));
    return detail::convert<double>(detail::from_bytes<Number>(&key));
  }

  /// NumPy's rounding, except that an infinity, or a distance too great for a double, gives no NaN.
  CASK_DEVICE static double between(double low, double high, double weight) {
    const double distance = high - low;
    if (!(distance < highest_number<double>)) return low * (1 - weight) + high * weight;
    return weight < 0.5 ? low + rounded_product(distance, weight) : high - rounded_product(distance, 1 - weight);
  }
};

/// Selects the items through the one that was found; all, if there is none.
template <class Order>
struct ThroughFound {
  static constexpr std::size_t flag_bytes = 0;

  Order order;
  const Found* found;
  Extent count;
  Index k;

  template <class In, class Items, class Chunk>
  CASK_DEVICE Marks<Chunk> operator()(const In&, const Items& items, const Chunk& chunk) const {
    const bool keeps_all = read_count(count) <= k;
    const auto limit = static_cast<typename Order::Code>(keeps_all ? ~Word{0} : found->code);
    const int last =
        keeps_all ? Chunk::items : static_cast<int>(clamped<Index>(found->position - chunk.origin, -1, Chunk::items));
    return detail::mark_where(chunk, [&](int row, int i) {
      const auto code = order.code(items(row, i));
      return code < limit || (code == limit && Chunk::place(row, i) <= last);
    });
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
