// The calls that take a caller's predicate or test of equality.
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/select.cuh>

#include "support/folds.hpp"

namespace test {
namespace {

struct IsBelow {
  unsigned limit;
  __host__ __device__ bool operator()(unsigned item) const { return item < limit; }
};

/// From all items to none, by the case's shape.
template <bool Finds>
void count_or_find(Job& job) {
  const auto items = random_items<unsigned>(job, job.of.n);
  const IsBelow predicate{job.of.shape == 7 ? 0 : ~0U >> (job.of.shape * 3)};
  const Index first = std::find_if(items.begin(), items.end(), predicate) - items.begin();
  const Index result = !Finds ? std::count_if(items.begin(), items.end(), predicate) : first == job.of.n ? -1 : first;
  job.call = [in = job.input(items), out = job.output<int>({static_cast<int>(result)}), count = job.count(job.of.n),
              predicate](const auto& options) {
    return Finds ? cask::FindIf(in, out, count, predicate, options) : cask::CountIf(in, out, count, predicate, options);
  };
}

/// For items without an operator== of their own.
struct SameScale {
  __host__ __device__ bool operator()(const Affine& a, const Affine& b) const { return a.scale == b.scale; }
};

template <bool Inclusive>
void compose_by_key(Job& job) {
  const auto keys = random_runs<unsigned>(job, job.of.n);
  const auto items = random_items<Affine>(job, job.of.n);
  static constexpr Affine init{7, 9};
  std::vector<Affine> results(job.of.n), wrapped;
  for (const Span& run : runs_of(keys)) running_compositions(items, run, Inclusive ? nullptr : &init, results);
  wrapped.reserve(keys.size());
  for (const unsigned key : keys) wrapped.push_back({key, static_cast<unsigned>(job.random())});
  job.call = [plain = job.input(keys), by = job.input(wrapped), arrays = job.through(items, results),
              count = job.count(job.of.n)](const auto& options) {
    if (Inclusive)
      return cask::InclusiveScanByKey(by, arrays.first, arrays.second, count, Compose{}, SameScale{}, options);
    return cask::ExclusiveScanByKey(plain, arrays.first, arrays.second, count, Compose{}, init, options);
  };
}

const Register jobs_of_predicates{
    {"CountIf", count_or_find<false>},
    {"FindIf", count_or_find<true>},
    {"InclusiveScanByKey_own_equality", compose_by_key<true>},
    {"ExclusiveScanByKey_affine", compose_by_key<false>},
};

struct CountsItsCalls {
  unsigned long long* calls;
  __device__ bool operator()(int item) const {
    atomicAdd(calls, 1ULL);
    return item != 0;
  }
};

TEST(FindIf, DoesNotReadFarPastItsFind) {
  std::vector<int> items(simulated ? 1 << 19 : 1 << 26, 1);
  items[0] = 0;
  const DeviceArray<int> in(items), index(1);
  const DeviceArray<unsigned long long> calls{0};
  ASSERT_OK(cask::FindIf(static_cast<const int*>(in.get()), index.get(), items.size(), CountsItsCalls{calls.get()}));
  EXPECT_EQ(index.at(0), 1);
  EXPECT_LT(calls.at(0), items.size() / 4);
}

/// It is not symmetric, so it shows which neighbour comes first.
struct IsNext {
  __host__ __device__ bool operator()(int earlier, int later) const { return later == earlier + 1; }
};

TEST(Runs, MayFollowTheCallersEquality) {
  const DeviceArray<int> array{4, 5, 6, 5, 5, 6}, keys(3), others(3), count(1);
  const int* const in = array.get();
  const Stream stream;
  const auto expect_runs = [&](cudaError_t status, const std::vector<int>& expected) {
    ASSERT_OK(status);
    stream.wait();
    EXPECT_EQ(count.at(0), 3);
    EXPECT_EQ(keys.read(), (std::vector<int>{4, 5, 5}));
    EXPECT_EQ(others.read(), expected);
    keys.write({0, 0, 0});
  };
  expect_runs(cask::RunLengthEncode(in, keys.get(), others.get(), count.get(), 6, IsNext{}, stream), {3, 1, 2});
  expect_runs(cask::ReduceByKey(in, in, keys.get(), others.get(), count.get(), 6, cask::Plus{}, IsNext{}, stream),
              {15, 5, 11});
  expect_runs(cask::UniqueByKey(in, in, keys.get(), others.get(), count.get(), 6, IsNext{}, stream), {4, 5, 5});
  expect_runs(cask::Unique(in, keys.get(), count.get(), 6, IsNext{}, stream), {4, 5, 5});
}

}  // namespace
}  // namespace test
