// The pass behind every scan. Its `Runs` say which items there are, and where the scan starts afresh:
//   has_heads, starts_at_0, key_bytes
//   WarpShared<Chunk>
//   span(), prefetch(first, items)
//   heads(chunk, warp_shared)
#pragma once

#include <cask/detail/kernels/chain/kernel.cuh>
#include <cask/detail/kernels/chain/lanes.cuh>
#include <cask/detail/kernels/chain/stage.cuh>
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
  CASK_DEVICE Marks<Chunk> heads(const Chunk&, None&) const {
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
  CASK_DEVICE Marks<Chunk> heads(const Chunk& chunk, None&) const {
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
  static constexpr std::size_t staged_bytes = larger(sizeof(Item), sizeof(Result));
  using Tuning = ScanTuning<sizeof(Item), staged_bytes, Runs::key_bytes, sizeof(T), Runs::has_heads>;
  using Layout = typename Tuning::Layout;
  using Items = ChunkStage<Layout, staged_bytes>;
  using Monoid = std::conditional_t<Runs::has_heads, Segmented<Inner>, Inner>;
  using Value = typename Monoid::Value;

  struct WarpShared {
    typename Items::Shared items;
    typename Runs::template WarpShared<Layout> runs;
  };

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
    const LaneStretch<Layout> own(chunk);
    Items items(shared.items, own);
    items.template start_loading<Item>(in, chunk);
    Heads heads = 0;
    if constexpr (Runs::has_heads) heads = own.share_of(runs.heads(chunk, shared.runs));
    if (!Runs::starts_at_0 && chunk.begin > 0 && own.begin >= 0 && own.begin < own.places())
      heads |= Heads{1} << own.begin;

    auto start = Inner::identity();
    if constexpr (is_carried) {
      start = *init.total;
    } else if constexpr (!inclusive) {
      start = Inner::lift(detail::read_init<T>(init));
    }

    items.await();
    const auto lanes = detail::scan_stretches(inner, fold_stretch(items, own, heads), own.has_items(),
                                              Runs::has_heads ? ballot(heads != 0) : 0);
    auto before = lanes.before.value;
    if constexpr (Runs::has_heads) {
      before = monoid()(link(lanes.total), lanes.before).value;
    } else {
      before = inner(link(lanes.total.value), before);
    }
    if constexpr (!inclusive || is_carried) before = inner(start, before);
    scan_stretch(items, own, heads, before, detail::undressed<Inner>(start));
    items.template store<Result>(out, chunk);
  }

  CASK_DEVICE void finish([[maybe_unused]] const Value& total, [[maybe_unused]] Span span) const {
    if constexpr (Kind == ScanKind::exclusive_with_total) {
      detail::write(out, span.end, Inner::lower(inner(Inner::lift(detail::read_init<T>(init)), total)));
    }
  }

 private:
  static constexpr bool inclusive = Kind == ScanKind::inclusive;
  static constexpr bool is_carried = std::is_same_v<Init, Carried<typename Inner::Value>>;
  using Heads = typename LaneStretch<Layout>::Bits;
  using Bare = decltype(detail::bare(std::declval<Inner>()));
  using Held = typename Bare::Value;

  /// A place without an item holds zero bits, and lies before a head or after the last output. So our own operators
  /// need not skip it.
  CASK_DEVICE static bool counts(const LaneStretch<Layout>& own, int place) {
    return is_numeric<Inner> || (place < own.end && (Runs::starts_at_0 || place >= own.begin));
  }
  CASK_DEVICE static bool is_head(Heads heads, int i) { return Runs::has_heads && (heads >> i & 1U) != 0; }

  /// The total from the last head on.
  [[nodiscard]] CASK_DEVICE Held fold_stretch(const Items& items, const LaneStretch<Layout>& own, Heads heads) const {
    const Bare op = detail::bare(inner);
    Held sum = detail::undressed<Inner>(Inner::identity());
    own.each_cell([&](int index) CASK_INLINE {
      const auto cell = items.template cell<Item>(index);
      CASK_UNROLL
      for (int i = 0; i < Layout::width; ++i) {
        if (!counts(own, index * Layout::width + i)) continue;
        const Held item = Bare::lift(detail::convert<T>(cell(0, i)));
        sum = is_head(heads, i) || (is_lifted<Inner> && i == 0 && index == 0) ? item : op(sum, item);
      }
      heads >>= Layout::width;
    });
    return sum;
  }

  /// Replaces the items by their results.
  CASK_DEVICE void scan_stretch(Items& items, const LaneStretch<Layout>& own, Heads heads,
                                const typename Inner::Value& before, const Held& start) const {
    const Bare op = detail::bare(inner);
    Held sum = detail::undressed<Inner>(before);
    own.each_cell([&](int index) CASK_INLINE {
      const auto cell = items.template cell<Item>(index);
      Array<Result, Layout::width> results;
      CASK_UNROLL
      for (int i = 0; i < Layout::width; ++i) {
        if (!inclusive && is_head(heads, i)) sum = start;
        const Held earlier = sum;
        if (counts(own, index * Layout::width + i)) {
          const Held item = Bare::lift(detail::convert<T>(cell(0, i)));
          const bool is_first = is_head(heads, i) || (i == 0 && index == 0 && !detail::is_operand<Inner>(before));
          sum = inclusive && is_first ? item : op(sum, item);
        }
        results.set(i, detail::convert<Result>(Bare::lower(inclusive ? sum : earlier)));
      }
      items.set_cell(index, results);
      heads >>= Layout::width;
    });
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
