// The launches of the tree: over the pieces of the input, then over their totals in groups, then over the groups'. A
// scan comes back down the same way, and leaves in each slot the total before it.
#pragma once

#include <cask/detail/kernels/tree/cells.cuh>
#include <cask/detail/kernels/tree/pieces.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Value>
struct TreeLaunch {
  static constexpr int threads = with_callers_code(256), warps = threads / warp_size,
                       blocks_per_multiprocessor = sizeof(Value) <= 4 ? 3 : 1;
  using Shared = None;

  Slabs slabs;
  TreeScratch<Value> scratch;

  /// A warp for each slab of each tile.
  [[nodiscard]] CASK_HOST_DEVICE Index tile_blocks() const {
    return divide_up<Index>(scratch.tiles * slabs.count, warps);
  }
  [[nodiscard]] CASK_DEVICE int own_tile() const { return static_cast<int>(own_warp() / slabs.count); }
  [[nodiscard]] CASK_DEVICE TeamColumn own_column() const {
    return {slabs, slabs.whole_warp(), own_warp() % slabs.count};
  }

 private:
  CASK_DEVICE static Index own_warp() { return Index{blockIdx.x} * warps + warp_index(); }
};

/// The fold on the way up of a scan, which has no output.
template <class MonoidType>
struct TotalsAlone {
  using Monoid = MonoidType;
  using Value = typename Monoid::Value;

  Monoid monoid;

  template <class Item>
  CASK_DEVICE Value lift(const Item& item, Index) const {
    return Monoid::lift(detail::convert<typename Monoid::Item>(item));
  }
  CASK_DEVICE void finish(Index, const Value&, Span) const {}
};

template <class Fold>
constexpr bool has_output = !std::is_same_v<Fold, TotalsAlone<typename Fold::Monoid>>;

template <class In, class Fold>
struct FoldPiece {
  using Value = typename Fold::Value;
  static constexpr bool comes_first = true;

  In in;
  Fold fold;

  CASK_DEVICE void operator()(const Team& team, const TreePiece& piece, const TeamColumn& column, Value* slots) const {
    if (!has_output<Fold> && piece.of <= 1) return;
    const Value total = detail::fold_rows(fold.monoid, team, piece.own, [&](Index row) {
      return fold.lift(detail::read_cell(in, row, column.index), row);
    });
    if (!column.exists || team.place() != 0) return;
    if (piece.of <= 1) return fold.finish(column.at(piece.segment), total, piece.all);
    slots[column.at(piece.first_slot + piece.number)] = total;
  }
};

template <class In, class Monoid, class Out, class Init>
struct ScanPiece {
  using Value = typename Monoid::Value;
  static constexpr bool comes_first = false;

  In in;
  TotalsAlone<Monoid> fold;
  Out out;
  Init init;
  bool inclusive;

  CASK_DEVICE void operator()(const Team& team, const TreePiece& piece, const TeamColumn& column,
                              const Value* slots) const {
    const Value start = piece.number == 0 ? Monoid::identity() : slots[column.at(piece.first_slot + piece.number)];
    const Value first = Monoid::lift(detail::read_init<typename Monoid::Item>(init));
    detail::scan_rows(
        fold.monoid, team, piece.own, start,
        [&](Index row) { return fold.lift(detail::read_cell(in, row, column.index), row); },
        [&](Index row, const Value& before, const Value& value) {
          const Value result =
              fold.monoid(detail::either(inclusive, before, first), detail::either(inclusive, value, before));
          if (column.exists) detail::write(out, column.at(row), Monoid::lower(result));
        });
  }
};

/// The first blocks take the later pieces, and the others share the first ones.
template <class Segments, class Work>
struct TreePiecesKernel : TreeLaunch<typename Work::Value> {
  Segments segments;
  Work work;

  CASK_DEVICE void operator()(None&) const {
    const Slabs& slabs = this->slabs;
    const TreeCut<Segments> cut(segments, slabs, this->scratch.tiles);
    const bool takes_tile = blockIdx.x < this->tile_blocks();
    const Team team = takes_tile ? slabs.whole_warp() : cut.team_for_firsts(slabs);
    const Index first_block = takes_tile ? 0 : this->tile_blocks(), teams = this->threads >> team.bits();
    const Index tasks = (takes_tile ? this->scratch.tiles : cut.count()) * slabs.count;
    const Index stride = takes_tile ? tasks : (gridDim.x - first_block) * teams;
    CASK_NO_UNROLL
    for (Index task = (blockIdx.x - first_block) * teams + (thread_index() >> team.bits()); task < tasks;
         task += stride) {
      const Index owner = slabs.count == 1 ? task : task / slabs.count, slab = task - owner * slabs.count;
      TreePiece piece = takes_tile ? later_piece(cut, static_cast<int>(owner), slab) : cut.first_of(owner);
      if (team.row_bits != 0) piece = team.agreed(piece);
      if (!takes_tile || piece.number != 0)
        work(team, piece, TeamColumn(slabs, team, slab), this->scratch.piece_totals);
    }
  }

 private:
  [[nodiscard]] CASK_DEVICE TreePiece later_piece(const TreeCut<Segments>& cut, int tile, Index slab) const {
    if constexpr (Work::comes_first) {
      const TreePiece piece = cut.later_in(tile);
      if (slab == 0 && lane_index() == 0) this->scratch.later_pieces[tile] = piece;
      return piece;
    } else {
      return this->scratch.later_pieces[tile];
    }
  }
};

/// Some totals of a long segment: one group of its pieces', or at the top those of all its groups. The tile that has
/// the first of those pieces takes them, and for piece 0 the one that has piece 1.
template <class Value>
struct Totals {
  static constexpr int group = TreeScratch<Value>::group_pieces;

  TreePiece piece{};
  Value *values = nullptr, *above = nullptr;  // the latter is null if these are all of the segment
  Span rows{};

  CASK_DEVICE Totals(const TreeLaunch<Value>& launch, bool top) {
    const TreeScratch<Value>& scratch = launch.scratch;
    if (launch.own_tile() >= scratch.tiles) return;
    piece = scratch.later_pieces[launch.own_tile()];
    const int first = piece.number == 1 ? 0 : piece.number, first_group = scratch.first_group(piece);
    if (piece.number == 0 || first % group != 0 || (top && (first != 0 || piece.of <= group))) return;
    values = top ? scratch.group_totals : scratch.piece_totals;
    rows = top ? Span{first_group, first_group + divide_up(piece.of, group)}
               : Span{piece.first_slot + first, piece.first_slot + smaller(first + group, piece.of)};
    if (!top && piece.of > group) above = scratch.group_totals + launch.own_column().at(first_group + first / group);
  }
};

template <class Fold>
struct FoldTotalsKernel : TreeLaunch<typename Fold::Value> {
  Fold fold;
  bool top;

  CASK_DEVICE void operator()(None&) const {
    const Totals<typename Fold::Value> own(*this, top);
    if (own.values == nullptr) return;
    const TeamColumn column = this->own_column();
    const Team team = this->slabs.whole_warp();
    const auto total =
        detail::fold_rows(fold.monoid, team, own.rows, [&](Index row) { return own.values[column.at(row)]; });
    if (!column.exists || team.place() != 0) return;
    if (own.above == nullptr) return fold.finish(column.at(own.piece.segment), total, own.piece.all);
    *own.above = total;
  }
};

template <class Monoid>
struct ScanTotalsKernel : TreeLaunch<typename Monoid::Value> {
  using Value = typename Monoid::Value;

  Monoid monoid;
  bool top;

  CASK_DEVICE void operator()(None&) const {
    const Totals<Value> own(*this, top);
    if (own.values == nullptr) return;
    const TeamColumn column = this->own_column();
    detail::scan_rows(
        monoid, this->slabs.whole_warp(), own.rows, own.above == nullptr ? Monoid::identity() : *own.above,
        [&](Index row) { return own.values[column.at(row)]; },
        [&](Index row, const Value& before, const Value&) {
          if (column.exists) own.values[column.at(row)] = before;
        });
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
