// Groups a block's items by a digit of up to 10 bits. Each warp counts in 16-bit counters of its own:
// the first warps in the low halves of words, and the others in the high halves.
//
// That is stable if lanes which meet at a counter are served in order, as they are on today's GPUs. CUDA does not
// promise it, so its users check the result, and if it is wrong ask again `by_votes`.
#pragma once

#include <cask/detail/kernels/sort/bucket/deal.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The digit of an item that needs no slot.
constexpr unsigned left_out = 1 << 10;

template <class Deal, int Bits = 10>
class DigitSlots {
  static constexpr int warps = Deal::threads / warp_size, pairs = warps / 2;

 public:
  static constexpr int most_bits = Bits, digits_each = (1 << most_bits) / Deal::threads;

  struct alignas(16) Counters {
    unsigned words[pairs][(1 << most_bits) + 4];  // one is for those left out
  };

  /// The first slots of a thread's digits, which start at `digits_each` times its index, and of the digit after them.
  struct Starts {
    unsigned slots[digits_each + 1];
  };

  /// For digits below `limit`. A barrier must pass before this, and another before find().
  CASK_DEVICE static void clear(int limit, Counters& counters) {
    if (thread_index() * digits_each >= limit) return;
    CASK_UNROLL
    for (int pair = 0; pair < pairs; ++pair) own_words(counters, pair) = {};
  }

  /// Replaces each digit by its item's slot. The warps then still read the counters.
  CASK_DEVICE static Starts find(const Deal& deal, unsigned (&digits)[Deal::rows], int limit, bool by_votes,
                                 Counters& counters, unsigned* warp_totals) {
    const unsigned words = shared_address(counters.words[warp_index() % pairs]), half = warp_index() / pairs;
    // Lanes that meet at a counter take turns, so where most neighbours agree they go together.
    if (ballot(by_votes) != 0) {
      count_by_votes(deal, digits, words, half);
    } else if (__popc(ballot(digits[0] == detail::shuffle_up(digits[0], 1))) >= 22) {
      deal.each_row([&](int row) CASK_INLINE { digits[row] = count_run(words, half, digits[row]); });
    } else {
      deal.each_row([&](int row) CASK_INLINE { digits[row] = add(words, half, digits[row], 1); });
    }
    __syncthreads();
    const Starts starts = start_counters(counters, limit, warp_totals);
    __syncthreads();
    const unsigned own = shared_address(&in_shared<unsigned short>(words, half));
    deal.each_row([&](int row) CASK_INLINE {
      digits[row] = in_shared<unsigned short>(own, 2 * (digits[row] & 0xffffU)) + (digits[row] >> 16);
    });
    return starts;
  }

 private:
  struct alignas(4 * digits_each) Own {
    unsigned words[digits_each];
  };

  CASK_DEVICE static Own& own_words(Counters& counters, int pair) {
    return reinterpret_cast<Own*>(counters.words[pair])[thread_index()];
  }

  /// Returns the counter's former value, above the digit.
  CASK_DEVICE static unsigned add(unsigned words, unsigned half, unsigned digit, unsigned amount) {
    return join_halves(digit, atomicAdd(&in_shared<unsigned>(words, digit), amount << 16 * half), half);
  }

  /// Lane `last` counts for a group with one digit, of which `earlier` come before this lane.
  CASK_DEVICE static unsigned count_group(unsigned words, unsigned half, unsigned digit, int earlier, int last) {
    return detail::shuffle_from(lane_index() == last ? add(words, half, digit, earlier + 1) : 0, last) +
           (earlier << 16);
  }

  CASK_DEVICE static unsigned count_run(unsigned words, unsigned half, unsigned digit) {
    const int lane = lane_index();
    const unsigned heads = ballot(digit != detail::shuffle_up(digit, 1)) | 1U;
    return count_group(words, half, digit, __clz(static_cast<int>(heads << (warp_size - 1 - lane))),
                       lane + lowest_bit((heads >> 1 | 1U << 31) >> lane));
  }

  /// The rows take turns at being the first, so that this rare way needs little code.
  CASK_DEVICE static void count_by_votes(const Deal& deal, unsigned (&digits)[Deal::rows], unsigned words,
                                         unsigned half) {
    CASK_NO_UNROLL
    for (int row = 0; row < Deal::rows; ++row) {
      unsigned digit = digits[0];
      if (row < deal.batches * Deal::batch) {
        unsigned peers = all_lanes;
        CASK_NO_UNROLL
        for (int bit = 0; bit <= most_bits; ++bit)
          peers &= ballot((digit >> bit & 1U) != 0) ^ ((digit >> bit & 1U) - 1);
        digit = count_group(words, half, digit, __popc(peers & lanes_below(lane_index())), log2_of(peers));
      }
      CASK_UNROLL
      for (int i = 1; i < Deal::rows; ++i) digits[i - 1] = digits[i];
      digits[Deal::rows - 1] = digit;
    }
  }

  /// Turns each count into the first slot of its items. Both halves of a word are summed at once.
  CASK_DEVICE static Starts start_counters(Counters& counters, int limit, unsigned* warp_totals) {
    const auto add_to = [](Own& sum, const Own& more) {
      CASK_UNROLL
      for (int i = 0; i < digits_each; ++i) sum.words[i] += more.words[i];
    };
    const bool has_digits = thread_index() * digits_each < limit;
    Own sum{};
    if (has_digits) {
      CASK_UNROLL
      for (int pair = 0; pair < pairs; ++pair) add_to(sum, own_words(counters, pair));
    }
    Starts starts{};
    CASK_UNROLL
    for (int i = 0; i < digits_each; ++i) starts.slots[i + 1] = starts.slots[i] + (sum.words[i] * 0x10001U >> 16);
    const unsigned own = starts.slots[digits_each];
    const unsigned through = detail::scan_through(Addition<unsigned>{}, own, lane_index(), warp_size);
    if (lane_index() == warp_size - 1) warp_totals[warp_index()] = through;
    __syncthreads();
    const unsigned before = through - own + warp_add(lane_index() < warp_index() ? warp_totals[lane_index()] : 0);
    CASK_UNROLL
    for (unsigned& slot : starts.slots) slot += before;
    if (has_digits) {
      CASK_UNROLL
      for (int i = 0; i < digits_each; ++i) sum.words[i] = starts.slots[i] * 0x10001U + (sum.words[i] << 16);
      CASK_UNROLL
      for (int pair = 0; pair < pairs; ++pair) {
        const Own counts = own_words(counters, pair);
        own_words(counters, pair) = sum;
        add_to(sum, counts);
      }
    }
    return starts;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
