// Rows with a stride reach the engines as plain Rows, through an iterator that steps over the gaps.
#pragma once

#include <cask/detail/base/segments.hpp>
#include <cask/detail/simt/items.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Divides by multiplying with a rounded-up reciprocal, since a GPU takes a subroutine for a 64-bit division. The
/// reciprocal has 63 bits more than the divisor, so the quotient is exact for every index.
class Divisor {
 public:
  CASK_HOST_DEVICE explicit Divisor(Index divisor) {
    const auto positive = static_cast<Word>(larger<Index>(divisor, 1));
    while (Word{1} << bits_ < positive) ++bits_;
    reciprocal_ = static_cast<Word>(((__uint128_t{1} << (63 + bits_)) + positive - 1) / positive);
  }

  [[nodiscard]] CASK_HOST_DEVICE Index quotient_of(Index index) const {
    const auto high = static_cast<Word>(__uint128_t{reciprocal_} * (static_cast<Word>(index) << 1) >> 64);
    return static_cast<Index>(high >> bits_);
  }

 private:
  Word reciprocal_ = 0;
  int bits_ = 0;
};

template <class Items>
struct Spaced : IteratorOf<item_t<Items>> {
  Items items;
  Divisor length;
  Index gap;

  CASK_DEVICE item_t<Items> operator[](Index i) const { return detail::read(items, i + length.quotient_of(i) * gap); }
};

/// `in` with its items numbered as if its rows lay side by side. Any other segments leave it as it is.
CASK_EITHER_SIDE
template <class In, class Description>
CASK_HOST_DEVICE auto without_gaps(const In& in, [[maybe_unused]] const Description& rows) {
  if constexpr (is_strided<Description>) {
    return Spaced<In>{{}, in, Divisor(rows.length), rows.stride - rows.length};
  } else {
    return in;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
