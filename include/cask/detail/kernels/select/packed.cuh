// The items that a warp keeps of its chunk, closed up so that they can be written in whole cache lines.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T, class Chunk, bool Wanted = true>
class Packed {
  static constexpr bool is_large = Chunk::items == warp_size;  // too large to gain, or to fit
  static constexpr bool in_registers = is_large || !Wanted;    // from where the compiler drops what nobody reads

 public:
  using Shared = std::conditional_t<in_registers, None, Array<T, Chunk::items>>;

  CASK_DEVICE explicit Packed(Shared& shared) : shared_(shared) {}

  CASK_DEVICE void put(int slot, const T& item) {
    if constexpr (in_registers) {
      own_.set(0, item);
      own_slot_ = slot;
    } else {
      shared_.set(slot, item);
    }
  }

  /// Call before the tile is published. A later tile may then overwrite the input, and a load whose item is only
  /// waiting in registers may still be on its way.
  CASK_DEVICE static void finish_reading() {
    if constexpr (is_large) __threadfence();
  }

  /// Writes the item of each rank below `count` to `out[first + rank]`. It is in that slot or, `FromTop`, that far from
  /// the last. A barrier must have passed since the puts.
  template <bool FromTop = false, class Out>
  CASK_DEVICE void write_to(const Out& out, Index first, int count) const {
    if constexpr (in_registers) {
      const int rank = FromTop ? Chunk::items - 1 - own_slot_ : own_slot_;
      if (own_slot_ >= 0 && rank < count) detail::write(out, first + rank, T(own_[0]));
    } else {
      const auto write_rank = [&](int rank) {
        detail::write(out, first + rank, T(shared_[FromTop ? Chunk::items - 1 - rank : rank]));
      };
      // The first round stops at a multiple of 32 outputs, so that the others fill whole lines.
      int rank = lane_index() - static_cast<int>(first & (warp_size - 1));
      if (rank >= 0 && rank < count) write_rank(rank);
      for (rank += warp_size; rank < count; rank += warp_size) write_rank(rank);
    }
  }

 private:
  Shared& shared_;
  Array<T, 1> own_;
  int own_slot_ = -1;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
