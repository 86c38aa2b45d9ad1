// Calls whose blocks are delayed and interleaved by those of other streams, of higher and of lower priority.
//
//   CASK_CONTENTION_ROUNDS   the calls of each thread, for each input
#include <cask/select.cuh>
#include <cask/sort.cuh>

#include "jobs/select.hpp"
#include "support/checked_job.cuh"
#include "support/watchdog.hpp"

namespace test {
namespace {

/// Six threads repeat a job each, on streams of three priorities. Thread `i` has shape `i + from.shape`.
void expect_right_under_contention(Job::Maker maker, const Case& from, std::uint64_t usual_rounds) {
  constexpr int threads = 6;
  const std::uint64_t rounds = setting("CASK_CONTENTION_ROUNDS", usual_rounds);
  std::atomic<std::uint64_t> calls{0};
  std::atomic<int> ready{0};
  const Watchdog watchdog(calls, 60, [&] { return from.text(); });
  on_threads(threads, [&](int thread) {
    Case own = from;
    own.seed += thread;
    own.shape = (from.shape + thread) % Case::shapes;
    const CheckedJob job(maker, own);
    const DeviceArray<Seed> failed{0};
    const Stream stream(-(thread % 3));
    for (++ready; ready < threads;) std::this_thread::yield();
    for (std::uint64_t round = 0; round < rounds; ++round, ++calls) ASSERT_OK(job.run(stream, failed.get()));
    stream.wait();
    EXPECT_EQ(failed.at(0), 0U) << own.text();
  });
}

struct Less {
  __host__ __device__ bool operator()(unsigned a, unsigned b) const { return a < b; }
};

void merge_sort(Job& job) {
  const auto keys = random_items<unsigned>(job, job.of.n);
  std::vector<unsigned> sorted = keys;
  std::sort(sorted.begin(), sorted.end());
  job.call = [arrays = job.through(keys, sorted), n = job.of.n](const auto& options) {
    return cask::MergeSort(arrays.first, arrays.second, n, Less{}, options);
  };
}

TEST(Contention, ALargeMergeSortIsRight) { expect_right_under_contention(merge_sort, {1, 1200007}, 2000); }

// A tile may overwrite the items of the tiles before it as soon as those have published their counts.
TEST(Contention, SelectsInPlaceKeepLargeItemsWhole) {
  const Job::Maker makers[] = {select_jobs::flagged<Bundle<unsigned, 25>, std::uint8_t>,
                               Job::makers().at("FlaggedSelect_large"), Job::makers().at("PartitionIf_large"),
                               Job::makers().at("ReduceByKey_large")};
  for (const Job::Maker maker : makers) {
    Case from{1, 16 * 30011, 2};  // jobs of large items take a sixteenth of the count
    from.in_place = true;
    expect_right_under_contention(maker, from, 500);
  }
}

}  // namespace
}  // namespace test
