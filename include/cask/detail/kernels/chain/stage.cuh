// A warp's chunk in shared memory. It comes and goes in whole cache lines, and in between each lane works on a stretch
// of neighbours. So a chunk takes one scan across its lanes, and next to no registers while it waits for the look-back.
#pragma once

#include <cask/detail/simt/marks.cuh>
#include <cask/detail/tuning/chain.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

CASK_DEVICE int bits_set(unsigned bits) { return __popc(bits); }
CASK_DEVICE int bits_set(Word bits) {
  return __popc(static_cast<unsigned>(bits)) + __popc(static_cast<unsigned>(bits >> 32));
}

/// One lane's places: `cells` times `Chunk::width` of them. A short chunk has short stretches, and so is done sooner.
/// The number of cells is odd, which keeps the lanes in different banks.
template <class Chunk>
struct LaneStretch {
  static_assert(Chunk::rows % 2 == 1);
  using Bits = std::conditional_t<Chunk::rows * Chunk::width <= 32, unsigned, Word>;  // one for each place

  int cells;
  int first;       // its first place in the chunk
  int begin, end;  // those of its own that hold items; they may lie outside it

  CASK_DEVICE explicit LaneStretch(const Chunk& chunk)
      : cells(Chunk::rows == 1 ? 1 : static_cast<int>(divide_up<unsigned>(chunk.end, Chunk::row_items) | 1U)),
        first(lane_index() * cells * Chunk::width),
        begin(chunk.begin - first),
        end(chunk.end - first) {}

  [[nodiscard]] CASK_DEVICE int places() const { return cells * Chunk::width; }
  [[nodiscard]] CASK_DEVICE bool has_items() const { return larger(begin, 0) < smaller(end, places()); }

  /// Calls `visit(index)` for its cells.
  template <class Visit>
  CASK_DEVICE void each_cell(Visit visit) const {
    CASK_NO_UNROLL
    for (int index = 0; index < cells; ++index) visit(index);
  }

  /// Its marks, from those that the lanes have in rows.
  [[nodiscard]] CASK_DEVICE Bits share_of(const Marks<Chunk>& marks) const {
    Bits in_rows = 0, own = 0;
    CASK_UNROLL
    for (int row = 0; row < Chunk::rows; ++row) in_rows |= Bits{marks.in_row(row)} << (row * Chunk::width);
    CASK_UNROLL
    for (int i = 0; i < Chunk::rows; ++i) {
      const unsigned cell = lane_index() * cells + i;
      const Bits bits = detail::shuffle_from(in_rows, static_cast<int>(cell % warp_size));
      if (i < cells)
        own |= (bits >> (cell / warp_size * Chunk::width) & ((1U << Chunk::width) - 1)) << (i * Chunk::width);
    }
    return own;
  }
};

/// The widest access, of up to 16 bytes, that suits things of this size laid end to end.
constexpr int alignment_of_size(std::size_t bytes) {
  return static_cast<int>(smaller<std::size_t>(bytes & (0 - bytes), 16));
}

/// Each cell holds `Chunk::width` items of any type of up to `ItemBytes`.
template <class Chunk, std::size_t ItemBytes, bool InRegisters = Chunk::items == warp_size>
class ChunkStage {
  static constexpr int width = Chunk::width;
  static constexpr int cell_bytes = cell_bytes_for(width, ItemBytes);
  static constexpr int access_bytes = alignment_of_size(cell_bytes);

  template <class T>
  static constexpr int vector_bytes = smaller(access_bytes, alignment_of_size(width * sizeof(T)));
  template <class Items>
  static constexpr bool may_vectorize =
      std::is_pointer_v<Items> && !std::is_volatile_v<std::remove_pointer_t<Items>> && vector_bytes<item_t<Items>> >= 4;
  template <class T>
  using Vector =
      std::conditional_t<vector_bytes<T> == 16, Sixteen, std::conditional_t<vector_bytes<T> == 8, Word, unsigned>>;

 public:
  template <class T>
  using Cell = Fragment<T, typename Chunk::Row>;

  struct alignas(16) Shared {
    unsigned char bytes[Chunk::rows * warp_size * cell_bytes];
  };

  CASK_DEVICE ChunkStage(Shared& shared, const LaneStretch<Chunk>& stretch)
      : bytes_(shared.bytes), cells_(stretch.cells) {}

  /// Places without an item get zero bits. Call await() before cell().
  template <class T, class In>
  CASK_DEVICE void start_loading(const In& in, const Chunk& chunk) {
    if (chunk.end - chunk.begin != cells_ * Chunk::row_items) clear();
    if constexpr (may_vectorize<In>) {
      if (reinterpret_cast<std::uintptr_t>(in) % vector_bytes<T> == 0) {
        return each_vector<T>(
            reinterpret_cast<const Vector<T>*>(in + chunk.origin), chunk,
            [](const Vector<T>* in_array, Vector<T>* in_stage) { detail::copy_to_shared(in_stage, in_array); },
            [&](int place) { put(place, detail::read(in, chunk.origin + place)); });
      }
    }
    if constexpr (may_vectorize<In> && copies_directly<T>) {
      CASK_UNROLL_BY(4)
      for (int place = chunk.begin + lane_index(); place < chunk.end; place += warp_size)
        detail::copy_to_shared(reinterpret_cast<T*>(address_of<T>(place)), in + chunk.origin + place);
    } else {
      load_singly<T>(in, chunk);
    }
  }

  CASK_DEVICE static void await() {
    await_copies();
    __syncwarp(all_lanes);
  }

  /// One of this lane's stretch.
  template <class T>
  [[nodiscard]] CASK_DEVICE Cell<T> cell(int index) const {
    Cell<T> items;
    items.template load_from<larger(vector_bytes<T>, 4)>(own_cell(index));
    return items;
  }

  template <class T>
  CASK_DEVICE void set_cell(int index, const Array<T, width>& items) {
    Cell<T> packed;
    packed.set_row(0, items);
    packed.template store_to<larger(vector_bytes<T>, 4)>(own_cell(index));
  }

  template <class T, class Out>
  CASK_DEVICE void store(const Out& out, const Chunk& chunk) const {
    __syncwarp(all_lanes);
    const auto store_one = [&](int place) { detail::write(out, chunk.origin + place, get<T>(place)); };
    if constexpr (may_vectorize<Out>) {
      if (reinterpret_cast<std::uintptr_t>(out) % vector_bytes<T> == 0) {
        const auto store_vector = [](Vector<T>* in_array, const Vector<T>* in_stage) {
          unsigned words[vector_bytes<T> / 4];
          detail::load_words<vector_bytes<T>, Reuse::likely>(in_stage, words);
          detail::store_words<vector_bytes<T>, Reuse::none>(in_array, words);
        };
        return each_vector<T>(reinterpret_cast<Vector<T>*>(out + chunk.origin), chunk, store_vector, store_one);
      }
    }
    CASK_UNROLL_BY(sizeof(T) > 16 ? 1 : 4)
    for (int place = chunk.begin + lane_index(); place < chunk.end; place += warp_size) store_one(place);
  }

  /// Single items. Other lanes see them after a barrier.
  template <class T>
  CASK_DEVICE void put(int place, const T& item) {
    *reinterpret_cast<Bits<T>*>(address_of<T>(place)) = detail::from_bytes<Bits<T>>(&item);
  }
  template <class T>
  [[nodiscard]] CASK_DEVICE T get(int place) const {
    const Bits<T> bits = *reinterpret_cast<const Bits<T>*>(address_of<T>(place));
    return detail::from_bytes<T>(&bits);
  }

 private:
  template <class T>
  struct alignas(smaller(access_bytes, alignment_of_size(sizeof(T)))) Bits {
    using Part = std::conditional_t<sizeof(T) % 4 == 0, unsigned,
                                    std::conditional_t<sizeof(T) % 2 == 0, unsigned short, unsigned char>>;
    static constexpr std::size_t part_bytes = sizeof(Part);
    Part parts[sizeof(T) / part_bytes];
  };

  [[nodiscard]] CASK_DEVICE unsigned char* own_cell(int index) const {
    return bytes_ + (lane_index() * cells_ + index) * cell_bytes;
  }

  /// Of that one among things of `Bytes`, of which each cell has `Each`.
  template <int Bytes, int Each>
  [[nodiscard]] CASK_DEVICE unsigned char* address(int index) const {
    if constexpr (Bytes * Each == cell_bytes) {
      return bytes_ + index * Bytes;
    } else {
      return bytes_ + (static_cast<unsigned>(index) / Each * cell_bytes + static_cast<unsigned>(index) % Each * Bytes);
    }
  }
  template <class T>
  [[nodiscard]] CASK_DEVICE unsigned char* address_of(int place) const {
    return address<sizeof(T), width>(place);
  }

  CASK_DEVICE void clear() {
    const unsigned zeros[4] = {};
    CASK_NO_UNROLL
    for (int byte = 16 * lane_index(); byte < cells_ * warp_size * cell_bytes; byte += 16 * warp_size)
      detail::store_words<16, Reuse::likely>(bytes_ + byte, zeros);
    __syncwarp(all_lanes);
  }

  /// Calls `whole(in_array, in_stage)` for the vectors of the cells that are full, and `single(place)` for the other
  /// items.
  template <class T, class InArray, class Whole, class Single>
  CASK_DEVICE void each_vector(InArray* in_array, const Chunk& chunk, Whole whole, Single single) const {
    constexpr int each = width * sizeof(T) / vector_bytes<T>;
    const int begin = smaller((chunk.begin + width - 1) & -width, chunk.end), end = larger(chunk.end & -width, begin);
    const int first = static_cast<int>(static_cast<unsigned>(begin) / width * each) + lane_index();
    const int left = static_cast<int>(static_cast<unsigned>(end - begin) / width * each) - lane_index();
    const auto visit = [&](int step) {
      whole(in_array + first + step, reinterpret_cast<Vector<T>*>(address<vector_bytes<T>, each>(first + step)));
    };
    if (chunk.full()) {
      CASK_UNROLL_BY(12)
      for (int step = 0; step < Chunk::rows * each * warp_size; step += warp_size) visit(step);
      return;
    }
    CASK_NO_UNROLL
    for (int step = 0; step < left; step += warp_size) visit(step);
    if (width > 1 && end - begin != chunk.end - chunk.begin) {
      const bool is_front = lane_index() < 16;
      const int place = (is_front ? chunk.begin : end - 16) + lane_index();
      if (place < (is_front ? begin : chunk.end)) single(place);
    }
  }

  /// Behind a branch each read would wait for the one before, so they go in batches for as long as there are enough.
  template <class T, class In>
  CASK_DEVICE void load_singly(const In& in, const Chunk& chunk) {
    constexpr int all = Chunk::rows * width, batch = divide_up(all, divide_up(all, std::is_pointer_v<In> ? 16 : 24));
    int place = chunk.begin + lane_index();
    if (sizeof(T) <= 16) place = load_batches<T, batch>(in, chunk, place);
    if (sizeof(T) <= 4) place = load_batches<T, 4>(in, chunk, place);
    load_batches<T, 1>(in, chunk, place);
  }

  template <class T, int Batch, class In>
  CASK_DEVICE int load_batches(const In& in, const Chunk& chunk, int place) {
    CASK_NO_UNROLL
    for (; place + (Batch - 1) * warp_size < chunk.end; place += Batch * warp_size) {
      const Index first = chunk.origin + place;
      Array<T, Batch> items;
      CASK_UNROLL
      for (int i = 0; i < Batch; ++i) items.set(i, detail::read(in, first + i * warp_size));
      CASK_UNROLL
      for (int i = 0; i < Batch; ++i) put(place + i * warp_size, items[i]);
    }
    return place;
  }

  unsigned char* bytes_;
  int cells_;
};

/// With one item for each lane there is nothing to rearrange, and such items may be too large for shared memory.
template <class Chunk, std::size_t ItemBytes>
class ChunkStage<Chunk, ItemBytes, true> {
 public:
  using Shared = None;

  CASK_DEVICE ChunkStage(Shared&, const LaneStretch<Chunk>&) {}

  template <class T, class In>
  CASK_DEVICE void start_loading(const In& in, const Chunk& chunk) {
    Fragment<T, Chunk> item;
    item.template load<Reuse::none>(in, chunk);
    item.template store_to<4>(words_);
  }
  CASK_DEVICE static void await() {}

  template <class T>
  [[nodiscard]] CASK_DEVICE Fragment<T, Chunk> cell(int) const {
    Fragment<T, Chunk> item;
    item.template load_from<4>(words_);
    return item;
  }
  template <class T>
  CASK_DEVICE void set_cell(int, const Array<T, 1>& item) {
    ::memcpy(words_, item.items, sizeof(T));
  }
  template <class T, class Out>
  CASK_DEVICE void store(const Out& out, const Chunk& chunk) const {
    cell<T>(0).template store_row<Reuse::none>(0, out, chunk);
  }

  /// Only at this lane's own place.
  template <class T>
  CASK_DEVICE void put(int, const T& item) {
    ::memcpy(words_, &item, sizeof(T));
  }
  template <class T>
  [[nodiscard]] CASK_DEVICE T get(int) const {
    return detail::from_bytes<T>(words_);
  }

 private:
  unsigned words_[(ItemBytes + 3) / 4] = {};
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
