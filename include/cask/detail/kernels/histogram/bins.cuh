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
class FixedPointBins {
 public:
  static constexpr std::size_t cost = 4;

  static bool suits(__int128_t low, __int128_t high) { return high - low <= highest_number<unsigned>; }

  FixedPointBins(__int128_t low, __int128_t high, Index bins)
      : low_(low),
        width_(static_cast<unsigned>(high - low)),
        last_(bins - 1),
        whole_(bins / width_),
        fraction_(static_cast<std::uint64_t>(((static_cast<__uint128_t>(bins % width_) << 64) + width_ - 1) / width_)) {
  }

  template <class Integer>
  CASK_DEVICE std::uint64_t operator()(Integer item) const {
    const auto distance = static_cast<__uint128_t>(item - low_);
    if (distance >= width_) return distance == width_ ? last_ : no_bin;
    const auto offset = static_cast<unsigned>(distance);
    return offset * whole_ + static_cast<std::uint64_t>(static_cast<__uint128_t>(fraction_) * offset >> 64);
  }

 private:
  __int128_t low_;
  unsigned width_;
  std::uint64_t last_, whole_, fraction_;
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
    if (unit_ != 1 || bins > 1 << 30 || !(doubt < 0.5 && size < most / 4 && scale_ > least && scale_ < most)) return;
    quick_start_ = static_cast<Quick>(start_);
    quick_scale_ = static_cast<Quick>(scale_);
    quick_bins_ = static_cast<Quick>(bins);
    doubt_ = static_cast<Quick>(doubt);
  }

  template <class Number>
  CASK_DEVICE std::uint64_t operator()(Number item) const {
    // Most items are so far from any edge that a quick position settles their bin.
    const Quick position = (detail::convert<Quick>(item) - quick_start_) * quick_scale_;
    if (position > 0 && position < quick_bins_) {
      const auto bin = static_cast<unsigned>(position);
      const Quick inside = position - static_cast<Quick>(bin);
      if (inside > doubt_ && 1 - inside > doubt_) return bin;
    }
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
  Quick quick_start_ = 0, quick_scale_ = 0, quick_bins_ = 0, doubt_ = 0;
};

/// Between rising edges on the device, the last bin closed. Integers are compared exactly, and all else in double.
template <class Edges>
struct BinsByEdges {
  static constexpr std::size_t cost = 32;

  Edges edges;
  Index bins;

  template <class Number>
  CASK_DEVICE std::uint64_t operator()(Number item) const {
    using Edge = widened_t<item_t<Edges>>;
    using Common = std::conditional_t<std::is_same_v<Edge, Number>, Edge,
                                      std::conditional_t<is_integer<Edge> && is_integer<Number>, __int128_t, double>>;
    const auto x = detail::convert<Common>(item);
    const auto in_order = [](Common a, Common b) {
      if constexpr (std::is_floating_point_v<Common>) {
        return is_at_most(a, b);
      } else {
        return a <= b;
      }
    };
    const auto edge = [&](Index i) { return detail::convert<Common>(detail::read(edges, i)); };
    if (!in_order(x, edge(bins))) return no_bin;
    return detail::first_failing<Index>(0, bins, [&](Index i) { return in_order(edge(i), x); }) - 1;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
