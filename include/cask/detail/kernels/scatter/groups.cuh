// The first launch of a scatter that goes through buckets: tiles of items are grouped by their ids.
#pragma once

#include <cask/detail/kernels/grouped_tiles.cuh>
#include <cask/detail/kernels/scatter/words.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Zero at first.
struct BucketSurvey {
  static constexpr int most_buckets = 1024, most_planes = 512;

  Reach reach;
  unsigned sizes[most_buckets];
  unsigned votes[most_planes];
};

template <class Item>
struct GroupedItems : GroupedTiles {
  static constexpr Index most_items = Index{1} << 30;

  Item* items;           // [tile][place]
  BucketSurvey* survey;  // may be null if nothing is to be tallied

  /// The whole block calls this, for every `step`th tile of `n` items from the `first` on. Whole warps call
  /// `visit(turn, exists, low_bits, item)`, in rounds of a few turns.
  template <int Threads, class Visit>
  CASK_DEVICE void each_item(int bucket, int first, int step, Index n, Visit visit) const {
    const auto tiles = static_cast<int>(divide_up<Index>(n, tile_items));
    CASK_NO_UNROLL
    for (int tile = first + warp_index() * step; tile < tiles; tile += Threads * step) {
      const int own = tile + lane_index() * (Threads / warp_size) * step;
      visit_runs(RunQuads(*this, bucket, own, own < tiles), visit);
    }
  }

 private:
  template <class T>
  struct alignas(smaller<std::size_t>(4 * sizeof(T), 16)) Four {
    T of[4];
  };

  template <class Visit>
  CASK_DEVICE void visit_runs(const RunQuads& runs, Visit& visit) const {
    constexpr int at_once = 2;
    CASK_NO_UNROLL
    for (unsigned done = 0; done < runs.size(); done += at_once * warp_size) {
      RunQuads::Quad quads[at_once];
      Four<Item> own[at_once];
      Four<unsigned short> own_bits[at_once];
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        quads[i] = runs[done + i * warp_size + lane_index()];
        own[i] = reinterpret_cast<const Four<Item>*>(items)[quads[i].number];
        own_bits[i] = reinterpret_cast<const Four<unsigned short>*>(low_bits)[quads[i].number];
      }
      CASK_UNROLL
      for (int i = 0; i < 4 * at_once; ++i)
        visit(i, quads[i / 4].holds(i % 4), own_bits[i / 4].of[i % 4], own[i / 4].of[i % 4]);
    }
  }
};

template <class In, class Ids, class Tally>
struct GroupItemsKernel {
  using Item = typename Tally::Item;
  using Grouped = GroupedItems<Item>;
  using Layout = Chunk<Grouped::each / 4, 4>;
  static constexpr int threads = Grouped::threads, blocks_per_multiprocessor = 2;

  struct Shared {
    TileGrouping::Shared grouping;
    alignas(16) unsigned short low_bits[Grouped::tile_items];
    alignas(16) Item items[Grouped::tile_items];
  };

  In in;
  Ids ids;
  Extent count;
  Tally tally;
  Index outputs;
  Grouped grouped;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index all = read_count(count), origin = Index{blockIdx.x} * Grouped::tile_items;
    if (origin >= all) return;
    const Layout chunk = Layout::within({0, all}, origin + warp_index() * Layout::items);
    Fragment<item_t<Ids>, Layout> given;
    given.template load<Reuse::none>(ids, chunk);
    unsigned own_ids[Grouped::each];
    CASK_UNROLL
    for (int i = 0; i < Grouped::each; ++i) {
      const auto id = static_cast<Word>(detail::convert<Index>(given(i / 4, i % 4)));
      const bool counts = chunk.holds(Layout::place(i / 4, i % 4)) && id < static_cast<Word>(outputs);
      own_ids[i] = counts ? static_cast<unsigned>(id) : TileGrouping::left_out;
    }
    Fragment<item_t<In>, Layout> own;
    own.template load<Reuse::none>(in, chunk);
    const auto item = [&](int i) { return detail::convert<Item>(own(i / 4, i % 4)); };

    const TileGrouping grouping(grouped, shared.grouping);
    CASK_UNROLL
    for (const unsigned id : own_ids) grouping.count(id);
    const unsigned total = grouping.add_up();
    CASK_UNROLL
    for (int i = 0; i < Grouped::each; ++i) {
      if (own_ids[i] == TileGrouping::left_out) continue;
      const unsigned place = grouping.place_of(own_ids[i]);
      shared.low_bits[place] = grouped.low_bits_of(own_ids[i]);
      shared.items[place] = item(i);
    }
    if constexpr (Tally::has_planes) note_planes(item);
    grouping.publish();
    copy_out(shared.low_bits, grouped.low_bits + origin, total);
    copy_out(shared.items, grouped.items + origin, total);
  }

 private:
  template <class ItemAt>
  CASK_DEVICE void note_planes(ItemAt item) const {
    unsigned below_least = ~0U, inverted_greatest = ~0U;  // zero wraps round, and so does not count
    CASK_UNROLL
    for (int i = 0; i < Grouped::each; ++i) {
      below_least = smaller(below_least, Tally::size_of(item(i)) - 1);
      inverted_greatest = smaller(inverted_greatest, ~Tally::size_of(item(i)));
    }
    const unsigned least = warp_least(below_least) + 1, greatest = ~warp_least(inverted_greatest);
    if (lane_index() != 0 || greatest == 0) return;
    const Planes planes = tally.planes_of(least, greatest);
    Reach& reach = grouped.survey->reach;
    const auto raise = [](unsigned* most, unsigned number) {
      if (number > *most) atomicMax(most, number);  // a stale value is only less
    };
    raise(&reach.from_last, tally.planes - planes.first);
    raise(&reach.end, planes.end);
    CASK_UNROLL
    for (int part = 0; part < Tally::parts; ++part) {
      const auto term = tally.term(item(0), part);
      if (warp_index() < 2 && term.word != 0) atomicAdd(grouped.survey->votes + term.plane, 1U);
    }
  }

  template <class T>
  CASK_DEVICE static void copy_out(const T* from, T* to, unsigned count) {
    for (unsigned i = thread_index(); i * 16 < count * sizeof(T); i += threads)
      reinterpret_cast<Sixteen*>(to)[i] = reinterpret_cast<const Sixteen*>(from)[i];
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
