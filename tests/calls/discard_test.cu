// Whichever output is discarded, the others are what they would have been.
#include <cask_algorithm.cuh>

#include "support/sorting.hpp"

namespace test {
namespace {

using cask::discard;

constexpr int n = 5003;

class Discarding : public testing::Test {
 protected:
  Discarding() {
    std::mt19937_64 random(7);
    std::vector<int> items(n);
    for (int& item : items) item = static_cast<int>(random() % 3 == 0 ? random() % 400 : 7);
    array_.write(items);
  }

  /// `call(first, second, count)` has these outputs. It need not use the count.
  template <class Call>
  void expect_outputs_independent(Call call) const {
    const std::vector<int> zeros(n + 1);
    const DeviceArray<int> first(zeros), second(zeros), count{0};
    ASSERT_OK(call(first.get(), second.get(), count.get()));
    const DeviceArray<int> first_alone(zeros), second_alone(zeros), count_alone{0};
    ASSERT_OK(call(first_alone.get(), discard, count_alone.get()));
    ASSERT_OK(call(discard, second_alone.get(), discard));
    EXPECT_TRUE(first.read() != zeros && second.read() != zeros);
    EXPECT_TRUE(first_alone.read() == first.read());
    EXPECT_TRUE(second_alone.read() == second.read());
    EXPECT_EQ(count_alone.at(0), count.at(0));
  }

  DeviceArray<int> array_ = DeviceArray<int>(n);
  const int* const in = array_.get();
};

struct IsSeven {
  __host__ __device__ bool operator()(int item) const { return item == 7; }
};

TEST_F(Discarding, InReductionsAndSelects) {
  expect_outputs_independent([&](auto a, auto b, auto) { return cask::ArgMax(in, a, b, n); });
  expect_outputs_independent([&](auto a, auto b, auto c) { return cask::PartitionIf(in, a, b, c, n, IsSeven{}); });
  expect_outputs_independent([&](auto a, auto b, auto c) { return cask::UniqueByKey(in, in, a, b, c, n); });
  expect_outputs_independent([&](auto a, auto b, auto c) { return cask::RunLengthEncode(in, a, b, c, n); });
}

TEST_F(Discarding, InSorts) {
  expect_outputs_independent([&](auto a, auto b, auto) { return cask::RadixSortPairs(in, a, in, b, n); });
  expect_outputs_independent([&](auto a, auto b, auto) { return cask::TopK(in, a, b, n, 50); });
  expect_outputs_independent([&](auto a, auto b, auto c) { return cask::Distinct(in, discard, a, b, c, n); });
  for (const int buckets : {100, 1000})
    expect_outputs_independent([&](auto a, auto b, auto) { return cask::CountingSort(in, a, b, n, buckets); });
}

TEST_F(Discarding, InSelectionsOfSegments) {
  for (const int length : {20, 200, 1000}) {
    const cask::Rows rows(length);
    const int count = n / length;
    expect_outputs_independent([&](auto a, auto b, auto) { return cask::SegmentTopK(in, a, b, n, rows, count, 5); });
    expect_outputs_independent([&](auto a, auto b, auto) { return cask::SegmentKth(in, a, b, n, rows, count, 5); });
  }
}

TEST_F(Discarding, SkipsTheWork) {
  const auto bytes_for = [&](auto out_keys, auto out_values) {
    std::size_t bytes = 0;
    must(cask::RadixSortPairs(in, out_keys, in, out_values, 1 << 24, cask::Options().measure(&bytes)));
    return bytes;
  };
  EXPECT_LT(bytes_for(array_.get(), discard), bytes_for(array_.get(), array_.get()) * 3 / 4);
  EXPECT_EQ(bytes_for(discard, discard), 0U);
}

}  // namespace
}  // namespace test
