#include <cask/select.cuh>
#include <cmath>

#include "support/folds.hpp"

namespace test {
namespace {

/// From none to all, by the case's shape. Any value but zero is true.
template <class Flag>
std::vector<Flag> random_flags(Job& job, Index n) {
  const unsigned percent[Case::shapes] = {50, 100, 1, 99, 0, 10, 50, 80};
  std::vector<Flag> flags(n);
  for (Flag& flag : flags) {
    flag = static_cast<Flag>(job.random() % 100 < percent[job.of.shape] ? 1U << (job.random() % (8 * sizeof(Flag) - 1))
                                                                        : 0);
  }
  return flags;
}

template <class T>
int* count_of(Job& job, const std::vector<T>& items) {
  return job.output<int>({static_cast<int>(items.size())});
}

template <class T, class Flag>
void flagged(Job& job) {
  const Index n = items_for<T>(job);
  const auto items = random_items<T>(job, n);
  const auto flags = random_flags<Flag>(job, n);
  std::vector<T> kept;
  for (Index i = 0; i < n; ++i) {
    if (flags[i] != 0) kept.push_back(items[i]);
  }
  job.call = [arrays = job.through(items, kept), by = job.input(flags), found = count_of(job, kept),
              count = job.count(n)](const auto& options) {
    return cask::FlaggedSelect(arrays.first, by, arrays.second, found, count, options);
  };
}

void nonzero(Job& job) {
  const auto flags = random_flags<std::uint8_t>(job, job.of.n);
  std::vector<Index> indices;
  for (Index i = 0; i < job.of.n; ++i) {
    if (flags[i] != 0) indices.push_back(i);
  }
  job.call = [in = job.input(flags), out = job.output(indices), found = count_of(job, indices),
              count = job.count(job.of.n)](const auto& options) {
    return cask::Nonzero(in, out, found, count, options);
  };
}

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

template <class T>
std::vector<T> firsts(const std::vector<T>& items, const std::vector<Span>& runs) {
  std::vector<T> result;
  result.reserve(runs.size());
  for (const Span& run : runs) result.push_back(items[run.begin]);
  return result;
}

/// Keys in runs, with the arguments that all the run calls have.
template <class Key>
struct Runs {
  Runs(Job& job, Index n)
      : keys(random_runs<Key>(job, n)),
        spans(runs_of(keys)),
        arrays(job.through(keys, firsts(keys, spans))),
        found(count_of(job, spans)),
        count(job.count(n)) {}

  std::vector<Key> keys;
  std::vector<Span> spans;
  std::pair<const Key*, Key*> arrays;
  int* found;
  cask::Count count;
};

template <class T>
void unique(Job& job) {
  job.call = [runs = Runs<T>(job, items_for<T>(job))](const auto& options) {
    return cask::Unique(runs.arrays.first, runs.arrays.second, runs.found, runs.count, options);
  };
}

template <class Key, class T>
void unique_by_key(Job& job) {
  const Runs<Key> runs(job, items_for<T>(job));
  const auto items = random_items<T>(job, items_for<T>(job));
  job.call = [runs, values = job.through(items, firsts(items, runs.spans))](const auto& options) {
    return cask::UniqueByKey(runs.arrays.first, values.first, runs.arrays.second, values.second, runs.found, runs.count,
                             options);
  };
}

void run_lengths(Job& job) {
  const Runs<float> runs(job, job.of.n);
  std::vector<int> lengths;
  lengths.reserve(runs.spans.size());
  for (const Span& run : runs.spans) lengths.push_back(static_cast<int>(run.end - run.begin));
  job.call = [runs, out = job.output(lengths)](const auto& options) {
    return cask::RunLengthEncode(runs.arrays.first, runs.arrays.second, out, runs.found, runs.count, options);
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
    {"Nonzero", nonzero},
    {"SelectIf_iterators", select_if_through_iterators},
    {"PartitionIf_three_bytes", partition<ThreeBytes>},
    {"PartitionIf_large", partition<Large>},
    {"Unique_u8", unique<std::uint8_t>},
    {"Unique_half", unique<__half>},
    {"UniqueByKey_three_bytes_double", unique_by_key<ThreeBytes, double>},
    {"RunLengthEncode_float", run_lengths},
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
}  // namespace test
