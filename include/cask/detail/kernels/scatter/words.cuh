// Where a tally's words are kept: the device's, a block's, and one for each thread.
#pragma once

#include <cask/detail/kernels/scatter/tallies.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The planes that the items reach, in a form that starts at zero and only rises.
struct Reach {
  unsigned from_last, end;
};

/// In device memory, as [plane][output].
template <class Tally>
struct Tallies {
  using Counter = typename Tally::Counter;

  Tally tally;
  Counter* words;
  Index outputs;
  const Reach* reach = nullptr;  // unless it is null, only those planes are kept
  int room = tally.planes;       // for planes. If more are reached, nothing is done

  [[nodiscard]] CASK_HOST_DEVICE Index size() const { return tally.planes * outputs; }
  [[nodiscard]] CASK_DEVICE Planes planes() const {
    if (!Tally::has_planes || reach == nullptr) return {0, tally.planes};
    return {tally.planes - static_cast<int>(reach->from_last), static_cast<int>(reach->end)};
  }
  [[nodiscard]] CASK_DEVICE bool has_room() const { return planes().count() <= room; }

  CASK_DEVICE void take(Index slot, Counter word) const {
    if constexpr (Tally::adds) {
      atomicAdd(words + slot, word);
    } else {
      atomicMax(words + slot, word);
    }
  }

  /// `word(i)` gives an output's word in the ith of the planes that are kept.
  template <class WordOf>
  CASK_DEVICE auto result_of(WordOf word) const {
    const Planes all = planes();
    Planes used{tally.planes, 0};
    if constexpr (Tally::has_planes) {
      CASK_UNROLL_BY(4)
      for (int plane = all.first; plane < all.end; ++plane)
        used = word(plane - all.first) != 0 ? used.with(plane) : used;
    }
    return tally.result([&](int plane) { return word(plane - all.first); }, used);
  }
  CASK_DEVICE auto result(Index output) const {
    return result_of([&](int i) { return words[i * outputs + output]; });
  }
};

template <class Tally, class Out>
struct WriteTally {
  Tallies<Tally> tallies;
  Out out;

  CASK_DEVICE auto load(Index output) const { return tallies.result(output); }
  template <class Result>
  CASK_DEVICE void store(Index output, const Result& result) const {
    detail::write(out, output, result);
  }
  CASK_DEVICE void operator()(Index output) const { store(output, load(output)); }
};

/// In shared memory. Only additions of 32 bits are native there, so wider sums are kept as two arrays of halves.
template <class Tally>
struct BlockWords {
  using Counter = typename Tally::Counter;
  static constexpr bool are_halved = Tally::adds && sizeof(Counter) == 8;

  unsigned* low;
  int line_count;

  [[nodiscard]] CASK_DEVICE unsigned* end() const { return low + line_count * (sizeof(Counter) / 4); }

  CASK_DEVICE void take(unsigned line, Counter word) const {
    if constexpr (are_halved) {
      const auto high = static_cast<unsigned>((word + atomicAdd(low + line, static_cast<unsigned>(word))) >> 32);
      if (high != 0) atomicAdd(low + line_count + line, high);
    } else if constexpr (Tally::adds) {
      atomicAdd(low + line, word);
    } else {
      Counter* const most = reinterpret_cast<Counter*>(low) + line;
      if (word > *static_cast<volatile Counter*>(most)) atomicMax(most, word);
    }
  }

  CASK_DEVICE Counter operator[](int line) const {
    if constexpr (are_halved) {
      return Word{low[line_count + line]} << 32 | low[line];
    } else {
      return reinterpret_cast<const Counter*>(low)[line];
    }
  }
};

constexpr unsigned no_slot = 1U << 31;

/// Lanes that meet at one word take turns, so a slot that many of them have is kept in registers. `spill(slot, word)`
/// takes all others, and leaves out no_slot.
template <class Tally, class Spill>
class Favourite {
  using Counter = typename Tally::Counter;

 public:
  CASK_DEVICE explicit Favourite(Spill spill) : spill_(spill) {}

  /// The whole warp calls this, now and then.
  CASK_DEVICE void review(unsigned slot) {
    if (__popc(ballot(slot == slot_ && slot != no_slot)) >= 4) return;
    flush();
    slot_ = detail::shuffle_from(slot, 0);
  }

  CASK_DEVICE void take(unsigned slot, Counter word) {
    if (slot == slot_) {
      kept_ = Tally::adds ? kept_ + word : larger(kept_, word);
    } else {
      spill_(slot, word);
    }
  }

  CASK_DEVICE void flush() {
    if (kept_ != 0) spill_(slot_, kept_);
    kept_ = 0;
  }

 private:
  Spill spill_;
  unsigned slot_ = no_slot;
  Counter kept_ = 0;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
