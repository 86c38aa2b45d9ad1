// Many threads make random calls of every family at once, on streams of mixed priority that last or are destroyed while
// busy, between kernels of their own, while memory now and then runs short. A kernel checks each call's result, so that
// no call has to be waited for.
//
//   CASK_SOAK_CALLS, CASK_SOAK_SECONDS   it ends after that many calls, or that long
//   CASK_SOAK_SEED, CASK_SOAK_THREADS    vary it
//   CASK_SOAK_JOB                        makes every job the one with that seed, which a failure prints
#include <malloc.h>

#include <chrono>
#include <future>
#include <optional>
#include <shared_mutex>

#include "support/checked_job.cuh"
#include "support/shortage.hpp"
#include "support/watchdog.hpp"

namespace test {
namespace {

using Clock = std::chrono::steady_clock;

// A job follows from its seed alone.
const std::pair<const std::string, Job::Maker>& entry_of(Seed seed) {
  return *std::next(Job::makers().begin(), static_cast<Index>(std::mt19937_64(~seed)() % Job::makers().size()));
}
Case case_of(Seed seed) { return Case::random(seed, simulated ? 10000 : seed % 32 == 0 ? 3000000 : 200000); }
std::string text_of(Seed seed) {
  return "CASK_SOAK_JOB=" + std::to_string(seed) + ": " + entry_of(seed).first + ", " + case_of(seed).text();
}

#if defined(CASK_SIMULATOR)
void poison_shared_memory(cudaStream_t) {}  // there every block starts with garbage
#else
__global__ void fill_shared_memory(int words) {
  extern __shared__ unsigned all_of_it[];
  volatile unsigned* const shared = all_of_it;
  for (int i = threadIdx.x; i < words; i += blockDim.x) shared[i] = 0xfffffffeU;  // a NaN, and an index far outside
}

/// A user's kernel that leaves garbage in all the shared memory of every multiprocessor.
void poison_shared_memory(cudaStream_t stream) {
  static const auto shape = [] {
    int blocks = 0, bytes = 0;
    must(cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0));
    must(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    must(cudaFuncSetAttribute(fill_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    return std::pair{blocks, bytes};
  }();
  const cudaLaunchConfig_t config{dim3(shape.first), 1024, static_cast<std::size_t>(shape.second), stream, nullptr, 0};
  must(cudaLaunchKernelEx(&config, fill_shared_memory, shape.second / 4));
}
#endif

/// What the threads share.
struct Progress {
  std::atomic<std::uint64_t> calls{0}, calls_without_memory{0}, jobs{0};
  std::atomic<Seed> seed{setting("CASK_SOAK_SEED", 0) << 32};
  std::atomic<unsigned> shortages{0};  // odd during one
  std::shared_mutex setting_up;        // the test's own allocations wait for a shortage to end
};

/// One thread's calls. Its jobs never run beside each other, whichever streams they are on.
class Worker {
 public:
  Worker(Progress& progress, const Stream& shared) : progress_(progress), shared_(shared) {}

  /// A burst of calls and the wait for them.
  void run_round() {
    if (lock_ && one_in(2)) own_ = new_stream();
    if (lock_ && one_in(3)) {
      run_on_passing_streams();
    } else {
      run_on_a_lasting_stream();
    }
    const Seed wrong = failed_.at(0);
    EXPECT_EQ(wrong, 0U) << "a wrong result from " << text_of(wrong);
    if (progress_.shortages % 2 == 0) lock_.lock();
  }

 private:
  static constexpr int burst = simulated ? 4 : 100;

  bool one_in(int count) { return random_() % count == 0; }
  Stream new_stream() { return Stream(-static_cast<int>(random_() % 4)); }
  const CheckedJob& any_job() { return jobs_[random_() % jobs_.size()]; }

  /// Only what lives until its work is done may hold dependent launches, the call's or the user's.
  void call(const CheckedJob& job, cudaStream_t stream, bool lives_on) {
    if (one_in(32)) poison_shared_memory(stream);
    const unsigned shortages = progress_.shortages;
    const cask::Options options = cask::Options(stream).overlap(lives_on && one_in(2));
    const cudaError_t status = job.run(options, failed_.get(), {one_in(2), lives_on && one_in(2)});
    if (status == cudaSuccess) return;
    EXPECT_EQ(status, cudaErrorMemoryAllocation) << text_of(job.job.of.seed) << ": " << cask::LastError();
    EXPECT_TRUE(shortages % 2 != 0 || shortages != progress_.shortages) << "out of memory without a shortage";
    ++progress_.calls_without_memory;
  }

  void call_new_job(cudaStream_t stream) {
    if (jobs_.size() == 4) jobs_.pop_front();
    const Seed seed = setting("CASK_SOAK_JOB", ++progress_.seed);
    call(jobs_.emplace_back(entry_of(seed).second, case_of(seed)), stream, false);  // this also loads its kernels
    ++progress_.jobs;
  }

  void call_many(int count, cudaStream_t stream, bool lives_on) {
    for (int i = 0; i < count; ++i, ++progress_.calls) {
      call(any_job(), stream, lives_on);
      if (one_in(4 * burst)) must(cask::TrimPool());
      if (one_in(8 * burst)) must(cask::SetPoolLimit(random_() % 4 << 28));
    }
  }

  Graph capture_and_replay(cudaStream_t stream, bool lives_on) {
    const auto two_calls = [&] {
      for (const CheckedJob* each : {&any_job(), &any_job()}) {
        if (!each->job.waits) call(*each, own_, lives_on);
      }
    };
    Graph graph(own_, two_calls, cudaStreamCaptureModeThreadLocal);
    for (int replay = 0; replay < burst / 4; ++replay, progress_.calls += 2) graph.launch(stream);
    return graph;
  }

  /// Each stream takes over from the one before, and is destroyed with its work still queued.
  void run_on_passing_streams() {
    const Event done;
    for (int i = 0; i < burst / 2; ++i) {
      const Stream stream = new_stream();
      done.hold_back(stream);
      if (i == 0) call_new_job(stream);
      call_many(2, stream, false);
      done.record(stream);
    }
    lock_.unlock();
    done.wait();
  }

  void run_on_a_lasting_stream() {
    const cudaStream_t streams[] = {own_, own_, own_, own_, own_, shared_, shared_, cudaStreamLegacy};
    cudaStream_t stream = streams[random_() % std::size(streams)];
    std::optional<Graph> lasting_graph;
    if (lock_) {
      call_new_job(stream);
      if (one_in(3)) capture_and_replay(stream, false);  // and it is destroyed with its launches queued
      if (one_in(6)) lasting_graph = capture_and_replay(stream, true);
      lock_.unlock();
    }
    call_many(burst, stream, true);
    must(cudaStreamSynchronize(stream));
  }

  Progress& progress_;
  const Stream& shared_;
  std::mt19937_64 random_{++progress_.seed};
  std::shared_lock<std::shared_mutex> lock_{progress_.setting_up};
  const DeviceArray<Seed> failed_{0};
  std::deque<CheckedJob> jobs_;
  Stream own_;
};

class Soak : public testing::Test {
 protected:
  /// Loading a kernel takes memory, so the test's own are loaded before any shortage.
  void SetUp() override {
    poison_shared_memory(cudaStreamLegacy);
    const DeviceArray<Seed> failed{0};
    const CheckedJob job(entry_of(1).second, case_of(1));
    for (const bool older : {false, true}) ASSERT_OK(job.run({}, failed.get(), {older, false}));
    ASSERT_EQ(failed.at(0), 0U) << "a wrong result from " << text_of(1);
  }

  void run_until(std::uint64_t calls, Clock::time_point deadline) {
    const auto threads = static_cast<int>(setting("CASK_SOAK_THREADS", 16));
    const Stream shared;
    const Watchdog watchdog(progress.calls, 60, [&] { return "the latest job is " + text_of(progress.seed); });
    const auto work = [&](int) {
      Worker worker(progress, shared);
      do worker.run_round();
      while (progress.calls < calls && Clock::now() < deadline && !HasFailure());
    };
    auto workers = std::async(std::launch::async, [&] { on_threads(threads, work); });
    const auto have_ended = [&](int milliseconds) {
      return workers.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
    };

    while (!have_ended(simulated ? 500 : 2000)) {
      ++progress.shortages;
      {
        const std::unique_lock<std::shared_mutex> lock(progress.setting_up);
        const Shortage shortage;
        have_ended(100);
      }
      ++progress.shortages;
    }
  }

  struct Memory {
    std::size_t pool, free_on_device, used_on_host;
  };

  static Memory at_rest() {
    empty_pool();
    Memory memory{cask::PoolStats().reserved_bytes, 0, mallinfo2().uordblks};
    std::size_t total = 0;
    must(cudaMemGetInfo(&memory.free_on_device, &total));
    return memory;
  }

  Progress progress;
};

TEST_F(Soak, NoCallIsWrongOrHangsAndMemoryStaysFlat) {
  const std::uint64_t calls = setting("CASK_SOAK_CALLS", simulated ? 400 : 50000);
  const auto start = Clock::now();
  const std::chrono::duration<double> most(setting("CASK_SOAK_SECONDS", simulated ? 20 : 600));
  const auto after = [&](double share) { return start + std::chrono::duration_cast<Clock::duration>(most * share); };
  const std::size_t limit = cask::PoolStats().limit_bytes;

  run_until(calls / 4, after(0.25));
  const Memory early = at_rest();
  run_until(calls, after(1));
  const Memory late = at_rest();
  EXPECT_OK(cask::SetPoolLimit(limit));

  const auto mebibytes = [](std::size_t more, std::size_t less) {
    return (static_cast<double>(more) - static_cast<double>(less)) / (1 << 20);
  };
  const double on_device = mebibytes(early.free_on_device, late.free_on_device),
               on_host = mebibytes(late.used_on_host, early.used_on_host);
  std::printf(
      "%llu calls of %llu jobs in %.0f s; %llu found no memory. Since the first quarter memory grew by %.1f MiB on the "
      "device and %.1f MiB on the host.\n",
      Seed{progress.calls}, Seed{progress.jobs}, std::chrono::duration<double>(Clock::now() - start).count(),
      Seed{progress.calls_without_memory}, on_device, on_host);
  EXPECT_EQ(early.pool + late.pool, 0U);
  EXPECT_LT(on_device, 64);  // CUDA loads each kernel at its first use, and keeps it
  EXPECT_LT(on_host, 64);
}

}  // namespace
}  // namespace test
