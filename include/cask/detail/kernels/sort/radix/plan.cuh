// What the kernels of the radix sort share. It sorts long pieces, any number at once: one kernel counts every digit of
// every piece, and one moves the items by each digit that varies, from the lowest up.
#pragma once

#include <cask/detail/kernels/sort/columns.cuh>
#include <cask/detail/kernels/sort/radix/states.cuh>
#include <cask/detail/simt/shifts.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Key>
struct PieceCounts {
  static constexpr int digits = sizeof(Key);

  Word ones, zeros;  // the bits that are 1 in some code, and those that are 0 in some
  Word descents;     // not 0 if the keys are out of order
  Word counts[digits][digit_values];

  /// A bit for each digit that differs between two keys.
  [[nodiscard]] CASK_DEVICE unsigned varying_digits() const {
    const Word bits = ones & zeros;
    unsigned varying = 0;
    CASK_UNROLL
    for (int i = 0; i < digits; ++i) varying |= (bits >> (i * digit_bits)) % digit_values != 0 ? 1U << i : 0;
    return varying;
  }
};

/// Like the counts, zero at the start.
struct RadixProgress {
  alignas(128) Word tickets;
  alignas(128) Word finished_tiles;
  alignas(128) Word listed[3];  // for the lists of a segmented sort
};

template <class Key>
struct RadixPlan : TiledPieces {
  RadixProgress* progress;
  PieceCounts<Key>* counts;
  DigitStates states;  // the count clears them

  /// The words of the progress, and of the counts that follow it.
  static Index zeros_for(const Pieces& pieces) {
    return (sizeof(RadixProgress) + pieces.most() * sizeof(PieceCounts<Key>)) / sizeof(Word);
  }
  [[nodiscard]] Word* zeros() const { return reinterpret_cast<Word*>(progress); }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
