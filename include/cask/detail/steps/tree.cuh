// Reductions and scans whose bits depend on a segment's own items alone: of a Matrix, and under invariant().
#pragma once

#include <cask/detail/kernels/tree/kernels.cuh>
#include <cask/detail/kernels/tree/whole_reduce.cuh>
#include <cask/detail/steps/each.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Segments, and what the host knows of their rows.
template <class Segments>
struct TreeInput {
  Segments segments;
  Index most_rows, longest;
};

/// The plan for lanes of `Columns` each.
template <class Monoid, class Segments, int Columns>
class Tree {
  using Value = typename Monoid::Value;
  static constexpr int own_rows = 4 * Columnwise<Monoid, Columns>::bands;
  static constexpr Index most_tiles = 1 << 15, most_totals = 1 << 20, most_uncut_steps = 64;
  // For each multiprocessor.
  static constexpr Index busy_warps = 12, tile_warps = Columns == 1 && Segments::are_even ? 128 : 64, most_warps = 256;

 public:
  Tree(Steps& steps, const TreeInput<Segments>& input, Index width, std::size_t number_bytes)
      : steps_(steps), input_(input), slabs_(Slabs::of(width, Columns)) {
    int least_bits = 1;
    while (1 << least_bits < 2 * step_rows(slabs_)) ++least_bits;
    Index tiles = clamped<Index>(most_totals / width, 2, most_tiles);
    const Index most_counters = tiles * Slabs::of(width, 1).count;
    if (!steps.measuring()) {
      tiles = smaller(tiles, larger<Index>(for_device(tile_warps) / slabs_.count, 2));
      tiles = smaller(tiles, (input.most_rows >> least_bits) + 1);
      if (input.longest <= Index{1} << least_bits || busy_without_cuts(number_bytes)) tiles = 0;
    }
    // Short segments of single numbers get half the lanes, or a warp would have too few bytes on their way.
    limits_ = {static_cast<int>(tiles), least_bits, slabs_.bits,
               __builtin_ctz(own_rows) + (width == 1 && !Segments::are_even ? 1 : 0)};
    cut_ = steps.take<TreeCut>(1);
    owners_ = steps.take<Index>(Segments::are_even ? 0 : tiles);
    totals_ = {steps.take<Value>(totals_.slots_for(tiles) * width),
               steps.take<unsigned>(steps.measuring() ? most_counters : tiles * slabs_.count), slabs_.count};
  }

  template <class In, class Fold>
  void reduce(const In& in, const Fold& fold) {
    prepare();
    over_pieces(FoldPiece<In, Fold, Columns>{in, fold, totals_});
  }

  template <class In, class Out, class Init>
  void scan(const In& in, const Monoid& monoid, const Out& out, const Init& init, bool inclusive) {
    const TotalsAlone<Monoid> fold{monoid};
    prepare();
    if (limits_.tiles != 0) over_pieces(FoldPiece<In, TotalsAlone<Monoid>, Columns>{in, fold, totals_});
    over_pieces(ScanPiece<In, Monoid, Out, Init, Columns>{in, fold, totals_, out, init, inclusive});
  }

 private:
  [[nodiscard]] Index for_device(Index each) const { return each * steps_.device().multiprocessors; }
  static Index step_rows(const Slabs& slabs) { return own_rows << slabs.whole_warp().row_bits; }

  /// Whether whole segments keep the device busy, if need be in narrower slabs. A scan then reads its rows only once.
  bool busy_without_cuts(std::size_t number_bytes) {
    constexpr std::size_t least_slab_bytes = 64;
    for (Slabs slabs = slabs_;; slabs = Slabs::of(slabs.width, Columns, slabs.bits - 1)) {
      if (input_.longest <= most_uncut_steps * step_rows(slabs) &&
          input_.segments.count.capacity >= divide_up<Index>(for_device(busy_warps), slabs.count)) {
        slabs_ = slabs;
        return true;
      }
      if (slabs.bits == 0 || Columns * number_bytes << slabs.bits <= least_slab_bytes) return false;
    }
  }

  [[nodiscard]] bool knows_cut() const { return Segments::are_even && input_.segments.count.device_bytes == 0; }

  void prepare() {
    using Kernel = PrepareTreeKernel<Segments>;
    const Index counters = Index{limits_.tiles} * slabs_.count;
    const Index threads = larger<Index>(counters, !Segments::are_even ? input_.segments.count.capacity
                                                  : knows_cut()       ? 0
                                                                      : 1);
    steps_.launch(Kernel{input_.segments, limits_, cut_, owners_, totals_.arrivals, counters},
                  smaller(divide_up<Index>(threads, Kernel::threads), for_device(16)));
  }

  template <class Work>
  void over_pieces(const Work& work) {
    using Kernel = TreeKernel<Segments, Work>;
    const Index count = input_.segments.count.capacity;
    const TreeCut cut = TreeCut::of(count, {0, Segments::are_even ? input_.most_rows : 0}, limits_);
    // Only the device knows the teams of uneven segments, and blocks without a task take time too.
    const Index groups = Segments::are_even ? cut.groups : larger(cut.groups, smaller(count, for_device(64)));
    const Index most_groups = divide_up<Index>(for_device(most_warps), slabs_.count);
    const Index warps = (smaller(groups, most_groups) + (knows_cut() ? cut.later_tiles : limits_.tiles)) * slabs_.count;
    steps_.launch(
        Kernel{input_.segments, slabs_, Divisor(slabs_.count), cut, knows_cut() ? nullptr : cut_, owners_, work},
        divide_up<Index>(smaller<Index>(warps, 1 << 24), Kernel::warps));
  }

  Steps& steps_;
  TreeInput<Segments> input_;
  Slabs slabs_;
  CutLimits limits_{};
  TreeCut* cut_ = nullptr;
  Index* owners_ = nullptr;
  PieceTotals<Value> totals_{};
};

/// Serves as a Tree for short Rows.
template <class Monoid>
struct ShortRows {
  Steps& steps;
  Extent count;
  int length;
  Index width;

  template <class In, class Fold>
  void reduce(const In& in, const Fold& fold) {
    launch(FoldPiece<In, Fold, 1>{in, fold, {}});
  }

  template <class In, class Out, class Init>
  void scan(const In& in, const Monoid& monoid, const Out& out, const Init& init, bool inclusive) {
    launch(ScanPiece<In, Monoid, Out, Init, 1>{in, {monoid}, {}, out, init, inclusive});
  }

  template <class Work>
  void launch(const Work& work) {
    using Kernel = ShortRowsKernel<Work>;
    const Index blocks = divide_up<Index>(count.capacity * width, Kernel::block_cells);
    steps.launch(Kernel{count, length, width, Divisor(width), work}, smaller<Index>(blocks, 1 << 16));
  }
};

/// Calls `body` with the tree whose lanes take four columns, if the input and `out_takes_fours` allow it.
template <class Monoid, class In, class Segments, class Body>
void with_tree(Steps& steps, const In& in, [[maybe_unused]] bool out_takes_fours, const TreeInput<Segments>& input,
               Body body) {
  const Index width = detail::width_of(in);
  if (width == 0 || input.segments.count.capacity == 0) return;
  constexpr std::size_t bytes = sizeof(item_t<typename Cells<In>::Numbers>);
  // The compiled library spares itself those kernels for Ranges.
  constexpr bool is_rare = is_typed_at_run_time<typename Cells<In>::Numbers> && !is_none<decltype(Segments::begins)>;
  constexpr bool may_take_fours = Cells<In>::have_fours && !is_rare && sizeof(typename Monoid::Value) == 4;
  [[maybe_unused]] bool fours = false;
  if constexpr (may_take_fours) fours = out_takes_fours && detail::comes_in_fours(in);
  if constexpr (std::is_same_v<decltype(input.segments.bounds), RowBounds>) {
    if (input.longest <= (fours ? 4 : 16) && !steps.measuring())
      return body(ShortRows<Monoid>{steps, input.segments.count, static_cast<int>(input.longest), width});
  }
  if constexpr (may_take_fours) {
    if (fours) return body(Tree<Monoid, Segments, 4>(steps, input, width, bytes));
  }
  body(Tree<Monoid, Segments, 1>(steps, input, width, bytes));
}

template <class In, class Fold, class Segments>
void reduce_in_tree(Steps& steps, const In& in, const Fold& fold, const TreeInput<Segments>& input) {
  bool fours = true;
  if constexpr (compiles<fours_output_t, Fold>) fours = detail::takes_fours(fold.out);
  detail::with_tree<typename Fold::Monoid>(steps, in, fours, input, [&](auto tree) { tree.reduce(in, fold); });
}

/// An inclusive scan has None for its `init`.
template <class T, class In, class Out, class Segments, class Op, class Init>
void scan_in_tree(Steps& steps, const In& in, const Out& out, const TreeInput<Segments>& input, const Op& op,
                  [[maybe_unused]] const Init& init) {
  if (input.most_rows == 0) return;
  using Monoid = monoid_t<T, known_operator_t<Op, T>>;
  const Monoid monoid{detail::known_operator<T>(op)};
  const auto scan_from = [&](const auto& first) {
    detail::with_tree<Monoid>(steps, in, detail::takes_fours(out), input,
                              [&](auto tree) { tree.scan(in, monoid, out, first, is_none<Init>); });
  };
  if constexpr (is_none<Init>) {
    scan_from(blank<T>());
  } else {
    scan_from(detail::settled_init<T>(init));
  }
}

template <class In, class Fold>
void reduce_whole_in_tree(Steps& steps, const In& in, const Fold& fold, const Extent& n) {
  using Kernel = TreeReduceKernel<In, Fold>;
  // A long call has more blocks, so that they are still brief.
  const Index limit = clamped<Index>(n.capacity >> 16, 1024, 1 << 18);
  auto* const totals = steps.take<typename Fold::Value>(smaller(n.capacity / Kernel::step_items + 1, limit));
  const Index blocks =
      n.capacity <= 2 * Kernel::step_items ? 1 : divide_up(n.capacity, Kernel::share_of(n.capacity, limit));
  steps.launch(Kernel{in, fold, n, blocks == 1 ? nullptr : steps.control(), totals}, smaller(blocks, limit));
}

/// Whether invariant() makes a difference to a sum in `T`. Calls from a kernel refuse it.
template <class T, class AnySteps>
constexpr bool may_vary = std::is_floating_point_v<T> && std::is_same_v<AnySteps, Steps>;

}  // namespace CASK_BUILD
}  // namespace cask::detail
