// The sizes from which a call on the GPU, with the wait for it, beats one core of the CPU.
#include <numeric>
#include <random>

#include "machine.hpp"

namespace bench {
namespace {

constexpr Index most_items = 1 << 22;

struct Task {
  const char* call;
  bool one_result;
  void (*on_cpu)(const u32* in, u32* out, Index n);
};

const Task tasks[] = {
    {"Sum u32", true, [](const u32* in, u32* out, Index n) { *out = std::accumulate(in, in + n, 0U); }},
    {"ExclusiveSum u32", false, [](const u32* in, u32* out, Index n) { std::exclusive_scan(in, in + n, out, 0U); }},
    {"RadixSort u32", false, [](const u32* in, u32* out, Index n) { std::sort(out, std::copy_n(in, n, out)); }},
};

}  // namespace

std::vector<Crossover> measure_crossovers(const Grid& grid, Arena& arena, cudaStream_t stream) {
  std::vector<u32> in(most_items), out(most_items);
  std::generate(in.begin(), in.end(), std::mt19937(1));
  arena.clear();
  Problem problem;
  problem.inputs[0] = arena.take<u32>(most_items);
  problem.outputs[0] = arena.take<u32>(most_items);
  problem.stream = stream;

  std::vector<Crossover> crossovers;
  for (const Task& task : tasks) {
    const Function& function = grid.ours.at(key_of(task.call));
    Crossover& found = crossovers.emplace_back(Crossover{task.call});
    for (Index n = 64, origin = 0; n <= most_items; n *= 2) {
      problem.n = n;
      const Work on_device = [&] {
        std::size_t bytes = 0;
        must(function(&bytes, bytes, problem));
      };
      const Work with_copies = [&] {
        must(cudaMemcpyAsync(problem.inputs[0], in.data(), n * sizeof(u32), cudaMemcpyDefault, stream));
        on_device();
        must(cudaMemcpyAsync(out.data(), problem.outputs[0], (task.one_result ? 1 : n) * sizeof(u32), cudaMemcpyDefault,
                             stream));
      };
      // Other items each time, or the CPU would learn a sort's branches.
      const Work on_cpu = [&] {
        task.on_cpu(in.data() + (origin = (origin + n) % (most_items - n + 1)), out.data(), n);
      };
      if (found.with_copies != 0 && n > 8 * found.with_copies) break;
      const std::vector<double> times = call_and_wait_us({with_copies, on_device, on_cpu}, stream);
      for (const auto& [from, time] : {std::pair{&found.with_copies, times[0]}, {&found.on_device, times[1]}}) {
        *from = time >= times[2] ? 0 : *from == 0 ? n : *from;
      }
    }
  }
  return crossovers;
}

}  // namespace bench
