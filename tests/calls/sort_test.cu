#include <cask/sort.cuh>

#include "jobs/sort.hpp"

namespace test::sort_jobs {
namespace {

const Register jobs{
    {"RadixSort_i8", keys_alone<std::int8_t>},
    {"RadixSort_half", keys_alone<__half>},
    {"RadixSort_bfloat16", keys_alone<__nv_bfloat16>},
    {"RadixSort_int", keys_alone<int>},
    {"RadixSortPairs_float_int", pairs<float, int>},
    {"RadixSortPairs_u64_int", pairs<std::uint64_t, int>},
    {"ArgSort_float", arg_sort<float>},
    {"ArgSort_i64", arg_sort<Index>},
    {"TopK_float", top_k<float>},
    {"TopK_i64", top_k<Index>},
};

constexpr float nan = std::numeric_limits<float>::quiet_NaN();

TEST(Sort, ZerosAreEqualAndNansComeLast) {
  const DeviceArray<float> keys{2, -nan, 0.0F, -0.0F, -1, nan};
  const DeviceArray<int> indices(6);
  ASSERT_OK(cask::ArgSort(static_cast<const float*>(keys.get()), indices.get(), 6));
  EXPECT_EQ(indices.read(), (std::vector<int>{4, 2, 3, 0, 1, 5}));
  ASSERT_OK(cask::ArgSort(static_cast<const float*>(keys.get()), indices.get(), 6, cask::descending));
  EXPECT_EQ(indices.read(), (std::vector<int>{1, 5, 0, 2, 3, 4}));
}

TEST(Sort, RefusesBadBitRangesAndANegativeK) {
  const DeviceArray<int> integers(4), indices(4);
  const DeviceArray<float> floats(4);
  const int* in = integers.get();
  const float* reals = floats.get();
  EXPECT_REFUSED(cask::RadixSort(in, integers.get(), 4, cask::ascending.bits(4, 33)), "bit range [4, 33)");
  EXPECT_REFUSED(cask::RadixSort(in, integers.get(), 4, cask::ascending.bits(5, 4)), "bit range [5, 4)");
  EXPECT_REFUSED(cask::ArgSort(reals, indices.get(), 4, cask::ascending.bits(0, 8)), "only integer keys");
  EXPECT_REFUSED(cask::TopK(reals, floats.get(), indices.get(), 4, -1), "k is -1");
}

/// Every engine, by the capacity that selects it, with few items or many.
void check_each_engine(Index most_items) {
  std::uint64_t seed = 0;
  for (const Index capacity : {2048, 16384, 131072, 320000, 1048576, 1048577}) {
    for (const Index n : {Index{0}, Index{3}, std::min(capacity, most_items)}) {
      std::mt19937_64 random(++seed);
      std::vector<float> keys(n);
      for (float& key : keys) key = key_from_bits<float>(random() & 0xbfffff00U);
      const DeviceArray<float> in(keys);
      const DeviceArray<int> count{static_cast<int>(n)}, indices(n);
      ASSERT_OK(
          cask::ArgSort(static_cast<const float*>(in.get()), indices.get(), cask::DeviceCount(count.get(), capacity)));
      const std::vector<Index> expected = sorting_indices(keys, {0, n}, std::less<>{});
      EXPECT_TRUE(indices.read() == std::vector<int>(expected.begin(), expected.end())) << n << " of " << capacity;
    }
  }
}

TEST(Sort, EachEngineTakesAnyCountUpToItsCapacity) { check_each_engine(simulated ? 30011 : 1 << 21); }

#if defined(CASK_SIMULATOR)
TEST(Sort, EachEngineFitsAGpuWithLittleSharedMemory) {
  for (const int shared_kibibytes : {64, 99}) {
    const SecondDevice second(shared_kibibytes);
    check_each_engine(3001);
  }
}
#endif

TEST(Sort, ABucketThatOverflowsIsSortedInRounds) {
  using namespace cask::detail;
  constexpr int n = 5000;
  std::vector<unsigned> keys(n);
  for (int i = 0; i < n; ++i) keys[i] = (n - i) / 3;
  const DeviceArray<unsigned> in(keys), out(n);
  using Plain = Columns<RadixOrder<unsigned, false>, None>;
  Invocation call("test", {});
  launch(call, ReadAllKernel<Plain>{{{}, in.get(), nullptr, out.get(), nullptr}, {n}, {512, 2, 0}}, 2);
  ASSERT_OK(call.finish());
  std::sort(keys.begin(), keys.end());
  EXPECT_TRUE(out.read() == keys);
}

TEST(TopK, ScratchForASmallKIsSmall) {
  std::size_t bytes = 0;
  ASSERT_OK(cask::TopK(static_cast<const float*>(nullptr), static_cast<float*>(nullptr), static_cast<int*>(nullptr),
                       1 << 24, 50, cask::Options().measure(&bytes)));
  EXPECT_LT(bytes, (4U << 24) / 100);
}

}  // namespace
}  // namespace test::sort_jobs
