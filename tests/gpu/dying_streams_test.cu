// Streams and graphs that are destroyed with calls still queued. Dependent launches on those hang the GPU within a few
// thousand calls, and take other processes with them, so these tests run alone.
//
//   CASK_DYING_CALLS   the calls of each family on streams; a fiftieth as many go into graphs
#include "gpu/many_jobs.hpp"
#include "support/watchdog.hpp"

namespace test {
namespace {

/// A job belongs to the first family that has a part of its name.
std::string family_of(const std::string& job) {
  const std::pair<const char*, std::vector<std::string>> families[] = {
      {"top_k", {"TopK"}},
      {"segments", {"Segment"}},
      {"sorts", {"Sort"}},
      {"histograms", {"Histogram", "Bincount"}},
      {"scans", {"Inclusive", "Exclusive", "Offsets"}},
      {"selects", {"Select", "Nonzero", "Partition", "Unique", "RunLength", "ByKey"}},
  };
  for (const auto& [family, parts] : families) {
    if (contains_any(job, parts)) return family;
  }
  return "reductions";
}

struct Load {
  const char* name;  // of a family, or of one job
  Index n;
};

void PrintTo(const Load& load, std::ostream* out) { *out << load.name << " of " << load.n << " items"; }

class DyingStreams : public testing::TestWithParam<Load> {
 protected:
  static constexpr std::size_t in_flight = 16;

  static std::uint64_t calls_wanted() { return setting("CASK_DYING_CALLS", 20000); }

  /// Gives `enqueue` each job in turn with a new stream, until it has made `wanted` calls. It returns how many it made.
  static void run(std::uint64_t wanted, const std::function<int(const Job&, cudaStream_t)>& enqueue) {
    const Load load = GetParam();
    std::vector<std::string> members, names;
    for (const std::string& name : Job::names()) {
      if (contains_any(name, {"SegmentForEach"})) continue;  // its job adds to its output; SegmentIds has its kernel
      if (name == load.name || family_of(name) == load.name) members.push_back(name);
    }
    ASSERT_FALSE(members.empty());
    while (names.size() < in_flight) names.insert(names.end(), members.begin(), members.end());

    // No job is in place, so each may run again on its own output; but not beside itself.
    const auto jobs = make_jobs(names, {1, load.n});
    const std::vector<Event> done(jobs.size());
    for (const auto& job : jobs) {  // loading a kernel can take longer than the watchdog waits
      const Stream stream;
      ASSERT_OK(job->run(stream));
      stream.wait();
      job->reset();
    }

    std::atomic<std::uint64_t> calls{0};
    const Watchdog watchdog(calls, 5, [&] { return load.name; });
    for (std::size_t turn = 0; (calls < wanted || turn < jobs.size()) && !HasFailure(); ++turn) {
      const std::size_t lane = turn % jobs.size();
      done[lane].wait();
      const Stream stream;
      calls += enqueue(*jobs[lane], stream);
      done[lane].record(stream);
    }
    must(cudaDeviceSynchronize());
    for (std::size_t lane = 0; lane < jobs.size(); ++lane, ++calls) EXPECT_TRUE(jobs[lane]->is_right()) << names[lane];
  }
};

TEST_P(DyingStreams, CallsEndThoughTheirStreamsAreDestroyedFirst) {
  std::mt19937_64 random;
  run(calls_wanted(), [&](const Job& job, cudaStream_t stream) {
    const int count = 1 << random() % 4;
    for (int i = 0; i < count; ++i) EXPECT_OK(job.run(stream));
    return count;
  });
}

TEST_P(DyingStreams, CallsEndThoughTheirGraphsAreDestroyedFirst) {
  run(calls_wanted() / 50, [](const Job& job, cudaStream_t stream) {
    constexpr int count = 2;  // so that a call of one kernel also follows another
    const Graph graph(stream, [&] {
      for (int i = 0; i < count; ++i) EXPECT_OK(job.run(stream));
    });
    // Making a graph is slow. Several launches keep the GPU busy until after it is destroyed.
    for (int replay = 0; replay < 4; ++replay) graph.launch(stream);
    return count;
  });
}

// The last two fill every multiprocessor with blocks of one kernel, which hangs soonest.
constexpr Load loads[] = {{"reductions", 100003}, {"scans", 100003},         {"selects", 100003},
                          {"segments", 30011},    {"sorts", 30011},          {"top_k", 100003},
                          {"histograms", 100003}, {"RadixSort_int", 100003}, {"ExclusiveSum_int", 3000017}};

INSTANTIATE_TEST_SUITE_P(Each, DyingStreams, testing::ValuesIn(loads),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace test
