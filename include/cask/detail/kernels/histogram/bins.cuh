// Which bin an item falls in.
#pragma once

#include <cask/detail/simt/search.cuh>
#include <cmath>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr std::uint64_t no_bin = ~std::uint64_t{0};

// Each kind has a `cost`: finding a bin takes about as long as reading that many bytes.

struct OwnBin {
  static constexpr std::size_t cost = 2;
  template <class Integer>
  CASK_DEVICE std::uint64_t operator()(Integer item) const {
    return static_cast<std::uint64_t>(item);  // a negative one comes out too large
  }
};

/// For bounds less than 2^32 apart. Then the bins for each integer, with 64 bits after the point and rounded up, err by
/// too little to reach the next edge.
template <class Integer>
class FixedPointBins {
  using Unsigned = std::conditional_t<sizeof(Integer) <= 4, unsigned, std::uint64_t>;
  static constexpr __int128_t lowest = lowest_number<Integer>, highest = highest_number<Integer>;

 public:
  static constexpr std::size_t cost = 4;

  static bool suits(__int128_t low, __int128_t high, Index bins) {
    return high - low <= highest_number<unsigned> && bins <= highest_number<unsigned> && low <= highest &&
           high >= lowest;
  }

  FixedPointBins(__int128_t low, __int128_t high, Index bins)
      : first_(static_cast<Unsigned>(larger(low, lowest))),
        reach_(static_cast<unsigned>(smaller(high, highest) - larger(low, lowest))),
        first_offset_(static_cast<unsigned>(larger(low, lowest) - low)),
        last_(static_cast<unsigned>(bins - 1)),
        whole_(static_cast<unsigned>(bins / (high - low))),
        fraction_(static_cast<std::uint64_t>(((bins % (high - low) << 64) + (high - low) - 1) / (high - low))) {}

  CASK_DEVICE std::uint64_t operator()(Integer item) const {
    const Unsigned distance = static_cast<Unsigned>(item) - first_;
    const std::uint64_t offset = static_cast<unsigned>(distance) + first_offset_;
    const std::uint64_t part = (fraction_ >> 32) * offset + ((fraction_ & 0xffffffffU) * offset >> 32);
    const unsigned bin = static_cast<unsigned>(offset) * whole_ + static_cast<unsigned>(part >> 32);
    return distance <= reach_ ? smaller(bin, last_) : ~0U;
  }

 private:
  Unsigned first_;  // the least item within the bounds
  unsigned reach_, first_offset_, last_, whole_;
  std::uint64_t fraction_;
};

/// Exact for all integers: a guess in floating point, put right in 128 bits.
class IntegerBins {
 public:
  static constexpr std::size_t cost = 20;
  IntegerBins(__int128_t low, __int128_t high, Index bins)
      : low_(low), width_(high - low), bins_(bins), scale_(static_cast<double>(bins) / static_cast<double>(width_)) {}

  template <class Integer>
  CASK_DEVICE std::uint64_t operator()(Integer item) const {
    const __int128_t offset = item - low_;
    if (offset < 0 || offset >= width_) return offset == width_ ? bins_ - 1 : no_bin;
    const double roughly =
        static_cast<double>(static_cast<std::uint64_t>(offset >> 1)) * 2 + static_cast<int>(offset & 1);
    const auto guess = static_cast<Index>(roughly * scale_);
    const __int128_t rest = offset * bins_ - width_ * guess;
    return guess + (rest < 0 ? -1 : rest >= width_ ? 1 : 0);
  }

 private:
  __int128_t low_, width_;
  Index bins_;
  double scale_;
};

/// As in NumPy, bin i starts at low + i * (high - low) / bins, worked out in double and then rounded to the items' type
/// `Real`. Where edges would then coincide, which NumPy refuses, only the two outer ones are rounded.
template <class Real>
class RealBins {
  using Quick = std::conditional_t<sizeof(Real) <= 4, float, double>;

 public:
  static constexpr std::size_t cost = 8;
  RealBins(double low, double high, Index bins)
      : low_(rounded_if_finite(low)),
        high_(rounded_if_finite(high)),
        bins_(bins),
        unit_(high - low > highest_finite ? 0.5
              : high - low < 0x1p-900     ? 0x1p100
                                          : 1),
        start_(low * unit_),
        step_((high * unit_ - low * unit_) / static_cast<double>(bins)),
        scale_(1 / step_),
        rounds_edges_(unit_ == 1 && step_ >= spacing_below(larger(std::abs(low), std::abs(high)))) {
    // How far, in bins, the rounding of the edges and of a quick position can come to; with room to spare.
    constexpr double least = std::numeric_limits<Quick>::min(), most = std::numeric_limits<Quick>::max();
    const double size = larger(std::abs(low), std::abs(high));
    const double doubt = (spacing_below(size) + 16 * size * std::numeric_limits<Quick>::epsilon() + 4 * least) * scale_;
    if (unit_ != 1 || bins > 1 << 28 || !(doubt < 0.25)) return;
    const int point = 29 - std::ilogb(static_cast<double>(bins));
    const double scale = std::ldexp(scale_, point);
    if (!(size < most / 4 && scale > least && scale < most)) return;
    const int margin = 1 << larger(std::ilogb(doubt) + 1 + point, 0);
    quick_start_ = static_cast<Quick>(start_);
    quick_scale_ = static_cast<Quick>(scale);
    margin_ = static_cast<Quick>(margin);
    point_ = point;
    sure_bits_ = ((1U << point) - 1) & ~(2U * margin - 1);
  }

  template <class Number>
  CASK_DEVICE std::uint64_t operator()(Number item) const {
    // Most items are so far from any edge that a quick position, in fixed point, settles their bin. One beyond an int
    // comes out too large, or in doubt.
    const auto position =
        static_cast<unsigned>(floor_to_int((detail::convert<Quick>(item) - quick_start_) * quick_scale_ + margin_));
    if (__builtin_expect((position & sure_bits_) != 0, 1)) return position >> point_;
    const auto x = detail::convert<double>(item);
    if (!(x >= low_ && x <= high_)) return no_bin;
    const auto guess = static_cast<Index>(clamped((x * unit_ - start_) * scale_, 0.0, static_cast<double>(bins_ - 1)));
    return guess + (guess > 0 && x * unit_ < edge(guess)                ? -1
                    : guess + 1 < bins_ && x * unit_ >= edge(guess + 1) ? 1
                                                                        : 0);
  }

 private:
  static constexpr double highest_finite = std::numeric_limits<double>::max();

  static double rounded(double x) { return detail::convert_on_host<double>(detail::convert_on_host<Real>(x)); }
  static double rounded_if_finite(double x) { return std::isfinite(rounded(x)) ? rounded(x) : x; }

  /// The distance between the values of `Real` just below `size`; infinite if it has none there.
  static double spacing_below(double size) {
    if (!std::isfinite(rounded(size))) return HUGE_VAL;
    constexpr int least_exponent = 2 - (1 << (8 * sizeof(Real) - fraction_bits<Real> - 2));
    return std::ldexp(1.0, larger(std::ilogb(std::nextafter(size, 0.0)), least_exponent) - fraction_bits<Real>);
  }

  [[nodiscard]] CASK_DEVICE double edge(Index bin) const {
    const double exact = start_ + rounded_product(static_cast<double>(bin), step_);
    return rounds_edges_ ? detail::convert<double>(detail::convert<Real>(exact)) : exact;
  }

  double low_, high_;
  Index bins_;
  double unit_;  // a power of two that keeps the width, and its inverse, finite
  double start_, step_, scale_;
  bool rounds_edges_;
  Quick quick_start_ = 0, quick_scale_ = 0, margin_ = 0;
  int point_ = 0;
  unsigned sure_bits_ = 0;  // of which a position has one unless it is within the margin of an edge
};

/// Between rising edges on the device, the last bin closed. Integers are compared exactly, and all else in double.
template <class Edges>
struct BinsByEdges {
  static constexpr std::size_t cost = 32;

  Edges edges;
  Index bins;

  template <class Number, class Edge = widened_t<item_t<Edges>>>
  using Common = std::conditional_t<std::is_same_v<Edge, Number>, Edge,
                                    std::conditional_t<is_integer<Edge> && is_integer<Number>, __int128_t, double>>;

  /// Every `stride`-th edge, as a search tree in breadth-first order: its top levels then lie in different banks.
  template <class Number>
  struct Table {
    static constexpr int most_nodes = 8192 / larger<std::size_t>(sizeof(Common<Number>), 4);

    Common<Number> nodes[most_nodes];  // the root is 1
    Common<Number> first, last;
    Index stride;
    int depth;
  };

  template <class Number>
  CASK_DEVICE void fill(Table<Number>& table, int threads) const {
    const int depth = bins == 1 ? 0 : log2_of(static_cast<unsigned>(smaller<Index>(bins, table.most_nodes)) - 1) + 1;
    const Index stride = ((bins - 1) >> depth) + 1;
    if (thread_index() == threads - 1) {
      table.first = edge<Number>(0);
      table.last = edge<Number>(bins);
      table.stride = stride;
      table.depth = depth;
    }
    for (int node = thread_index() + 1; node < 1 << depth; node += threads) {
      const int level = log2_of(node), rank = (2 * node + 1 - (2 << level)) << (depth - 1 - level);
      table.nodes[node] = edge<Number>(smaller(rank * stride, bins));
    }
  }

  template <class Number>
  CASK_DEVICE std::uint64_t operator()(Number item, const Table<Number>& table) const {
    const auto x = detail::convert<Common<Number>>(item);
    int node = 1;
    CASK_UNROLL_BY(4)
    for (int level = table.depth; level > 0; --level) node = 2 * node + (in_order(table.nodes[node], x) ? 1 : 0);
    if (!in_order(table.first, x) || !in_order(x, table.last)) return no_bin;
    const int leaf = node - (1 << table.depth);
    if (bins <= table.most_nodes) return smaller(leaf, static_cast<int>(bins) - 1);
    const Index low = smaller(leaf * table.stride, bins - 1);
    return search<Number>(x, low + 1, smaller(low + table.stride, bins));
  }

  template <class Number>
  CASK_DEVICE std::uint64_t operator()(Number item) const {
    const auto x = detail::convert<Common<Number>>(item);
    return in_order(x, edge<Number>(bins)) ? search<Number>(x, 0, bins) : no_bin;
  }

 private:
  template <class T>
  CASK_DEVICE static bool in_order(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      return is_at_most(a, b);
    } else {
      return a <= b;
    }
  }

  template <class Number>
  [[nodiscard]] CASK_DEVICE Common<Number> edge(Index i) const {
    return detail::convert<Common<Number>>(detail::read(edges, i));
  }

  template <class Number>
  [[nodiscard]] CASK_DEVICE std::uint64_t search(Common<Number> x, Index low, Index high) const {
    return detail::first_failing(low, high, [&](Index i) { return in_order(edge<Number>(i), x); }) - 1;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
