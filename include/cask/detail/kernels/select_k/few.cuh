// The first k of each row's stable sort, for k up to 2,048, from one read of the keys and a second look at a few.
//
// A row is dealt out among `parts` blocks, a few cache lines at a time. Each thread finds its own least key. From those
// a block takes a limit that at least `kept` threads reach; only they have keys within it, and the block lists
// these. A thread reads all its keys again only if its second least may be within the limit too.
// The row's last block merges the lists, which are complete up to the lowest of their limits. If fewer than k keys lie
// within that, which takes a rare input, the row is marked for a second launch in which every block keeps k, or for the
// search for ranks.
#pragma once

#include <cask/detail/kernels/sort/block/gather_sort.cuh>
#include <cask/detail/kernels/sort/network.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Columns>
struct TopKKernel {
  using Order = typename Columns::Order;
  using Entry = typename Columns::Entry;
  using Key = typename Columns::Key;
  using Code = typename Order::Code;
  static constexpr int threads = 1024, blocks_per_multiprocessor = 1, warps = threads / warp_size;
  static constexpr int width = 4, round_items = threads * width, rounds_at_once = sizeof(Key) == 8 ? 3 : 6;
  static constexpr int most_listed = threads, largest_k = 2 * threads, most_parts = most_top_k_parts;
  static constexpr int team = 8, teams = threads / team;  // a limit for few threads comes from the least of each team
  using Layout = Chunk<1, width>;
  using Gather = GatherSort<Order, threads, 4>;
  using ThreadSort = BlockSort<Order, threads, 1>;

  struct List {
    Entry limit;  // the part has no other entry up to here
    Entry share;  // the part has k / parts entries up to here, so the row has k up to the last of these
    int size;
  };

  struct Shared {
    union {
      typename Gather::Shared gather;
      typename ThreadSort::Shared of_threads;
    };
    Entry of_teams[teams];
    List list;
    // Where the threads that reach the limit look again: from the front, those that need only their least keys, and
    // from the back the others. Later, the lists' sizes.
    unsigned first_positions[threads];
    int singles, multiples;
  };

  Columns columns;
  Pieces rows;
  int parts = 1, kept = 0, list_places = 0;
  bool is_retry = false;
  Control* control = nullptr;
  List* lists = nullptr;        // [row][part]
  Entry* listed = nullptr;      // [row][part][list_places]
  Index* unfinished = nullptr;  // [row]: its length, or 0

  CASK_DEVICE void operator()(Shared& shared) const {
    const unsigned first_row = blockIdx.x / parts, part = blockIdx.x - first_row * parts;
    const Index count = rows.size();
    if (count == 0 && unfinished != nullptr && blockIdx.x == 0 && thread_index() == 0) *unfinished = 0;
    for (Index row = first_row; row < count; row += gridDim.x / parts) {
      if (is_retry && unfinished[row] == 0) return;
      const Piece piece = rows[row];
      const Gather gather(columns.order, shared.gather);
      Source source = choose_threads(piece, least_own(piece, part), part, shared);
      const auto candidate = [&](int index, Entry* entry)
                                 CASK_INLINE { return read_candidate(source, piece, index, entry, shared); };
      gather.template pick_among<4>(source.length, candidate);

      // Up to twice through one copy of the sort: this part's keys if they are too many to list, and then the row's.
      for (bool is_final = parts == 1;; is_final = true) {
        int size = gather.picked();
        // A part with all of k, and far more than usual, can spare the row most of the others' lists.
        const auto k = static_cast<int>(columns.k), wanted = is_final ? k : smaller(k, list_places);
        if (is_final || size > smaller(list_places, larger(k, 3 * kept))) {
          const auto own = gather.sort_least(&size, wanted, source.length, candidate);
          if (is_final) {
            const bool finished = size >= columns.slots(piece);
            if (thread_index() == 0 && unfinished != nullptr) unfinished[row] = finished ? 0 : piece.length;
            if (finished) detail::emit(columns, piece, 0, own, [] { __syncthreads(); });
            break;
          }
          size = smaller(size, wanted);  // fewer only if the keys changed between two reads
          if (size > 0) source.limit = gather.keep_least(own, size);
        }
        if (thread_index() < size)
          listed[(row * parts + part) * list_places + thread_index()] = shared.gather.sort.entries[thread_index()];
        if (thread_index() == 0) lists[row * parts + part] = {source.limit, shared.list.share, size};
        __syncthreads();
        if (!is_last_block(control, parts, static_cast<int>(row))) return;
        source = pick_from_lists(row, gather, shared);
      }
    }
  }

 private:
  /// What is being picked from: the keys of the threads that reach the limit, or the lists.
  struct Source {
    int length;
    Entry limit;
    int singles, rounds;
    const Entry* lists;
  };

  struct Least {
    Entry entry;  // a thread's least code, with the last position of the first `width` keys that have it
    Code second;  // the least among its other keys
  };

  [[nodiscard]] CASK_DEVICE unsigned round_stride() const { return static_cast<unsigned>(parts) * round_items; }
  [[nodiscard]] CASK_DEVICE unsigned first_origin(unsigned part) const {
    return (warp_index() * parts + part) * Layout::items;
  }

  [[nodiscard]] CASK_DEVICE Least least_own(const Piece& piece, unsigned part) const {
    const Key* const keys = columns.keys + piece.begin;
    const auto length = static_cast<unsigned>(piece.length);
    const unsigned stride = round_stride();
    unsigned origin = first_origin(part), least_origin = origin;
    Code least = ~Code{0}, second = least;
    const auto consider = [&](Code code, unsigned at) {
      if (code < least) least_origin = at;
      second = smaller(second, larger(least, code));
      least = smaller(least, code);
    };
    const auto consider_rounds = [&](auto is_there, auto load) CASK_INLINE {
      Fragment<Key, Layout> own[rounds_at_once];
      CASK_UNROLL
      for (int i = 0; i < rounds_at_once; ++i)
        load(own[i], Layout::whole(is_there(origin + i * stride) ? origin + i * stride : origin));
      CASK_UNROLL
      for (int i = 0; i < rounds_at_once; ++i) {
        if (!is_there(origin)) break;
        consider(columns.order.least_code(own[i](0, 0), own[i](0, 1), own[i](0, 2), own[i](0, 3)), origin);
        origin += stride;
      }
    };
    const auto is_whole = [&](unsigned at) { return at + Layout::items <= length; };
    const bool aligned = Fragment<Key, Layout>::vectorizes(keys, Layout::whole(0));
    CASK_NO_UNROLL
    while (aligned && is_whole(origin + (rounds_at_once - 1) * stride)) {
      consider_rounds([](unsigned) { return true; },
                      [&](auto& own, const Layout& chunk) CASK_INLINE { own.load_vectors(keys, chunk); });
    }
    CASK_NO_UNROLL
    while (is_whole(origin))
      consider_rounds(is_whole, [&](auto& own, const Layout& chunk) CASK_INLINE { own.load_singly(keys, chunk); });
    for (unsigned at = origin + Layout::place(0); at < smaller(origin + Layout::place(0, width), length); ++at) {
      consider(columns.order.code(keys[at]), origin);
    }
    return {Entry::of(least, least_origin + Layout::place(0, width - 1)), second};
  }

  /// Finds the part's limit and share, lists the threads that reach the limit, and clears the picks.
  CASK_DEVICE Source choose_threads(const Piece& piece, Least own_least, unsigned part, Shared& shared) const {
    const Entry least = own_least.entry;
    const unsigned first = first_origin(part) + Layout::place(0);
    const bool has_keys = first < piece.length, by_teams = kept <= teams * 3 / 4;
    Entry ranked = detail::either(has_keys, least, Order::last_entry());
    constexpr int pitch = teams + warp_size / team;  // which keeps a team's entries in different banks
    if (by_teams) shared.gather.sort.entries[thread_index() / teams * pitch + thread_index() % teams] = ranked;
    if (thread_index() == 0) {
      shared.list.limit = shared.list.share = Order::last_entry();
      shared.singles = shared.multiples = 0;
    }
    const int with_keys = __syncthreads_count(has_keys);

    int rank = -1;
    if (by_teams) {
      // A team's threads lie far apart, since neighbours often have similar keys.
      ranked = shared.gather.sort.entries[thread_index() % team * pitch + thread_index() / team];
      CASK_UNROLL
      for (int distance = 1; distance < team; distance *= 2)
        ranked = lesser_of(ranked, detail::shuffle_xor(ranked, distance));
      if (lane_index() % team == 0) shared.of_teams[thread_index() / team] = ranked;
      __syncthreads();
      rank = detail::rank_among(columns.order, ranked, shared.of_teams, teams, team);
      if (lane_index() % team != 0 || thread_index() / team >= with_keys) rank = -1;
    } else {
      const auto own = ThreadSort::sort(columns.order, with_keys, shared.of_threads, [&](int) { return least; });
      ranked = own.entries[0];
      rank = own.ranks[0];
    }
    if (rank == kept - 1) shared.list.limit = ranked;
    if (rank >= 0 && rank * parts < columns.k && (rank + 1) * parts >= columns.k) shared.list.share = ranked;
    __syncthreads();
    Gather(columns.order, shared.gather).clear();
    if (has_keys && !(shared.list.limit < least)) {
      // A key that ties with the least comes at least a round later.
      const Entry second = Entry::of(
          own_least.second, own_least.second == least.code() ? least.position - (width - 1) + round_stride() : 0);
      if (shared.list.limit < second) {
        shared.first_positions[atomicAdd(&shared.singles, 1)] = least.position - (width - 1);
      } else {
        shared.first_positions[threads - 1 - atomicAdd(&shared.multiples, 1)] = first;
      }
    }
    __syncthreads();
    const int rounds = static_cast<int>((static_cast<unsigned>(piece.length) - 1) / round_stride() + 1);
    return {(shared.singles + shared.multiples * rounds) * width, shared.list.limit, shared.singles, rounds, nullptr};
  }

  CASK_DEVICE bool read_candidate(const Source& source, const Piece& piece, int index, Entry* entry,
                                  const Shared& shared) const {
    const auto place = static_cast<unsigned>(index);
    if (source.lists != nullptr) {
      if (place % list_places >= shared.first_positions[place / list_places]) return false;
      *entry = source.lists[index];
    } else {
      unsigned position = place % width;
      if (index < source.singles * width) {
        position += shared.first_positions[place / width];
      } else {
        const unsigned group = place / width - source.singles, thread = group / source.rounds;
        position += shared.first_positions[threads - 1 - thread] + (group - thread * source.rounds) * round_stride();
      }
      if (position >= piece.length) return false;
      *entry = columns.entry(piece, position);
    }
    return !(source.limit < *entry);
  }

  /// A warp takes every 32nd list, and reads the start of each before it knows what it wants of them.
  CASK_DEVICE Source pick_from_lists(Index row, const Gather& gather, Shared& shared) const {
    constexpr int lists_each = divide_up(most_parts, warps);
    const Entry* const entries = listed + row * parts * list_places;
    Entry limit = Order::last_entry(), share = Entry::of(0, 0);
    Array<Entry, lists_each> starts;
    CASK_UNROLL
    for (int i = 0; i < lists_each; ++i) {
      const List list = lists[row * parts + smaller(i * warp_size + lane_index(), parts - 1)];
      starts[i] =
          entries[smaller(i * warps + warp_index(), parts - 1) * list_places + smaller(lane_index(), list_places - 1)];
      limit = lesser_of(limit, list.limit);
      share = greater_of(share, list.share);
      if (warp_index() == 0) shared.first_positions[i * warp_size + lane_index()] = list.size;
    }
    CASK_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
      limit = lesser_of(limit, detail::shuffle_xor(limit, distance));
      share = greater_of(share, detail::shuffle_xor(share, distance));
    }
    limit = lesser_of(limit, share);
    gather.clear();
    __syncthreads();

    for (int place = lane_index();; place += warp_size) {
      bool more = false;
      CASK_UNROLL
      for (int i = 0; i < lists_each; ++i) {
        const int part = i * warps + warp_index(),
                  size = part < parts ? static_cast<int>(shared.first_positions[part]) : 0;
        if (place < size && !(limit < starts[i])) gather.pick(starts[i]);
        if (place + warp_size >= size) continue;
        starts[i] = entries[part * list_places + place + warp_size];
        more = true;
      }
      // Lanes leave together: nvcc 13.0 lets those that leave first overwrite a uniform register which the others need.
      if (ballot(more) == 0) return {parts * list_places, limit, 0, 0, entries};
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
