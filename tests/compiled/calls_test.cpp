// Each part of the compiled library, and each way that a request reaches it. The host's compiler builds this file.
#include <cask/cask.hpp>

#include "jobs/columns.hpp"
#include "jobs/group.hpp"
#include "jobs/histogram.hpp"
#include "jobs/reduce.hpp"
#include "jobs/scan.hpp"
#include "jobs/search.hpp"
#include "jobs/segment_reduce.hpp"
#include "jobs/segment_scan.hpp"
#include "jobs/segment_sort.hpp"
#include "jobs/select.hpp"
#include "jobs/selection.hpp"
#include "jobs/sort.hpp"

namespace test {
namespace {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u64 = std::uint64_t;
using bf16 = __nv_bfloat16;
using Offsets32 = ByOffsets<int>;
using Offsets64 = ByOffsets<u64>;

/// `most` keeps counts and indices within a narrow type.
void expect_right(std::initializer_list<Job::Maker> makers, Index most = simulated ? 9001 : 1500007) {
  std::uint64_t seed = 0;
  int number = 0;
  for (const Job::Maker maker : makers) {
    for (const Index n : {Index{0}, Index{37}, std::min<Index>(most, 2500), most}) {
      Case from = Case::random(++seed, 1);
      from.n = n;
      const Job job(maker, from);
      ASSERT_OK(job.run({})) << "maker " << number;
      EXPECT_TRUE(job.is_right()) << "maker " << number;
    }
    ++number;
  }
}

TEST(Compiled, Reductions) {
  using namespace reduce_jobs;
  expect_right({sum<int>,
                sum<u64, Index>,
                sum<float>,
                sum<double>,
                sum<__half>,
                sum<bf16>,
                sum<i8>,
                sum<i8, Index>,
                sum<unsigned, u64>,
                sum<u64, short>,
                sum<__half, float>,
                sum<bf16, double>,
                sum<double, float>,
                extreme<true, int>,
                extreme<false, float>,
                extreme<true, double>,
                extreme<false, i8>,
                extreme<true, short>,
                extreme<false, unsigned>,
                extreme<true, u64>,
                arg_extreme<true, float, int>,
                arg_extreme<false, u16, u64>,
                arg_extreme<true, Index, unsigned>});
}

TEST(Compiled, Scans) {
  using namespace scan_jobs;
  expect_right({sum<true, float>, sum<false, int>, sum<true, u8>, sum<false, short, Index>, sum<true, bf16>,
                sum<true, __half, float>, sum<false, float, double>, offsets<int, int>, offsets<u8, u64>,
                sum_by_key<true, int, float>, sum_by_key<false, double, int>, sum_by_key<true, i8, Index>});
}

TEST(Compiled, Selects) {
  using namespace select_jobs;
  expect_right({flagged<u8, int>, flagged<__half, u8>, flagged<float, u8>, flagged<double, short>, nonzero<u8, int>,
                nonzero<Index, u64>, unique<i8>, unique<__half>, unique<bf16>, unique<double>,
                unique_by_key<int, float>, unique_by_key<u64, __half>, unique_by_key<float, double>,
                run_lengths<float, int>, run_lengths<short, u64>});
}

TEST(Compiled, SegmentedReductionsAndScans) {
  using namespace segment_reduce_jobs;
  expect_right({sum<Offsets32, float>, sum<ByRows, int>, sum<ByRanges, double>, sum<Offsets64, i8, Index>,
                sum<ByRows, __half, float>, extreme<true, Offsets32, float>, extreme<false, ByRanges, int>,
                extreme<true, ByRows, i8>, arg_extreme<true, ByRows, float>, arg_extreme<false, Offsets64, u16>,
                segment_scan_jobs::sum<true, Offsets32, float>, segment_scan_jobs::sum<false, ByRows, Index>,
                segment_scan_jobs::sum<true, ByRanges, short>});
}

TEST(Compiled, Sorts) {
  using namespace sort_jobs;
  expect_right({keys_alone<i8>, keys_alone<u16>, keys_alone<int>, keys_alone<Index>, keys_alone<bf16>,
                keys_alone<double>, pairs<float, double>, pairs<unsigned, float>, pairs<__half, u8>, pairs<u64, bf16>,
                arg_sort<short, Index>, arg_sort<double>, top_k<float, Index>, top_k<u8>});
}

TEST(Compiled, SegmentedSorts) {
  using namespace segment_sort_jobs;
  expect_right({keys_alone<Offsets32, float>, keys_alone<ByRows, int>, pairs<ByRanges, Index, short>,
                pairs<Offsets64, __half, double>, arg_sort<ByRows, float, Index>, top_k<Offsets32, int>,
                top_k<ByRows, bf16, Index>});
}

TEST(Compiled, StridedRows) {
  using namespace segment_reduce_jobs;
  using column_jobs::reduce;
  expect_right({sum<ByStridedRows, float>, sum<ByStridedRows, i8, Index>, extreme<false, ByStridedRows, bf16>,
                extreme<true, ByStridedRows, u64>, arg_extreme<false, ByStridedRows, float>,
                arg_extreme<true, ByStridedRows, int>, segment_scan_jobs::sum_of_strided_rows<true, double>,
                segment_scan_jobs::sum_of_strided_rows<false, short>,
                reduce<Folded::mean, ByStridedRows, OneColumn<float>>,
                reduce<Folded::mean, ByStridedRows, OneColumn<short>, double>});
}

TEST(Compiled, HistogramsAndGrouping) {
  using namespace histogram_jobs;
  expect_right({bincount<int, int>, bincount<Index, u64>, bincount<unsigned, unsigned>, histogram_of_floats<float>,
                histogram_of_floats<__half>, histogram_of_floats<double>, counting_sort<int, int>,
                counting_sort<Index, Index>});
}

TEST(Compiled, Selection) {
  using namespace selection_jobs;
  expect_right({kth<i8>, kth<bf16>, kth<u64>, segment_kth<ByRanges, int>, quantiles<short>, quantiles<double>,
                segment_quantiles<Offsets32, Index>, sample<bf16>, sample<double>,
                segment_sort_jobs::top_k<ByStridedRows, float>},
               simulated ? 5003 : 30000);
  const DeviceArray<float> items{3, -0.0F, 2};
  const cask::HostResult<float> least;
  ASSERT_OK(cask::Kth(items.get(), least, cask::discard, 3, 0));
  EXPECT_TRUE(std::signbit(least.value()));
}

TEST(Compiled, SearchesAndMerges) {
  using namespace search_jobs;
  expect_right({search<Wanted::lower, bf16>, search<Wanted::presence, double, u8>, merge<i8>, merge_pairs<u64, __half>,
                set_operation<Kept::either, short>, bucket_offsets<u64>, segment_scan_jobs::fill<ByRanges, double>,
                histogram_jobs::by_edges<float, float>, histogram_jobs::by_edges<i8, double>});
}

TEST(Compiled, Distinct) {
  using group_jobs::distinct;
  expect_right({distinct<i8>, distinct<bf16>, distinct<float, Index>, distinct<u64>}, simulated ? 3000 : 30000);
}

TEST(Compiled, NarrowCountsAndIndices) {
  expect_right(
      {reduce_jobs::arg_extreme<true, int, short>, select_jobs::nonzero<int, short>, select_jobs::run_lengths<int, u16>,
       sort_jobs::arg_sort<float, short>, sort_jobs::top_k<int, short>, segment_sort_jobs::arg_sort<ByRanges, int, u16>,
       segment_sort_jobs::top_k<Offsets32, float, short>, histogram_jobs::bincount<int, short>,
       histogram_jobs::counting_sort<int, short>, selection_jobs::kth<bf16, short>, group_jobs::distinct<bf16, short>,
       search_jobs::search<search_jobs::Wanted::upper, int, short>},
      3000);
}

TEST(Compiled, ErasedKeysAndFlagsKnowNanAndNegativeZero) {
  const DeviceArray<double> keys{0.0, -0.0, NAN, NAN, NAN, 2, 2};
  const DeviceArray<int> ones(std::vector<int>(7, 1)), out(7);
  ASSERT_OK(cask::InclusiveSumByKey(keys.get(), ones.get(), out.get(), 7));
  EXPECT_EQ(out.read(), (std::vector<int>{1, 2, 1, 1, 1, 1, 2}));

  const cask::HostResult<u8> count;
  ASSERT_OK(cask::Nonzero(keys.get(), out.get(), count, 7));
  EXPECT_EQ(count.value(), 5);
}

TEST(Compiled, CountsIndicesAndExtremesMayBeDiscarded) {
  const DeviceArray<int> items{4, 9, 9, 2}, out{0, 0, 0, 0};
  ASSERT_OK(cask::ArgMax(items.get(), cask::discard, out.get(), 4));
  EXPECT_EQ(out.at(0), 1);
  ASSERT_OK(cask::RunLengthEncode(items.get(), out.get(), cask::discard, cask::discard, 4));
  EXPECT_EQ(out.read(), (std::vector<int>{4, 9, 2, 0}));
  ASSERT_OK(cask::TopK(items.get(), out.get(), cask::discard, 4, 3));
  EXPECT_EQ(out.read(), (std::vector<int>{9, 9, 4, 0}));
}

TEST(Compiled, IntegerBoundsAreExactWhateverTheirTypes) {
  constexpr Index most = std::numeric_limits<Index>::max();
  const DeviceArray<Index> items{-most - 1, -1, 0, most}, counts(2);
  ASSERT_OK(cask::Histogram(items.get(), counts.get(), 4, 2, -most - 1, most));
  EXPECT_EQ(counts.read(), (std::vector<Index>{2, 2}));
  ASSERT_OK(cask::Histogram(items.get(), counts.get(), 4, 2, 0, ~u64{0}));
  EXPECT_EQ(counts.read(), (std::vector<Index>{2, 0}));
}

TEST(Compiled, ErasedArraysAreCheckedAsPointersAre) {
  const DeviceArray<short> items(300);
  const DeviceArray<i8> bytes(300);
  const cask::HostResult<i8> index;
  EXPECT_REFUSED(cask::Sum(static_cast<const short*>(nullptr), items.get(), 3), "cask::Sum: in is null");
  EXPECT_REFUSED(cask::InclusiveSum(items.get(), items.get() + 1, 3), "out overlaps in");
  EXPECT_REFUSED(cask::ArgMax(items.get(), cask::HostResult<short>(), index, 300), "holds at most 127");
  EXPECT_REFUSED(cask::ArgSort(items.get(), bytes.get(), 300), "holds at most 127");
  EXPECT_REFUSED(cask::SegmentSum(bytes.get(), items.get(), static_cast<int*>(nullptr), 3), "offsets is null");
}

TEST(Compiled, TakesAWorkspaceAndIsCaptured) {
  const Stream stream;
  const Job job(sort_jobs::pairs<float, u8>, {1, 9001});
  std::size_t bytes = 0;
  ASSERT_OK(job.run(cask::Options().measure(&bytes)));
  const DeviceArray<char> workspace(bytes);
  Graph(stream, [&] { EXPECT_OK(job.run(stream.options().workspace(workspace.get(), bytes))); }).launch(stream);
  stream.wait();
  EXPECT_TRUE(job.is_right());
}

}  // namespace
}  // namespace test
