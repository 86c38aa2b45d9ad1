// What the kernels of the radix sort share. It sorts long pieces, any number at once: one kernel counts every digit of
// every piece, and one moves the items by each digit that varies, from the lowest up. A single piece of evenly spread
// 32-bit integers takes a shortcut: it is moved by its top digits alone, and then finished in shared memory.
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
  struct Passes {
    alignas(128) Word tickets;
    alignas(128) Word finished_tiles;
  };

  Passes first_passes, second_passes;  // the second run only if the shortcut fails
  unsigned counting_blocks;
  unsigned top_digits;  // a bit for each digit of the shortcut; 0 if it is not taken
  unsigned bucket_too_long, finish_gave_up;
  Word batches, second_batches;
  Word listed[3];  // for the lists of a segmented sort
};

template <class Key>
struct RadixPlan : TiledPieces {
  RadixProgress* progress;
  PieceCounts<Key>* counts;
  DigitStates states;  // the count clears them
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
