// The three ways in which a call is timed, all by the wall clock.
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

/// The median time of each of `works`. They take turns, so that a drift in the clocks reaches all alike.
/// A round is as many calls as fit in about 4 ms, up to `most_calls`.
inline std::vector<double> time_in_turns(const std::vector<Work>& works, int rounds, int most_calls,
                                         cudaStream_t stream) {
  std::vector<int> calls;
  std::vector<std::vector<double>> times(works.size());
  for (const Work& work : works) {
    time_burst(work, 1, stream);
    const double once = time_burst(work, 1, stream);
    calls.push_back(std::clamp(static_cast<int>(4000 / once), 1, most_calls));
    rounds = std::min(rounds, std::max(3, static_cast<int>(30000 / once)));
  }
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < works.size(); ++i) times[i].push_back(time_burst(works[i], calls[i], stream));
  }
  std::vector<double> medians;
  for (std::vector<double>& all : times) {
    std::sort(all.begin(), all.end());
    medians.push_back(all[all.size() / 2]);
  }
  return medians;
}

inline std::vector<double> burst_us(const std::vector<Work>& works, cudaStream_t stream, int rounds = 7) {
  return time_in_turns(works, rounds, 300, stream);
}

inline std::vector<double> call_and_wait_us(const std::vector<Work>& works, cudaStream_t stream) {
  return time_in_turns(works, 41, 1, stream);
}

/// With `calls` of each captured in one graph, which leaves the device's time alone.
inline std::vector<double> replay_us(const std::vector<Work>& works, int calls, cudaStream_t stream) {
  std::vector<cudaGraphExec_t> executables;
  std::vector<Work> replays;
  for (const Work& work : works) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < calls; ++i) work();
    must(cudaStreamEndCapture(stream, &graph));
    must(cudaGraphInstantiate(&executable, graph, 0));
    must(cudaGraphDestroy(graph));
    executables.push_back(executable);
    replays.emplace_back([=] { must(cudaGraphLaunch(executable, stream)); });
  }
  std::vector<double> times = burst_us(replays, stream, 5);
  for (double& time : times) time /= calls;
  for (cudaGraphExec_t executable : executables) must(cudaGraphExecDestroy(executable));
  return times;
}

}  // namespace bench
