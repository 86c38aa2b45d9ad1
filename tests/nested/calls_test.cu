// Calls from a kernel. The simulator's kernels cannot launch others, so there the host runs the same dispatch.
#include <cask/detail/nested/nested_call.cuh>
#include <cask_algorithm.cuh>

#include "support/sorting.hpp"

namespace test {
namespace {

enum class Which : std::uint8_t {
  sum,
  min,
  max,
  inclusive,
  exclusive,
  offsets,
  inclusive_by_key,
  exclusive_by_key,
  select,
  segments,
  rows,
  strided,
  ranges,
  sort
};

struct Arguments {
  Which which;
  const int *in, *second;
  int *out, *found;
  cask::Count n;
};

__host__ __device__ cudaError_t make_call(const Arguments& a, const cask::Options& o) {
  switch (a.which) {
    case Which::sum: return cask::Sum(a.in, a.out, a.n, o);
    case Which::min: return cask::Min(a.in, a.out, a.n, o);
    case Which::max: return cask::Max(a.in, a.out, a.n, o);
    case Which::inclusive: return cask::InclusiveSum(a.in, a.out, a.n, o);
    case Which::exclusive: return cask::ExclusiveSum(a.in, a.out, a.n, o);
    case Which::offsets: return cask::Offsets(a.in, a.out, a.n, o);
    case Which::inclusive_by_key: return cask::InclusiveSumByKey(a.second, a.in, a.out, a.n, o);
    case Which::exclusive_by_key: return cask::ExclusiveSumByKey(a.second, a.in, a.out, a.n, o);
    case Which::select: return cask::FlaggedSelect(a.in, a.second, a.out, a.found, a.n, o);
    case Which::segments: return cask::SegmentSum(a.in, a.out, a.second, a.n, o);
    case Which::rows: return cask::SegmentSum(a.in, a.out, cask::Rows(7), a.n, o);
    case Which::strided: return cask::SegmentSum(a.in, a.out, cask::Rows(5).stride(7), a.n, o);
    case Which::ranges: return cask::SegmentSum(a.in, a.out, cask::Ranges(a.second, a.second + 1), a.n, o);
    default: return cask::RadixSort(a.in, a.out, a.n, cask::descending, o);
  }
}

#if defined(CASK_SIMULATOR)
cudaError_t from_kernel(const Arguments& arguments, void* workspace, std::size_t bytes, bool) {
  using namespace cask::detail;
  const auto& [which, in, second, out, found, count] = arguments;
  const cask::Options o = cask::Options().workspace(workspace, bytes);
  const Extent n = extent_of(count);
  using Inclusive = SummingUp<ScanKind::inclusive>;
  using Exclusive = SummingUp<ScanKind::exclusive>;
  const auto segment_sum = [&, &a = arguments](auto description) {
    return invoke_from_kernel<declare::SegmentSum, Summing<EachSegment>>(o, a.in, a.out, segments_of(description, a.n));
  };
  switch (which) {
    case Which::sum: return invoke_from_kernel<declare::Sum, Summing<WholeArray>>(o, in, out, n);
    case Which::min: return invoke_from_kernel<declare::Min, FindingExtreme<cask::Minimum, WholeArray>>(o, in, out, n);
    case Which::max: return invoke_from_kernel<declare::Max, FindingExtreme<cask::Maximum, WholeArray>>(o, in, out, n);
    case Which::inclusive: return invoke_from_kernel<declare::InclusiveSum, Inclusive>(o, in, out, n);
    case Which::exclusive: return invoke_from_kernel<declare::ExclusiveSum, Exclusive>(o, in, out, n);
    case Which::offsets:
      return invoke_from_kernel<declare::Offsets, SummingUp<ScanKind::exclusive_with_total>>(o, in, out, n);
    case Which::inclusive_by_key:
      return invoke_from_kernel<declare::InclusiveSumByKey, Inclusive>(o, second, in, out, n);
    case Which::exclusive_by_key:
      return invoke_from_kernel<declare::ExclusiveSumByKey, Exclusive>(o, second, in, out, n);
    case Which::select:
      return invoke_from_kernel<declare::FlaggedSelect, SelectingByFlags>(o, in, second, out, found, n);
    case Which::segments: return segment_sum(second);
    case Which::rows: return segment_sum(cask::Rows(7));
    case Which::strided: return segment_sum(cask::Rows(5).stride(7));
    case Which::ranges: return segment_sum(cask::Ranges(second, second + 1));
    default: return invoke_from_kernel<declare::RadixSort, RadixSortingInKernel>(o, in, out, n, cask::descending);
  }
}
#else
__global__ void parent(Arguments arguments, void* workspace, std::size_t bytes, bool at_tail, cudaError_t* status) {
  *status = make_call(arguments, cask::Options(at_tail ? cudaStreamTailLaunch : nullptr).workspace(workspace, bytes));
}

cudaError_t from_kernel(const Arguments& arguments, void* workspace, std::size_t bytes, bool at_tail) {
  const DeviceArray<cudaError_t> status{cudaErrorUnknown};
  parent<<<1, 1>>>(arguments, workspace, bytes, at_tail, status.get());
  must(cudaDeviceSynchronize());
  return status.at(0);
}
#endif

template <Which Call>
void nested(Job& job) {
  const auto items = random_items<int>(job, job.of.n + 1);
  auto second = random_runs<int>(job, job.of.n);
  const Span all{0, job.of.n};
  std::vector<int> expected(job.of.n);
  Index n = job.of.n;
  if (Call == Which::sum) expected = {sum_of<int>(items, all)};
  if (Call == Which::min) expected = {extreme_of<false>(items, all)};
  if (Call == Which::max) expected = {extreme_of<true>(items, all)};
  if (Call == Which::inclusive || Call == Which::exclusive)
    running_sums<Call == Which::inclusive>(items, all, expected);
  if (Call == Which::offsets) running_sums<false>(items, {0, n + 1}, expected = items);
  if (Call == Which::inclusive_by_key || Call == Which::exclusive_by_key) {
    for (const Span& run : runs_of(second)) running_sums<Call == Which::inclusive_by_key>(items, run, expected);
  }
  if (Call == Which::select) {
    expected.clear();
    for (Index i = 0; i < n; ++i) {
      second[i] &= 2;
      if (second[i] != 0) expected.push_back(items[i]);
    }
  }
  if (Call == Which::segments || Call == Which::rows || Call == Which::ranges) {
    second = {0};
    expected.clear();
    for (const Index length :
         Call == Which::rows ? std::vector<Index>(n / 7, 7) : random_lengths(job.random, n, job.of.shape)) {
      expected.push_back(sum_of<int>(items, {second.back(), second.back() + length}));
      second.push_back(second.back() + static_cast<int>(length));
    }
    n = static_cast<Index>(expected.size());
  }
  if (Call == Which::strided) {
    expected.resize(n /= 7);
    for (Index row = 0; row < n; ++row) expected[row] = sum_of<int>(items, {7 * row, 7 * row + 5});
  }
  if (Call == Which::sort) expected = permuted(items, sorting_indices(items, all, std::greater<>{}));

  int* const found = Call == Which::select ? job.output<int>({static_cast<int>(expected.size())}) : nullptr;
  const Arguments arguments{Call, job.input(items), job.input(second), job.output(expected), found, job.count(n)};
  job.call = [arguments, at_tail = job.of.seed % 2 == 0](const cask::Options&) {
    std::size_t bytes = 0;
    must(make_call(arguments, cask::Options().measure(&bytes)));  // by the host's call
    const DeviceArray<char> workspace(std::vector<char>(bytes + 1, 0x5c));
    const cudaError_t status = from_kernel(arguments, workspace.get() + 1, bytes, at_tail);
    must(cudaDeviceSynchronize());
    return status;
  };
}

TEST(FromAKernel, EveryCallMatchesTheCpu) {
  std::uint64_t seed = 0;
  for (const Job::Maker maker :
       {nested<Which::sum>, nested<Which::min>, nested<Which::max>, nested<Which::inclusive>, nested<Which::exclusive>,
        nested<Which::offsets>, nested<Which::inclusive_by_key>, nested<Which::exclusive_by_key>, nested<Which::select>,
        nested<Which::segments>, nested<Which::rows>, nested<Which::strided>, nested<Which::ranges>,
        nested<Which::sort>}) {
    for (const Index n : {0, 1, 2049, 20011, simulated ? 9 : 1200007}) {
      Case from = Case::random(++seed, 1);
      from.n = n;
      const Job job(maker, from);
      ASSERT_EQ(job.run({}), cudaSuccess) << from.text();
      EXPECT_TRUE(job.is_right());
    }
  }
}

#if defined(CASK_SIMULATOR)
TEST(FromAKernel, ASortStaysWithinItsOutputWhileItsCountChanges) {
  for (std::uint64_t seed = 0; seed < 4; ++seed)
    EXPECT_TRUE(Job(nested<Which::sort>, {seed, 20011, 0, false, true}).stays_within_its_outputs({}));
}
#endif

TEST(FromAKernel, ARefusalIsPrintedAndWritesNothing) {
  const DeviceArray<int> in(std::vector<int>(90000, 1)), out{-1};
  testing::internal::CaptureStdout();
  EXPECT_EQ(from_kernel({Which::sum, in.get(), nullptr, out.get(), nullptr, 90000}, nullptr, 0, false),
            cudaErrorInvalidValue);
  EXPECT_EQ(from_kernel({Which::sum, nullptr, nullptr, out.get(), nullptr, 5}, nullptr, 0, false),
            cudaErrorInvalidValue);
  EXPECT_EQ(from_kernel({Which::sum, in.get(), nullptr, out.get(), nullptr, -5}, nullptr, 0, false),
            cudaErrorInvalidValue);
  const std::string printed = testing::internal::GetCapturedStdout();
  for (const char* text : {"cask::Sum: workspace has 0 bytes", "cask::Sum: in is null", "cask::Sum: n is -5"})
    EXPECT_NE(printed.find(text), std::string::npos) << printed;
  EXPECT_EQ(out.at(0), -1);
}

}  // namespace
}  // namespace test
