// Folds of rows along one fixed tree: neighbours in pairs, then neighbouring pairs, and so on, counted from the first
// row. A scan adds the tree's whole branches before each row, the largest first. So the bits of a result do not depend
// on how many lanes share the rows, nor on the size of the pieces into which they are cut, if that is a power of two.
#pragma once

#include <cask/detail/simt/monoids.cuh>
#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Neighbouring lanes that take some columns of the same rows. A step is four bands, in each of which a lane has four
/// neighbouring rows.
struct Team {
  static constexpr int own_bits = 4;

  int column_bits, row_bits;

  [[nodiscard]] CASK_DEVICE int bits() const { return column_bits + row_bits; }
  [[nodiscard]] CASK_DEVICE int first() const { return lane_index() >> bits() << bits(); }
  [[nodiscard]] CASK_DEVICE unsigned mask() const { return all_lanes >> (warp_size - (1 << bits())) << first(); }
  [[nodiscard]] CASK_DEVICE int column() const { return lane_index() & ((1 << column_bits) - 1); }
  [[nodiscard]] CASK_DEVICE int place() const { return (lane_index() - first()) >> column_bits; }
  [[nodiscard]] CASK_DEVICE int step_rows() const { return 1 << (own_bits + row_bits); }
  [[nodiscard]] CASK_DEVICE int row(int band, int i) const { return ((band << row_bits) + place()) * 4 + i; }

  /// What the first lane has. The team must agree on anything that the caller's memory may change under it.
  template <class T>
  [[nodiscard]] CASK_DEVICE T agreed(const T& own) const {
    return detail::shuffle_from(own, first(), mask());
  }
};

/// One step's rows, and the branches over them. Places past the last row hold the identity.
template <class Monoid>
class TreeStep {
  using Value = typename Monoid::Value;
  static constexpr int most_row_bits = 5;

 public:
  template <class Read>
  CASK_DEVICE TreeStep(const Monoid& monoid, const Team& team, Span rows, Read read) : monoid_(monoid), team_(team) {
    const int held = static_cast<int>(smaller<Index>(rows.end - rows.begin, team.step_rows()));
    CASK_UNROLL
    for (int i = 0; i < 16; ++i) {
      const int row = team.row(i / 4, i % 4);
      own_[i] = detail::either(row < held, read(rows.begin + smaller(row, held - 1)), Monoid::identity());
    }
    CASK_UNROLL
    for (int band = 0; band < 4; ++band) bands_[band] = total_of(&own_[4 * band]);
    CASK_UNROLL
    for (int bit = 0; bit < most_row_bits; ++bit) {
      if (bit >= team.row_bits) continue;
      const bool is_later = (team.place() >> bit & 1) != 0;
      CASK_UNROLL
      for (int band = 0; band < 4; ++band) {
        const Value own = bands_[band],
                    other = detail::shuffle_from(own, lane_index() ^ 1 << (team.column_bits + bit), team.mask());
        siblings_[4 * bit + band] = other;
        bands_[band] = monoid(detail::either(is_later, other, own), detail::either(is_later, own, other));
      }
    }
  }

  [[nodiscard]] CASK_DEVICE Value total() const { return total_of(&bands_[0]); }

  /// Calls `write(row, before, value)` for each of this lane's places, counted from the step's first.
  template <class Write>
  CASK_DEVICE void scan(const Value& before_step, Write write) const {
    CASK_UNROLL
    for (int band = 0; band < 4; ++band) {
      Value before = through(before_step, &bands_[0], band);
      CASK_UNROLL
      for (int bit = most_row_bits - 1; bit >= 0; --bit) {
        if ((team_.place() >> bit & 1) != 0) before = monoid_(before, siblings_[4 * bit + band]);
      }
      CASK_UNROLL
      for (int i = 0; i < 4; ++i) write(team_.row(band, i), through(before, &own_[4 * band], i), own_[4 * band + i]);
    }
  }

 private:
  CASK_DEVICE Value total_of(const Value* four) const {
    return monoid_(monoid_(four[0], four[1]), monoid_(four[2], four[3]));
  }

  CASK_DEVICE Value through(Value before, const Value* four, int count) const {
    if (count >= 2) before = monoid_(before, monoid_(four[0], four[1]));
    return count % 2 == 0 ? before : monoid_(before, four[count - 1]);
  }

  const Monoid& monoid_;
  Team team_;
  Array<Value, 16> own_;
  Array<Value, 4> bands_;
  Array<Value, 4 * most_row_bits> siblings_;
};

/// The totals of the whole branches before a step: one for each set bit of its number.
template <class Monoid>
struct Branches {
  using Value = typename Monoid::Value;
  static constexpr int levels = 32;

  Array<Value, levels> totals;

  CASK_DEVICE void add(const Monoid& monoid, unsigned step, Value total) {
    int level = 0;
    CASK_NO_UNROLL
    for (; level < levels - 1 && (step >> level & 1) != 0; ++level) total = monoid(totals[level], total);
    totals[level] = total;
  }
};

/// Every lane gets its column's total of `read(row)`.
template <class Monoid, class Read>
CASK_DEVICE typename Monoid::Value fold_rows(const Monoid& monoid, const Team& team, Span rows, Read read) {
  if (rows.begin >= rows.end) return Monoid::identity();
  Branches<Monoid> branches;
  CASK_NO_UNROLL
  for (unsigned step = 0;; ++step) {
    auto total = TreeStep<Monoid>(monoid, team, rows, read).total();
    rows.begin += team.step_rows();
    if (rows.begin >= rows.end) {
      for (; step != 0; step &= step - 1) total = monoid(branches.totals[lowest_bit(step)], total);
      return total;
    }
    branches.add(monoid, step, total);
  }
}

/// Calls `write(row, before, value)` for each row, where `start` comes before the first.
template <class Monoid, class Read, class Write>
CASK_DEVICE void scan_rows(const Monoid& monoid, const Team& team, Span rows, const typename Monoid::Value& start,
                           Read read, Write write) {
  using Value = typename Monoid::Value;
  Branches<Monoid> branches;
  CASK_NO_UNROLL
  for (unsigned step = 0; rows.begin < rows.end; ++step) {
    const TreeStep<Monoid> own(monoid, team, rows, read);
    Value before_step = start;
    for (unsigned left = step; left != 0; left ^= 1U << log2_of(left))
      before_step = monoid(before_step, branches.totals[log2_of(left)]);
    own.scan(before_step, [&](int row, const Value& before, const Value& value) {
      if (row < rows.end - rows.begin) write(rows.begin + row, before, value);
    });
    rows.begin += team.step_rows();
    if (rows.begin < rows.end) branches.add(monoid, step, own.total());
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
