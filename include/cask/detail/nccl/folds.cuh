// Reductions, scans and histograms across ranks. Each rank folds its own part, and then all ranks' totals in their
// order.
#pragma once

#include <cask/detail/calls/histogram.cuh>
#include <cask/detail/calls/reduce.cuh>
#include <cask/detail/nccl/ranks.cuh>
#include <cask/detail/steps/scan.cuh>
#include <cask/detail/steps/segment_reduce.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Value>
struct PartTotal {
  Value total;
  Index items;
};

// A total whose index counts from `start` further on.
template <class Value>
CASK_DEVICE Value moved(const Value& total, Index) {
  return total;
}
template <class T>
CASK_DEVICE Indexed<T> moved(const Indexed<T>& total, Index start) {
  return {total.item, total.index + start};
}

/// `Fold`, up to the total of this rank's part.
template <class Fold>
struct OfPart {
  using Monoid = typename Fold::Monoid;
  using Value = typename Fold::Value;

  Monoid monoid;
  Fold fold;
  PartTotal<Value>* own;

  template <class Item>
  CASK_DEVICE Value lift(const Item& item, Index index) const {
    return fold.lift(item, index);
  }
  CASK_DEVICE void finish(Index slot, const Value& total, Span span) const {
    own[slot] = {detail::moved(total, -span.begin), span.end - span.begin};
  }
};

/// Ends `Fold` with the totals of the first `ranks` ranks.
template <class Fold>
struct FoldParts {
  Fold fold;
  const PartTotal<typename Fold::Value>* parts;  // [rank][slot]
  int ranks;
  Index slots;

  CASK_DEVICE void operator()(Index slot) const {
    auto total = fold.monoid.identity();
    Index items = 0;
    constexpr int at_once = sizeof(*parts) <= 32 ? 8 : 1;  // loads that wait for memory together
    for (int first = 0; first < ranks; first += at_once) {
      Array<PartTotal<typename Fold::Value>, at_once> loaded;
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) loaded.set(i, parts[smaller(first + i, ranks - 1) * slots + slot]);
      CASK_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (first + i >= ranks || loaded[i].items == 0) continue;
        total = fold.monoid(total, detail::moved(loaded[i].total, items));
        items += loaded[i].items;
      }
    }
    fold.finish(slot, total, {0, items});
  }
};

/// `reduce_part(fold)` runs a fold over this rank's part of each slot.
template <class Fold, class ReducePart>
void fold_parts(RankSteps& steps, const Fold& fold, const Extent& slots, int ranks, ReducePart reduce_part) {
  auto* const parts = steps.take<PartTotal<typename Fold::Value>>(steps.ranks() * slots.capacity);
  reduce_part(OfPart<Fold>{fold.monoid, fold, detail::advanced(parts, steps.rank() * slots.capacity)});
  steps.all_gather(parts, slots.capacity);
  detail::for_each(steps, slots, FoldParts<Fold>{fold, parts, ranks, slots.capacity});
}

/// The counterpart of WholeArray and EachSegment.
struct AcrossRanks {
  template <class In, class Fold>
  static void reduce(Steps& local, const In& in, const Fold& fold, const Extent& n) {
    auto& steps = static_cast<RankSteps&>(local);
    detail::fold_parts(steps, fold, {1}, steps.ranks(), [&](const auto& part) { detail::reduce(local, in, part, n); });
  }

  template <class In, class Fold, class AnyRows>
  static void reduce(Steps& local, const In& in, const Fold& fold, const Segments<AnyRows>& rows) {
    auto& steps = static_cast<RankSteps&>(local);
    const Extent count = frozen(local, rows.count);
    detail::fold_parts(steps, fold, count, steps.ranks(), [&](const auto& part) {
      detail::reduce_segments(local, in, part, Segments<AnyRows>{rows.description, count});
    });
  }
};

/// The fold of what comes before a rank's part of a scan. An inclusive scan has None for its `Init`.
template <class Monoid, class Init>
struct CarryFold : TotalsAlone<Monoid> {
  using Value = typename Monoid::Value;

  Init init;
  Value* carry;

  CASK_DEVICE void finish(Index, const Value& total, Span) const {
    if constexpr (is_none<Init>) {
      *carry = total;
    } else {
      *carry = this->monoid(Monoid::lift(detail::read_init<typename Monoid::Item>(init)), total);
    }
  }
};

template <class T, class In, class Out, class Op, class Init>
void scan_across(RankSteps& steps, const In& in, const Out& out, const Extent& count, const Op& op, const Init& init) {
  using Monoid = monoid_t<T, known_operator_t<Op, T>>;
  using Value = typename Monoid::Value;
  Steps& local = steps;
  const Monoid monoid{detail::known_operator<T>(op)};
  const Extent n = frozen(local, count);
  auto* const carry = steps.take<Value>(1);
  const bool is_last = steps.rank() == steps.ranks() - 1 && !steps.measuring();  // then nobody needs its total
  detail::fold_parts(steps, CarryFold<Monoid, Init>{{monoid}, init, carry}, {1}, steps.rank(),
                     [&](const auto& part) { detail::reduce(local, in, part, is_last ? Extent{} : n); });
  using Pass =
      ScanPass<is_none<Init> ? ScanKind::inclusive : ScanKind::exclusive, Monoid, In, Out, OneRun, Carried<Value>>;
  if (n.capacity > 0) detail::chain(local, Pass{monoid, in, out, OneRun{n}, {carry}}, ChainSize::of(n));
}

template <ScanKind Kind>
struct SummingUpAcross {
  template <class In, class Out>
  static void run(RankSteps& steps, const In& in, const Out& out, const Extent& n) {
    using T = accumulator_t<In, Out>;
    if constexpr (meets<Foldable<In, Out, T>, Summable<T>>)
      detail::scan_across<T>(steps, in, out, n, Plus{}, zero_t<Kind, T>{});
  }
};

struct ScanningAcross {
  template <class In, class Out, class Op>
  static void run(RankSteps& steps, const In& in, const Out& out, const Extent& n, const Op& op) {
    if constexpr (can_scan<In, Out, Op, None>)
      detail::scan_across<scanned_t<In, Out, None>>(steps, in, out, n, op, None{});
  }

  template <class In, class Out, class Op, class Init>
  static void run(RankSteps& steps, const In& in, const Out& out, const Extent& n, const Op& op, const Init& init) {
    using T = scanned_t<In, Out, Init>;
    if constexpr (can_scan<In, Out, Op, Init>)
      detail::scan_across<T>(steps, in, out, n, op, detail::settled_init<T>(init));
  }
};

/// `Local` is the engine of a histogram on one GPU.
template <class Local>
struct CountingAcross : Local {
  template <class In, class Out, class... Bounds>
  static void run(RankSteps& steps, const In& in, const Out& out, const Extent& n, Index bins,
                  const Bounds&... bounds) {
    using Counter = std::conditional_t<sizeof(output_t<Out, Index>) <= 4, unsigned, Word>;
    auto* const counters = steps.take<Counter>(bins);
    Local::run(steps, in, counters, n, bins, bounds...);
    steps.add_up(counters, counters, bins);
    detail::for_each(steps, Extent{bins}, CopyItem<const Counter*, Out>{counters, out});
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
