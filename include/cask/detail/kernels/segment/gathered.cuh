// Ranges reach the engines as if they lay side by side: a first pass sums their lengths into offsets, and an iterator
// finds each item's real place.
#pragma once

#include <cask/detail/kernels/segment/bounds.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Spans>
struct LengthOf {
  Spans spans;

  CASK_DEVICE Index operator()(Index k) const { return larger<Index>(spans(k).end - spans(k).begin, 0); }
};

template <class Items, class Begins>
class GatheredCursor;

template <class Items, class Begins>
struct Gathered : Scattered {
  Items items;
  Begins begins;
  const Index* offsets;
  Extent count;

  [[nodiscard]] CASK_DEVICE GatheredCursor<Items, Begins> from(Index segment) const { return {*this, segment}; }
};

/// One thread's way through a Gathered. It remembers its segment, so most items cost a comparison and an addition.
template <class Items, class Begins>
class GatheredCursor {
 public:
  CASK_DEVICE GatheredCursor(const Gathered<Items, Begins>& whole, Index segment) : whole_(whole), next_(segment) {}

  CASK_DEVICE item_t<Items> operator[](Index i) const { return detail::read(whole_.items, place_of(i)); }
  CASK_DEVICE auto operator+(Index i) const { return whole_.items + place_of(i); }

 private:
  [[nodiscard]] CASK_DEVICE Index place_of(Index i) const {
    if (i >= end_) {
      const auto ends_before = [&](Index k) { return whole_.offsets[k + 1] <= i; };
      const Index last = larger<Index>(read_count(whole_.count) - 1, 0);
      const Index segment = detail::first_failing_near(smaller(next_, last), last, ends_before);
      next_ = segment + 1;
      end_ = whole_.offsets[next_];
      shift_ = detail::convert<Index>(detail::read(whole_.begins, segment)) - whole_.offsets[segment];
    }
    return i + shift_;
  }

  const Gathered<Items, Begins>& whole_;
  mutable Index next_, end_ = 0, shift_ = 0;
};

template <class Items, class Begins>
struct ItemOf<Gathered<Items, Begins>> : ItemOf<Items> {};
template <class Items, class Begins>
struct ItemOf<GatheredCursor<Items, Begins>> : ItemOf<Items> {};

}  // namespace CASK_BUILD
}  // namespace cask::detail
