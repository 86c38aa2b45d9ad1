// Copies the items through the one that a search found, in their order; all, if it found none. One launch counts those
// of each warp's stretch, and a second writes them.
#pragma once

#include <cask/detail/kernels/select_k/goals.cuh>
#include <cask/detail/simt/marks.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// `Position` is None if none are wanted.
template <class Order, class Position>
struct ThroughFoundKernel {
  using Key = typename Order::Key;
  using Code = typename Order::Code;
  using Layout = typename AlignedRow<Key>::Layout;
  static constexpr int threads = 256, blocks_per_multiprocessor = 4, warps = threads / warp_size;

  struct Shared {
    Index sums[warps];
  };

  Order order;
  const Key* keys;
  Extent count;
  Index k;
  const Found* found;
  const Code* floors;  // or null
  Index *of_warps, *of_blocks;
  KeysAndValues<Key, Position> kept;
  bool writes = false;

  CASK_DEVICE void operator()(Shared& shared) const {
    Index place = 0;
    if (writes) {
      for (unsigned block = thread_index(); block < blockIdx.x; block += threads) place += of_blocks[block];
      place = detail::block_reduce<warps>(Addition<Index>{}, place, shared.sums);
      place += of_warps[blockIdx.x * warps + warp_index()];
    }
    place = go_through_stretch(place);
    if (writes) return;
    const Scanned<Index> sums = detail::scan_warp_totals<warps>(Addition<Index>{}, place, shared.sums);
    if (lane_index() == 0) of_warps[blockIdx.x * warps + warp_index()] = sums.before;
    if (thread_index() == 0) of_blocks[blockIdx.x] = sums.total;
  }

 private:
  /// Returns the place after those of the stretch's items.
  [[nodiscard]] CASK_DEVICE Index go_through_stretch(Index place) const {
    const Index n = read_count(count);
    const AlignedRow<Key> row(keys, n);
    const Code limit = n <= k ? ~Code{0} : static_cast<Code>(found->code);
    const Index last = n <= k ? n : clamped<Index>(found->position, 0, n);
    const Index chunks = divide_up<Index>(row.all.end, Layout::items),
                each = divide_up<Index>(chunks, gridDim.x * warps);
    const Index begin = (blockIdx.x * warps + warp_index()) * each, end = smaller(begin + each, chunks);
    CASK_NO_UNROLL
    for (Index first = begin; first < end; first += warp_size) {
      const Index own = first + lane_index();
      const bool is_wanted = own < end && (floors == nullptr || n <= k || floors[own] < limit ||
                                           (floors[own] == limit && row.position(own * Layout::items) <= last));
      CASK_NO_UNROLL
      for (unsigned left = ballot(is_wanted); left != 0; left &= left - 1) {
        const Layout chunk = Layout::within(row.all, (first + first_lane(left)) * Layout::items);
        const Index position = row.position(chunk.origin);
        const auto last_place = static_cast<int>(clamped<Index>(last - position, -1, Layout::items));
        Fragment<Key, Layout> items;
        items.load(row.keys, chunk);
        const Marks<Layout> marks = detail::mark_where(chunk, [&](int line, int i) {
          const Code code = order.code(items(line, i));
          return (code < limit) | ((code == limit) & (Layout::place(line, i) <= last_place));
        });
        const auto room = static_cast<int>(clamped<Index>(writes ? k - place : 0, 0, Layout::items));
        place += detail::visit_ranks(marks, [&](int line, int i, int rank) {
          if (!marks(line, i) || rank >= room) return;
          kept.keys[place + rank] = items(line, i);
          if constexpr (!is_none<Position>)
            kept.values[place + rank] = static_cast<Position>(position + Layout::place(line, i));
        });
      }
    }
    return place;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
