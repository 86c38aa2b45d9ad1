// Operators that cask knows by name, or that the caller says commute.
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/segment_reduce.cuh>
#include <cask/select.cuh>
#include <functional>

#include "jobs/operators.hpp"

namespace cuda::application {
struct maximum {};  // NOLINT(readability-identifier-naming)
}  // namespace cuda::application

namespace test {
namespace {

const Register jobs_with_operators{
    {"Reduce_affine", operator_jobs::compose},
    {"InclusiveScan_affine", operator_jobs::compose_inclusive},
    {"ExclusiveScan_iterators", operator_jobs::compose_exclusive_through_iterators},
};

/// It has a standard name, and another meaning.
struct plus {  // NOLINT(readability-identifier-naming)
  __host__ __device__ int operator()(int a, int b) const { return a | b; }
};

using cask::detail::known_operator_t;
static_assert(std::is_same_v<known_operator_t<std::plus<>, float>, cask::Plus>);
static_assert(std::is_same_v<known_operator_t<cask::Commutative<std::plus<int>>, int>, cask::Plus>);
static_assert(std::is_same_v<known_operator_t<std::plus<int>, float>, std::plus<int>>, "it truncates its operands");
static_assert(std::is_same_v<known_operator_t<plus, int>, plus>);
static_assert(std::is_same_v<known_operator_t<cuda::application::maximum, int>, cuda::application::maximum>);

TEST(Operators, TheStandardPlusNeedsNoDeviceCode) {
  const DeviceArray<int> items{1, 3, 4}, results(3);
  ASSERT_OK(cask::InclusiveScan(items.get(), results.get(), 3, std::plus<>{}));
  EXPECT_EQ(results.read(), (std::vector<int>{1, 4, 8}));
}

TEST(Operators, ACommutativeOneGoesWhereverAnOperatorDoes) {
  const DeviceArray<int> items{1, 3, 4, 8}, keys{7, 7, 7, 9}, out_keys(4), results(4), count(1);
  const cask::Commutative any_bits(plus{});
  ASSERT_OK(cask::InclusiveScan(items.get(), results.get(), 4, any_bits));
  EXPECT_EQ(results.read(), (std::vector<int>{1, 3, 7, 15}));
  ASSERT_OK(cask::SegmentReduce(items.get(), results.get(), cask::Rows(2), 2, any_bits, 16));
  EXPECT_EQ(results.read(), (std::vector<int>{19, 28, 7, 15}));
  ASSERT_OK(cask::ReduceByKey(keys.get(), items.get(), out_keys.get(), results.get(), count.get(), 4, any_bits));
  EXPECT_EQ(results.read(), (std::vector<int>{7, 8, 7, 15}));
}

TEST(Operators, WideIntegersWrapAndHaveLimits) {
  constexpr auto most = static_cast<__int128_t>(~__uint128_t{0} >> 1);
  const DeviceArray<__int128_t> items{most, 2, -5}, out(3);
  const __int128_t* const in = items.get();
  ASSERT_OK(cask::InclusiveScan(in, out.get(), 3, std::plus<>{}));
  EXPECT_TRUE(out.read() == (std::vector<__int128_t>{most, -most, most - 3}));
  ASSERT_OK(cask::Min(in, out.get(), 3));
  ASSERT_OK(cask::Min(in, out.get() + 1, 0));
  ASSERT_OK(cask::Max(in, out.get() + 2, 0));
  EXPECT_TRUE(out.read() == (std::vector<__int128_t>{-5, most, -most - 1}));
}

}  // namespace
}  // namespace test
