// Many threads make random calls of every family at once, while memory now and then runs short. A kernel checks each
// call's result, so that no call has to be waited for.
//
//   CASK_SOAK_CALLS, CASK_SOAK_SECONDS   it ends after that many calls, or that long
//   CASK_SOAK_SEED                       varies it
//   CASK_SOAK_JOB                        makes every job the one with that seed, which a failure prints
#include <malloc.h>

#include <chrono>
#include <cstdlib>
#include <future>
#include <shared_mutex>

#include "support/job.hpp"

namespace test {
namespace {

using Clock = std::chrono::steady_clock;
using Seed = unsigned long long;

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

struct Region {
  unsigned char* memory;
  const unsigned char* tables;  // what it holds before the call, after it, and which of those bits are specified
  std::size_t bytes;
};

/// Notes `seed` if a byte is wrong, and puts back what was there before the call.
__global__ void check_and_reset(const Region* regions, int count, bool has_run, Seed seed, Seed* failed) {
  for (const Region* region = regions; region != regions + count; ++region) {
    const std::size_t bytes = region->bytes;
    for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < bytes; i += std::size_t{gridDim.x} * blockDim.x) {
      const unsigned char before = region->tables[i], expected = has_run ? region->tables[bytes + i] : before;
      if (((region->memory[i] ^ expected) & region->tables[2 * bytes + i]) != 0) atomicExch(failed, seed);
      region->memory[i] = before;
    }
  }
}

/// A job that follows from its seed alone.
class CheckedJob {
 public:
  explicit CheckedJob(Seed seed) : job_(entry(seed).second, case_of(seed)) {
    std::vector<Region> regions;
    job_.each_array([&](unsigned char* memory, const std::vector<unsigned char>& tables) {
      regions.push_back({memory, tables_.emplace_back(tables).get(), tables.size() / 3});
      blocks_ = std::max(blocks_, simulated ? 1U : std::min(static_cast<unsigned>(tables.size() >> 13), 256U));
    });
    regions_ = DeviceArray<Region>(regions);
  }

  static std::string text(Seed seed) {
    return "CASK_SOAK_JOB=" + std::to_string(seed) + ": " + entry(seed).first + ", " + case_of(seed).text();
  }

  /// Makes the call and enqueues its check. A call that finds no memory must have changed nothing.
  cudaError_t run(cudaStream_t stream, Seed* failed) const {
    const cudaError_t status = job_.run(stream);
    EXPECT_TRUE(status == cudaSuccess || status == cudaErrorMemoryAllocation)
        << text(job_.of.seed) << ": " << cask::LastError();
    const cudaLaunchConfig_t config{blocks_, simulated ? 1U : 256U, 0, stream, nullptr, 0};
    must(cudaLaunchKernelEx(&config, check_and_reset, regions_.get(), static_cast<int>(tables_.size()),
                            status == cudaSuccess, Seed{job_.of.seed}, failed));
    return status;
  }

 private:
  static const std::pair<const std::string, Job::Maker>& entry(Seed seed) {
    return *std::next(Job::makers().begin(), static_cast<Index>(std::mt19937_64(~seed)() % Job::makers().size()));
  }
  static Case case_of(Seed seed) { return Case::random(seed, simulated ? 10000 : seed % 32 == 0 ? 3000000 : 200000); }

  Job job_;
  std::deque<DeviceArray<unsigned char>> tables_;
  DeviceArray<Region> regions_ = DeviceArray<Region>(0);
  unsigned blocks_ = 1;
};

/// Takes all but a little of the device's memory, for its lifetime.
class Shortage {
 public:
  Shortage() {
    must(cask::TrimPool());
#if defined(CASK_SIMULATOR)
    simulator::hardware().memory_bytes = simulator::allocated_bytes();
#else
    const cask::detail::RelaxedCapture relaxed;
    const DeviceArray<char> left_for_the_driver(8 << 20);
    for (std::size_t bytes = std::size_t{1} << 36; bytes >= 2 << 20; bytes /= 2) {
      for (void* memory = nullptr; cudaMalloc(&memory, bytes) == cudaSuccess;) taken_.push_back(memory);
    }
    cudaGetLastError();
#endif
  }
  ~Shortage() {
    const cask::detail::RelaxedCapture relaxed;
    for (void* memory : taken_) cudaFree(memory);
#if defined(CASK_SIMULATOR)
    simulator::hardware().memory_bytes = simulator::Hardware{}.memory_bytes;
#endif
  }
  Shortage(const Shortage&) = delete;
  Shortage& operator=(const Shortage&) = delete;

 private:
  std::vector<void*> taken_;
};

class Soak : public testing::Test {
 protected:
  static constexpr int threads = 16, burst = simulated ? 4 : 100;

  void run_until(std::uint64_t calls, Clock::time_point deadline) {
    const Stream shared;
    const auto goes_on = [&] { return calls_ < calls && Clock::now() < deadline && !HasFailure(); };
    auto workers = std::async(std::launch::async, [&] { on_threads(threads, [&](int) { work(shared, goes_on); }); });
    const auto have_ended = [&](int milliseconds) {
      return workers.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
    };

    std::promise<void> ended;
    std::thread watchdog([this, end = ended.get_future()] {
      for (std::uint64_t seen = calls_; end.wait_for(std::chrono::seconds(60)) != std::future_status::ready;
           seen = calls_) {
        if (calls_ != seen) continue;
        std::fprintf(stderr, "The soak hangs. Its latest job is %s\n", CheckedJob::text(seed_).c_str());
        std::abort();
      }
    });
    while (!have_ended(simulated ? 500 : 2000)) {
      ++shortages_;
      {
        const std::unique_lock<std::shared_mutex> lock(setting_up_);
        const Shortage shortage;
        have_ended(100);
      }
      ++shortages_;
    }
    ended.set_value();
    watchdog.join();
  }

  struct Memory {
    std::size_t pool, free_on_device, used_on_host;
  };

  static Memory at_rest() {
    must(cudaDeviceSynchronize());
    std::this_thread::sleep_for(std::chrono::milliseconds(100));  // CUDA lets go of graphs on a thread of its own
    must(cask::TrimPool());
    Memory memory{cask::PoolStats().reserved_bytes, 0, mallinfo2().uordblks};
    std::size_t total = 0;
    must(cudaMemGetInfo(&memory.free_on_device, &total));
    return memory;
  }

  std::atomic<std::uint64_t> calls_{0}, calls_without_memory_{0}, jobs_{0};

 private:
  template <class GoesOn>
  void work(const Stream& shared, GoesOn goes_on) {
    std::mt19937_64 random(++seed_);
    std::shared_lock<std::shared_mutex> lock(setting_up_);
    const DeviceArray<Seed> failed{0};
    std::deque<CheckedJob> jobs;
    Stream own;
    const auto any_job = [&]() -> const CheckedJob& { return jobs[random() % jobs.size()]; };
    const auto call = [&](const CheckedJob& job, cudaStream_t stream) {
      const unsigned shortages = shortages_;
      if (job.run(stream, failed.get()) == cudaSuccess) return;
      EXPECT_TRUE(shortages % 2 != 0 || shortages != shortages_) << "out of memory without a shortage";
      ++calls_without_memory_;
    };

    do {
      if (lock && random() % 2 == 0) own = Stream();
      cudaStream_t stream = random() % 3 == 0 ? shared : own;
      if (lock) {
        if (jobs.size() == 4) jobs.pop_front();
        call(jobs.emplace_back(setting("CASK_SOAK_JOB", ++seed_)), stream);  // this also loads its kernels
        ++jobs_;
        if (random() % 3 == 0) {
          const Graph graph(
              own,
              [&] {
                call(any_job(), own);
                call(any_job(), own);
              },
              cudaStreamCaptureModeThreadLocal);
          for (int replay = 0; replay < burst / 4; ++replay, calls_ += 2) graph.launch(stream);
        }
        lock.unlock();
      }
      for (int i = 0; i < burst; ++i, ++calls_) {
        call(any_job(), stream);
        if (random() % (4 * burst) == 0) must(cask::TrimPool());
        if (random() % (8 * burst) == 0) must(cask::SetPoolLimit(random() % 4 << 28));
      }
      must(cudaStreamSynchronize(stream));
      const Seed wrong = failed.at(0);
      EXPECT_EQ(wrong, 0U) << "a wrong result from " << CheckedJob::text(wrong);
      if (shortages_ % 2 == 0) lock.lock();
    } while (goes_on());
  }

  std::atomic<Seed> seed_{setting("CASK_SOAK_SEED", 0) << 32};
  std::atomic<unsigned> shortages_{0};  // odd during one
  std::shared_mutex setting_up_;        // the test's own allocations wait for a shortage to end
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
      Seed{calls_}, Seed{jobs_}, std::chrono::duration<double>(Clock::now() - start).count(),
      Seed{calls_without_memory_}, on_device, on_host);
  EXPECT_EQ(early.pool + late.pool, 0U);
  EXPECT_LT(on_device, 64);  // CUDA loads each kernel at its first use, and keeps it
  EXPECT_LT(on_host, 64);
}

}  // namespace
}  // namespace test
