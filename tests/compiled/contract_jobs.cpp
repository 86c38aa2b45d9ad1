// The jobs that take the compiled library through the contract's tests: at least one for each call. Their types choose
// the first part of each source, which has the sanitizers, and its erased arrays, which the headers' jobs cannot reach.
#include <cask/cask.hpp>

#include "jobs/columns.hpp"
#include "jobs/group.hpp"
#include "jobs/histogram.hpp"
#include "jobs/reduce.hpp"
#include "jobs/scan.hpp"
#include "jobs/scatter.hpp"
#include "jobs/search.hpp"
#include "jobs/segment_reduce.hpp"
#include "jobs/segment_scan.hpp"
#include "jobs/segment_sort.hpp"
#include "jobs/select.hpp"
#include "jobs/selection.hpp"
#include "jobs/sort.hpp"

namespace test {
namespace {

using Offsets32 = ByOffsets<int>;

const Register jobs{
    {"Sum_short_to_int", reduce_jobs::sum<short, int>},
    {"Min_i64", reduce_jobs::extreme<false, Index>},
    {"Max_short", reduce_jobs::extreme<true, short>},
    {"ArgMin_i8", reduce_jobs::arg_extreme<false, std::int8_t, int>},
    {"ArgMax_i64", reduce_jobs::arg_extreme<true, Index, Index>},
    {"InclusiveSum_short_to_int", scan_jobs::sum<true, short, int>},
    {"ExclusiveSum_short", scan_jobs::sum<false, short>},
    {"Offsets_u8_to_int", scan_jobs::offsets<std::uint8_t, int>},
    {"InclusiveSumByKey_double_int", scan_jobs::sum_by_key<true, double, int>},
    {"ExclusiveSumByKey_short_int", scan_jobs::sum_by_key<false, short, int>},
    {"FlaggedSelect_float_by_int", select_jobs::flagged<float, int>},
    {"Nonzero_short", select_jobs::nonzero<short, Index>},
    {"Unique_u8", select_jobs::unique<std::uint8_t>},
    {"UniqueByKey_u8_short", select_jobs::unique_by_key<std::uint8_t, short>},
    {"RunLengthEncode_u8", select_jobs::run_lengths<std::uint8_t, Index>},
    {"RadixSort_int", sort_jobs::keys_alone<int>},
    {"RadixSort_float", sort_jobs::keys_alone<float>},
    {"RadixSortPairs_int_short", sort_jobs::pairs<int, short>},
    {"ArgSort_int", sort_jobs::arg_sort<int>},
    {"TopK_int", sort_jobs::top_k<int>},
    {"CountingSort_i64", histogram_jobs::counting_sort<Index, int>},
    {"SegmentSum_int_ranges", segment_reduce_jobs::sum<ByRanges, int>},
    {"SegmentMin_short_rows", segment_reduce_jobs::extreme<false, ByRows, short>},
    {"SegmentMax_i64", segment_reduce_jobs::extreme<true, Offsets32, Index>},
    {"SegmentArgMin_int_ranges", segment_reduce_jobs::arg_extreme<false, ByRanges, int>},
    {"SegmentArgMax_short", segment_reduce_jobs::arg_extreme<true, Offsets32, short>},
    {"SegmentInclusiveSum_short", segment_scan_jobs::sum<true, Offsets32, short>},
    {"SegmentExclusiveSum_short_rows", segment_scan_jobs::sum<false, ByRows, short>},
    {"SegmentSort_int_ranges", segment_sort_jobs::keys_alone<ByRanges, int>},
    {"SegmentSort_float_ranges", segment_sort_jobs::keys_alone<ByRanges, float>},
    {"SegmentSortPairs_int_short", segment_sort_jobs::pairs<Offsets32, int, short>},
    {"SegmentArgSort_int_rows", segment_sort_jobs::arg_sort<ByRows, int>},
    {"SegmentTopK_int", segment_sort_jobs::top_k<Offsets32, int>},
    {"Kth_float", selection_jobs::kth<float, Index>},
    {"SegmentKth_float_strided", selection_jobs::segment_kth<ByStridedRows, float>},
    {"Quantiles_float", selection_jobs::quantiles<float>},
    {"SegmentQuantiles_float_rows", selection_jobs::segment_quantiles<ByRows, float>},
    {"Sample_float", selection_jobs::sample<float>},
    {"Bincount_i64", histogram_jobs::bincount<Index, Index>},
    {"Histogram_double", histogram_jobs::histogram_of_floats<double>},
    {"HistogramByEdges_short_int", histogram_jobs::by_edges<short, int>},
    {"SegmentIds_int", segment_scan_jobs::fill<Offsets32, int, true>},
    {"SegmentFill_short_rows", segment_scan_jobs::fill<ByRows, short>},
    {"LowerBound_int", search_jobs::search<search_jobs::Wanted::lower, int>},
    {"UpperBound_int", search_jobs::search<search_jobs::Wanted::upper, int>},
    {"Contains_int", search_jobs::search<search_jobs::Wanted::presence, int>},
    {"BucketOffsets_int", search_jobs::bucket_offsets<int>},
    {"Merge_int", search_jobs::merge<int>},
    {"MergePairs_int_short", search_jobs::merge_pairs<int, short>},
    {"SetUnion_int", search_jobs::set_operation<search_jobs::Kept::either, int>},
    {"SetIntersection_int", search_jobs::set_operation<search_jobs::Kept::both, int>},
    {"SetDifference_int", search_jobs::set_operation<search_jobs::Kept::first_alone, int>},
    {"SegmentSum_matrix_gathered", column_jobs::reduce<Folded::sum, Offsets32, RandomMatrix<float, true>>},
    {"SegmentMean_short", column_jobs::reduce<Folded::mean, Offsets32, OneColumn<short>, double>},
    {"SegmentArgMax_matrix_rows", column_jobs::arg_max<ByRows, RandomMatrix<short>>},
    {"ScatterSum_short_to_int", scatter_jobs::scatter<Folded::sum, OneColumn<short>, int>},
    {"ScatterMin_float", scatter_jobs::scatter<Folded::min, OneColumn<float>>},
    {"ScatterMax_short", scatter_jobs::scatter<Folded::max, OneColumn<short>>},
    {"Distinct_int", group_jobs::distinct<int, Index>},
};

}  // namespace
}  // namespace test
