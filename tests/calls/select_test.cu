#include <cask/select.cuh>
#include <cmath>

#include "jobs/select.hpp"

namespace test::select_jobs {
namespace {

struct Below {
  unsigned limit;  // of 7

  __host__ __device__ bool operator()(unsigned item) const { return item % 7 < limit; }
  template <class T, int Count>
  __host__ __device__ bool operator()(const Bundle<T, Count>& item) const {
    return (*this)(item.parts[0]);
  }
};

template <class T>
std::pair<std::vector<T>, std::vector<T>> split(const std::vector<T>& items, Below predicate) {
  std::pair<std::vector<T>, std::vector<T>> sides;
  for (const T& item : items) (predicate(item) ? sides.first : sides.second).push_back(item);
  return sides;
}

void select_if_through_iterators(Job& job) {
  const auto items = random_items<unsigned>(job, job.of.n);
  const Below predicate{static_cast<unsigned>(job.of.shape)};
  const auto kept = split(items, predicate).first;
  job.call = [in = backwards_input(job, items), out = backwards_output(job, kept), found = count_of(job, kept),
              predicate, count = job.count(job.of.n)](const auto& options) {
    return cask::SelectIf(in, out, found, count, predicate, options);
  };
}

template <class T>
void partition(Job& job) {
  const auto items = random_items<T>(job, items_for<T>(job));
  const Below predicate{static_cast<unsigned>(job.of.shape)};
  const auto sides = split(items, predicate);
  job.call = [arrays = job.through(items, sides.first), rest = job.output(sides.second), predicate,
              found = count_of(job, sides.first), count = job.count(items_for<T>(job))](const auto& options) {
    return cask::PartitionIf(arrays.first, arrays.second, rest, found, count, predicate, options);
  };
}

template <class Key, class T, class Op>
void reduce_by_key(Job& job) {
  const Runs<Key> runs(job, items_for<T>(job));
  const auto items = random_items<T>(job, items_for<T>(job));
  std::vector<T> totals = firsts(items, runs.spans);
  for (std::size_t run = 0; run < totals.size(); ++run) {
    for (Index i = runs.spans[run].begin + 1; i < runs.spans[run].end; ++i) totals[run] = Op{}(totals[run], items[i]);
  }
  job.call = [runs, values = job.through(items, totals)](const auto& options) {
    return cask::ReduceByKey(runs.arrays.first, values.first, runs.arrays.second, values.second, runs.found, runs.count,
                             Op{}, options);
  };
}

const Register jobs{
    {"FlaggedSelect_int", flagged<int, std::uint8_t>},
    {"FlaggedSelect_u8_by_int", flagged<std::uint8_t, int>},
    {"FlaggedSelect_large", flagged<Large, std::uint8_t>},
    {"Nonzero", nonzero<std::uint8_t, Index>},
    {"SelectIf_iterators", select_if_through_iterators},
    {"PartitionIf_three_bytes", partition<ThreeBytes>},
    {"PartitionIf_large", partition<Large>},
    {"Unique_u8", unique<std::uint8_t>},
    {"Unique_half", unique<__half>},
    {"UniqueByKey_three_bytes_double", unique_by_key<ThreeBytes, double>},
    {"RunLengthEncode_float", run_lengths<float, int>},
    {"ReduceByKey_minimum", reduce_by_key<int, unsigned, cask::Minimum>},
    {"ReduceByKey_affine", reduce_by_key<short, Affine, Compose>},
    {"ReduceByKey_large", reduce_by_key<int, Large, cask::Plus>},
};

TEST(Select, NoItemsWriteACountOfZero) {
  const DeviceArray<int> count{7};
  ASSERT_OK(cask::FlaggedSelect(static_cast<const int*>(nullptr), static_cast<const std::uint8_t*>(nullptr),
                                static_cast<int*>(nullptr), count.get(), 0));
  EXPECT_EQ(count.at(0), 0);
}

TEST(Select, NanEqualsNothing) {
  const float nan = std::nanf("");
  const DeviceArray<float> in{nan, nan, 3, 3, -0.0F, 0.0F}, values(6);
  const DeviceArray<int> lengths(std::vector<int>(6, 0));
  const cask::HostResult<int> count;
  ASSERT_OK(cask::RunLengthEncode(static_cast<const float*>(in.get()), values.get(), lengths.get(), count, 6));
  EXPECT_EQ(count.value(), 4);
  EXPECT_EQ(lengths.read(), (std::vector<int>{1, 1, 2, 2, 0, 0}));
  EXPECT_TRUE(std::signbit(values.at(3)));
}

TEST(Select, TheCountMayBeItsOwnDeviceCount) {
  std::vector<std::uint8_t> items(100000);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = static_cast<std::uint8_t>(i / 4);
  const DeviceArray<std::uint8_t> array(items);
  const DeviceArray<int> count{90000};
  ASSERT_OK(cask::Unique(static_cast<const std::uint8_t*>(array.get()), array.get(), count.get(),
                         cask::DeviceCount(count.get(), items.size())));
  EXPECT_EQ(count.at(0), 22500);
}

TEST(Select, RefusesTypesTooNarrowForTheCount) {
  const DeviceArray<std::uint8_t> flags(100);
  const DeviceArray<Index> indices(100);
  const DeviceArray<int> count(1);
  const int* nowhere = count.get();
  EXPECT_REFUSED(cask::Nonzero(static_cast<const std::uint8_t*>(flags.get()), indices.get(), count.get(),
                               cask::DeviceCount(nowhere, Index{1} << 31)),
                 "out_count has a type that holds at most 2147483647");
}

}  // namespace
}  // namespace test::select_jobs
