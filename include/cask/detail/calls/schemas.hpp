// Every call that works on whole arrays, declared once.
#pragma once

#include <cask/detail/calls/schema.hpp>

namespace cask::detail {
inline namespace CASK_ANY_BUILD {

#define CASK_DECLARE(Name, ...)                         \
  struct Name {                                         \
    static constexpr Schema schema{#Name, __VA_ARGS__}; \
  }

namespace declare {

// Reductions.

CASK_DECLARE(Sum, input("in"), sums("out", "in", Length::one), n.read_first());
CASK_DECLARE(Min, input("in"), folds("out", "in", Length::one), n.read_first());
CASK_DECLARE(Max, input("in"), folds("out", "in", Length::one), n.read_first());
CASK_DECLARE(ArgMin, input("in"), folds("out_value", "in", Length::one), indices("out_index", Length::one),
             n.read_first());
CASK_DECLARE(ArgMax, input("in"), folds("out_value", "in", Length::one), indices("out_index", Length::one),
             n.read_first());
CASK_DECLARE(Reduce, input("in"), folds("out", "in", Length::one), n.read_first(), function("op"), init.read_first());
CASK_DECLARE(TransformReduce, input("in"), folds("out", "in", Length::one), n.read_first(), function("op"),
             function("transform"), init.read_first());

CASK_DECLARE(CountIf, input("in"), counts("out_count", Length::one), n.read_first(), function("predicate"));
// The type of its index must hold n, so that -1 is no index in an unsigned one.
CASK_DECLARE(FindIf, input("in"), counts("out_index", Length::one), n.read_first(), function("predicate"));

// Scans.

CASK_DECLARE(InclusiveSum, input("in"), sums("out", "in", Length::items).in_place_of_source(), n.read_first());
CASK_DECLARE(ExclusiveSum, input("in"), sums("out", "in", Length::items).in_place_of_source(), n.read_first());
CASK_DECLARE(InclusiveScan, input("in"), folds("out", "in", Length::items).in_place_of_source(), n.read_first(),
             function("op"));
CASK_DECLARE(ExclusiveScan, input("in"), folds("out", "in", Length::items).in_place_of_source(), n.read_first(),
             function("op"), init);
CASK_DECLARE(Offsets, input("counts"), sums("out", "counts", Length::items_and_total).in_place_of_source(),
             n.read_first());
CASK_DECLARE(InclusiveSumByKey, input("keys", Items::comparable), input("in"),
             sums("out", "in", Length::items).in_place_of_source(), n.read_first());
CASK_DECLARE(ExclusiveSumByKey, input("keys", Items::comparable), input("in"),
             sums("out", "in", Length::items).in_place_of_source(), n.read_first());

CASK_DECLARE(InclusiveScanByKey, input("keys", Items::comparable), input("in"),
             folds("out", "in", Length::items).in_place_of_source(), n.read_first(), function("op"));
CASK_DECLARE(ExclusiveScanByKey, input("keys", Items::comparable), input("in"),
             folds("out", "in", Length::items).in_place_of_source(), n.read_first(), function("op"), init);

// Selects and runs.

CASK_DECLARE(FlaggedSelect, input("in"), input("flags", Items::flags),
             copies("out", "in", Length::kept).in_place_of_source(), counts("out_count", Length::one), n.read_first());
CASK_DECLARE(SelectIf, input("in"), copies("out", "in", Length::kept).in_place_of_source(),
             counts("out_count", Length::one), n.read_first(), function("predicate"));
CASK_DECLARE(Nonzero, input("flags", Items::flags), indices("out_indices", Length::kept).in_place_of("flags"),
             counts("out_count", Length::one), n.read_first());
CASK_DECLARE(PartitionIf, input("in"), copies("out_true", "in", Length::kept).in_place_of_source(),
             copies("out_false", "in", Length::kept).in_place_of_source(), counts("out_true_count", Length::one),
             n.read_first(), function("predicate"));
CASK_DECLARE(Unique, input("in", Items::comparable), copies("out", "in", Length::kept).in_place_of_source(),
             counts("out_count", Length::one), n.read_first());
CASK_DECLARE(UniqueByKey, input("keys", Items::comparable), input("values"),
             copies("out_keys", "keys", Length::kept).in_place_of_source(),
             copies("out_values", "values", Length::kept).in_place_of_source(), counts("out_count", Length::one),
             n.read_first());
CASK_DECLARE(RunLengthEncode, input("in", Items::comparable),
             copies("out_values", "in", Length::kept).in_place_of_source(), counts("out_lengths", Length::kept),
             counts("out_count", Length::one), n.read_first());
CASK_DECLARE(ReduceByKey, input("keys", Items::comparable), input("values"),
             copies("out_keys", "keys", Length::kept).in_place_of_source(),
             folds("out_values", "values", Length::kept).in_place_of_source(), counts("out_count", Length::one),
             n.read_first(), function("op"));

// Sorts.

CASK_DECLARE(RadixSort, input("in", Items::keys), copies("out", "in", Length::items).in_place_of_source(), n, order());
CASK_DECLARE(RadixSortPairs, input("keys", Items::keys), copies("out_keys", "keys", Length::items).in_place_of_source(),
             input("values"), copies("out_values", "values", Length::items).in_place_of_source(), n, order());
CASK_DECLARE(ArgSort, input("keys", Items::keys), indices("out_indices", Length::items).in_place_of("keys"), n,
             order());
CASK_DECLARE(MergeSort, input("in"), copies("out", "in", Length::items).in_place_of_source(), n, function("less"));
CASK_DECLARE(MergeSortPairs, input("keys"), copies("out_keys", "keys", Length::items).in_place_of_source(),
             input("values"), copies("out_values", "values", Length::items).in_place_of_source(), n, function("less"));
CASK_DECLARE(TopK, input("in", Items::keys), copies("out_values", "in", Length::filled_slots).in_place_of_source(),
             indices("out_indices", Length::slots), n, integer("k", 0), order(true));
CASK_DECLARE(CountingSort, input("keys", Items::integers), indices("out_indices", Length::kept),
             counts("out_offsets", Length::bins_and_total), n, integer("num_buckets", 1, (Index{1} << 32) - 1));

// The same calls on DoubleBuffers.
struct RadixSortInBuffers {
  static constexpr Schema schema{"RadixSort",
                                 input("keys", Items::keys),
                                 copies("keys", "keys", Length::items).in_place_of_source(),
                                 copies("the second buffer of keys", "keys", Length::items),
                                 n,
                                 order()};
};
struct RadixSortPairsInBuffers {
  static constexpr Schema schema{"RadixSortPairs",
                                 input("keys", Items::keys),
                                 copies("keys", "keys", Length::items).in_place_of_source(),
                                 copies("the second buffer of keys", "keys", Length::items),
                                 input("values"),
                                 copies("values", "values", Length::items).in_place_of_source(),
                                 copies("the second buffer of values", "values", Length::items),
                                 n,
                                 order()};
};

// Segments.

CASK_DECLARE(SegmentSum, items_or_matrix(), sums("out", "in", Length::each_segment), strided_segments);
CASK_DECLARE(SegmentMean, items_or_matrix(Items::numbers), reals("out", "in", Length::each_segment), strided_segments);
CASK_DECLARE(SegmentMin, items_or_matrix(), folds("out", "in", Length::each_segment), strided_segments);
CASK_DECLARE(SegmentMax, items_or_matrix(), folds("out", "in", Length::each_segment), strided_segments);
CASK_DECLARE(SegmentArgMin, items_or_matrix(), folds("out_values", "in", Length::each_segment),
             indices("out_indices", Length::each_segment), strided_segments);
CASK_DECLARE(SegmentArgMax, items_or_matrix(), folds("out_values", "in", Length::each_segment),
             indices("out_indices", Length::each_segment), strided_segments);
CASK_DECLARE(SegmentReduce, items_or_matrix(), folds("out", "in", Length::each_segment), strided_segments,
             function("op"), init);
CASK_DECLARE(SegmentInclusiveSum, items_or_matrix(), sums("out", "in", Length::items).in_place_of_source(),
             strided_segments);
CASK_DECLARE(SegmentExclusiveSum, items_or_matrix(), sums("out", "in", Length::items).in_place_of_source(),
             strided_segments);
CASK_DECLARE(SegmentInclusiveScan, items_or_matrix(), folds("out", "in", Length::items).in_place_of_source(),
             strided_segments, function("op"));
CASK_DECLARE(SegmentExclusiveScan, items_or_matrix(), folds("out", "in", Length::items).in_place_of_source(),
             strided_segments, function("op"), init);
CASK_DECLARE(SegmentForEach, segments, function("f"));
CASK_DECLARE(SegmentIds, Parameter{"out", Role::output, Items::segment_ids}, segments);
CASK_DECLARE(SegmentFill, input("values", Items::any, Length::each_segment), copies("out", "values", Length::items),
             segments);
CASK_DECLARE(SegmentSort, input("in", Items::keys), copies("out", "in", Length::items).in_place_of_source(), n,
             segments, order());
CASK_DECLARE(SegmentSortPairs, input("keys", Items::keys),
             copies("out_keys", "keys", Length::items).in_place_of_source(), input("values"),
             copies("out_values", "values", Length::items).in_place_of_source(), n, segments, order());
CASK_DECLARE(SegmentArgSort, input("keys", Items::keys), indices("out_indices", Length::items).in_place_of("keys"), n,
             segments, order());
CASK_DECLARE(SegmentTopK, input("in", Items::keys),
             copies("out_values", "in", Length::filled_slots).in_place_of_source(),
             indices("out_indices", Length::slots), n, strided_segments, integer("k", 0), order(true));

// Selection.
CASK_DECLARE(Kth, input("in", Items::keys), copies("out_value", "in", Length::one), indices("out_index", Length::one),
             n, integer("k", 0), order());
CASK_DECLARE(SegmentKth, input("in", Items::keys), copies("out_values", "in", Length::each_segment),
             indices("out_indices", Length::each_segment), n, strided_segments, integer("k", 0), order());
CASK_DECLARE(Quantiles, input("in", Items::numbers), reals("out", "in", Length::slots), n,
             input("q", Items::reals, Length::bins), integer("num_q", 0, 1 << 20));
CASK_DECLARE(SegmentQuantiles, input("in", Items::numbers), reals("out", "in", Length::slots), n, strided_segments,
             input("q", Items::reals, Length::bins), integer("num_q", 0, 1 << 20));
CASK_DECLARE(Sample, input("logits", Items::reals), indices("out_indices", Length::each_segment), strided_segments,
             input("seeds", Items::seeds, Length::each_segment), setting("temperature", 0), setting("top_k"),
             setting("top_p", 0), setting("min_p", 0));

// Histograms.

CASK_DECLARE(Bincount, input("in", Items::integers), counts("out_counts", Length::bins), n,
             integer("num_bins", 1, Index{1} << 40));
CASK_DECLARE(Histogram, input("in", Items::numbers), counts("out_counts", Length::bins), n,
             integer("num_bins", 1, Index{1} << 40), bound("lo"), bound("hi"));

CASK_DECLARE(HistogramByEdges, input("in", Items::numbers), counts("out_counts", Length::bins), n,
             integer("num_bins", 1, Index{1} << 40), input("edges", Items::numbers, Length::bins_and_total));

// Searches and merges.
constexpr Parameter sorted = input("sorted", Items::keys), needles = input("needles", Items::keys, Length::other_items),
                    num_needles = count("num_needles", Length::other_items);
constexpr Parameter a = input("a", Items::keys), n_a = count("n_a"), b = input("b", Items::keys, Length::other_items),
                    n_b = count("n_b", Length::other_items);
CASK_DECLARE(LowerBound, sorted, n, needles, counts("out_indices", Length::other_items).in_place_of("needles"),
             num_needles, order());
CASK_DECLARE(UpperBound, sorted, n, needles, counts("out_indices", Length::other_items).in_place_of("needles"),
             num_needles, order());
CASK_DECLARE(Contains, sorted, n, needles,
             Parameter{"out_flags", Role::output, Items::flags, Length::other_items}.in_place_of("needles"),
             num_needles, order());
CASK_DECLARE(BucketOffsets, input("sorted_keys", Items::integers), counts("out_offsets", Length::bins_and_total), n,
             integer("num_buckets", 0, Index{1} << 40));
CASK_DECLARE(Merge, a, n_a, b, n_b, copies("out", "a", Length::both_items), order());
CASK_DECLARE(MergePairs, input("keys_a", Items::keys), input("values_a"), n_a,
             input("keys_b", Items::keys, Length::other_items), input("values_b", Items::any, Length::other_items), n_b,
             copies("out_keys", "keys_a", Length::both_items), copies("out_values", "values_a", Length::both_items),
             order());
CASK_DECLARE(SetUnion, a, n_a.read_first(), b, n_b.read_first(),
             copies("out", "a", Length::kept_of_both).in_place_of_source(), counts("out_count", Length::one), order());
CASK_DECLARE(SetIntersection, a, n_a.read_first(), b, n_b.read_first(),
             copies("out", "a", Length::kept_of_fewer).in_place_of_source(), counts("out_count", Length::one), order());
CASK_DECLARE(SetDifference, a, n_a.read_first(), b, n_b.read_first(),
             copies("out", "a", Length::kept).in_place_of_source(), counts("out_count", Length::one), order());

// Groups.

constexpr Parameter ids = input("ids", Items::integers), num_out = integer("num_out", 0, (Index{1} << 32) - 1);
CASK_DECLARE(ScatterSum, items_or_matrix(Items::numbers), ids, sums("out", "in", Length::bins), n, num_out);
CASK_DECLARE(ScatterMin, items_or_matrix(Items::numbers), ids, folds("out", "in", Length::bins), n, num_out);
CASK_DECLARE(ScatterMax, items_or_matrix(Items::numbers), ids, folds("out", "in", Length::bins), n, num_out);

CASK_DECLARE(Distinct, input("in", Items::keys), copies("out_values", "in", Length::kept).in_place_of_source(),
             indices("out_inverse", Length::items), counts("out_counts", Length::kept),
             counts("out_count", Length::one), n.read_first());

template <class... Calls>
struct CallList {};

using AllCalls =
    CallList<Sum, Min, Max, ArgMin, ArgMax, Reduce, TransformReduce, InclusiveSum, ExclusiveSum, InclusiveScan,
             ExclusiveScan, Offsets, InclusiveSumByKey, ExclusiveSumByKey, FlaggedSelect, SelectIf, Nonzero,
             PartitionIf, Unique, UniqueByKey, RunLengthEncode, ReduceByKey, RadixSort, RadixSortPairs, ArgSort,
             MergeSort, MergeSortPairs, TopK, CountingSort, SegmentSum, SegmentMin, SegmentMax, SegmentArgMin,
             SegmentArgMax, SegmentReduce, SegmentInclusiveSum, SegmentExclusiveSum, SegmentSort, SegmentSortPairs,
             SegmentArgSort, SegmentTopK, Kth, SegmentKth, Quantiles, SegmentQuantiles, Sample, Bincount, Histogram,
             Distinct, CountIf, FindIf, InclusiveScanByKey, ExclusiveScanByKey, SegmentInclusiveScan,
             SegmentExclusiveScan, SegmentForEach, SegmentIds, SegmentFill, HistogramByEdges, LowerBound, UpperBound,
             Contains, BucketOffsets, Merge, MergePairs, SetUnion, SetIntersection, SetDifference, SegmentMean,
             ScatterSum, ScatterMin, ScatterMax>;

}  // namespace declare

#undef CASK_DECLARE

}  // namespace CASK_ANY_BUILD
}  // namespace cask::detail
