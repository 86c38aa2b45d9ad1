// The pass behind every scan. Its `Runs` say which items there are, and where the scan starts afresh:
//   has_heads, key_bytes
//   WarpShared<Chunk>
//   span(), prefetch(first, items), heads(chunk, warp_shared)
#pragma once

#include <cask/detail/chain/kernel.cuh>
#include <cask/detail/scan/chunk_scan.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// `InputBytes` are read for each item; `WidestBytes` is the widest type that is read, kept or written.
template <std::size_t InputBytes, std::size_t WidestBytes, bool HasHeads>
struct ScanTuning {
  static constexpr int threads = WidestBytes <= 64 ? 256 : 64;
  static constexpr int blocks_per_multiprocessor = WidestBytes <= 4 && !HasHeads ? 4 : WidestBytes <= 8 ? 3 : 2;
  static constexpr int width = items_within(16, WidestBytes);
  static constexpr int bytes_per_thread = larger(InputBytes, WidestBytes) == 8 ? 192 : 128;
  static constexpr int rows =
      clamped<int>(bytes_per_thread / (width * larger(InputBytes, WidestBytes)), 1, smaller(12, 64 / width));
  using Layout = Chunk<rows, width>;
  // Blocks spend much of their time waiting for each other, so the L2 cache reads this far ahead of them.
  static constexpr int tiles_ahead = static_cast<int>((4U << 20) / (InputBytes * threads * rows * width));
};

struct OneRun {
  static constexpr bool has_heads = false;
  static constexpr std::size_t key_bytes = 0;
  template <class Chunk>
  using WarpShared = None;

  Extent count;

  [[nodiscard]] CASK_DEVICE Span span() const { return {0, read_count(count)}; }
  CASK_DEVICE void prefetch(Index, int) const {}
  template <class Chunk>
  CASK_DEVICE Marks<Chunk> heads(const Chunk&, None&) const {
    return {};
  }
};

template <class Keys>
struct RunsOfKeys : OneRun {
  static constexpr bool has_heads = true;
  static constexpr std::size_t key_bytes = sizeof(item_t<Keys>);

  Keys keys;

  CASK_DEVICE void prefetch(Index first, int items) const { prefetch_items(keys, first, items); }
  template <class Chunk>
  CASK_DEVICE Marks<Chunk> heads(const Chunk& chunk, None&) const {
    Fragment<item_t<Keys>, Chunk> own;
    own.template load<Reuse::none>(keys, chunk);
    return mark_changes(keys, own, chunk);
  }
};

enum class ScanKind : unsigned char { inclusive, exclusive, exclusive_with_total };

template <ScanKind Kind, class Inner, class In, class Out, class Runs>
struct ScanPass {
  using Item = item_t<In>;
  using T = typename Inner::Item;
  using Result = std::conditional_t<std::is_pointer_v<Out>, item_t<Out>, T>;
  using Tuning =
      ScanTuning<sizeof(Item) + Runs::key_bytes,
                 larger(larger(sizeof(Item), Runs::key_bytes), larger(sizeof(T), sizeof(Result))), Runs::has_heads>;
  using Layout = typename Tuning::Layout;
  using Scan = ChunkScan<Inner, Item, Layout, Runs::has_heads>;
  using Monoid = typename Scan::Monoid;
  using Value = typename Monoid::Value;
  using WarpShared = typename Runs::template WarpShared<Layout>;

  Inner inner;
  In in;
  Out out;
  Runs runs;
  typename Inner::Value init;  // in front of each run of an exclusive scan

  [[nodiscard]] CASK_DEVICE Monoid monoid() const { return Monoid{inner}; }
  [[nodiscard]] CASK_DEVICE Span span() const { return runs.span(); }

  CASK_DEVICE void prefetch(Index first, int items) const {
    prefetch_items(in, first, items);
    runs.prefetch(first, items);
  }

  template <class Link>
  CASK_DEVICE void run(const Layout& chunk, WarpShared& shared, Link link) const {
    constexpr bool inclusive = Kind == ScanKind::inclusive;
    Fragment<Item, Layout> items;
    items.template load<Reuse::none>(narrowed(in, chunk.span()), chunk);
    const Marks<Layout> heads = runs.heads(chunk, shared);
    const Scan scan(inner, items, heads, chunk);
    const auto& target = narrowed(out, chunk.span());

    const Value before_chunk = link(scan.total());
    items.keep_packed();

    const auto start = either(inclusive, Inner::identity(), init);
    Fragment<Result, Layout> results;
    CASK_UNROLL
    for (int row = 0; row < Layout::rows; ++row) {
      auto running = scan.before(row, before_chunk);
      if constexpr (!inclusive) running = inner(init, running);
      Array<Result, Layout::width> values;
      CASK_UNROLL
      for (int i = 0; i < Layout::width; ++i) {
        if (scan.is_head(row, i)) running = start;
        const auto through = scan.add(running, row, i);
        values[i] = convert<Result>(Inner::lower(either(inclusive, through, running)));
        running = through;
      }
      results.set_row(row, values);
      results.template store_row<Reuse::none>(row, target, chunk);
    }
  }

  CASK_DEVICE void finish([[maybe_unused]] const Value& total, [[maybe_unused]] Span span) const {
    if constexpr (Kind == ScanKind::exclusive_with_total) write(out, span.end, Inner::lower(inner(init, total)));
  }
};

/// The pass of a sum in type `T`.
CASK_EITHER_SIDE
template <ScanKind Kind, class T, class In, class Out, class Runs>
CASK_HOST_DEVICE auto sum_pass(const In& in, const Out& out, const Runs& runs) {
  using Inner = monoid_t<T, Plus>;
  return ScanPass<Kind, Inner, In, Out, Runs>{{}, in, out, runs, Inner::lift(T{})};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
