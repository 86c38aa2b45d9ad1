// Folds of rows along one fixed tree: neighbours in pairs, then neighbouring pairs, and so on, counted from the first
// row. A scan adds the tree's whole branches before each row, the largest first. So the bits of a result do not depend
// on how many lanes share the rows, nor on the size of the pieces into which they are cut, if that is a power of two.
#pragma once

#include <cask/detail/simt/chunk.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Neighbouring lanes that take some columns of the same rows. In a band of rows, each place of the team has four
/// neighbours. The teams of a warp have one shape, and go in step.
struct Team {
  int column_bits, row_bits;

  [[nodiscard]] CASK_HOST_DEVICE int bits() const { return column_bits + row_bits; }
  [[nodiscard]] CASK_HOST_DEVICE int band_rows() const { return 4 << row_bits; }
  [[nodiscard]] CASK_DEVICE int column() const { return lane_index() & ((1 << column_bits) - 1); }
  [[nodiscard]] CASK_DEVICE int place() const { return lane_index() >> column_bits & last_place(); }
  [[nodiscard]] CASK_DEVICE int last_place() const { return (1 << row_bits) - 1; }
  [[nodiscard]] CASK_DEVICE bool is_last() const { return place() == last_place(); }
  [[nodiscard]] CASK_DEVICE int row(int band, int i = 0) const { return band * band_rows() + 4 * place() + i; }

  /// The lane that has this one's columns at another place.
  [[nodiscard]] CASK_DEVICE int lane_at(int other) const { return lane_index() ^ (other ^ place()) << column_bits; }
};

/// `Inner` on each of the columns that a lane has.
template <class Inner, int Columns>
struct Columnwise {
  using Value = Array<typename Inner::Value, Columns>;
  static constexpr int bands = sizeof(Value) <= 8 ? 4 : sizeof(Value) <= 32 ? 2 : 1;  // in a step

  const Inner& inner;

  template <class Make>
  CASK_DEVICE static Value of(Make make) {
    Value value;
    CASK_UNROLL
    for (int c = 0; c < Columns; ++c) value.set(c, make(c));
    return value;
  }
  CASK_DEVICE static Value identity() {
    return of([](int) { return Inner::identity(); });
  }
  CASK_DEVICE static Value from_lane(const Value& value, int lane) {
    return of([&](int c) { return detail::shuffle_from(value[c], lane); });
  }
  CASK_DEVICE Value operator()(const Value& earlier, const Value& later) const {
    return of([&](int c) { return inner(earlier[c], later[c]); });
  }
};

template <int Count, class Monoid, class Value>
CASK_DEVICE Value total_of([[maybe_unused]] const Monoid& monoid, const Value* values) {
  if constexpr (Count == 1) {
    return *values;
  } else {
    return monoid(detail::total_of<Count / 2>(monoid, values), detail::total_of<Count / 2>(monoid, values + Count / 2));
  }
}

/// `before`, and then the first `count` of four.
template <class Monoid, class Value>
CASK_DEVICE Value through(const Monoid& monoid, Value before, const Value* four, int count) {
  if (count >= 2) before = monoid(before, monoid(four[0], four[1]));
  return count % 2 == 0 ? before : monoid(before, four[count - 1]);
}

/// One step's rows, and the branches over them.
template <class Monoid>
class TreeStep {
  using Value = typename Monoid::Value;
  static constexpr int bands = Monoid::bands;

 public:
  using Rows = Array<Value, 4 * bands>;

  /// `read(rows)` sets this lane's rows, and those past the last to the identity.
  template <class Read>
  CASK_DEVICE TreeStep(const Monoid& monoid, const Team& team, Read read) : monoid_(monoid), team_(team) {
    read(own_);
    CASK_UNROLL
    for (int band = 0; band < bands; ++band) ending_.set(band, detail::total_of<4>(monoid_, &own_[4 * band]));
    CASK_NO_UNROLL
    for (int span = 1; span <= team.last_place(); span *= 2) {
      CASK_UNROLL
      for (int band = 0; band < bands; ++band) {
        const Value earlier = Monoid::from_lane(ending_[band], team.lane_at(team.place() ^ span));
        if ((~team.place() & (2 * span - 1)) == 0) ending_[band] = monoid(earlier, ending_[band]);
      }
    }
  }

  /// Only the last place has it.
  [[nodiscard]] CASK_DEVICE Value total() const { return detail::total_of<bands>(monoid_, &ending_[0]); }

  /// The largest branch that ends with this lane's row `i` of a band. Not for the step's last row.
  [[nodiscard]] CASK_DEVICE Value branch(int band, int i) const {
    if (i < 3) return i == 1 ? detail::total_of<2>(monoid_, &own_[4 * band]) : own_[4 * band + i];
    return band == 1 && team_.is_last() ? detail::total_of<smaller(bands, 2)>(monoid_, &ending_[0]) : ending_[band];
  }

  /// Calls `write(band, before, rows)` with this lane's four rows of each band, and the total before them. Returns the
  /// step's total to all places.
  template <class Write>
  CASK_DEVICE Value scan(const Value& before_step, Write write) const {
    Array<Value, bands> totals, before_place;
    CASK_UNROLL
    for (int band = 0; band < bands; ++band) {
      totals.set(band, Monoid::from_lane(ending_[band], team_.lane_at(team_.last_place())));
      before_place.set(band, detail::through(monoid_, before_step, &totals[0], band));
    }
    CASK_NO_UNROLL
    for (int span = (team_.last_place() + 1) / 2; span > 0; span /= 2) {
      CASK_UNROLL
      for (int band = 0; band < bands; ++band) {
        const Value earlier = Monoid::from_lane(ending_[band], team_.lane_at((team_.place() & -2 * span) + span - 1));
        if ((team_.place() & span) != 0) before_place[band] = monoid_(before_place[band], earlier);
      }
    }
    CASK_UNROLL
    for (int band = 0; band < bands; ++band) write(band, before_place[band], &own_[4 * band]);
    return detail::total_of<bands>(monoid_, &totals[0]);
  }

 private:
  const Monoid& monoid_;
  Team team_;
  Rows own_;
  Array<Value, bands> ending_;  // the largest branch within each band that ends with this place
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

/// Some neighbouring rows. A count below 0 tells how far before `first` they have ended.
struct RowRange {
  Index first;
  int count;

  [[nodiscard]] CASK_DEVICE RowRange after(int rows) const { return {first + rows, count - rows}; }
};

/// Each team's last place gets the total of its `rows`. `read(rest, own)` is as for TreeStep.
template <class Monoid, class Read>
CASK_DEVICE typename Monoid::Value fold_rows(const Monoid& monoid, const Team& team, RowRange rows, Read read) {
  const int step_rows = Monoid::bands * team.band_rows();
  Branches<Monoid> branches;
  CASK_NO_UNROLL
  for (unsigned step = 0;; ++step) {
    auto total = TreeStep<Monoid>(monoid, team, [&](auto& own) { read(rows, own); }).total();
    rows = rows.after(step_rows);
    if (ballot(rows.count > 0) == 0) {
      CASK_NO_UNROLL
      for (; step != 0; step &= step - 1) total = monoid(branches.totals[lowest_bit(step)], total);
      return total;
    }
    branches.add(monoid, step, total);
  }
}

/// Calls `write(rest, band, before, own)` for each band, where `start` comes before the first row.
template <class Monoid, class Read, class Write>
CASK_DEVICE void scan_rows(const Monoid& monoid, const Team& team, RowRange rows, const typename Monoid::Value& start,
                           Read read, Write write) {
  using Value = typename Monoid::Value;
  const int step_rows = Monoid::bands * team.band_rows();
  Branches<Monoid> branches;
  CASK_NO_UNROLL
  for (unsigned step = 0;; ++step) {
    const TreeStep<Monoid> tree(monoid, team, [&](auto& own) { read(rows, own); });
    Value before_step = start;
    CASK_NO_UNROLL
    for (unsigned left = step; left != 0; left ^= 1U << log2_of(left))
      before_step = monoid(before_step, branches.totals[log2_of(left)]);
    const Value total = tree.scan(
        before_step, [&](int band, const Value& before, const Value* own) { write(rows, band, before, own); });
    rows = rows.after(step_rows);
    if (ballot(rows.count > 0) == 0) return;
    branches.add(monoid, step, total);
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
