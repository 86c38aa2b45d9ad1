// Groups a block's items by a digit of up to 10 bits. Each warp counts in 16-bit counters of its own, two to a word.
//
// That is stable if lanes which meet at a counter are served in order, as they are on today's GPUs. CUDA does not
// promise it, so both users check the result, and if it is wrong ask again `by_votes`.
#pragma once

#include <cask/detail/kernels/sort/bucket/deal.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Deal>
class DigitSlots {
  static constexpr int warps = Deal::threads / warp_size;

 public:
  static constexpr int most_bits = 10, most_words = 1 << most_bits >> 1;
  static constexpr int words_each = most_words / Deal::threads, digits_each = 2 * words_each;

  struct alignas(16) Counters {
    unsigned words[warps][most_words];
  };

  /// The first slots of a thread's digits, which start at `digits_each` times its index, and of the digit after them.
  struct Starts {
    unsigned slots[digits_each + 1];
  };

  /// Replaces each digit, all of them below `limit`, by its item's slot. Each warp then still reads its own counters.
  CASK_DEVICE static Starts find(const Deal& deal, unsigned (&digits)[Deal::rows], int limit, bool by_votes,
                                 Counters& counters, unsigned* warp_totals) {
    unsigned* const own = counters.words[warp_index()];
    const int words = divide_up(limit, 8) * 4;
    const unsigned zeros[4] = {};
    __syncwarp(all_lanes);
    CASK_NO_UNROLL
    for (int i = 4 * lane_index(); i < words; i += 4 * warp_size) store_words<16, Reuse::likely>(own + i, zeros);
    __syncwarp(all_lanes);

    // Lanes that meet at a counter take turns, so where most neighbours agree they go together.
    if (by_votes || __popc(ballot(digits[0] == detail::shuffle_up(digits[0], 1))) >= 22) {
      deal.each_row([&](int row) CASK_INLINE { digits[row] |= count_together(own, digits[row], by_votes) << 16; });
    } else {
      deal.each_row([&](int row) CASK_INLINE { digits[row] |= add(own, digits[row], 1) << 16; });
    }
    __syncthreads();
    const Starts starts = start_counters(counters, words, warp_totals);
    __syncthreads();
    const auto* const first_slots = reinterpret_cast<const unsigned short*>(own);
    deal.each_row([&](int row) CASK_INLINE { digits[row] = first_slots[digits[row] & 0xffffU] + (digits[row] >> 16); });
    return starts;
  }

 private:
  /// The counter's former value is in the low half of the result.
  CASK_DEVICE static unsigned add(unsigned* own, unsigned digit, unsigned amount) {
    const unsigned shift = digit % 2 * 16;
    return atomicAdd(own + digit / 2, amount << shift) >> shift;
  }

  /// The last of each run of equal digits counts for all of it; `by_votes`, the last lane with that digit at all.
  CASK_DEVICE static unsigned count_together(unsigned* own, unsigned digit, bool by_votes) {
    const int lane = lane_index();
    const unsigned heads = ballot(digit != detail::shuffle_up(digit, 1)) | 1U;
    int earlier = __clz(static_cast<int>(heads << (warp_size - 1 - lane)));
    int last = lane + lowest_bit((heads >> 1 | 1U << 31) >> lane);
    if (by_votes) {
      unsigned peers = all_lanes;
      CASK_NO_UNROLL
      for (int bit = 0; bit < most_bits; ++bit) peers &= ballot((digit >> bit & 1U) != 0) ^ ((digit >> bit & 1U) - 1);
      earlier = __popc(peers & lanes_below(lane));
      last = log2_of(peers);
    }
    return detail::shuffle_from(lane == last ? add(own, digit, earlier + 1) : 0, last) + earlier;
  }

  /// Turns each count into the first slot of its items. Both halves of a word are summed at once.
  CASK_DEVICE static Starts start_counters(Counters& counters, int words, unsigned* warp_totals) {
    struct alignas(4 * words_each) Own {
      unsigned words[words_each];
    };
    const auto of_warp = [&](int warp) -> Own& { return reinterpret_cast<Own*>(counters.words[warp])[thread_index()]; };
    const auto add_to = [](Own& sum, const Own& more) {
      CASK_UNROLL
      for (int i = 0; i < words_each; ++i) sum.words[i] += more.words[i];
    };
    const bool has_digits = thread_index() * words_each < words;
    Own sum{};
    if (has_digits) {
      CASK_UNROLL
      for (int warp = 0; warp < warps; ++warp) add_to(sum, of_warp(warp));
    }
    Starts starts{};
    CASK_UNROLL
    for (int i = 0; i < digits_each; ++i)
      starts.slots[i + 1] = starts.slots[i] + (sum.words[i / 2] >> (i % 2 * 16) & 0xffffU);
    const Scanned<unsigned> lanes = detail::warp_scan(Addition<unsigned>{}, starts.slots[digits_each]);
    const unsigned before =
        detail::scan_warp_totals<warps>(Addition<unsigned>{}, lanes.total, warp_totals).before + lanes.before;
    CASK_UNROLL
    for (unsigned& slot : starts.slots) slot += before;
    if (has_digits) {
      CASK_UNROLL
      for (int i = 0; i < words_each; ++i) sum.words[i] = starts.slots[2 * i] | starts.slots[2 * i + 1] << 16;
      CASK_UNROLL
      for (int warp = 0; warp < warps; ++warp) {
        const Own counts = of_warp(warp);
        of_warp(warp) = sum;
        add_to(sum, counts);
      }
    }
    return starts;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
