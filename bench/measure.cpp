#include "measure.hpp"

#include "arrays.hpp"

namespace bench {
namespace {

/// CUB's histogram takes a copy of the bins for each block, and older releases overflow an int beyond this size.
constexpr std::size_t most_scratch = std::size_t{8} << 30;

/// From these times on, a call has no launch to speak of, and then is not worth repeating at all.
constexpr double long_us = 1000, very_long_us = 20000;

struct Candidate {
  const Peer* peer;
  std::size_t scratch_bytes;
  double us;
};

class Measurement {
 public:
  Measurement(const Row& row, const Grid& grid, Arena& arena, cudaStream_t stream)
      : row_(row), ours_(grid.ours.at(key_of(row.call))), stream_(stream), arrays_(row, arena, stream) {
    must(ours_(nullptr, our_scratch_, arrays_.ours()));
    std::size_t largest = row.workspace ? our_scratch_ : 0;
    for (const Peer& peer : grid.peers.at(key_of(row.call))) {
      std::size_t bytes = 0;
      const cudaError_t status = peer.function(nullptr, bytes, arrays_.theirs());
      if (status != cudaSuccess && status != does_not_apply) warn(peer, cudaGetErrorName(status));
      if (status != cudaSuccess || bytes > most_scratch) continue;
      (peer.is_baseline ? baselines_ : others_).push_back({&peer, bytes, 0});
      largest = std::max(largest, bytes);
    }
    temp_ = arena.take(largest);
  }

  Result run(bool cold_only) {
    check_baselines();
    rank_baselines();
    time_cold();
    // Back to back, a call in place would get its own output.
    if (cold_only || row_.in_place) return result_;
    time_priority_wait();
    if (result_.cold.cub < very_long_us) {
      time_bursts();
      if (result_.cold.cask < long_us) time_replays();
      if (!agrees(baselines_[0])) throw std::runtime_error("the outputs differ after the timed runs");
    }
    for (const Candidate& other : others_) result_.others[other.peer->name] = burst_us({work_of(other)}, stream_)[0];
    return result_;
  }

 private:
  [[nodiscard]] Work work_of(const Function& function, std::size_t scratch_bytes, const Problem& problem) const {
    return [&function, scratch_bytes, problem, temp = temp_] {
      std::size_t bytes = scratch_bytes;
      must(function(temp, bytes, problem));
    };
  }
  [[nodiscard]] Work work_of(const Candidate& candidate) const {
    return work_of(candidate.peer->function, candidate.scratch_bytes, arrays_.theirs());
  }
  [[nodiscard]] Work our_work(bool overlaps = false) const {
    Problem problem = arrays_.ours();
    problem.overlaps = overlaps;
    return work_of(ours_, our_scratch_, problem);
  }

  void warn(const Peer& peer, const std::string& what) { result_.warnings.push_back(peer.name + ": " + what); }

  /// Runs the candidate once, and gives it a rough time if it has none.
  bool agrees(Candidate& candidate) const {
    Problem problem = arrays_.theirs();
    problem.checking = true;
    arrays_.poison(problem);
    arrays_.restore(problem);
    must(cudaStreamSynchronize(stream_));
    const double us = time_burst(work_of(candidate.peer->function, candidate.scratch_bytes, problem), 1, stream_);
    if (candidate.us == 0) candidate.us = us;
    return arrays_.outputs_agree(candidate.peer->keeps_ties);
  }

  void check_baselines() {
    arrays_.poison(arrays_.ours());
    arrays_.restore(arrays_.ours());
    time_burst(our_work(), 1, stream_);
    result_.read_bytes = arrays_.read_bytes();
    result_.written_bytes = arrays_.written_bytes();

    std::vector<Candidate> confirmed;
    bool has_exact = false;
    for (Candidate& candidate : baselines_) {
      try {
        if (!agrees(candidate)) throw std::runtime_error("its output differs from cask's");
        confirmed.push_back(candidate);
        has_exact = has_exact || candidate.peer->keeps_ties;
      } catch (const std::runtime_error& error) {
        warn(*candidate.peer, error.what());
        cudaGetLastError();
      }
    }
    baselines_ = confirmed;
    if (has_exact) return;
    std::string message = "no baseline confirms the output";
    for (const std::string& warning : result_.warnings) message += "; " + warning;
    throw std::runtime_error(message);
  }

  /// Sorts the baselines by time, and drops those that take longer than `factor` times the best and `margin_us`.
  void keep_baselines_within(double factor, double margin_us) {
    std::sort(baselines_.begin(), baselines_.end(), [](const Candidate& a, const Candidate& b) { return a.us < b.us; });
    while (baselines_.back().us > factor * baselines_[0].us + margin_us) baselines_.pop_back();
  }

  [[nodiscard]] std::vector<double> cold(const std::vector<Work>& works, Rounds rounds) const {
    return cold_us(works, stream_, rounds, [this] {
      arrays_.restore(arrays_.ours());
      arrays_.restore(arrays_.theirs());
    });
  }

  /// The winner is timed afresh afterwards, since the least of several noisy times would be too low.
  void rank_baselines() {
    keep_baselines_within(3, 5000);
    if (baselines_.size() == 1 || baselines_[0].us > very_long_us) return;
    const std::vector<double> times = cold(with_baselines({}, baselines_.size()), {1, 5, 4000});
    for (std::size_t i = 0; i < times.size(); ++i) baselines_[i].us = times[i];
    keep_baselines_within(2, 0);
  }

  [[nodiscard]] std::vector<Work> with_baselines(std::vector<Work> works, std::size_t most,
                                                 bool captured = false) const {
    most += works.size();
    for (const Candidate& candidate : baselines_) {
      if (works.size() < most && (!captured || candidate.peer->captures)) works.push_back(work_of(candidate));
    }
    return works;
  }

  /// Where the launches matter, the fastest baseline back to back need not be the fastest cold.
  [[nodiscard]] std::size_t finalists() const { return result_.cold.cub < 100 ? 3 : 1; }

  void time_cold() {
    const Candidate& best = baselines_[0];
    const std::vector<double> times = cold({our_work(), work_of(best)}, {best.us > very_long_us ? 1 : 3, 21, 8000});
    result_.cold = {times[0], times[1]};
    result_.baseline = best.peer->name;
    result_.scratch_bytes = {static_cast<double>(our_scratch_), static_cast<double>(best.scratch_bytes)};
  }

  void time_priority_wait() {
    if (result_.cold.cask < 200) return;
    result_.priority_wait.cask = priority_wait_us(our_work(), result_.cold.cask, stream_);
    if (row_.headline) result_.priority_wait.cub = priority_wait_us(work_of(baselines_[0]), result_.cold.cub, stream_);
  }

  void time_bursts() {
    const std::vector<double> times = burst_us(with_baselines({our_work(), our_work(true)}, finalists()), stream_);
    result_.burst = {times[0], *std::min_element(times.begin() + 2, times.end())};
    result_.overlapped_burst = times[1];
  }

  void time_replays() {
    const int calls = static_cast<int>(std::clamp(200 / std::max(result_.cold.cask, result_.cold.cub), 1.0, 16.0));
    const std::vector<double> times = replay_us(with_baselines({our_work()}, finalists(), true), calls, stream_);
    result_.replay = {times[0], times.size() == 1 ? 0 : *std::min_element(times.begin() + 1, times.end())};
  }

  const Row& row_;
  const Function& ours_;
  cudaStream_t stream_;
  Arrays arrays_;
  std::size_t our_scratch_ = 0;
  void* temp_ = nullptr;
  std::vector<Candidate> baselines_, others_;
  Result result_;
};

}  // namespace

Result measure(const Row& row, const Grid& grid, bool cold_only, Arena& arena, cudaStream_t stream) {
  arena.clear();
  return Measurement(row, grid, arena, stream).run(cold_only);
}

}  // namespace bench
