// The scan of one chunk within its warp, in two sweeps, with the look-back between them.
#pragma once

#include <cask/detail/simt/marks.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Monoid>
constexpr bool is_numeric = false;
template <class T, class Op>
constexpr bool is_numeric<Numeric<T, Op>> = true;

template <bool HasHeads, class Value>
CASK_DEVICE auto with_heads(const Value& value, [[maybe_unused]] bool has_head) {
  if constexpr (HasHeads) {
    return Open<Value, bool>{value, has_head};
  } else {
    return value;
  }
}

/// Scans with `Inner`, afresh at each head if `HasHeads`. A place without an item holds zero bits, and lies before a
/// head or after the last output. So unless the total must be right too, our own operators need not skip it.
template <class Inner, class Item, class Chunk, bool HasHeads, bool NeedsTotal = false>
class ChunkScan {
  using InnerValue = typename Inner::Value;
  static constexpr bool guarded = NeedsTotal || !is_numeric<Inner>;

 public:
  using Monoid = std::conditional_t<HasHeads, Segmented<Inner>, Inner>;
  using Value = typename Monoid::Value;

  CASK_DEVICE ChunkScan(const Inner& inner, const Fragment<Item, Chunk>& items, const Marks<Chunk>& heads,
                        const Chunk& chunk)
      : inner_(inner), items_(items), heads_(heads), chunk_(chunk), total_(Monoid::identity()) {
    const Monoid monoid{inner};
    CASK_UNROLL
    for (int row = 0; row < Chunk::rows; ++row) {
      InnerValue sum = Inner::identity();
      CASK_UNROLL
      for (int i = 0; i < Chunk::width; ++i) sum = add(detail::either(is_head(row, i), Inner::identity(), sum), row, i);
      const Scanned<Value> lanes = detail::warp_scan(monoid, detail::with_heads<HasHeads>(sum, heads.in_row(row) != 0));
      before_[row] = monoid(total_, lanes.before);
      total_ = monoid(total_, lanes.total);
    }
  }

  [[nodiscard]] CASK_DEVICE const Value& total() const { return total_; }
  [[nodiscard]] CASK_DEVICE bool is_head(int row, int i) const { return HasHeads && heads_(row, i); }

  /// The running total in front of this lane's items of `row`, given the one in front of the chunk.
  [[nodiscard]] CASK_DEVICE InnerValue before(int row, const Value& before_chunk) const {
    const Value value = Monoid{inner_}(before_chunk, before_[row]);
    if constexpr (HasHeads) {
      return value.value;
    } else {
      return value;
    }
  }

  /// `running` and one more item.
  [[nodiscard]] CASK_DEVICE InnerValue add(const InnerValue& running, int row, int i) const {
    if (guarded && !chunk_.holds(Chunk::place(row, i))) return running;
    return inner_(running, Inner::lift(detail::convert<typename Inner::Item>(items_(row, i))));
  }

 private:
  const Inner& inner_;
  const Fragment<Item, Chunk>& items_;
  const Marks<Chunk>& heads_;
  const Chunk& chunk_;
  Array<Value, Chunk::rows> before_;
  Value total_;
};

/// The same for a caller's operator, in a chunk that starts with an item. A place's number then tells whether it has
/// one, so no flag has to travel with the values, and the operator still sees real items only.
template <class Inner, class Item, class Chunk, bool HasHeads>
class FlaglessScan {
  using InnerValue = typename Inner::Value;
  using Held = held_t<typename Inner::Item>;

 public:
  using Monoid = std::conditional_t<HasHeads, Segmented<Inner>, Inner>;
  using Value = typename Monoid::Value;

  CASK_DEVICE FlaglessScan(const Inner& inner, const Fragment<Item, Chunk>& items, const Marks<Chunk>& heads,
                           const Chunk& chunk)
      : inner_(inner), items_(items), heads_(heads), own_end_(chunk.end - Chunk::place(0)), has_items_(chunk.end > 0) {
    const auto op = detail::bare(inner);
    const int lane = lane_index();
    CASK_UNROLL
    for (int row = 0; row < Chunk::rows; ++row) {
      Held sum = item(row, 0);
      CASK_UNROLL
      for (int i = 1; i < Chunk::width; ++i) {
        if (holds(row, i)) sum = is_head(row, i) ? item(row, i) : op(sum, item(row, i));
      }
      const unsigned lanes_with_heads = HasHeads ? ballot(heads.in_row(row) != 0) : 0;
      const unsigned heads_through_own = lanes_with_heads << (warp_size - 1 - lane);
      const int reach = !holds(row, 0) ? 0 : heads_through_own != 0 ? __clz(static_cast<int>(heads_through_own)) : lane;
      CASK_UNROLL_BY(unrolling<Held>)
      for (int distance = 1; distance < warp_size; distance *= 2) {
        const Held earlier = detail::shuffle_up(sum, distance);
        if (distance <= reach) sum = op(earlier, sum);
      }
      if (row > 0 && holds(row, 0) && heads_through_own == 0) sum = op(total_, sum);

      before_[row] = detail::either(row > 0 && lane == 0, total_, detail::shuffle_up(sum, 1));
      if (has_head_ || (lanes_with_heads & lanes_below(lane)) != 0) rows_after_heads_ |= 1U << row;
      has_head_ |= lanes_with_heads != 0;
      const int left = chunk.end - row * Chunk::row_items;
      const Held last = detail::shuffle_from(sum, clamped((left - 1) / Chunk::width, 0, warp_size - 1));
      if (row == 0 || left > 0) total_ = last;
    }
  }

  [[nodiscard]] CASK_DEVICE Value total() const {
    return detail::with_heads<HasHeads>(InnerValue{total_, has_items_}, has_head_);
  }
  [[nodiscard]] CASK_DEVICE bool is_head(int row, int i) const { return HasHeads && heads_(row, i); }

  [[nodiscard]] CASK_DEVICE InnerValue before(int row, const Value& before_chunk) const {
    const InnerValue own{before_[row], (row > 0 || lane_index() > 0) && holds(row, 0)};
    if constexpr (HasHeads) {
      return (rows_after_heads_ >> row & 1U) != 0 ? own : inner_(before_chunk.value, own);
    } else {
      return inner_(before_chunk, own);
    }
  }

  [[nodiscard]] CASK_DEVICE InnerValue add(const InnerValue& running, int row, int i) const {
    const bool follows_item = (i > 0 && !HasHeads) || running.present;
    if (holds(row, i) && follows_item) return {detail::bare(inner_)(running.item, item(row, i)), true};
    return {item(row, i), holds(row, i)};
  }

 private:
  [[nodiscard]] CASK_DEVICE bool holds(int row, int i) const { return row * Chunk::row_items + i < own_end_; }
  [[nodiscard]] CASK_DEVICE Held item(int row, int i) const {
    return Inner::lift(detail::convert<typename Inner::Item>(items_(row, i))).item;
  }

  const Inner& inner_;
  const Fragment<Item, Chunk>& items_;
  const Marks<Chunk>& heads_;
  const int own_end_;
  const bool has_items_;
  Array<Held, Chunk::rows> before_;
  Held total_ = blank<Held>();
  bool has_head_ = false;
  unsigned rows_after_heads_ = 0;
};

/// A flagless scan converts places without an item too, so it is not for a conversion of the caller's.
template <class Inner, class Item, class Chunk, bool HasHeads, bool StartsFull, bool NeedsTotal = false>
using chunk_scan_t =
    std::conditional_t<is_lifted<Inner> && StartsFull &&
                           (is_number<Item> || std::is_same_v<Item, typename Inner::Item>),
                       FlaglessScan<Inner, Item, Chunk, HasHeads>, ChunkScan<Inner, Item, Chunk, HasHeads, NeedsTotal>>;

}  // namespace CASK_BUILD
}  // namespace cask::detail
