// How lanes read a segment. It may start and end anywhere, so it has a body of units, each of which is one aligned
// vector, and at either edge a few single items. The parts never depend on a pointer's alignment.
#pragma once

#include <cask/detail/simt/chunk.cuh>
#include <cask/detail/tuning/reduce.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr int longest_parted = 1 << 30;

/// The parts of a segment of up to `longest_parted` items.
template <int Width>
struct Parts {
  Index body;  // its first item
  int front, units, back;

  CASK_DEVICE Parts(Index begin, int length) : front(smaller(static_cast<int>(-begin & (Width - 1)), length)) {
    body = begin + front;
    units = static_cast<int>(static_cast<unsigned>(length - front) / Width);
    back = (length - front) & (Width - 1);
  }

  [[nodiscard]] CASK_DEVICE Index body_end() const { return body + units * Width; }
};

/// Calls `visit(item, index)` for each item of an edge, once all are read.
template <int Width, class In, class Visit>
CASK_DEVICE void visit_edge([[maybe_unused]] const In& in, [[maybe_unused]] Index first, [[maybe_unused]] int count,
                            [[maybe_unused]] Visit visit) {
  if constexpr (Width > 1) {
    Array<item_t<In>, Width - 1> items;
    CASK_UNROLL
    for (int i = 0; i < Width - 1; ++i) items.set(i, i < count ? (in + first)[i] : blank<item_t<In>>());
    CASK_UNROLL
    for (int i = 0; i < Width - 1; ++i) {
      if (i < count) visit(items[i], first + i);
    }
  }
}

/// What a lane holds in one round: up to `Count` units, `step` units apart, of the `left` from item `first` on.
template <class In, int Count>
class Units {
  using Item = item_t<In>;
  static constexpr int item_bytes = sizeof(Item);

 public:
  static constexpr int width = unit_width<In>;

  CASK_DEVICE Units(const In& in, Index first, int step, int left) : first_(first), step_(step), left_(left) {
    if constexpr (has_vectors<In>) {
      if (reinterpret_cast<std::uintptr_t>(in) % 16 == 0) {
        load_vectors(in + first);
        return;
      }
    }
    CASK_UNROLL
    for (int unit = 0; unit < Count; ++unit) {
      if (!holds(unit)) continue;
      Array<Item, width> own;
      CASK_UNROLL
      for (int i = 0; i < width; ++i) own.set(i, detail::read(in, index_of(unit) + i));
      ::memcpy(words_[unit], own.items, width * item_bytes);
    }
  }

  [[nodiscard]] CASK_DEVICE bool holds(int unit) const { return unit * step_ < left_; }
  [[nodiscard]] CASK_DEVICE Index index_of(int unit) const { return first_ + unit * step_ * width; }

  CASK_DEVICE Item operator()(int unit, int i) const {
    if constexpr (item_bytes <= 2) {
      const unsigned bits = words_[unit][i * item_bytes / 4] >> (i * item_bytes % 4 * 8);
      return detail::from_bytes<Item>(&bits);
    } else {
      return detail::from_bytes<Item>(reinterpret_cast<const char*>(words_[unit]) + i * item_bytes);
    }
  }

  /// Writes a result for each item of a unit, at that item's index.
  template <class Out, class Result>
  CASK_DEVICE void store(int unit, const Out& out, const Array<Result, width>& results) const {
    if constexpr (std::is_pointer_v<Out> && sizeof results % 16 == 0) {
      if (reinterpret_cast<std::uintptr_t>(out) % 16 == 0) {
        unsigned words[sizeof results / 4];
        ::memcpy(words, results.items, sizeof results);
        CASK_UNROLL
        for (int byte = 0; byte < static_cast<int>(sizeof results); byte += 16)
          store_words<16, Reuse::likely>(reinterpret_cast<char*>(out + index_of(unit)) + byte, words + byte / 4);
        return;
      }
    }
    CASK_UNROLL
    for (int i = 0; i < width; ++i) detail::write(out, index_of(unit) + i, results[i]);
  }

 private:
  static constexpr int unit_words = (width * item_bytes + 3) / 4;

  CASK_DEVICE void load_vectors(const Item* first) {
    CASK_UNROLL
    for (int unit = 0; unit < Count; ++unit) {
      CASK_UNROLL
      for (int word = 0; word < unit_words; word += 4) {
        if (holds(unit))
          load_words<16, Reuse::likely>(reinterpret_cast<const char*>(first + unit * step_ * width) + 4 * word,
                                        &words_[unit][word]);
      }
    }
  }

  Index first_;
  int step_, left_;
  unsigned words_[Count][unit_words] = {};
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
