// The ways in which a call is timed.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cask/error.hpp>
#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string(cudaGetErrorName(status)) + " " + cask::LastError());
}

using Work = std::function<void()>;

/// Microseconds a call, for `calls` of them back to back and one wait.
inline double time_burst(const Work& work, int calls, cudaStream_t stream) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) work();
  must(cudaStreamSynchronize(stream));
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
}

inline double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

inline std::vector<double> medians(const std::vector<std::vector<double>>& times) {
  std::vector<double> result(times.size());
  std::transform(times.begin(), times.end(), result.begin(), median);
  return result;
}

/// The median time of each of `works`. They take turns, so that a drift in the clocks reaches all alike.
/// A round is as many calls as fit in about 0.5 ms, up to `most_calls`. Long calls vary little, and get fewer rounds.
inline std::vector<double> time_in_turns(const std::vector<Work>& works, int most_rounds, int most_calls,
                                         cudaStream_t stream) {
  int rounds = most_rounds;
  std::vector<int> calls;
  std::vector<std::vector<double>> times(works.size());
  for (const Work& work : works) {
    double once = time_burst(work, 1, stream);
    if (once < 1000) once = time_burst(work, 1, stream);
    calls.push_back(static_cast<int>(std::clamp<double>(500 / once, 1, most_calls)));
    rounds = static_cast<int>(std::clamp<double>(most_rounds * 1000 / once, 1, rounds));
  }
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < works.size(); ++i) times[i].push_back(time_burst(works[i], calls[i], stream));
  }
  return medians(times);
}

inline std::vector<double> burst_us(const std::vector<Work>& works, cudaStream_t stream) {
  return time_in_turns(works, 3, 100, stream);
}

inline std::vector<double> call_and_wait_us(const std::vector<Work>& works, cudaStream_t stream) {
  return time_in_turns(works, 41, 1, stream);
}

/// One call of each between two events, after a flush of the L2 cache, and behind a kernel that hides the host's time.
std::vector<double> cold_us(const std::vector<Work>& works, cudaStream_t stream);

/// After the least number of rounds, more follow until the calls have taken `budget_us` in all.
struct Rounds {
  int least, most;
  double budget_us;
};

/// The same, where `prepare`, if given, runs before each flush.
std::vector<double> cold_us(const std::vector<Work>& works, cudaStream_t stream, Rounds rounds,
                            const Work& prepare = nullptr);

/// The longest that a small kernel of high priority has to wait, at any of several moments while `work` runs.
double priority_wait_us(const Work& work, double work_us, cudaStream_t stream);

/// With `calls` of each captured in one graph, which leaves the device's time alone.
std::vector<double> replay_us(const std::vector<Work>& works, int calls, cudaStream_t stream);

}  // namespace bench
