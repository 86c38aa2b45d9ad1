// What a sort reads and writes, as its kernels see it: plain arrays in, and any outputs.
#pragma once

#include <cask/detail/kernels/sort/orders.cuh>
#include <cask/detail/simt/chunk.cuh>
#include <cask/detail/simt/state.cuh>
#include <cask/detail/tuning/sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// One stretch of items to sort.
struct Piece {
  Index begin, length;
  Index segment;
  Index first_tile;  // of those that are sorted by many blocks
};

/// The pieces that a kernel works on: a list that an earlier kernel made, or else the items cut into equal lengths.
struct Pieces {
  static constexpr int count_bits = 24;

  Extent count;  // of the list's places, or of the items over `scale`
  Index scale = 1;
  Index length = 0;
  Piece* list = nullptr;
  Word* listed = nullptr;  // their number; and above `count_bits`, if `has_tiles`, the number of their tiles
  bool has_tiles = false;

  CASK_HOST_DEVICE static Pieces whole(const Extent& n) { return {n, 1, n.capacity}; }

  CASK_HOST_DEVICE static Pieces rows(const Extent& count, Index length) { return {count, length, length}; }

  [[nodiscard]] Index most() const { return length == 0 ? count.capacity : divide_up(count.capacity * scale, length); }

  [[nodiscard]] CASK_DEVICE Index size() const {
    if (length == 0)
      return smaller(static_cast<Index>(has_tiles ? *listed % (Word{1} << count_bits) : *listed), count.capacity);
    const Index items = read_count(count) * scale;
    return scale == length ? read_count(count) : items <= length ? smaller<Index>(items, 1) : divide_up(items, length);
  }

  CASK_DEVICE Piece operator[](Index i) const {
    if (length == 0) return list[i];
    return {i * length, smaller(length, read_count(count) * scale - i * length), i, 0};
  }
};

struct PieceTile {
  Piece piece;
  Index number;  // of the piece
  Index origin;  // within it
  int items;     // 0 if there is no such tile
};

/// Pieces that many blocks work on.
struct TiledPieces {
  Pieces pieces;
  int tile_items;
  Index most_tiles;
  unsigned* piece_of_tile;  // for a list

  [[nodiscard]] CASK_DEVICE Index tiles() const {
    if (pieces.length == 0) return smaller(static_cast<Index>(*pieces.listed >> Pieces::count_bits), most_tiles);
    const Index count = pieces.size();
    return count == 0 ? 0 : count * divide_up<Index>(pieces[0].length, tile_items);
  }

  [[nodiscard]] CASK_DEVICE PieceTile tile(Index index) const {
    PieceTile tile{};
    if (pieces.length == 0) {
      tile.number = piece_of_tile[index];
      if (tile.number >= pieces.count.capacity) return tile;  // only where segments overlap
      tile.piece = pieces[tile.number];
    } else {
      const auto each = static_cast<unsigned>(divide_up<Index>(pieces.length, tile_items));
      tile.number = static_cast<unsigned>(index) / each;
      tile.piece = pieces[tile.number];
      tile.piece.first_tile = tile.number * each;
    }
    tile.origin = (index - tile.piece.first_tile) * tile_items;
    tile.items = static_cast<int>(smaller<Index>(tile.piece.length - tile.origin, tile_items));
    return tile;
  }
};

/// An output of `T`s, for a kernel that knows only their bits.
template <class T, class Out>
struct Recast {
  Out out;
};

template <class T, class Out>
struct Writer<Recast<T, Out>> {
  template <class Bits>
  CASK_DEVICE static void write(const Recast<T, Out>& recast, Index index, const Bits& bits) {
    detail::write(recast.out, index, detail::from_bytes<T>(&bits));
  }
};

/// `Value` is None without values.
template <class OrderType, class ValueType, class OutKeys = typename OrderType::Key*, class OutValues = ValueType*>
struct Columns {
  using Order = OrderType;
  using Entry = typename Order::Entry;
  using Key = typename Order::Key;
  using Value = ValueType;
  static constexpr bool has_values = !is_none<Value>;

  Order order;
  const Key* keys;
  const Value* values;  // null for each item's index within its piece
  OutKeys out_keys;
  OutValues out_values;
  Index k = 0;             // if not 0, each segment's first k go to its k slots, and the others nowhere
  bool wants_keys = true;  // if not, out_keys is null

  [[nodiscard]] CASK_DEVICE Entry entry(const Piece& piece, unsigned position) const {
    return order.entry(keys[piece.begin + position], position);
  }

  [[nodiscard]] CASK_DEVICE Value value(const Piece& piece, Index position) const {
    if constexpr (std::is_integral_v<Value>) {
      if (values == nullptr) return static_cast<Value>(position);
    }
    return values[piece.begin + position];
  }

  [[nodiscard]] CASK_DEVICE Index first_slot(const Piece& piece) const {
    return k != 0 ? piece.segment * k : piece.begin;
  }
  [[nodiscard]] CASK_DEVICE Index slots(const Piece& piece) const {
    return k != 0 ? smaller(k, piece.length) : piece.length;
  }
};

/// Where keys and values lie between passes.
template <class Key, class Value>
struct KeysAndValues {
  Key* keys;
  Value* values;
};

/// One thread's share of sorted entries. A rank of -1 marks a place without one.
template <class Entry, int N>
struct Ranked {
  Array<Entry, N> entries;
  int ranks[N];
};

/// Writes the keys and values of `own`, whose ranks start at `first_rank` of the piece. All are read before
/// `barrier()`, and none is written until after it, so a group that holds a whole piece can sort it in place.
template <class Columns, int N, class Barrier>
CASK_DEVICE void emit(const Columns& columns, const Piece& piece, int first_rank,
                      const Ranked<typename Columns::Entry, N>& own, Barrier barrier) {
  const auto wanted = static_cast<unsigned>(clamped<Index>(columns.slots(piece) - first_rank, 0, 1 << 30));
  const Index first = columns.first_slot(piece) + first_rank;
  Array<typename Columns::Key, N> keys;
  [[maybe_unused]] Array<typename Columns::Value, N> values;
  CASK_UNROLL
  for (int i = 0; i < N; ++i) {
    if (static_cast<unsigned>(own.ranks[i]) >= wanted) continue;
    const unsigned position = own.entries[i].position;
    keys[i] = columns.order.key_of(own.entries[i], columns.keys + piece.begin + position);
    if constexpr (Columns::has_values) values[i] = columns.value(piece, position);
  }
  barrier();
  CASK_UNROLL
  for (int i = 0; i < N; ++i) {
    if (static_cast<unsigned>(own.ranks[i]) >= wanted) continue;
    if (columns.wants_keys) detail::write(columns.out_keys, first + own.ranks[i], keys[i]);
    if constexpr (Columns::has_values) detail::write(columns.out_values, first + own.ranks[i], values[i]);
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
