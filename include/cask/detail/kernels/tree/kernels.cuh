// The tree's passes over the pieces. A fold joins the totals of a long segment's pieces as they arrive, and leaves with
// each piece the largest branch that ends there: a Fenwick tree, from which a scan then takes the total before a piece.
#pragma once

#include <cask/detail/kernels/segment/spaced.cuh>
#include <cask/detail/kernels/tree/cells.cuh>
#include <cask/detail/kernels/tree/pieces.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Fold>
constexpr bool has_output = !std::is_same_v<Fold, TotalsAlone<typename Fold::Monoid>>;

template <class Fold>
using fours_output_t = std::enable_if_t<Fours<decltype(Fold::out)>::exist>;

/// What the pieces of long segments leave for each other.
template <class Value>
struct PieceTotals {
  Value* values;
  unsigned* arrivals;
  Index slabs;

  /// Starts are doubled, so that what a segment rounds up does not reach the next one's.
  static Index slots_for(Index tiles) { return tiles == 0 ? 0 : 2 * tiles + 2; }

  template <int Columns>
  [[nodiscard]] CASK_DEVICE Array<Value, Columns> get(const TreePiece& piece, int number,
                                                      const TeamColumn<Columns>& column) const {
    return at(piece, number, column)->value;
  }
  template <int Columns>
  CASK_DEVICE void put(const TreePiece& piece, int number, const TeamColumn<Columns>& column,
                       const Array<Value, Columns>& value) const {
    if (column.exists) at(piece, number, column)->value = value;
  }

  /// Whether this warp is the last of `expected` to come to the counter of a later piece.
  [[nodiscard]] CASK_DEVICE bool is_last(const TreePiece& piece, int number, Index slab, int expected) const {
    __syncwarp(all_lanes);
    const bool last = lane_index() == 0 && arrive(arrivals + (piece.first_tile + number) * slabs + slab, expected);
    __syncwarp(all_lanes);
    return ballot(last) != 0;
  }

 private:
  template <int Columns>
  struct alignas(Columns * alignof(Value)) Slot {
    Array<Value, Columns> value;
  };

  template <int Columns>
  [[nodiscard]] CASK_DEVICE Slot<Columns>* at(const TreePiece& piece, int number,
                                              const TeamColumn<Columns>& column) const {
    return reinterpret_cast<Slot<Columns>*>(values + column.at(2 * piece.first_tile + number));
  }
};

template <class In, class Fold, int Columns>
struct FoldPiece {
  using Monoid = Columnwise<typename Fold::Monoid, Columns>;
  using Value = typename Monoid::Value;
  using Shared = None;
  static constexpr int columns = Columns, blocks_per_multiprocessor = sizeof(typename Fold::Value) > 4        ? 2
                                                                      : Columns == 1 && Cells<In>::are_direct ? 4
                                                                                                              : 3;
  static constexpr bool takes_short = has_output<Fold>, scans = false;

  In in;
  Fold fold;
  PieceTotals<typename Fold::Value> totals;

  CASK_DEVICE void operator()(None&, const Team& team, const TreePiece& piece,
                              const TeamColumn<Columns>& column) const {
    if (!takes_short && piece.of <= 1) return;
    Value total = detail::fold_rows(Monoid{fold.monoid}, team, piece.own, [&](RowRange rows, auto& own) {
      detail::read_step<Columns, has_output<Fold> ? Reuse::none : Reuse::likely>(in, fold, team, rows, column.index,
                                                                                 own);
    });
    if (piece.of > 1 && !join(team, piece, column, total)) return;
    if constexpr (has_output<Fold>) {
      if (column.exists && team.is_last()) finish(column.at(piece.segment), total, piece.all);
    }
  }

 private:
  /// Pieces meet in groups of one step, and so do the groups. The last to arrive goes on with the total.
  CASK_DEVICE bool join(const Team& team, const TreePiece& piece, const TeamColumn<Columns>& column,
                        Value& total) const {
    const int group = Monoid::bands * team.band_rows();
    CASK_NO_UNROLL
    for (int bits = 0; 1 << bits < piece.of; bits += log2_of(group)) {
      const int own = piece.number >> bits, first = own & -group;
      const int members = smaller(((piece.of - 1) >> bits) + 1 - first, group);
      if (members == 1) continue;
      const auto end_of = [&](int member) { return smaller((first + member + 1) << bits, piece.of) - 1; };
      if (team.is_last()) totals.put(piece, end_of(own - first), column, total);
      if (!totals.is_last(piece, (first + 1) << bits, column.slab, members)) return false;
      const Monoid monoid{fold.monoid};
      const TreeStep<Monoid> step(monoid, team, [&](auto& rows) {
        CASK_UNROLL
        for (int i = 0; i < 4 * Monoid::bands; ++i) {
          rows.set(i, Monoid::identity());
          if (team.row(i / 4, i % 4) < members && column.exists)
            rows.set(i, totals.get(piece, end_of(team.row(i / 4, i % 4)), column));
        }
      });
      total = step.total();
      if constexpr (!has_output<Fold>) {
        CASK_UNROLL
        for (int i = 1; i < 4 * Monoid::bands; i += 2) {
          const int member = team.row(i / 4, i % 4);
          if (member < members - 1) totals.put(piece, end_of(member), column, step.branch(i / 4, i % 4));
        }
      }
    }
    return true;
  }

  CASK_DEVICE void finish(Index slot, const Value& total, Span rows) const {
    if constexpr (Columns == 4 && compiles<fours_output_t, Fold>) {
      using Out = decltype(fold.out);
      Array<item_t<Out>, 4> four;
      Fold into_four = fold;
      into_four.out = Fours<Out>::over(four);
      CASK_UNROLL
      for (int c = 0; c < 4; ++c) into_four.finish(c, total[c], rows);
      Fours<Out>::store(fold.out, slot, four);
    } else {
      CASK_UNROLL
      for (int c = 0; c < Columns; ++c) fold.finish(slot + c, total[c], rows);
    }
  }
};

template <class In, class Inner, class Out, class Init, int Columns>
struct ScanPiece {
  using Monoid = Columnwise<Inner, Columns>;
  using Value = typename Monoid::Value;
  using Item = typename Inner::Item;
  using Shared = std::conditional_t<Columns == 1, BandWriter<Item>, None>;
  static constexpr int columns = Columns, blocks_per_multiprocessor = sizeof(typename Inner::Value) > 4 ? 2
                                                                      : Columns == 1                    ? 3
                                                                                                        : 2;
  // The rows that the fold has read last are still in the cache.
  static constexpr bool takes_short = true, scans = true;

  In in;
  TotalsAlone<Inner> fold;
  PieceTotals<typename Inner::Value> totals;
  Out out;
  Init init;
  bool inclusive;

  CASK_DEVICE void operator()([[maybe_unused]] Shared& writer, const Team& team, const TreePiece& piece,
                              const TeamColumn<Columns>& column) const {
    detail::scan_rows(
        Monoid{fold.monoid}, team, piece.own, before(piece, column),
        [&](RowRange rows, auto& own) {
          detail::read_step<Columns, Reuse::none>(in, fold, team, rows, column.index, own);
        },
        [&](RowRange rows, int band, const Value& start, const Value* own) {
          rows = rows.after(team.row(band));
          write(writer, column.at(rows.first), column.width, column.exists ? rows.count : 0, start, own);
        });
  }

  /// The whole warp calls this. Writes up to `count` of a lane's four rows, which `start` comes before.
  CASK_DEVICE void write([[maybe_unused]] Shared& writer, Index at, Index width, int count, const Value& start,
                         const Value* own) const {
    const auto first = Inner::lift(detail::read_init<Item>(init));
    const auto result = [&](int i, int c) {
      const auto earlier = detail::through(Monoid{fold.monoid}, start, own, i)[c];
      return Inner::lower(
          fold.monoid(detail::either(inclusive, earlier, first), detail::either(inclusive, own[i][c], earlier)));
    };
    if constexpr (Columns == 1) {
      if (ballot(count > 0) == 0) return;
      Array<Item, 4> items;
      CASK_UNROLL
      for (int i = 0; i < 4; ++i) items.set(i, result(i, 0));
      writer.write(out, at, width, clamped(count, 0, 4), items);
    } else {
      CASK_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (i < count) detail::write_cells<Columns>(out, at + i * width, [&](int c) { return result(i, c); });
      }
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE Value before(const TreePiece& piece, const TeamColumn<Columns>& column) const {
    Value total = Monoid::identity();
    CASK_NO_UNROLL
    for (unsigned left = piece.number; left != 0;) {
      Array<Value, 4> branches;  // that are waited for together
      CASK_UNROLL
      for (int i = 0; i < 4; ++i) {
        branches.set(i, Monoid::identity());
        if (left == 0) continue;
        left ^= 1U << log2_of(left);
        branches.set(i, totals.get(piece, piece.number - static_cast<int>(left) - 1, column));
      }
      CASK_UNROLL
      for (int i = 0; i < 4; ++i) total = Monoid{fold.monoid}(total, branches[i]);
    }
    return total;
  }
};

/// A warp's task is one slab: of as many segments as it has teams, or of a tile. The teams take their segments
/// together, but for those that would keep the others waiting. These the whole warp takes, in turn.
template <class Segments, class Work>
struct TreeKernel {
  static constexpr int threads = 128, warps = threads / warp_size;
  static constexpr int blocks_per_multiprocessor = Work::blocks_per_multiprocessor * 256 / threads;
  static constexpr int most_team_rows = 4 * 4 * Work::Monoid::bands;  // for each place
  using Shared = Array<typename Work::Shared, warps>;

  Segments segments;
  Slabs slabs;
  Divisor slab_count;
  TreeCut known_cut;
  const TreeCut* prepared_cut;  // takes its place, unless null
  const Index* owners;
  Work work;

  CASK_DEVICE void operator()(Shared& shared) const {
    TreeCut cut = known_cut;
    if (!Segments::are_even || prepared_cut != nullptr) cut = *prepared_cut;
    // The shuffle shows the compiler that the lanes agree.
    Index task = Index{blockIdx.x} * warps + detail::shuffle_from(warp_index(), 0);
    CASK_NO_UNROLL
    for (;; task += Index{gridDim.x} * warps) {
      const Index group = slabs.count == 1 ? task : slab_count.quotient_of(task);
      if (group >= cut.groups + cut.later_tiles) return;
      const TeamColumn<Work::columns> column(slabs, task - group * slabs.count);
      const auto later = static_cast<int>(group - cut.groups);
      const int tile = group < cut.groups ? 0 : Work::scans ? cut.later_tiles - later : later + 1;
      const Team team = tile == 0 ? Team{slabs.bits, cut.row_bits} : slabs.whole_warp();
      take(shared[warp_index()], cut, team, tile == 0 ? group << (5 - team.bits()) : owner_of(cut, tile), tile, column);
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE Index owner_of([[maybe_unused]] const TreeCut& cut, [[maybe_unused]] int tile) const {
    if constexpr (Segments::are_even) {
      return (Index{tile} << cut.bits) / segments.bounds.length;
    } else {
      return clamped<Index>(owners[tile], 0, cut.segments - 1);  // bad offsets may have left it unwritten
    }
  }

  CASK_DEVICE void take(typename Work::Shared& shared, const TreeCut& cut, Team team, Index first, int tile,
                        const TeamColumn<Work::columns>& column) const {
    const int team_bits = team.bits();
    int own = lane_index() >> team_bits;
    unsigned waiting = 0;
    CASK_NO_UNROLL
    for (;;) {
      const Index segment = smaller(first + own, cut.segments - 1);
      Span rows = cut.rows_of(segments.bounds, segment);
      bool works = first + own == segment;
      if constexpr (!Segments::are_even) {
        if (team.bits() == 5) {
          rows = detail::shuffle_from(rows, 0);  // the caller's memory may change under the lanes
        } else {
          const bool is_long = rows.end - rows.begin > most_team_rows << team.row_bits;
          waiting = ballot(works && is_long && lane_index() == own << team_bits);
          works = works && !is_long;
        }
      }
      TreePiece piece =
          team.bits() == 5
              ? cut.piece_of(segment, rows, tile)
              : TreePiece{segment, rows, {rows.begin, works ? static_cast<int>(rows.end - rows.begin) : 0}, 0, 1, 0};
      if (tile != 0 && (piece.number == 0 || piece.own.count == 0)) return;
      if constexpr (!is_none<decltype(segments.begins)>) {
        const Index moved = segments.begins[segment] - rows.begin;
        piece.all = {rows.begin + moved, rows.end + moved};
        piece.own.first += moved;
      }
      TeamColumn<Work::columns> own_column = column;
      own_column.exists = column.exists && works;
      work(shared, team, piece, own_column);
      if (waiting == 0) return;
      team = slabs.whole_warp();
      own = first_lane(waiting) >> team_bits;
      waiting &= waiting - 1;
    }
  }
};

/// For Rows so short that the way to them would cost more than they do. Each thread folds a few columns by itself.
template <class Work>
struct ShortRowsKernel {
  using Monoid = typename Work::Monoid;
  using Value = typename Monoid::Value;
  static constexpr int threads = 256, blocks_per_multiprocessor = sizeof(Value) <= 4 ? 3 : 2;
  static constexpr int each = Monoid::bands, longest = 16, block_cells = threads * each;
  using Shared = Array<typename Work::Shared, threads / warp_size>;

  Extent count;
  int length;
  Index width;
  Divisor by_width;
  Work work;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index cells = read_count_for_warp(count) * width;
    CASK_NO_UNROLL
    for (Index first = Index{blockIdx.x} * block_cells; first < cells; first += Index{gridDim.x} * block_cells)
      take(shared[warp_index()], first + thread_index(), cells);
  }

 private:
  CASK_DEVICE void take(typename Work::Shared& shared, Index first, Index cells) const {
    const Monoid monoid{work.fold.monoid};
    Array<BandCells, each> own;
    Array<Value, each> front, back;  // the totals of the first two bands, and of the others
    CASK_UNROLL
    for (int k = 0; k < each; ++k) {
      const Index cell = smaller(first + k * threads, cells - 1), segment = by_width.quotient_of(cell);
      own[k] = {{segment * length, length}, cell - segment * width};
      front.set(k, Monoid::identity());
      back.set(k, Monoid::identity());
    }
    CASK_NO_UNROLL
    for (int done = 0; done < length; done += 4) {
      const auto band_at = [&](int k) { return BandCells{{own[k].rows.first + done, length - done}, own[k].column}; };
      Array<Value, 4 * each> rows;
      Fastest<decltype(work.in)>::of(work.in, [&](const auto& in) CASK_INLINE {
        detail::read_bands<1, Reuse::likely, false>(in, work.fold, band_at, rows);
      });
      CASK_UNROLL
      for (int k = 0; k < each; ++k) {
        if constexpr (Work::scans) {
          const BandCells band = band_at(k);
          work.write(shared, band.rows.first * width + band.column, width,
                     first + k * threads < cells ? band.rows.count : 0, monoid(front[k], back[k]), &rows[4 * k]);
        }
        const Value total = detail::total_of<4>(monoid, &rows[4 * k]);
        if (done < 8) front[k] = monoid(front[k], total);
        if (done >= 8) back[k] = monoid(back[k], total);
      }
    }
    if constexpr (!Work::scans) {
      CASK_UNROLL
      for (int k = 0; k < each; ++k) {
        const Index row = own[k].rows.first;
        if (first + k * threads < cells)
          work.fold.finish(first + k * threads, monoid(front[k], back[k])[0], {row, row + length});
      }
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
