// Reductions and scans whose bits depend on a segment's own items alone: of a Matrix, and under invariant().
#pragma once

#include <cask/detail/kernels/tree/kernels.cuh>
#include <cask/detail/steps/each.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Segments, and what the host knows of their rows.
template <class Segments>
struct TreeInput {
  Segments segments;
  Index most_rows, longest;
};

inline TreeInput<TreeSegments<WholeBounds>> tree_input(Steps& steps, const Extent& n) {
  return {{{frozen(steps, n)}, Extent{1}}, n.capacity, n.capacity};
}

template <class Value, class Segments>
class Tree {
  static constexpr Index most_tiles = 1 << 14, most_totals = 1 << 20;
  static constexpr Index tiles_each = 128, first_blocks_each = 32;  // for each multiprocessor

 public:
  Tree(Steps& steps, const TreeInput<Segments>& input, Index width) : steps_(steps), segments_(input.segments) {
    launch_.slabs = Slabs::of(width);
    const int bits = launch_.slabs.least_piece_bits();
    Index tiles = clamped<Index>(most_totals / width, 2, most_tiles);
    if (!steps.measuring())
      tiles = input.longest <= Index{1} << bits
                  ? 0
                  : smaller(smaller(tiles, (input.most_rows >> bits) + 1), tiles_each * steps.device().multiprocessors);
    TreeScratch<Value>& scratch = launch_.scratch;
    scratch.tiles = static_cast<int>(tiles);
    scratch.later_pieces = steps.take<TreePiece>(tiles);
    scratch.piece_totals = steps.take<Value>(scratch.piece_slots() * width);
    scratch.group_totals = steps.take<Value>(scratch.group_slots() * width);
    has_groups_ = scratch.group_slots() != 0 && input.longest > Index{scratch.group_pieces} << bits;
  }

  template <class In, class Fold>
  void reduce(const In& in, const Fold& fold) {
    over_pieces(FoldPiece<In, Fold>{in, fold});
    over_totals(FoldTotalsKernel<Fold>{launch_, fold, false});
    if (has_groups_) over_totals(FoldTotalsKernel<Fold>{launch_, fold, true});
  }

  template <class In, class Monoid, class Out, class Init>
  void scan(const In& in, const Monoid& monoid, const Out& out, const Init& init, bool inclusive) {
    const TotalsAlone<Monoid> fold{monoid};
    if (launch_.scratch.tiles != 0) over_pieces(FoldPiece<In, TotalsAlone<Monoid>>{in, fold});
    if (has_groups_) {
      over_totals(FoldTotalsKernel<TotalsAlone<Monoid>>{launch_, fold, false});
      over_totals(ScanTotalsKernel<Monoid>{launch_, monoid, true});
    }
    over_totals(ScanTotalsKernel<Monoid>{launch_, monoid, false});
    over_pieces(ScanPiece<In, Monoid, Out, Init>{in, fold, out, init, inclusive});
  }

 private:
  template <class Work>
  void over_pieces(const Work& work) {
    const Index firsts = divide_up<Index>(segments_.count.capacity * launch_.slabs.count, launch_.warps);
    steps_.launch(TreePiecesKernel<Segments, Work>{launch_, segments_, work},
                  launch_.tile_blocks() + smaller(firsts, first_blocks_each * steps_.device().multiprocessors));
  }

  template <class Kernel>
  void over_totals(const Kernel& kernel) {
    steps_.launch(kernel, launch_.tile_blocks());
  }

  Steps& steps_;
  Segments segments_;
  TreeLaunch<Value> launch_{};
  bool has_groups_ = false;
};

template <class In, class Fold, class Segments>
void reduce_in_tree(Steps& steps, const In& in, Index width, const Fold& fold, const TreeInput<Segments>& input) {
  if (width != 0 && input.segments.count.capacity != 0)
    Tree<typename Fold::Value, Segments>(steps, input, width).reduce(in, fold);
}

/// An inclusive scan has None for its `init`.
template <class T, class In, class Out, class Segments, class Op, class Init>
void scan_in_tree(Steps& steps, const In& in, const Out& out, const TreeInput<Segments>& input, const Op& op,
                  [[maybe_unused]] const Init& init) {
  if (detail::width_of(in) == 0 || input.segments.count.capacity == 0 || input.most_rows == 0) return;
  const monoid_t<T, known_operator_t<Op, T>> monoid{detail::known_operator<T>(op)};
  Tree<typename decltype(monoid)::Value, Segments> tree(steps, input, detail::width_of(in));
  if constexpr (is_none<Init>) {
    tree.scan(in, monoid, out, blank<T>(), true);
  } else {
    tree.scan(in, monoid, out, detail::settled_init<T>(init), false);
  }
}

/// Whether invariant() makes a difference to a sum in `T`. Calls from a kernel refuse it.
template <class T, class AnySteps>
constexpr bool may_vary = std::is_floating_point_v<T> && std::is_same_v<AnySteps, Steps>;

}  // namespace CASK_BUILD
}  // namespace cask::detail
