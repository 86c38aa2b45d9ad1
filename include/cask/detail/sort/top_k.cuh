// The first k of each row's stable sort, for k up to 1,024, from one read of the keys and a second look at a few.
//
// A row is dealt out among `parts` blocks, a few cache lines at a time. Each thread finds its own least key. Of those a
// block takes the `threads_kept` least: the last of them is a limit, and only these threads have keys within it. The
// block lists such keys in order. The last block of the row merges the lists, which are complete up to the lowest of
// their limits. If fewer than k keys lie within that, which takes a rare input, the row is marked for a second launch in
// which every block keeps k.
#pragma once

#include <cask/detail/sort/gather_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Columns>
struct TopKKernel {
  using Order = typename Columns::Order;
  using Entry = typename Columns::Entry;
  using Key = typename Columns::Key;
  static constexpr int threads = 1024, blocks_per_multiprocessor = 1, warps = threads / warp_size;
  static constexpr int width = 4, round_items = threads * width, rounds_at_once = sizeof(Key) == 8 ? 2 : 4;
  static constexpr int largest_k = threads, most_parts = 131;
  using Layout = Chunk<1, width>;
  using Gather = GatherSort<Order, threads, 4>;
  using ThreadSort = BlockSort<Order, threads, 1>;

  struct List {
    Entry limit;  // the part has no other entry up to here
    Entry share;  // its entry of rank k / parts, so at least k in the row are no later than the last of these
    int size;
  };

  struct Shared {
    union {
      typename Gather::Shared gather;
      typename ThreadSort::Shared of_threads;
    };
    unsigned first_positions[threads];  // of the kept threads; later the lists' sizes
    Entry limits[2 * warps];
  };

  Columns columns;
  Pieces rows;
  int parts, threads_kept, list_places;
  bool is_retry;
  Control* control;
  List* lists;     // [row][part]
  Entry* listed;   // [row][part][list_places]
  int* unfinished;  // [row]

  CASK_DEVICE void operator()(Shared& shared) const {
    const int part = static_cast<int>(blockIdx.x % parts);
    const Index count = rows.size();
    for (Index row = blockIdx.x / parts; row < count; row += gridDim.x / parts) {
      if (is_retry && unfinished[row] == 0) return;
      const Piece piece = rows[row];
      const Gather gather(columns.order, shared.gather);
      Source source = choose_threads(piece, part, shared);

      // Twice through one copy of the sort: this part's keys, and then, in the row's last block, all lists.
      for (;;) {
        const auto candidate = [&](int index, Entry* entry) { return read_candidate(source, piece, index, entry, shared); };
        gather.clear();
        __syncthreads();
        gather.template pick_among<4>(source.length, candidate);
        int size = gather.picked();
        const bool is_final = parts == 1 || source.lists != nullptr;
        const auto own = gather.sort_least(&size, is_final ? static_cast<int>(columns.k) : list_places, source.length, candidate);
        if (is_final) {
          const bool finished = size >= columns.slots(piece);
          if (thread_index() == 0 && unfinished != nullptr) unfinished[row] = finished ? 0 : 1;
          if (finished) emit(columns, piece, 0, own, [] { __syncthreads(); });
          break;
        }
        write_list(row * parts + part, own, size, source.limit);
        __syncthreads();
        if (!is_last_block(control, parts, static_cast<int>(row))) break;
        source = read_lists(row, shared);
      }
    }
  }

 private:
  /// What is being picked from: the kept threads' keys, or the lists.
  struct Source {
    int length;
    Entry limit;
    int rounds;
    const Entry* lists;
  };

  [[nodiscard]] CASK_DEVICE unsigned round_stride() const { return static_cast<unsigned>(parts) * round_items; }

  CASK_DEVICE Source choose_threads(const Piece& piece, int part, Shared& shared) const {
    const Key* const keys = columns.keys + piece.begin;
    const Index stride = round_stride(), start = (Index{warp_index()} * parts + part) * Layout::items;
    const bool has_keys = start + Layout::place(0) < piece.length;

    // The position that goes with the least code is that of its group of `width`: enough to order different groups.
    auto least = ~typename Order::Code{0};
    auto least_origin = static_cast<unsigned>(start);
    const auto consider = [&](const Fragment<Key, Layout>& own, const Layout& chunk) {
      auto code = ~typename Order::Code{0};
      CASK_UNROLL
      for (int i = 0; i < width; ++i) {
        if (chunk.full() || chunk.holds(Layout::place(0, i))) code = smaller(code, columns.order.code(own(0, i)));
      }
      if (code < least) least_origin = static_cast<unsigned>(chunk.origin);
      least = smaller(least, code);
    };
    Index origin = start;
    for (; origin + (rounds_at_once - 1) * stride + Layout::items <= piece.length; origin += rounds_at_once * stride) {
      Fragment<Key, Layout> own[rounds_at_once];
      CASK_UNROLL
      for (int i = 0; i < rounds_at_once; ++i) own[i].load(keys, Layout::whole(origin + i * stride));
      CASK_UNROLL
      for (int i = 0; i < rounds_at_once; ++i) consider(own[i], Layout::whole(origin + i * stride));
    }
    Fragment<Key, Layout> last[rounds_at_once];
    CASK_UNROLL
    for (int i = 0; i < rounds_at_once; ++i) last[i].load(keys, Layout::within({0, piece.length}, origin + i * stride));
    CASK_UNROLL
    for (int i = 0; i < rounds_at_once; ++i) consider(last[i], Layout::within({0, piece.length}, origin + i * stride));

    const int with_keys = __syncthreads_count(has_keys), kept = smaller(with_keys, threads_kept);
    const auto own = ThreadSort::sort(columns.order, with_keys, shared.of_threads,
                                      [&](int) { return Entry::of(least, least_origin + Layout::place(0, width - 1)); });
    if (own.ranks[0] >= 0 && own.ranks[0] < kept) shared.first_positions[own.ranks[0]] = (own.entries[0].position - (width - 1)) % round_stride();
    if (own.ranks[0] == kept - 1 && kept > 0) shared.limits[0] = own.entries[0];
    __syncthreads();
    const int rounds = static_cast<int>((static_cast<unsigned>(piece.length) - 1) / round_stride() + 1);
    return {kept * rounds * width, either(kept == threads_kept, shared.limits[0], Order::last_entry()), rounds, nullptr};
  }

  CASK_DEVICE bool read_candidate(const Source& source, const Piece& piece, int index, Entry* entry, const Shared& shared) const {
    const auto place = static_cast<unsigned>(index);
    if (source.lists != nullptr) {
      if (place % list_places >= shared.first_positions[place / list_places]) return false;
      *entry = source.lists[index];
    } else {
      const unsigned group = place / width, thread = group / source.rounds;
      const unsigned position = shared.first_positions[thread] + (group - thread * source.rounds) * round_stride() + place % width;
      if (position >= piece.length) return false;
      *entry = columns.entry(piece, position);
    }
    return !(source.limit < *entry);
  }

  CASK_DEVICE void write_list(Index number, const typename Gather::Own& own, int size, const Entry& limit) const {
    List& list = lists[number];
    const int share = divide_up(static_cast<int>(columns.k), parts);
    if (thread_index() == 0) {
      list.size = smaller(size, list_places);
      if (size < list_places) list.limit = limit;
      if (size < share) list.share = Order::last_entry();
    }
    CASK_UNROLL
    for (int i = 0; i < Gather::Sort::items_per_thread; ++i) {
      if (own.ranks[i] >= 0 && own.ranks[i] < list_places) listed[number * list_places + own.ranks[i]] = own.entries[i];
      if (own.ranks[i] == list_places - 1) list.limit = own.entries[i];
      if (own.ranks[i] == share - 1) list.share = own.entries[i];
    }
  }

  /// The lowest limit and the highest share, as a monoid.
  struct Bounds {
    struct Value {
      Entry limit, share;
    };
    static constexpr bool commutative = true;

    CASK_DEVICE Value operator()(Value a, Value b) const {
      return {either(a.limit < b.limit, a.limit, b.limit), either(a.share < b.share, b.share, a.share)};
    }
  };

  CASK_DEVICE Source read_lists(Index row, Shared& shared) const {
    const List list = lists[row * parts + smaller(thread_index(), parts - 1)];
    shared.first_positions[thread_index()] = list.size;
    const auto all = block_reduce<warps>(Bounds{}, typename Bounds::Value{list.limit, list.share},
                                         reinterpret_cast<typename Bounds::Value*>(shared.limits));
    return {parts * list_places, either(all.limit < all.share, all.limit, all.share), 0, listed + row * parts * list_places};
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
