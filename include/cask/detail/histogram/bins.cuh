// Which bin an item falls in.
#pragma once

#include <cask/detail/simt/intrinsics.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr std::uint64_t no_bin = ~std::uint64_t{0};

struct OwnBin {
  template <class Integer>
  CASK_DEVICE std::uint64_t operator()(Integer item) const {
    return static_cast<std::uint64_t>(item);  // a negative one comes out too large
  }
};

/// Exact for all integers: a guess in floating point, put right in 128 bits.
class IntegerBins {
 public:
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

/// Bin i starts at low + i * (high - low) / bins, as rounded in double.
class RealBins {
 public:
  RealBins(double low, double high, Index bins)
      : low_(low),
        high_(high),
        bins_(bins),
        unit_(high - low > std::numeric_limits<double>::max() ? 0.5
              : high - low < 0x1p-900                         ? 0x1p100
                                                              : 1),
        step_((high * unit_ - low * unit_) / static_cast<double>(bins)),
        scale_(1 / step_) {}

  template <class Number>
  CASK_DEVICE std::uint64_t operator()(Number item) const {
    const auto x = convert<double>(item);
    if (!(x >= low_ && x <= high_)) return no_bin;
    const Index guess = smaller(static_cast<Index>((x * unit_ - low_ * unit_) * scale_), bins_ - 1);
    return guess + (x * unit_ < edge(guess) ? -1 : guess + 1 < bins_ && x * unit_ >= edge(guess + 1) ? 1 : 0);
  }

 private:
  [[nodiscard]] CASK_DEVICE double edge(Index bin) const {
    return low_ * unit_ + rounded_product(static_cast<double>(bin), step_);
  }

  double low_, high_;
  Index bins_;
  double unit_;  // a power of two that keeps the width, and its inverse, finite
  double step_, scale_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
