// Radix select across ranks: finds the codes at some places of the whole array's sort, a digit in each round. The ranks
// add up their histograms of the digit, so all take the same decisions.
#pragma once

#include <cask/detail/nccl/ranks.cuh>
#include <cask/detail/simt/block.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

struct Target {
  Word code;           // the digits that are known, and zeros
  Index wanted;        // the place among the items that have those digits; -1 for none
  Index below, equal;  // this rank's items with smaller digits, and with those
};

/// One round's digit, and the targets before it. Those that agree so far share the histogram of the first of them.
struct Digit {
  const Target* targets;  // null in the first round
  int histograms, shift, bits;

  [[nodiscard]] CASK_HOST_DEVICE Index bins() const { return Index{histograms} << bits; }

  /// `histograms` if no target agrees with `code` so far.
  [[nodiscard]] CASK_DEVICE int histogram_of(Word code) const {
    int found = 0;
    while (targets != nullptr && found < histograms && (targets[found].code ^ code) >> shift >> bits != 0) ++found;
    return found;
  }
};

/// A block for each target. `Wanted` gives a target's place from the array's length.
template <class Wanted>
struct NarrowKernel {
  static constexpr int threads = 256, blocks_per_multiprocessor = 1;
  using Shared = Array<Index, 2 * threads / warp_size>;

  Digit digit;
  const Word *own_counts, *all_counts;
  Wanted wanted;
  Target* narrowed;
  Index* length;

  CASK_DEVICE void operator()(Shared& shared) const {
    const int index = static_cast<int>(blockIdx.x), bins = 1 << digit.bits, each = divide_up(bins, threads);
    Target target = digit.targets == nullptr ? Target{} : digit.targets[index];
    const Index start = Index{digit.histogram_of(target.code)} << digit.bits;
    const int begin = smaller(thread_index() * each, bins), end = smaller(begin + each, bins);
    Index own = 0, all = 0;
    for (int bin = begin; bin < end; ++bin) {
      own += static_cast<Index>(own_counts[start + bin]);
      all += static_cast<Index>(all_counts[start + bin]);
    }
    target.below += detail::block_scan<threads / warp_size>(Addition<Index>{}, own, shared.items).before;
    const auto scanned =
        detail::block_scan<threads / warp_size>(Addition<Index>{}, all, shared.items + threads / warp_size);
    if (digit.targets == nullptr) {
      target.wanted = wanted(scanned.total, index);
      if (index == 0 && thread_index() == 0) *length = scanned.total;
    }
    if (target.wanted < 0 || target.wanted >= scanned.total) {
      if (thread_index() == 0) narrowed[index] = {0, -1, 0, 0};
      return;
    }
    target.wanted -= scanned.before;
    for (int bin = begin; bin < end && target.wanted >= 0; ++bin) {
      const auto here = static_cast<Index>(own_counts[start + bin]);
      if (target.wanted < static_cast<Index>(all_counts[start + bin]))
        narrowed[index] = {target.code | Word(bin) << digit.shift, target.wanted, target.below, here};
      target.wanted -= static_cast<Index>(all_counts[start + bin]);
      target.below += here;
    }
  }
};

struct Selected {
  const Target* targets;
  const Index* length;  // of the whole array
};

/// `count(digit, counts)` enqueues this rank's histograms.
template <class Wanted, class CountDigit>
Selected radix_select(RankSteps& steps, int key_bits, int digit_bits, int targets, const Wanted& wanted,
                      CountDigit count) {
  auto* const length = steps.take<Index>(1);
  const Target* known = nullptr;
  for (int rest = key_bits; rest > 0; rest -= digit_bits) {
    const Digit digit{known, rest == key_bits ? 1 : targets, larger(rest - digit_bits, 0), smaller(rest, digit_bits)};
    Word *const own = steps.take<Word>(digit.bins()), *const all = steps.take<Word>(digit.bins());
    auto* const narrowed = steps.take<Target>(targets);
    count(digit, own);
    steps.add_up(own, all, digit.bins());
    steps.launch(NarrowKernel<Wanted>{digit, own, all, wanted, narrowed, length}, targets);
    known = narrowed;
  }
  return {known, length};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
