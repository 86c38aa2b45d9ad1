// How entries find their bin or bucket: by a sorted sample, or by interpolation.
#pragma once

#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Bits that look random, also for neighbouring numbers.
CASK_DEVICE unsigned scrambled(unsigned number) {
  unsigned bits = number * 0x9e3779b9U;
  bits = (bits ^ bits >> 16) * 0x7feb352dU;
  return (bits ^ bits >> 15) * 0x846ca68bU;
}

/// Sample `i` of `count`, a power of two up to `n`: some place in the i-th stretch of `n` items.
CASK_DEVICE unsigned sample_position(int i, int count, int n, unsigned seed) {
  const int shift = log2_of(count);
  const auto first = static_cast<unsigned>(Index{i} * n >> shift),
             next = static_cast<unsigned>(Index{i + 1} * n >> shift);
  return first + __umulhi(scrambled(i + seed), next - first);
}

/// How many of `count` entries are less than `entry`. Each group of `lanes`, a power of two, shares one and the work.
template <class Order, class Entry>
CASK_DEVICE int rank_among(const Order& order, const Entry& entry, const Entry* entries, int count, int lanes) {
  int rank = 0;
  CASK_UNROLL_BY(4)
  for (int other = lane_index() & (lanes - 1); other < count; other += lanes)
    rank += order.less(entries[other], entry) ? 1 : 0;
  for (int distance = 1; distance < lanes; distance *= 2) rank += detail::shuffle_xor(rank, distance);
  return rank;
}

/// Splitters 1 to gaps - 1, for a power of two of gaps. They lie level by level, as a heap, which spreads a search's
/// reads over the banks of shared memory.
template <class Entry, int MostGaps>
struct Splitters {
  Array<Entry, MostGaps> nodes;

  CASK_DEVICE Entry& at(int rank, int gaps) { return nodes[(gaps + rank) >> (lowest_bit(rank) + 1)]; }

  /// One step of a search, which starts at node 1 and ends at `gaps` plus the gap.
  template <class Order>
  [[nodiscard]] CASK_DEVICE unsigned descend(const Order& order, const Entry& entry, unsigned node) const {
    return 2 * node + (order.less(entry, nodes[static_cast<int>(node)]) ? 0 : 1);
  }

  template <class Order>
  [[nodiscard]] CASK_DEVICE unsigned gap_of(const Order& order, const Entry& entry, int gaps) const {
    unsigned node = 1;
    CASK_NO_UNROLL
    while (node < static_cast<unsigned>(gaps)) node = descend(order, entry, node);
    return node - gaps;
  }
};

/// The least and the greatest code, each with the least or the greatest position of all.
template <class Entry>
struct Range {
  Entry least, greatest;
};

/// `offset` over `span` + 1, a little short, so that it stays below 1. Like all the rounding here, it is monotonic.
template <class Unsigned>
CASK_DEVICE float fraction(Unsigned offset, Unsigned span) {
  return static_cast<float>(offset) * divide_roughly(0.99F, static_cast<float>(span) + 1);
}

/// Even bins over a range. The position counts as the code's fraction, so that equal keys spread too.
template <class Entry>
class Ruler {
 public:
  CASK_DEVICE Ruler(const Range<Entry>& range, int bins)
      : least_(range.least),
        per_position_(fraction(1U, range.greatest.position - range.least.position)),
        per_code_(divide_roughly(static_cast<float>(bins - 1),
                                 static_cast<float>(range.greatest.code() - range.least.code()) + 1)) {}

  CASK_DEVICE unsigned operator()(const Entry& entry) const {
    const float part = static_cast<float>(entry.position - least_.position) * per_position_;
    return static_cast<unsigned>((static_cast<float>(entry.code() - least_.code()) + part) * per_code_);
  }

 private:
  Entry least_;
  float per_position_, per_code_;
};

/// A gap's share of the bins comes in thirds: for copies of its lower key, by position; for the keys within, by code;
/// and for copies of its upper key.
template <class Entry, int MostGaps>
CASK_DEVICE unsigned bin_in_gap(const Entry& entry, Splitters<Entry, MostGaps>& splitters, int gap, int gaps,
                                const Range<Entry>& range, int bins) {
  Entry low = range.least, high = range.greatest;
  if (gap > 0) low = splitters.at(gap, gaps);
  if (gap + 1 < gaps) high = splitters.at(gap + 1, gaps);
  const bool is_low = entry.code() == low.code(), is_high = entry.code() == high.code();
  const unsigned first = is_low ? low.position : range.least.position,
                 last = is_high ? high.position : range.greatest.position;
  const float thirds = is_low || is_high ? (is_low ? 0.0F : 2.0F) + fraction(entry.position - first, last - first)
                                         : 1 + fraction(entry.code() - low.code(), high.code() - low.code());
  const int share = bins >> log2_of(gaps);
  return gap * share + static_cast<unsigned>(thirds * (static_cast<float>(share) / 3));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
