// The pass behind the selects. Kept items wait in shared memory while the look-back finds their place, so a tile has
// read all its input before it publishes, and a later one may overwrite that input.
#pragma once

#include <cask/detail/kernels/chain/kernel.cuh>
#include <cask/detail/kernels/select/packed.cuh>
#include <cask/detail/simt/marks.cuh>
#include <cask/detail/tuning/chain.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

// Selectors mark the items to keep.

template <class Flags>
struct ByFlags {
  static constexpr std::size_t flag_bytes = sizeof(item_t<Flags>);

  Flags flags;

  template <class In, class Items, class Chunk>
  CASK_DEVICE Marks<Chunk> operator()(const In&, const Items&, const Chunk& chunk) const {
    using Flag = item_t<Flags>;
    Fragment<Flag, Chunk> own;
    own.template load<Reuse::none>(flags, chunk);
    return detail::mark_where(chunk, [&](int row, int i) { return detail::convert<bool>(own(row, i)); });
  }
};

template <class Predicate>
struct ByPredicate {
  static constexpr std::size_t flag_bytes = 0;

  mutable Predicate predicate;

  template <class In, class Items, class Chunk>
  CASK_DEVICE Marks<Chunk> operator()(const In&, const Items& items, const Chunk& chunk) const {
    return detail::mark_where(chunk, [&](int row, int i) {
      auto item = items(row, i);
      return static_cast<bool>(predicate(item));
    });
  }
};

template <class Equal>
struct FirstOfEachRun {
  static constexpr std::size_t flag_bytes = 0;

  Equal equal;

  template <class In, class Items, class Chunk>
  CASK_DEVICE Marks<Chunk> operator()(const In& in, const Items& items, const Chunk& chunk) const {
    return detail::mark_changes(in, items, chunk, equal);
  }
};

/// An input, and the output for the items kept of it.
template <class In, class Out>
struct Column {
  In in;
  Out out;
};
using NoColumn = Column<None, None>;

/// `Values` is a second Column that follows the first; `OutRejected` takes the items that are not kept, or is None.
template <class In, class Out, class Selector, class OutCount, class Values = NoColumn, class OutRejected = None>
struct SelectPass {
  static constexpr bool has_values = !std::is_same_v<Values, NoColumn>;
  using Item = item_t<In>;
  using ValueItem = item_t<decltype(Values::in)>;
  static constexpr std::size_t packed_bytes = sizeof(Item) + (has_values ? sizeof(ValueItem) : 0);
  using Tuning = SelectTuning<packed_bytes + Selector::flag_bytes, packed_bytes,
                              larger(larger(sizeof(Item), sizeof(ValueItem)), Selector::flag_bytes)>;
  using Layout = typename Tuning::Layout;
  using Part = typename Tuning::Part;
  using Monoid = Addition<Index>;
  using PackedItems = Packed<Item, Layout, !is_discard<Out> || !is_none<OutRejected>>;

  struct WarpShared {
    typename PackedItems::Shared items;
    std::conditional_t<has_values, typename Packed<ValueItem, Layout>::Shared, None> values;
  };

  Column<In, Out> items;
  Selector selector;
  OutCount out_count;
  Extent count;
  Values values{};
  OutRejected out_rejected{};

  [[nodiscard]] CASK_DEVICE Monoid monoid() const { return {}; }
  [[nodiscard]] CASK_DEVICE Span span() const { return {0, read_count(count)}; }

  CASK_DEVICE void prefetch(Index first, int length) const {
    detail::prefetch_items(items.in, first, length);
    detail::prefetch_items(values.in, first, length);
    if constexpr (Selector::flag_bytes != 0) detail::prefetch_items(selector.flags, first, length);
  }

  template <class Link>
  CASK_DEVICE void run(const Layout& chunk, WarpShared& shared, Link link) const {
    PackedItems packed(shared.items);
    [[maybe_unused]] auto packed_values = values_in(shared);
    int kept = 0;
    CASK_NO_UNROLL
    for (int done = 0; done < chunk.end; done += Part::items) {
      const Part part{chunk.origin + done, 0, smaller(chunk.end - done, Part::items)};
      Fragment<Item, Part> own;
      [[maybe_unused]] Fragment<ValueItem, Part> own_values;
      load(own, items.in, part);
      if constexpr (has_values) load(own_values, values.in, part);
      const Marks<Part> keep = selector(items.in, own, part);
      own.keep_packed();

      kept += detail::visit_ranks(keep, [&](int row, int i, int rank_in_part) {
        const int rank = kept + rank_in_part;
        if constexpr (!is_none<OutRejected>) {
          packed.put(keep(row, i) ? rank : Layout::items - 1 - (done + Part::place(row, i) - rank), own(row, i));
        } else if (keep(row, i)) {
          packed.put(rank, own(row, i));
          if constexpr (has_values) packed_values.put(rank, own_values(row, i));
        }
      });
    }

    packed.finish_reading();
    const Index first = link(Index{kept});
    packed.write_to(items.out, first, kept);
    if constexpr (has_values) packed_values.write_to(values.out, first, kept);
    if constexpr (!is_none<OutRejected>)
      packed.template write_to<true>(out_rejected, chunk.origin - first, chunk.end - kept);
  }

  CASK_DEVICE void finish(Index kept, Span) const { detail::write(out_count, 0, kept); }

 private:
  /// An iterator's reads would each wait for the one before, if a test of the bounds lay between them.
  template <class T, class From>
  CASK_DEVICE static void load(Fragment<T, Part>& own, const From& from, const Part& part) {
    if constexpr (!std::is_pointer_v<From>) {
      if (part.full()) return own.load(from, Part::whole(part.origin));
    }
    own.template load<Reuse::none>(from, part);
  }

  CASK_DEVICE static auto values_in([[maybe_unused]] WarpShared& shared) {
    if constexpr (has_values) {
      return Packed<ValueItem, Layout>(shared.values);
    } else {
      return None{};
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
