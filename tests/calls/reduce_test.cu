#include <cask/reduce.cuh>
#include <cmath>

#include "jobs/reduce.hpp"

namespace test::reduce_jobs {
namespace {

void sum_through_iterators(Job& job) {
  const auto items = random_items<int>(job, job.of.n);
  job.call = [in = backwards_input(job, items), out = backwards_output<int>(job, {sum_of<int>(items, {0, job.of.n})}),
              count = job.count(job.of.n)](const auto& options) { return cask::Sum(in, out, count, options); };
}

/// Zero, which stands in no input, would spoil it for good.
struct OddProduct {
  __host__ __device__ unsigned operator()(unsigned a, unsigned b) const { return a * b; }
};

void multiply_in_any_order(Job& job) {
  auto items = random_items<unsigned>(job, job.of.n);
  unsigned product = 3;
  for (unsigned& item : items) product *= item |= 1U;
  job.call = [in = job.input(items), out = job.output<unsigned>({product}),
              count = job.count(job.of.n)](const auto& options) {
    return cask::Reduce(in, out, count, cask::Commutative(OddProduct{}), 3U, options);
  };
}

cudaError_t sum_of_squares(const short* in, Index* out, cask::Count count, const cask::Options& options) {
  const auto add = [] __device__(Index a, Index b) { return a + b; };
  const auto square = [] __device__(short x) { return Index{x} * x; };
  return cask::TransformReduce(in, out, count, add, square, 1, options);
}

void transform_with_lambdas(Job& job) {
  const auto items = random_items<short>(job, job.of.n);
  Index total = 1;
  for (const short x : items) total += Index{x} * x;
  job.call = [in = job.input(items), out = job.output<Index>({total}),
              count = job.count(job.of.n)](const auto& options) { return sum_of_squares(in, out, count, options); };
}

const Register jobs{
    {"Sum_float", sum<float>},
    {"Sum_u8_to_u64", sum<std::uint8_t, std::uint64_t>},
    {"Sum_int_to_i64", sum<int, Index>},
    {"Sum_half", sum<__half>},
    {"Sum_bfloat16_to_double", sum<__nv_bfloat16, double>},
    {"Sum_three_bytes", sum<ThreeBytes>},
    {"Sum_large", sum<Large>},
    {"Sum_iterators", sum_through_iterators},
    {"Min_float", extreme<false, float>},
    {"Max_double", extreme<true, double>},
    {"Max_i8", extreme<true, std::int8_t>},
    {"ArgMin_float", arg_extreme<false, float, int>},
    {"ArgMax_three_bytes", arg_extreme<true, ThreeBytes, std::uint64_t>},
    {"Reduce_commutative", multiply_in_any_order},
    {"TransformReduce_lambdas", transform_with_lambdas},
};

template <class Out, class In>
Out sum_on_device(const std::vector<In>& items) {
  const DeviceArray<In> in(items);
  const cask::HostResult<Out> total;
  EXPECT_OK(cask::Sum(static_cast<const In*>(in.get()), total, items.size()));
  return total.value();
}

TEST(Reduce, AccumulatesInTheWiderType) {
  EXPECT_EQ(sum_on_device<std::uint64_t>(std::vector<std::uint8_t>(300, 1)), 300U);
  EXPECT_EQ(sum_on_device<Index>(std::vector<int>(3, 2000000000)), 6000000000);
  EXPECT_EQ(static_cast<float>(sum_on_device<__half>(std::vector<__half>{2048.0F, 1.0F, 1.0F})), 2050.0F);
}

TEST(Reduce, ALiteralInitDoesNotNarrow) {
  const DeviceArray<Index> in{5000000000, 1, 2};
  const cask::HostResult<Index> total;
  ASSERT_OK(cask::Reduce(in.get(), total, 3, cask::Plus{}, 0));
  EXPECT_EQ(total.value(), 5000000003);
}

TEST(Reduce, InfinityIsAnItemLikeAnyOther) {
  const DeviceArray<float> in{infinity, infinity};
  const float* items = in.get();
  const cask::HostResult<float> least, value;
  const cask::HostResult<int> index;
  ASSERT_OK(cask::Min(items, least, 2));
  ASSERT_OK(cask::ArgMin(items, value, index, 2));
  EXPECT_EQ(least.value(), infinity);
  EXPECT_EQ(value.value(), infinity);
  EXPECT_EQ(index.value(), 0);
}

TEST(Reduce, TheFirstNanWins) {
  std::vector<double> items(40000, 1.0);
  items[5] = -9;
  items[20001] = items[39999] = std::nan("");
  const DeviceArray<double> wide(items);
  const DeviceArray<float> narrow(std::vector<float>(items.begin(), items.end()));
  const cask::HostResult<double> greatest;
  const cask::HostResult<float> least, value;
  const cask::HostResult<int> index;
  ASSERT_OK(cask::Max(static_cast<const double*>(wide.get()), greatest, items.size()));
  ASSERT_OK(cask::Min(static_cast<const float*>(narrow.get()), least, items.size()));
  ASSERT_OK(cask::ArgMin(static_cast<const float*>(narrow.get()), value, index, items.size()));
  EXPECT_TRUE(std::isnan(greatest.value()));
  EXPECT_TRUE(std::isnan(least.value()));
  EXPECT_EQ(index.value(), 20001);
}

TEST(Reduce, FloatSumsRepeatBitForBitAtAnyAlignment) {
  std::vector<float> items(simulated ? 50001 : 5000001);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = std::sin(static_cast<float>(i)) * 1e3F;
  const float first = sum_on_device<float>(items);
  items.insert(items.begin(), 0);
  const DeviceArray<float> shifted(items);
  for (int run = 0; run < 10; ++run) {
    const cask::HostResult<float> total;
    ASSERT_OK(cask::Sum(static_cast<const float*>(shifted.get() + 1), total, items.size() - 1));
    EXPECT_EQ(total.value(), first);
  }
}

TEST(Reduce, ADeviceCountIsClampedAndMayBeTheOutput) {
  const DeviceArray<int> ones(std::vector<int>(50000, 1));
  const int* in = ones.get();
  const std::pair<Index, Index> counts[] = {{-3, 0}, {40000, 40000}, {Index{1} << 40, 50000}};
  for (const auto& [given, used] : counts) {
    const DeviceArray<Index> count{given};
    ASSERT_OK(cask::Sum(in, count.get(), cask::DeviceCount(count.get(), 50000)));
    EXPECT_EQ(count.at(0), used);
  }
}

}  // namespace
}  // namespace test::reduce_jobs
