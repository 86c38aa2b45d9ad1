// Ranges reach the engines as if they lay side by side: a first pass sums their lengths into offsets, and an iterator
// finds each item's real place.
#pragma once

#include <cask/detail/segment/bounds.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Spans>
struct LengthOf {
  Spans spans;

  CASK_DEVICE Index operator()(Index k) const { return larger<Index>(spans(k).end - spans(k).begin, 0); }
};

template <class Items, class Begins>
struct Gathered {
  Items items;
  Begins begins;
  const Index* offsets;
  Extent count;
};

/// The part of a Gathered that one chunk needs. It searches only the few segments that the chunk touches.
template <class Items, class Begins>
struct GatheredPart {
  const Gathered<Items, Begins>& whole;
  Span segments;

  CASK_DEVICE item_t<Items> operator[](Index i) const { return read(whole.items, place_of(i)); }
  CASK_DEVICE auto operator+(Index i) const { return whole.items + place_of(i); }

 private:
  [[nodiscard]] CASK_DEVICE Index place_of(Index i) const {
    const Index k = first_failing(segments.begin + 1, segments.end, [&](Index j) { return whole.offsets[j] <= i; }) - 1;
    return static_cast<Index>(read(whole.begins, k)) + (i - whole.offsets[k]);
  }
};

template <class Items, class Begins>
struct ItemOf<Gathered<Items, Begins>> : ItemOf<Items> {};
template <class Items, class Begins>
struct ItemOf<GatheredPart<Items, Begins>> : ItemOf<Items> {};

template <class Items, class Begins>
CASK_DEVICE GatheredPart<Items, Begins> narrowed(const Gathered<Items, Begins>& whole, Span span) {
  const Span starting = OffsetBounds<const Index*>{whole.offsets}.starting_in(read_count(whole.count), span);
  return {whole, {larger<Index>(starting.begin - 1, 0), starting.end}};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
