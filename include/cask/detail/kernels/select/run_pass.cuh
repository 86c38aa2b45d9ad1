// The pass behind ReduceByKey and RunLengthEncode. The head of each run writes its own key and the total of the run
// before it, so no tile looks ahead; the last total is the pass's own. Both wait at the head's place in shared memory,
// and a list of those places closes them up.
#pragma once

#include <cask/detail/kernels/chain/lanes.cuh>
#include <cask/detail/kernels/chain/stage.cuh>
#include <cask/detail/kernels/select/pass.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Inner, class Keys, class OutKeys, class Values, class OutValues, class OutCount, class Equal>
struct RunPass {
  using Key = item_t<Keys>;
  using Item = item_t<Values>;
  using T = typename Inner::Item;
  using Total = typename Inner::Value;
  /// The length of a run follows from the places of its ends.
  static constexpr bool counts =
      std::is_same_v<Values, Generated<Item, AlwaysOne>> && std::is_same_v<Inner, Addition<T>>;
  static constexpr std::size_t value_bytes = counts ? 0 : larger(sizeof(Item), sizeof(T));
  using Tuning = RunTuning<sizeof(Key), counts ? 0 : sizeof(Item), value_bytes>;
  using Layout = typename Tuning::Layout;
  using Monoid = Segmented<Inner, Index>;
  using Value = typename Monoid::Value;
  using KeyStage = ChunkStage<Layout, sizeof(Key)>;
  using ValueStage = ChunkStage<Layout, larger<std::size_t>(value_bytes, 1), counts || Layout::items == warp_size>;
  using Heads = typename LaneStretch<Layout>::Bits;
  using Bare = decltype(detail::bare(std::declval<Inner>()));
  using Held = typename Bare::Value;
  static constexpr bool in_registers = Layout::items == warp_size;

  struct WarpShared {
    typename KeyStage::Shared keys;
    typename ValueStage::Shared values;
    unsigned short places[Layout::items];  // of the heads
  };

  Inner inner;
  Column<Keys, OutKeys> keys;
  Column<Values, OutValues> values;
  OutCount out_count;
  Extent count;
  Equal equal;

  [[nodiscard]] CASK_DEVICE Monoid monoid() const { return {inner}; }
  [[nodiscard]] CASK_DEVICE Span span() const { return {0, read_count(count)}; }

  CASK_DEVICE void prefetch(Index first, int length) const {
    detail::prefetch_items(keys.in, first, length);
    detail::prefetch_items(values.in, first, length);
  }

  template <class Link>
  CASK_DEVICE void run(const Layout& chunk, WarpShared& shared, Link link) const {
    const LaneStretch<Layout> own(chunk);
    KeyStage own_keys(shared.keys, own);
    ValueStage own_values(shared.values, own);
    own_keys.template start_loading<Key>(keys.in, chunk);
    if constexpr (!counts) own_values.template start_loading<Item>(values.in, chunk);
    const int held = clamped(own.end, 0, own.places());
    const Heads heads = find_heads(own_keys, own, chunk, held);

    Held tail = blank<Held>();
    if constexpr (counts) {
      tail = static_cast<T>(held - (heads == 0 ? 0 : log2_of(heads)));
    } else {
      tail = fold_stretch(own_values, own, heads);
    }
    const auto lanes = detail::scan_stretches(inner, tail, held > 0, ballot(heads != 0));
    const Scanned<int> ranks = detail::warp_scan(Addition<int>{}, bits_set(heads));

    // A later tile may overwrite the input, and a load whose item is only waiting in registers may still be on its way.
    if constexpr (in_registers) __threadfence();
    const Value before = link(Value{lanes.total.value, ranks.total}, [&] {
      unsigned short* place = shared.places + ranks.before;
      CASK_UNROLL
      for (int part = 0; part < Layout::rows * Layout::width; part += 32) {
        CASK_NO_UNROLL
        for (auto left = static_cast<unsigned>(heads >> part); left != 0; left &= left - 1)
          *place++ = static_cast<unsigned short>(own.first + part + lowest_bit(left));
      }
    });

    if constexpr (!counts) {
      if (heads != 0) {  // the run that ends at the first began before this stretch
        const int place = own.first + bits_set(~heads & (heads - 1));
        Total total = lanes.before.heads ? lanes.before.value : inner(before.value, lanes.before.value);
        if (place > own.first) total = inner(total, Inner::lift(own_values.template get<T>(place)));
        own_values.put(place, Inner::lower(total));
      }
      __syncwarp(all_lanes);
    }

    const auto write_head = [&](int rank, int place) {
      const Index run = before.heads + rank;
      detail::write(keys.out, run, own_keys.template get<Key>(place));
      if (run == 0) return;
      if constexpr (counts) {
        detail::write(
            values.out, run - 1,
            rank == 0 ? inner(before.value, static_cast<T>(place)) : static_cast<T>(place - shared.places[rank - 1]));
      } else {
        detail::write(values.out, run - 1, own_values.template get<T>(place));
      }
    };
    if constexpr (in_registers) {
      if (heads != 0) write_head(ranks.before, own.first);
    } else {
      // The first round stops at a multiple of 32 outputs, so that the others fill whole lines.
      CASK_UNROLL_BY(2)
      for (int rank = lane_index() - static_cast<int>(before.heads & (warp_size - 1)); rank < ranks.total;
           rank += warp_size) {
        if (rank >= 0) write_head(rank, shared.places[rank]);
      }
    }
  }

  CASK_DEVICE void finish(const Value& total, Span) const {
    if (total.heads > 0) detail::write(values.out, total.heads - 1, Inner::lower(total.value));
    detail::write(out_count, 0, total.heads);
  }

 private:
  /// Marks each of this lane's `held` keys that differs from the one before it, and the first of all.
  [[nodiscard]] CASK_DEVICE Heads find_heads(const KeyStage& own_keys, const LaneStretch<Layout>& own,
                                             const Layout& chunk, int held) const {
    using HeldKey = held_t<Key>;
    HeldKey before = chunk.origin > 0 && chunk.end > 0
                         ? detail::recast<HeldKey>(detail::read(keys.in, chunk.origin - 1))
                         : blank<HeldKey>();
    own_keys.await();
    const auto last = detail::recast<HeldKey>(own_keys.template get<Key>(own.first + own.places() - 1));
    before = detail::either(lane_index() == 0, before, detail::shuffle_up(last, 1));

    const bool is_first = chunk.origin == 0 && lane_index() == 0;
    Equal same = equal;
    Heads heads = 0;
    own.each_cell([&](int index) CASK_INLINE {
      const auto cell = own_keys.template cell<Key>(index);
      unsigned in_cell = 0;
      CASK_UNROLL
      for (int i = 0; i < Layout::width; ++i) {
        const int place = index * Layout::width + i;
        Key earlier = detail::recast<Key>(before), later = cell(0, i);
        before = detail::recast<HeldKey>(later);
        const bool may_compare =
            (std::is_same_v<Equal, SameItem> && is_number<Key>) || (place < held && (place > 0 || !is_first));
        if (may_compare && !static_cast<bool>(same(earlier, later))) in_cell |= 1U << i;
      }
      heads |= Heads{in_cell} << (index * Layout::width);
    });
    return held == 0 ? 0 : (heads | (is_first ? 1 : 0)) & ~Heads{0} >> (8 * sizeof(Heads) - held);
  }

  /// Replaces each value by the total of those before it, since the last head or the start of the stretch. A head gets
  /// that of the run which it ends. Returns the total at the end.
  CASK_DEVICE Held fold_stretch(ValueStage& own_values, const LaneStretch<Layout>& own, Heads heads) const {
    const Bare op = detail::bare(inner);
    Held sum = blank<Held>();
    heads |= 1;
    own.each_cell([&](int index) CASK_INLINE {
      const auto cell = own_values.template cell<Item>(index);
      Array<T, Layout::width> totals;
      CASK_UNROLL
      for (int i = 0; i < Layout::width; ++i) {
        totals.set(i, Bare::lower(sum));
        if (index * Layout::width + i >= own.end) continue;
        const Held item = Bare::lift(detail::convert<T>(cell(0, i)));
        sum = (heads >> i & 1U) != 0 ? item : op(sum, item);
      }
      own_values.set_cell(index, totals);
      heads >>= Layout::width;
    });
    return sum;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
