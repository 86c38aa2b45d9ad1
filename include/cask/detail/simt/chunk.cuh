// A chunk is the items that one warp holds in registers: rows of 32 * width items, of which each lane has `width`
// neighbours. The layout never depends on a pointer's alignment, so neither do the bits of a float result.
#pragma once

#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct Span {
  Index begin, end;
};

/// The part of `span` within an array of `items`; empty if it runs backwards.
CASK_DEVICE Span clipped(Span span, Index items) {
  const Index begin = clamped<Index>(span.begin, 0, items);
  return {begin, clamped(span.end, begin, items)};
}

/// Where the first chunk over `span` starts, so that all of them start on a cache line if the array does.
CASK_DEVICE Index first_origin(Span span) { return span.begin & ~Index{31}; }

/// The most items, a power of two up to 16, that fit in `bytes`; at least one.
constexpr int items_within(std::size_t bytes, std::size_t item_bytes) {
  int items = 1;
  while (items < 16 && item_bytes * 2 * items <= bytes) items *= 2;
  return items;
}

template <int RowCount, int Width>
struct Chunk {
  static constexpr int rows = RowCount;
  static constexpr int width = Width;
  static constexpr int row_items = warp_size * Width;
  static constexpr int items = RowCount * row_items;
  using Row = Chunk<1, Width>;

  Index origin;    // the index of place 0
  int begin, end;  // the places that hold items

  CASK_DEVICE static Chunk whole(Index origin) { return {origin, 0, items}; }

  CASK_DEVICE static Chunk within(Span span, Index origin) {
    const int begin = static_cast<int>(clamped<Index>(span.begin - origin, 0, items));
    return {origin, begin, static_cast<int>(clamped<Index>(span.end - origin, begin, items))};
  }

  /// The place of this lane's item `i` in `row`.
  CASK_DEVICE static int place(int row, int i = 0) { return row * row_items + lane_index() * Width + i; }

  [[nodiscard]] CASK_DEVICE Span span() const { return {origin + begin, origin + end}; }
  [[nodiscard]] CASK_DEVICE bool full() const { return end - begin == items; }
  [[nodiscard]] CASK_DEVICE bool holds(int place) const {
    return static_cast<unsigned>(place - begin) < static_cast<unsigned>(end - begin);
  }
};

/// Calls `body(held)`, where `held(row, i)` tells whether this lane has that item. A full chunk gets code of its own.
template <class Chunk, class Body>
CASK_DEVICE void with_bounds(const Chunk& chunk, Body body) {
  if (chunk.full()) {
    body([](int, int) { return true; });
  } else {
    body([&](int row, int i) { return chunk.holds(Chunk::place(row, i)); });
  }
}

/// One lane's items of a chunk, packed as they are in memory. Places without an item hold zero bits.
template <class T, class Chunk>
class Fragment {
  static constexpr int row_bytes = Chunk::width * static_cast<int>(sizeof(T));
  static constexpr int row_words = (row_bytes + 3) / 4;
  static constexpr int vector_bytes = row_bytes % 16 == 0 ? 16 : row_bytes % 8 == 0 ? 8 : 4;
  static constexpr bool shares_words = sizeof(T) <= 2;

  template <class Iterator>
  static constexpr bool may_vectorize =
      row_bytes % 4 == 0 && (std::is_same_v<Iterator, T*> || std::is_same_v<Iterator, const T*>);

 public:
  /// Whether whole vectors can be moved between `items` and this chunk. Its origin must be a multiple of its width.
  template <class Iterator>
  CASK_DEVICE static bool vectorizes(const Iterator& items, const Chunk& chunk) {
    return chunk.full() && is_aligned(items);
  }

  template <Reuse Hint = Reuse::likely, class In>
  CASK_DEVICE void load(const In& in, const Chunk& chunk) {
    if (vectorizes(in, chunk)) return load_vectors<Hint>(in, chunk);
    if (chunk.end == chunk.begin) {
      ::memset(words_, 0, sizeof words_);
      return;
    }
    load_singly(in, chunk);
  }

  template <class In>
  CASK_DEVICE void load_singly(const In& in, const Chunk& chunk) {
    const Index first = chunk.origin + Chunk::place(0);
    CASK_UNROLL
    for (int row = 0; row < Chunk::rows; ++row) {
      Array<T, Chunk::width> items;
      CASK_UNROLL
      for (int i = 0; i < Chunk::width; ++i) {
        items.set(
            i, chunk.holds(Chunk::place(row, i)) ? detail::read(in, first + (row * Chunk::row_items + i)) : blank<T>());
      }
      set_row(row, items);
    }
  }

  /// Needs `vectorizes(in, chunk)`.
  template <Reuse Hint = Reuse::likely, class In>
  CASK_DEVICE void load_vectors(const In& in, const Chunk& chunk) {
    CASK_UNROLL
    for (int row = 0; row < Chunk::rows; ++row) load_row<Hint>(row, in, chunk);
  }

  template <Reuse Hint = Reuse::likely, class Out>
  CASK_DEVICE void store_row(int row, const Out& out, const Chunk& chunk) const {
    const Index first = chunk.origin + Chunk::place(0) + row * Chunk::row_items;
    if constexpr (may_vectorize<Out>) {
      if (vectorizes(out, chunk)) {
        CASK_UNROLL
        for (int byte = 0; byte < row_bytes; byte += vector_bytes) {
          store_words<vector_bytes, Hint>(reinterpret_cast<char*>(out + first) + byte, &words_[row][byte / 4]);
        }
        return;
      }
    }
    if (row * Chunk::row_items >= chunk.end) return;
    CASK_UNROLL
    for (int i = 0; i < Chunk::width; ++i) {
      if (chunk.holds(Chunk::place(row, i))) detail::write(out, first + i, (*this)(row, i));
    }
  }

  CASK_DEVICE T operator()(int row, int i) const {
    constexpr int bytes = sizeof(T);
    if constexpr (shares_words) {
      const unsigned bits = words_[row][i * bytes / 4] >> (i * bytes % 4 * 8);
      return detail::from_bytes<T>(&bits);
    } else {
      return detail::from_bytes<T>(reinterpret_cast<const char*>(words_[row]) + i * bytes);
    }
  }

  CASK_DEVICE void set_row(int row, const Array<T, Chunk::width>& items) {
    words_[row][row_words - 1] = 0;
    ::memcpy(words_[row], items.items, row_bytes);
  }

  /// The first row, from and to memory that is aligned to `Bytes`.
  template <int Bytes, Reuse Hint = Reuse::likely>
  CASK_DEVICE void load_from(const void* address) {
    CASK_UNROLL_BY(unrolling<T>)
    for (int word = 0; word < row_words; word += Bytes / 4)
      load_words<Bytes, Hint>(static_cast<const unsigned*>(address) + word, &words_[0][word]);
  }
  template <int Bytes>
  CASK_DEVICE void store_to(void* address) const {
    CASK_UNROLL_BY(unrolling<T>)
    for (int word = 0; word < row_words; word += Bytes / 4)
      store_words<Bytes, Reuse::likely>(static_cast<unsigned*>(address) + word, &words_[0][word]);
  }

  /// Call between two passes over the items: small ones then wait in their words, not in a register each.
  CASK_DEVICE void keep_packed() {
    if constexpr (shares_words) {
      CASK_UNROLL
      for (int word = 0; word < Chunk::rows * row_words; ++word)
        forget_origin(words_[word / row_words][word % row_words]);
    }
  }

 private:
  template <class Iterator>
  CASK_DEVICE static bool is_aligned([[maybe_unused]] const Iterator& items) {
    if constexpr (may_vectorize<Iterator>) {
      return reinterpret_cast<std::uintptr_t>(items) % vector_bytes == 0;
    } else {
      return false;
    }
  }

  template <Reuse Hint, class In>
  CASK_DEVICE void load_row([[maybe_unused]] int row, [[maybe_unused]] const In& in,
                            [[maybe_unused]] const Chunk& chunk) {
    if constexpr (may_vectorize<In>) {
      const auto* first = reinterpret_cast<const char*>(in + chunk.origin + Chunk::place(0));
      CASK_UNROLL
      for (int byte = 0; byte < row_bytes; byte += vector_bytes) {
        load_words<vector_bytes, Hint>(first + row * warp_size * row_bytes + byte, &words_[row][byte / 4]);
      }
    }
  }

  unsigned words_[Chunk::rows][row_words];
};

/// Asks for `items` of `in`, from `first` on, to be brought near.
template <class In>
CASK_DEVICE void prefetch_items([[maybe_unused]] const In& in, [[maybe_unused]] Index first,
                                [[maybe_unused]] int items) {
  if constexpr (std::is_pointer_v<In>)
    detail::prefetch(const_cast<const item_t<In>*>(in) + first, items * sizeof(item_t<In>));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
