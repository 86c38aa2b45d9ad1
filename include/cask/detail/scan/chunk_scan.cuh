// The scan of one chunk within its warp, in two sweeps, with the look-back between them.
#pragma once

#include <cask/detail/simt/marks.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Monoid>
constexpr bool is_numeric = false;
template <class T, class Op>
constexpr bool is_numeric<Numeric<T, Op>> = true;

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
      for (int i = 0; i < Chunk::width; ++i) sum = add(either(is_head(row, i), Inner::identity(), sum), row, i);
      const Scanned<Value> lanes = warp_scan(monoid, with_heads(sum, heads.in_row(row) != 0));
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
    return inner_(running, Inner::lift(convert<typename Inner::Item>(items_(row, i))));
  }

 private:
  CASK_DEVICE static Value with_heads(const InnerValue& value, [[maybe_unused]] bool has_head) {
    if constexpr (HasHeads) {
      return {value, has_head};
    } else {
      return value;
    }
  }

  const Inner& inner_;
  const Fragment<Item, Chunk>& items_;
  const Marks<Chunk>& heads_;
  const Chunk& chunk_;
  Array<Value, Chunk::rows> before_;
  Value total_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
