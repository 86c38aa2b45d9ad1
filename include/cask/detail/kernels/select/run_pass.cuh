// The pass behind ReduceByKey and RunLengthEncode. The head of each run writes its own key and the total of the run
// before it, so no tile looks ahead; the last total is the pass's own.
#pragma once

#include <cask/detail/kernels/scan/chunk_scan.cuh>
#include <cask/detail/kernels/select/pass.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Inner, class Keys, class OutKeys, class Values, class OutValues, class OutCount, class Equal>
struct RunPass {
  using Key = item_t<Keys>;
  using Item = item_t<Values>;
  using Total = typename Inner::Value;
  using Tuning = SelectTuning<sizeof(Key) + sizeof(Item), sizeof(Key) + sizeof(Total),
                              larger(larger(sizeof(Key), sizeof(Item)), sizeof(typename Inner::Item))>;
  using Layout = typename Tuning::Layout;
  using Monoid = Segmented<Inner, Index>;
  using Value = typename Monoid::Value;
  using PackedKeys = Packed<Key, Layout, !is_discard<OutKeys>>;

  struct WarpShared {
    typename PackedKeys::Shared keys;
    typename Packed<Total, Layout>::Shared totals;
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
    Fragment<Key, Layout> own_keys;
    Fragment<Item, Layout> own_values;
    own_keys.template load<Reuse::none>(keys.in, chunk);
    own_values.template load<Reuse::none>(values.in, chunk);
    const Marks<Layout> heads = detail::mark_changes(keys.in, own_keys, chunk, equal);
    const chunk_scan_t<Inner, Item, Layout, true, true, true> scan(inner, own_values, heads, chunk);

    PackedKeys packed_keys(shared.keys);
    Packed<Total, Layout> packed_totals(shared.totals);
    Total running = Inner::identity();
    const int runs = detail::visit_ranks(heads, [&](int row, int i, int rank) {
      if (i == 0) running = scan.before(row, Segmented<Inner>::identity());
      if (heads(row, i)) {
        packed_keys.put(rank, own_keys(row, i));
        packed_totals.put(rank, running);
        running = Inner::identity();
      }
      running = scan.add(running, row, i);
    });

    packed_keys.finish_reading();
    const Value before = link(Value{scan.total().value, runs});
    packed_keys.write_to(keys.out, before.heads, runs);
    packed_totals.write_as(values.out, before.heads - 1, before.heads == 0 ? 1 : 0, runs, [&](int rank, Total total) {
      if (rank == 0) total = inner(before.value, total);
      return Inner::lower(total);
    });
  }

  CASK_DEVICE void finish(const Value& total, Span) const {
    if (total.heads > 0) detail::write(values.out, total.heads - 1, Inner::lower(total.value));
    detail::write(out_count, 0, total.heads);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
