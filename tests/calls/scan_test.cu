#include <cask/scan.cuh>
#include <cmath>

#include "jobs/scan.hpp"

namespace test::scan_jobs {
namespace {

void running_minimum(Job& job) {
  const auto items = random_items<unsigned>(job, job.of.n);
  std::vector<unsigned> results = items;
  for (Index i = 1; i < job.of.n; ++i) results[i] = std::min(results[i - 1], items[i]);
  job.call = [arrays = job.through(items, results), count = job.count(job.of.n)](const auto& options) {
    return cask::InclusiveScan(arrays.first, arrays.second, count, cask::Minimum{}, options);
  };
}

const Register jobs{
    {"InclusiveSum_float", sum<true, float>},
    {"InclusiveSum_u8", sum<true, std::uint8_t>},
    {"InclusiveSum_half", sum<true, __half>},
    {"InclusiveSum_large", sum<true, Large>},
    {"ExclusiveSum_int", sum<false, int>},
    {"ExclusiveSum_i8_to_i64", sum<false, std::int8_t, Index>},
    {"ExclusiveSum_three_bytes", sum<false, ThreeBytes>},
    {"InclusiveScan_minimum", running_minimum},
    {"Offsets_int", offsets<int, int>},
    {"InclusiveSumByKey_int_float", sum_by_key<true, int, float>},
    {"ExclusiveSumByKey_three_bytes_i64", sum_by_key<false, ThreeBytes, Index>},
};

TEST(Scan, FloatBitsRepeat) {
  std::vector<float> items(simulated ? 70001 : 20000001);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = std::sin(static_cast<float>(i)) * 1e3F + 0.1F;
  const DeviceArray<float> in(items), out(items.size());
  std::vector<float> first;
  for (int run = 0; run < 20; ++run) {
    ASSERT_OK(cask::InclusiveSum(static_cast<const float*>(in.get()), out.get(), items.size()));
    if (run == 0) first = out.read();
    ASSERT_TRUE(out.read() == first) << "run " << run;
  }
}

TEST(Scan, NoItemsNeedNoPointers) {
  const int* none = nullptr;
  const DeviceArray<int> total{7};
  EXPECT_OK(cask::ExclusiveSum(none, static_cast<int*>(nullptr), 0));
  ASSERT_OK(cask::Offsets(none, total.get(), 0));
  EXPECT_EQ(total.at(0), 0);
}

TEST(Scan, RefusesOverlapOtherThanInPlace) {
  const DeviceArray<int> keys(100);
  const DeviceArray<float> array(100);
  const float* in = array.get();
  EXPECT_REFUSED(cask::InclusiveSum(in, array.get() + 1, 50), "cask::InclusiveSum: out overlaps in");
  EXPECT_REFUSED(
      cask::InclusiveSumByKey(static_cast<const int*>(keys.get()), in, reinterpret_cast<float*>(keys.get()), 50),
      "out overlaps keys");
}

}  // namespace
}  // namespace test::scan_jobs
