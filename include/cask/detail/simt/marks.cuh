// One bit for each item of a chunk: the items that a select keeps, or the heads of runs and segments.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// One lane's bits.
template <class Chunk>
class Marks {
 public:
  /// Adds the marks in `bits`, whose lowest is item `i`.
  CASK_DEVICE void set(int row, int i, unsigned bits) { words_[word(row)] |= bits << (shift(row) + i); }
  CASK_DEVICE bool operator()(int row, int i) const { return (words_[word(row)] >> (shift(row) + i) & 1U) != 0; }

  [[nodiscard]] CASK_DEVICE unsigned in_row(int row) const {
    return words_[word(row)] >> shift(row) & ((1U << Chunk::width) - 1);
  }

 private:
  CASK_DEVICE static int word(int row) { return row * Chunk::width / 32; }
  CASK_DEVICE static int shift(int row) { return row * Chunk::width % 32; }

  unsigned words_[divide_up(Chunk::rows * Chunk::width, 32)] = {};
};

/// Marks the items for which `test(row, i)` holds. It is asked about real items only.
template <class Chunk, class Test>
CASK_DEVICE Marks<Chunk> mark_where(const Chunk& chunk, Test test) {
  Marks<Chunk> marks;
  detail::with_bounds(chunk, [&](auto held) {
    CASK_UNROLL
    for (int row = 0; row < Chunk::rows; ++row) {
      CASK_UNROLL
      for (int i = 0; i < Chunk::width; ++i) marks.set(row, i, held(row, i) && test(row, i) ? 1 : 0);
    }
  });
  return marks;
}

/// Marks each key that differs from the one before it, and the first of all. `own` holds the chunk's part of `keys`.
template <class Keys, class Key, class Chunk, class Equal>
CASK_DEVICE Marks<Chunk> mark_changes(const Keys& keys, const Fragment<Key, Chunk>& own, const Chunk& chunk,
                                      Equal equal) {
  using Held = held_t<Key>;
  Held carried =
      chunk.origin > 0 && chunk.end > 0 ? detail::recast<Held>(detail::read(keys, chunk.origin - 1)) : blank<Held>();
  Array<Held, Chunk::rows> before;
  CASK_UNROLL
  for (int row = 0; row < Chunk::rows; ++row) {
    const Held last = detail::recast<Held>(own(row, Chunk::width - 1));
    before[row] = detail::shuffle_from(detail::either(lane_index() == warp_size - 1, carried, last),
                                       (lane_index() + 31) % warp_size);
    carried = last;
  }
  return detail::mark_where(chunk, [&](int row, int i) {
    if (row == 0 && i == 0 && chunk.origin == 0 && lane_index() == 0) return true;
    Key earlier = i == 0 ? detail::recast<Key>(before[row]) : own(row, i - 1), later = own(row, i);
    return !static_cast<bool>(equal(earlier, later));
  });
}

/// Calls `visit(row, i, rank)` for each of this lane's places in order, where `rank` counts the chunk's marks before
/// it. Returns the number of marks.
template <class Chunk, class Visit>
CASK_DEVICE int visit_ranks(const Marks<Chunk>& marks, Visit visit) {
  constexpr int field_bits = Chunk::row_items < 256 ? 8 : 16;  // several rows share one scan
  constexpr int fields = 32 / field_bits;
  constexpr unsigned field_mask = (1U << field_bits) - 1;
  int total = 0;
  CASK_UNROLL
  for (int first_row = 0; first_row < Chunk::rows; first_row += fields) {
    unsigned counts = 0;
    CASK_UNROLL
    for (int field = 0; field < smaller(fields, Chunk::rows - first_row); ++field) {
      counts |= static_cast<unsigned>(__popc(marks.in_row(first_row + field))) << (field * field_bits);
    }
    const Scanned<unsigned> scanned = detail::warp_scan(Addition<unsigned>{}, counts);
    CASK_UNROLL
    for (int field = 0; field < smaller(fields, Chunk::rows - first_row); ++field) {
      int rank = total + static_cast<int>(scanned.before >> (field * field_bits) & field_mask);
      CASK_UNROLL
      for (int i = 0; i < Chunk::width; ++i) {
        visit(first_row + field, i, rank);
        if (marks(first_row + field, i)) ++rank;
      }
      total += static_cast<int>(scanned.total >> (field * field_bits) & field_mask);
    }
  }
  return total;
}

/// A warp's shared memory in which any lane can mark any place. It must be cleared before its first use.
template <class Chunk>
class MarkBoard {
 public:
  CASK_DEVICE void clear() {
    CASK_UNROLL
    for (int row = 0; row < Chunk::rows; ++row) cells_[row][lane_index()] = Cell{};
    __syncwarp(all_lanes);
  }

  CASK_DEVICE void mark(int place) { reinterpret_cast<unsigned char*>(cells_)[place] = 1; }

  /// Returns this lane's marks, and leaves the board clear.
  CASK_DEVICE Marks<Chunk> take() {
    __syncwarp(all_lanes);
    Marks<Chunk> marks;
    CASK_UNROLL
    for (int row = 0; row < Chunk::rows; ++row) {
      const Cell cell = cells_[row][lane_index()];
      CASK_UNROLL
      for (int part = 0; part < Cell::parts; ++part) marks.set(row, part * 4, bits_of(cell.bytes[part]));
    }
    clear();
    return marks;
  }

 private:
  struct alignas(Chunk::width) Cell {
    using Part = std::conditional_t<Chunk::width >= 4, unsigned,
                                    std::conditional_t<Chunk::width == 2, unsigned short, unsigned char>>;
    static constexpr int parts = Chunk::width / sizeof(Part);
    Part bytes[parts];
  };

  /// Four bytes of 0 or 1 as four bits.
  CASK_DEVICE static unsigned bits_of(unsigned bytes) { return bytes * 0x10204080U >> 28; }

  Cell cells_[Chunk::rows][warp_size];
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
