#include "run.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace bench {
namespace {

constexpr unsigned seconds_for_a_row = 15;

/// A new process takes seconds, so a call that has ended this many is not tried again.
constexpr int most_crashes = 2;

/// Items that a parent and its children share for as long as they live.
template <class T>
T* make_shared_array(std::size_t count) {
  void* const memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::runtime_error("cannot map shared memory");
  std::uninitialized_value_construct_n(static_cast<T*>(memory), count);
  return static_cast<T*>(memory);
}

struct Progress {
  Machine machine;
  std::size_t next = 0;
  bool is_in_row = false;
  char error[512] = {};  // the last that a child gave up with
};

class Run {
 public:
  Run(const Plan& plan, const Grid& grid, const Results& results)
      : plan_(plan),
        grid_(grid),
        results_(results),
        progress_(*make_shared_array<Progress>(1)),
        ratios_(make_shared_array<double>(plan.rows.size())) {}

  std::vector<double> supervise() {
    while (!run_child()) {
      if (!progress_.is_in_row) throw std::runtime_error(progress_.error);
      const Row& row = plan_.rows[progress_.next++];
      results_.add_failure(title_with_size(row), progress_.error);
      ++crashes_[key_of(row.call)];
    }
    return {ratios_, ratios_ + plan_.rows.size()};
  }

 private:
  void set_error(const char* text) { std::snprintf(progress_.error, sizeof progress_.error, "%s", text); }

  bool run_child() {
    progress_.is_in_row = false;
    std::fflush(stdout);
    const pid_t child = fork();
    if (child < 0) throw std::runtime_error("cannot start a process");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      try {
        measure_the_rest();
        std::_Exit(0);
      } catch (const std::exception& error) {
        set_error(error.what());
        std::_Exit(1);
      }
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status)) set_error(WTERMSIG(status) == SIGALRM ? "it took too long" : strsignal(WTERMSIG(status)));
    return status == 0;
  }

  void measure_the_rest() {
    // A baseline's first run decides whether it is worth a second, so it must not include the loading of its kernels.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    cudaStream_t stream = nullptr;
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    Arena arena;
    if (progress_.next == 0) {
      progress_.machine = measure_machine(arena, stream);
      results_.add(progress_.machine);
    }
    for (; progress_.next < plan_.rows.size(); ++progress_.next) {
      progress_.is_in_row = true;
      alarm(seconds_for_a_row);
      measure_row(plan_.rows[progress_.next], arena, stream);
    }
    progress_.is_in_row = false;
    alarm(4 * seconds_for_a_row);
    if (!plan_.crossovers) return;
    for (const Crossover& crossover : measure_crossovers(grid_, arena, stream)) results_.add(crossover);
  }

  void measure_row(const Row& row, Arena& arena, cudaStream_t stream) {
    try {
      if (crashes_[key_of(row.call)] >= most_crashes) throw std::runtime_error("skipped, after this call's crashes");
      const auto start = std::chrono::steady_clock::now();
      const Result result = measure(row, grid_, plan_.cold_only, arena, stream);
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      results_.add(row, result, progress_.machine, taken.count());
      ratios_[progress_.next] = result.cold.ratio();
    } catch (const std::exception& error) {
      if (cudaDeviceSynchronize() != cudaSuccess) throw;
      cudaGetLastError();
      results_.add_failure(title_with_size(row), error.what());
    }
  }

  const Plan& plan_;
  const Grid& grid_;
  const Results& results_;
  Progress& progress_;
  double* ratios_;
  std::map<std::string, int> crashes_;
};

}  // namespace

std::vector<double> run(const Plan& plan, const Grid& grid, const Results& results) {
  return Run(plan, grid, results).supervise();
}

}  // namespace bench
