// Draws from rows so short that a few lanes can sort one. Each setting then cuts off the end of the sort.
#pragma once

#include <cask/detail/kernels/select_k/draw_rule.cuh>
#include <cask/detail/kernels/sort/network.cuh>
#include <cask/detail/kernels/sort/short/batches.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Logit, class Order, class Spans, class Seeds, class OutIndices>
struct ShortDrawKernel {
  using Entry = typename Order::Entry;
  using Rule = DrawRule<Logit>;
  using Real = typename Rule::Real;
  using Batches = SegmentBatches<Spans>;
  using Shared = None;
  static constexpr int threads = Batches::threads, blocks_per_multiprocessor = 4;
  static constexpr int n = longest_short_draw<Logit> / warp_size;

  Order order;  // descending
  const typename Order::Key* keys;
  Seeds seeds;
  SamplingSettings settings;
  OutIndices out_indices;
  Batches batches;

  CASK_DEVICE void operator()(Shared&) const {
    batches.template in_groups<n>(
        [&](const Piece& row, int shift) CASK_INLINE {
          const Span span{row.begin, row.begin + row.length};
          const int index = draw(Rule::of(keys, span, settings, seeds, row.length > 0 ? row.segment : 0), shift);
          if (row.length > 0 && member_in(shift) == 0) detail::write(out_indices, row.segment, Index{index});
        },
        [&](Index row) { detail::write(out_indices, row, Index{-1}); });
  }

 private:
  CASK_DEVICE static int member_in(int shift) { return lane_index() & ((1 << shift) - 1); }

  [[nodiscard]] CASK_DEVICE Real logit_of(const Entry& entry) const {
    return Strands<Logit>::logit_of(order.plain_key(entry.code()));
  }

  /// Over a row's lanes.
  CASK_DEVICE static Scanned<Word> add_up(Word own, int shift) {
    Scanned<Word> sums{0, own};
    for (int distance = 1; distance < 1 << shift; distance *= 2) {
      const Word other = detail::shuffle_xor(sums.total, distance);
      if ((lane_index() & distance) != 0) sums.before += other;
      sums.total += other;
    }
    return sums;
  }

  /// The whole warp calls this, with 2^shift lanes for each row. The first of them gets the result, which does not
  /// depend on their number, since masses are integers.
  [[nodiscard]] CASK_DEVICE int draw(const Rule& rule, int shift) const {
    const int length = static_cast<int>(rule.strands.length), member = member_in(shift);
    Array<Entry, n> own;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      const int position = member + (i << shift);
      own[i] = position < length ? order.entry(rule.strands.keys[position], position) : Order::last_entry();
    }
    sort_in_lanes(own, 1 << shift);

    const Real greatest = detail::shuffle_from(logit_of(own[0]), lane_index() - member);
    const int in_top_k = (rule.top_k > 0 ? static_cast<int>(rule.top_k) : length) - member * n;
    float weights[n];
    Word mass = 0;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      const float weight = rule.strands.weight_of(logit_of(own[i]), greatest);
      weights[i] = i < in_top_k && weight <= 1 ? weight : 0;  // NaN where the greatest is not finite
      mass += Rule::mass_of(weights[i]);
    }
    const Scanned<Word> masses = add_up(mass, shift);

    const Real least = rule.least_allowed(greatest);
    const double wanted = rule.top_p >= 0 && rule.top_p < 1 ? rule.top_p * static_cast<double>(masses.total) : 0x1p63;
    const Word nucleus = larger<Word>(static_cast<Word>(ceil(wanted)), 1);
    Word kept = 0;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      if (masses.before + kept < nucleus && is_at_most(least, logit_of(own[i]))) kept += Rule::mass_of(weights[i]);
    }

    // For the items after the one that has the target, what is left of that has wrapped round.
    Word left = static_cast<Word>(__uint128_t{rule.bits_for(0)} * add_up(kept, shift).total >> 64) - masses.before;
    Word drawn = 0;
    CASK_UNROLL
    for (int i = 0; i < n; ++i) {
      if (left < Rule::mass_of(weights[i])) drawn = own[i].position;
      left -= Rule::mass_of(weights[i]);
    }
    drawn = add_up(drawn, shift).total;
    if (rule.top_k < 0 || !(greatest > -highest_number<Real>)) return -1;
    return static_cast<int>(greatest == highest_number<Real> ? own[0].position : smaller<Word>(drawn, length - 1));
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
