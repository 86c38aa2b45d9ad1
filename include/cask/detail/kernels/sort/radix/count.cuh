// The first kernel of the radix sort: it counts every digit of every piece in one read.
#pragma once

#include <cask/detail/kernels/sort/radix/plan.cuh>
#include <cask/detail/simt/block.cuh>
#include <cask/detail/simt/counters.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Order>
struct RadixCountKernel {
  using Key = typename Order::Key;
  using Code = typename Order::Code;
  using Counts = PieceCounts<Key>;
  static constexpr int threads = 1024, blocks_per_multiprocessor = 1;
  static constexpr int keys_at_once = 64 / larger<int>(sizeof(Key), 4);
  using Counters = SharedCounters<threads>;
  // Two digits share a word, so that there is room for more copies of it.
  static constexpr int words = divide_up(Counts::digits, 2) * digit_values;
  static constexpr int most_items = 1 << 19;  // between two additions to the totals, so that no half word overflows

  struct Bits {
    Word ones, zeros;
  };

  union Shared {
    Bits warp_bits[threads / warp_size];
    alignas(16) unsigned counters[words * warp_size];  // a launch may take room for fewer copies
  };

  Order order;
  const Key* keys;
  RadixPlan<Key> plan;
  int most_copies;
  int first_bit;  // of the lowest digit
  Shifts shifts{};

  CASK_DEVICE void operator()(Shared& shared) const {
    const auto [first, last] = shifts.share(plan.tiles());
    for (Index i = first * digit_values + thread_index(); i < last * digit_values; i += threads)
      plan.states.words[i] = 0;

    for (Index index = first; index < last;) {
      const PieceTile tile = plan.tile(index);
      const Index span = smaller(smaller<Index>(last - index, most_items / plan.tile_items) * plan.tile_items,
                                 tile.piece.length - tile.origin);
      const bool is_end = tile.origin + span == tile.piece.length;
      if (tile.items > 0)
        count(keys + tile.piece.begin + tile.origin, static_cast<int>(span), is_end, plan.counts[tile.number], shared);
      index += larger<Index>(divide_up<Index>(span, plan.tile_items), 1);
    }
  }

 private:
  struct AnyBits {
    using Value = Bits;
    static constexpr bool commutative = true;

    CASK_DEVICE Bits operator()(Bits a, Bits b) const { return {a.ones | b.ones, a.zeros | b.zeros}; }
  };

  CASK_DEVICE void count(const Key* first, int items, bool is_end, Counts& totals, Shared& shared) const {
    const Counters counters(shared.counters, words, items >= 4 * words * most_copies ? most_copies : 8);

    const auto add = [&](Code code) {
      CASK_UNROLL
      for (int digit = 0; digit < Counts::digits; ++digit) {
        counters.add(
            digit / 2 * digit_values + static_cast<int>(byte_of(Order::is_floating ? code : code >> first_bit, digit)),
            1U << (digit % 2 * 16));
      }
    };
    int next = thread_index();
    for (; next + (keys_at_once - 1) * threads < items; next += keys_at_once * threads) {
      Key own[keys_at_once];
      CASK_UNROLL
      for (int i = 0; i < keys_at_once; ++i) own[i] = first[next + i * threads];
      bool special = false;
      CASK_UNROLL
      for (const Key key : own) special |= order.is_special(key);

      if (special) {
        CASK_NO_UNROLL
        for (int i = 0; i < keys_at_once; ++i) add(order.code(first[next + i * threads]));
      } else {
        CASK_UNROLL
        for (const Key key : own) add(order.plain_code(key));
      }
    }
    for (; next < items; next += 4 * threads) {
      Key own[4];
      CASK_UNROLL
      for (int i = 0; i < 4; ++i) own[i] = first[smaller(next + i * threads, items - 1)];
      CASK_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (next + i * threads < items) add(order.code(own[i]));
      }
    }
    if (__syncthreads_count(has_descent(first, is_end ? items - 1 : items)) != 0 && thread_index() == 0)
      atomicOr(&totals.descents, Word{1});

    add_to_totals(counters, totals, shared);
  }

  /// Whether this warp finds a key, among the first `pairs`, that is greater than the next. Unless the keys are in
  /// order it soon does.
  [[nodiscard]] CASK_DEVICE bool has_descent(const Key* first, int pairs) const {
    for (int next = warp_index() * warp_size; next < pairs; next += 8 * threads) {
      bool descends = false;
      CASK_UNROLL
      for (int i = 0; i < 8; ++i) {
        const int at = smaller(next + lane_index() + i * threads, pairs - 1);
        descends |= order.code(first[at]) > order.code(first[at + 1]);
      }
      if (ballot(descends) != 0) return true;
    }
    return false;
  }

  /// Ends with a barrier.
  CASK_DEVICE void add_to_totals(const Counters& counters, Counts& totals, Shared& shared) const {
    Bits bits{0, 0};
    for (int word = thread_index(); word < words; word += threads) {
      unsigned halves[2] = {};
      counters.each_copy(word, [&](unsigned both) {
        halves[0] += both & 0xffffU;
        halves[1] += both >> 16;
      });
      CASK_UNROLL
      for (int half = 0; half < smaller(Counts::digits, 2); ++half) {
        const int digit = word / digit_values * 2 + half, value = word % digit_values;
        if (halves[half] == 0) continue;
        atomicAdd(&totals.counts[digit][value], Word{halves[half]});
        bits.ones |= static_cast<Word>(value) << (digit * digit_bits);
        bits.zeros |= static_cast<Word>(digit_values - 1 - value) << (digit * digit_bits);
      }
    }
    __syncthreads();
    bits = detail::block_reduce<threads / warp_size>(AnyBits{}, bits, shared.warp_bits);
    if (thread_index() == 0) {
      atomicOr(&totals.ones, bits.ones);
      atomicOr(&totals.zeros, bits.zeros);
    }
    __syncthreads();
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
