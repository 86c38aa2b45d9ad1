// The look-back of a radix pass. For each tile and digit value there is a word: a count, below a tag that steps once
// for the tile's own count and once more for its prefix. So one pass's words need no clearing for the next. Each thread
// stands for the digit value that is its index.
#pragma once

#include <cask/detail/kernels/sort/votes.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct DigitStates {
  Word* words;  // zero before the first pass

  /// `turn` counts the passes that the tile has had.
  CASK_DEVICE void publish(Index tile, int turn, bool is_prefix, Index count) const {
    store_relaxed(word_of(tile), static_cast<Word>(2 * turn + (is_prefix ? 2 : 1)) << tag_shift | count);
  }

  /// The total of the tiles from `first`, which publishes only its prefix, to the one before `tile`.
  template <int AtOnce>
  [[nodiscard]] CASK_DEVICE Index sum_before(Index tile, Index first, int turn) const {
    Word* const own = word_of(tile);
    const int reach = static_cast<int>(smaller<Index>(tile - first, 1 << 20));
    Word sum = 0;
    for (int back = 1;;) {
      Word states[AtOnce];
      CASK_UNROLL
      for (int i = 0; i < AtOnce; ++i) states[i] = load_relaxed(own - smaller(back + i, reach) * digit_values);
      CASK_UNROLL
      for (const Word state : states) {
        const int steps = static_cast<int>(state >> tag_shift) - 2 * turn;
        if (steps <= 0) {
          back_off();
          break;
        }
        sum += state % (Word{1} << tag_shift);
        if (steps == 2) return static_cast<Index>(sum);
        ++back;
      }
    }
  }

 private:
  static constexpr int tag_shift = 56;

  [[nodiscard]] CASK_DEVICE Word* word_of(Index tile) const { return words + tile * digit_values + thread_index(); }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
