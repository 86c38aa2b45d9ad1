// Item types, outputs and inits that callers have, and that are not plain numbers behind plain pointers.
#include <cask_algorithm.cuh>

#include "support/items.hpp"

namespace test {
namespace {

struct Fixed {
  const int key;
  float weight;

  __host__ __device__ Fixed operator+(const Fixed& other) const { return {key + other.key, weight + other.weight}; }
  __host__ __device__ bool operator==(const Fixed& other) const { return key == other.key; }
  __host__ __device__ bool operator<(const Fixed& other) const { return key < other.key; }
};

struct alignas(256) Line {
  int value;

  __host__ __device__ Line operator+(const Line& other) const { return {value + other.value}; }
};

struct Less {
  template <class T>
  __host__ __device__ bool operator()(const T& a, const T& b) const {
    return a < b;
  }
};

struct WeightOf {
  __host__ __device__ float operator()(const Fixed& item) const { return item.weight; }
};

/// Like a framework's own 16-bit float, it converts to nothing that cask could use.
struct Half {
  std::uint16_t bits;
};

enum class Id : std::int32_t {};

}  // namespace
}  // namespace test

template <>
struct cask::NumberTraits<test::Half> {
  using type = __half;
};
template <>
struct cask::NumberTraits<test::Id> {
  using type = int;
};

namespace test {
namespace {

template <class To, class From>
To* as(const DeviceArray<From>& array) {
  return reinterpret_cast<To*>(array.get());
}

TEST(OwnTypes, AnItemMayHaveAConstMember) {
  struct Plain {
    int key;
    float weight;
  };
  const DeviceArray<Plain> items{{2, 1}, {2, 2}, {1, 4}}, results(3);
  const Fixed* const in = as<Fixed>(items);
  auto* const out = as<Fixed>(results);
  const cask::HostResult<float> total;
  const cask::HostResult<int> count;

  ASSERT_OK(cask::TransformReduce(in, total, 3, cask::Plus{}, WeightOf{}, 0));
  EXPECT_EQ(total.value(), 7);
  ASSERT_OK(cask::ArgMin(in, out, count, 3));
  EXPECT_EQ(count.value(), 2);
  ASSERT_OK(cask::InclusiveScan(in, out, 3, cask::Plus{}));
  EXPECT_EQ(results.at(2).key, 5);
  ASSERT_OK(cask::Unique(in, out, count, 3));
  EXPECT_EQ(count.value(), 2);
  EXPECT_EQ(results.at(1).weight, 4);
  const DeviceArray<Plain> values(3);
  ASSERT_OK(cask::MergeSortPairs(in, out, in, as<Fixed>(values), 3, Less{}));
  EXPECT_EQ(values.at(1).weight, 1);
  EXPECT_EQ(results.at(0).weight, 4);
  EXPECT_EQ(results.at(2).weight, 2);
}

TEST(OwnTypes, AnItemMayBeVeryAligned) {
  constexpr int n = 1000;
  const DeviceArray<Line> items(std::vector<Line>(n, {3})), total(1);
  ASSERT_OK(cask::Sum(items.get(), total.get(), n));
  EXPECT_EQ(total.at(0).value, 3 * n);
}

TEST(OwnTypes, ADeclaredFloatIsThatFloat) {
  const DeviceArray<std::uint16_t> items{0x4000, 0xbc00, 0x3800}, results(3);  // 2, -1, 0.5
  const Half* const in = as<Half>(items);
  ASSERT_OK(cask::InclusiveSum(in, as<Half>(results), 3));
  EXPECT_EQ(results.read(), (std::vector<std::uint16_t>{0x4000, 0x3c00, 0x3e00}));
  ASSERT_OK(cask::RadixSort(in, as<Half>(results), 3));
  EXPECT_EQ(results.read(), (std::vector<std::uint16_t>{0xbc00, 0x3800, 0x4000}));
  const cask::HostResult<Half> least;
  ASSERT_OK(cask::Min(in, least, 3));
  EXPECT_EQ(least.value().bits, 0xbc00);
  const DeviceArray<int> counts(2);
  ASSERT_OK(cask::Histogram(in, counts.get(), 3, 2, Half{0xc000}, 2));
  EXPECT_EQ(counts.read(), (std::vector<int>{1, 2}));
}

TEST(OwnTypes, ADeclaredIntegerIsAKeyACountAnOffsetAndAnIndex) {
  const DeviceArray<int> keys{1, -1, 1}, offsets{0, 1, 3}, results(3), count{2};
  const Id* const in = as<Id>(keys);
  Id* const out = as<Id>(results);
  ASSERT_OK(cask::ArgSort(in, out, 3));
  EXPECT_EQ(results.read(), (std::vector<int>{1, 0, 2}));
  ASSERT_OK(cask::Bincount(in, out, 3, 3));
  EXPECT_EQ(results.read(), (std::vector<int>{0, 2, 0}));
  ASSERT_OK(cask::SegmentSum(in, out, as<Id>(offsets), cask::DeviceCount(as<Id>(count), 2)));
  EXPECT_EQ(results.read(), (std::vector<int>{1, 0, 0}));
  ASSERT_OK(cask::Nonzero(in, out, as<Id>(count), 3));
  EXPECT_EQ(count.at(0), 3);
}

/// Stores a hundred times what it is given, and names the stored type, as Thrust's transform_output_iterator does.
struct Percent {
  using value_type = int;
  using reference = Percent;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  int* place;

  __host__ __device__ Percent operator+(std::ptrdiff_t i) const { return {place + i}; }
  __host__ __device__ Percent operator*() const { return *this; }
  __host__ __device__ void operator=(float value) const {  // NOLINT(misc-unconventional-assign-operator)
    *place = static_cast<int>(value * 100);
  }
};

TEST(OwnTypes, ATransformingOutputGetsTheCallsOwnValue) {
  const DeviceArray<float> items{0.5F, 0.25F, 1.75F};
  const DeviceArray<int> results(3), count(1);
  const float* const in = items.get();
  const Percent out{results.get()};
  ASSERT_OK(cask::InclusiveSum(in, out, 3));
  EXPECT_EQ(results.read(), (std::vector<int>{50, 75, 250}));
  ASSERT_OK(cask::Max(in, out, 3));
  EXPECT_EQ(results.at(0), 175);
  ASSERT_OK(cask::Unique(in, out, count.get(), 3));
  EXPECT_EQ(results.read(), (std::vector<int>{50, 25, 175}));
  const DeviceArray<int> zero{0};
  ASSERT_OK(cask::SegmentExclusiveSum(in, out, cask::Ranges(zero.get(), count.get()), 1));
  EXPECT_EQ(results.read(), (std::vector<int>{0, 50, 75}));
}

/// The shape of cub::FutureValue.
struct Future {
  using value_type = int;
  using iterator_type = const int*;

  const int* iterator;

  __host__ __device__ operator int() { return *iterator; }  // NOLINT(readability-make-member-function-const)
};

TEST(OwnTypes, AnInitMayBeReadOnTheDevice) {
  const DeviceArray<int> items{1, 2, 3}, results(3), start{0};
  const int* const in = items.get();
  const Stream stream;
  const auto expect_results = [&](const std::vector<int>& expected, const std::function<cudaError_t()>& call) {
    start.write({0});
    results.write({0, 0, 0});
    const Graph graph(stream, [&] { EXPECT_OK(call()); });
    start.write({10});
    graph.launch(stream);
    stream.wait();
    EXPECT_EQ(results.read(), expected);
  };
  const cask::DeviceValue init(start.get());
  int* const out = results.get();
  expect_results({16, 0, 0}, [&] { return cask::Reduce(in, out, 3, cask::Plus{}, init, stream); });
  expect_results({16, 0, 0}, [&] { return cask::Reduce(in, out, 3, cask::Plus{}, Future{start.get()}, stream); });
  expect_results({10, 11, 13}, [&] { return cask::ExclusiveScan(in, out, 3, cask::Plus{}, init, stream); });
  expect_results({11, 12, 13},
                 [&] { return cask::SegmentReduce(in, out, cask::Rows(1), 3, cask::Plus{}, init, stream); });

  ASSERT_OK(cask::Reduce(in, start.get(), 3, cask::Plus{}, init));
  EXPECT_EQ(start.at(0), 16);
  EXPECT_REFUSED(cask::ExclusiveScan(in, out, 3, cask::Plus{}, cask::DeviceValue(out + 1)), "out overlaps init");
  EXPECT_REFUSED(cask::Reduce(in, out, 3, cask::Plus{}, cask::DeviceValue<int>(nullptr)), "init is null");
}

}  // namespace
}  // namespace test
