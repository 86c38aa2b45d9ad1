// The pass behind every scan. Its `Runs` say which items there are, and where the scan starts afresh:
//   has_heads, starts_at_0, key_bytes
//   WarpShared<Chunk>
//   span(), prefetch(first, items)
//   heads(chunk, warp_shared, &segment), where segments also name one that starts no later than the chunk
#pragma once

#include <cask/detail/kernels/chain/kernel.cuh>
#include <cask/detail/kernels/scan/chunk_scan.cuh>
#include <cask/detail/tuning/chain.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct OneRun {
  static constexpr bool has_heads = false, starts_at_0 = true;
  static constexpr std::size_t key_bytes = 0;
  template <class Chunk>
  using WarpShared = None;

  Extent count;

  [[nodiscard]] CASK_DEVICE Span span() const { return {0, read_count(count)}; }
  CASK_DEVICE void prefetch(Index, int) const {}
  template <class Chunk>
  CASK_DEVICE Marks<Chunk> heads(const Chunk&, None&, Index*) const {
    return {};
  }
};

template <class Keys, class Equal = SameItem>
struct RunsOfKeys : OneRun {
  static constexpr bool has_heads = true;
  static constexpr std::size_t key_bytes = sizeof(item_t<Keys>);

  Keys keys;
  Equal equal;

  CASK_DEVICE void prefetch(Index first, int items) const { detail::prefetch_items(keys, first, items); }
  template <class Chunk>
  CASK_DEVICE Marks<Chunk> heads(const Chunk& chunk, None&, Index*) const {
    Fragment<item_t<Keys>, Chunk> own;
    own.template load<Reuse::none>(keys, chunk);
    return detail::mark_changes(keys, own, chunk, equal);
  }
};

enum class ScanKind : unsigned char { inclusive, exclusive, exclusive_with_total };

/// In the place of an init: the monoid's total of all that comes before the array, on the device.
template <class Value>
struct Carried {
  const Value* total;
};

template <ScanKind Kind, class Inner, class In, class Out, class Runs, class Init = typename Inner::Item>
struct ScanPass {
  using Item = item_t<In>;
  using T = typename Inner::Item;
  using Result = std::conditional_t<std::is_pointer_v<Out>, item_t<Out>, T>;
  using Tuning = ScanTuning<sizeof(Item) + Runs::key_bytes,
                            larger(larger(sizeof(Item), Runs::key_bytes), larger(sizeof(T), sizeof(Result))),
                            Runs::has_heads, Inner::exact>;
  using Layout = typename Tuning::Layout;
  using Scan = chunk_scan_t<Inner, Item, Layout, Runs::has_heads, Runs::starts_at_0>;
  using Monoid = typename Scan::Monoid;
  using Value = typename Monoid::Value;
  using WarpShared = typename Runs::template WarpShared<Layout>;

  Inner inner;
  In in;
  Out out;
  Runs runs;
  Init init;  // in front of each run of an exclusive scan

  [[nodiscard]] CASK_DEVICE Monoid monoid() const { return Monoid{inner}; }
  [[nodiscard]] CASK_DEVICE Span span() const { return runs.span(); }

  CASK_DEVICE void prefetch(Index first, int items) const {
    detail::prefetch_items(in, first, items);
    runs.prefetch(first, items);
  }

  template <class Link>
  CASK_DEVICE void run(const Layout& chunk, WarpShared& shared, Link link) const {
    constexpr bool inclusive = Kind == ScanKind::inclusive;
    Fragment<Item, Layout> items;
    if constexpr (!is_scattered<In>) items.template load<Reuse::none>(in, chunk);
    Index segment = 0;
    const Marks<Layout> heads = runs.heads(chunk, shared, &segment);
    if constexpr (is_scattered<In>) items.load(in.from(segment), chunk);
    const Scan scan(inner, items, heads, chunk);
    const auto& target = detail::from_segment(out, segment);

    auto start = Inner::identity();
    constexpr bool is_carried = std::is_same_v<Init, Carried<typename Inner::Value>>;
    if constexpr (is_carried) {
      start = *init.total;
    } else if constexpr (!inclusive) {
      start = Inner::lift(detail::read_init<T>(init));
    }

    const Value before_chunk = link(scan.total());
    items.keep_packed();

    Fragment<Result, Layout> results;
    CASK_UNROLL
    for (int row = 0; row < Layout::rows; ++row) {
      auto running = scan.before(row, before_chunk);
      if constexpr (!inclusive || is_carried) running = inner(start, running);
      Array<Result, Layout::width> values;
      CASK_UNROLL
      for (int i = 0; i < Layout::width; ++i) {
        if (scan.is_head(row, i)) running = start;
        const auto through = scan.add(running, row, i);
        values.set(i, detail::convert<Result>(Inner::lower(detail::either(inclusive, through, running))));
        running = through;
      }
      results.set_row(row, values);
      results.template store_row<Reuse::none>(row, target, chunk);
    }
  }

  CASK_DEVICE void finish([[maybe_unused]] const Value& total, [[maybe_unused]] Span span) const {
    if constexpr (Kind == ScanKind::exclusive_with_total) {
      detail::write(out, span.end, Inner::lower(inner(Inner::lift(detail::read_init<T>(init)), total)));
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
