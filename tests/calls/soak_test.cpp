// Many threads make random calls of every family at once. CASK_SOAK_SECONDS and CASK_SOAK_SEED lengthen and vary it.
#include <chrono>
#include <cstdlib>

#include "support/job.hpp"

namespace test {
namespace {

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

void run_one(std::uint64_t seed, const Stream& shared) {
  std::mt19937_64 random(seed);
  const auto& [name, maker] = *std::next(Job::makers().begin(), static_cast<Index>(random() % Job::makers().size()));
  const Job job(maker, Case::random(seed, simulated ? 10000 : 200000));
  SCOPED_TRACE(name + ", " + job.of.text());

  const Stream own;
  cudaStream_t stream = random() % 3 == 0 ? shared : own;
  if (random() % 4 == 0) {
    Graph(own, [&] { EXPECT_OK(job.run(own)); }, cudaStreamCaptureModeThreadLocal).launch(stream);
  } else {
    EXPECT_OK(job.run(stream));
  }
  if (random() % 8 == 0) must(cask::TrimPool());
  if (random() % 8 == 0) must(cask::SetPoolLimit(random() % 3 << 27));
  must(cudaStreamSynchronize(stream));
  EXPECT_TRUE(job.is_right());
}

TEST(Soak, ThreadsCallCaptureAndTrimAtOnce) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(setting("CASK_SOAK_SECONDS", 4));
  const std::size_t limit = cask::PoolStats().limit_bytes;
  const Stream shared;
  std::atomic<std::uint64_t> seed{setting("CASK_SOAK_SEED", 0)};
  on_threads(16, [&](int) {
    do run_one(++seed, shared);
    while (std::chrono::steady_clock::now() < deadline && !testing::Test::HasFailure());
  });
  EXPECT_OK(cask::SetPoolLimit(limit));
}

}  // namespace
}  // namespace test
