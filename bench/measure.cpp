#include "measure.hpp"

#include "timing.hpp"

namespace bench {
namespace {

Problem make_inputs(const Row& row, Arena& arena, cudaStream_t stream) {
  Problem problem;
  problem.n = row.n;
  problem.parameter = row.parameter;
  problem.stream = stream;
  if (row.lengths != Lengths::none) {
    const std::vector<int> offsets = make_offsets(row);
    problem.segments = static_cast<int>(offsets.size()) - 1;
    problem.offsets = arena.take(offsets.size() * sizeof(int));
    must(cudaMemcpyAsync(problem.offsets.address, offsets.data(), offsets.size() * sizeof(int), cudaMemcpyDefault,
                         stream));
    must(cudaStreamSynchronize(stream));
  }
  for (const auto& [input, memory] : {std::pair{row.items, &problem.items}, {row.second, &problem.second}}) {
    if (input.item_bytes == 0) continue;
    *memory = {arena.take(row.n * input.item_bytes).out<char>() + (row.misaligned ? input.item_bytes : 0)};
    fill(memory->address, input, problem);
  }
  return problem;
}

Problem with_outputs(Problem problem, const Row& row, Arena& arena) {
  const auto poisoned = [&](std::size_t bytes) {
    const Memory memory = arena.take(bytes);
    must(cudaMemsetAsync(memory.address, 0xa5, bytes, problem.stream));
    return memory;
  };
  problem.first_out = poisoned(row.first_out.items * row.first_out.item_bytes);
  problem.second_out = poisoned(row.second_out.items * row.second_out.item_bytes);
  problem.count_out = poisoned(sizeof(int));
  return problem;
}

void compare_outputs(const Row& row, const Problem& ours, const Problem& theirs) {
  bool same = same_bytes(ours.count_out.address, theirs.count_out.address, sizeof(int), ours.stream);
  int count = 0;
  must(cudaMemcpy(&count, theirs.count_out.address, sizeof count, cudaMemcpyDefault));
  for (const auto& [output, memory] :
       {std::pair{row.first_out, &Problem::first_out}, {row.second_out, &Problem::second_out}}) {
    const Index items = output.compared == Output::all       ? output.items
                        : output.compared == Output::counted ? count
                                                             : output.compared;
    same = same && same_bytes((ours.*memory).address, (theirs.*memory).address, items * output.item_bytes, ours.stream);
  }
  if (!same) throw std::runtime_error("cask's output differs from CUB's");
}

std::size_t scratch_of(const Contender& contender, const Problem& problem) {
  std::size_t bytes = 0;
  must(contender.function(nullptr, bytes, problem));
  return bytes;
}

double moved_bytes(const Row& row, const Problem& problem) {
  const bool reads_offsets = row.call.find("Rows") == std::string::npos,
             writes_totals = row.call.rfind("SegmentSum", 0) == 0;
  return row.moved_bytes + 4.0 * problem.segments * ((reads_offsets ? 1 : 0) + (writes_totals ? 1 : 0));
}

}  // namespace

Result measure(const Row& row, const Table& table, cudaStream_t stream) {
  Arena arena;
  const Problem inputs = make_inputs(row, arena, stream);
  const Problem ours = with_outputs(inputs, row, arena), theirs = with_outputs(inputs, row, arena);

  std::map<Role, std::vector<const Contender*>> contenders;
  std::size_t most_scratch = 0;
  for (const Contender& contender : table) {
    // CUB has no counts on the device, so it runs the plain call.
    const bool same =
        contender.call == row.call || (contender.role == Role::cub && contender.call + ", DeviceCount" == row.call);
    if (!same) continue;
    contenders[contender.role].push_back(&contender);
    if (contender.role != Role::cask) most_scratch = std::max(most_scratch, scratch_of(contender, theirs));
  }
  void* const temp = arena.take(most_scratch).address;
  const auto work_of = [&](const Contender* contender) -> Work {
    const Problem& problem = contender->role == Role::cask ? ours : theirs;
    return [=, &problem] {
      std::size_t bytes = most_scratch;
      must(contender->function(temp, bytes, problem));
    };
  };

  std::vector<Work> candidates;
  for (const Contender* contender : contenders.at(Role::cub)) candidates.push_back(work_of(contender));
  const std::vector<double> trial = burst_us(candidates, stream, 3);
  const Contender& baseline = *contenders[Role::cub][std::min_element(trial.begin(), trial.end()) - trial.begin()];
  const Contender& cask = *contenders.at(Role::cask).at(0);
  const std::vector<Work> both = {work_of(&cask), work_of(&baseline)};
  for (const Work& work : both) work();
  compare_outputs(row, ours, theirs);

  Result result;
  result.baseline = baseline.name;
  result.moved_bytes = moved_bytes(row, inputs);
  result.cask_scratch = scratch_of(cask, ours);
  result.cub_scratch = scratch_of(baseline, theirs);
  const auto pair = [](const std::vector<double>& times) { return Pair{times[0], times.size() > 1 ? times[1] : 0}; };
  result.burst = pair(burst_us(both, stream));

  const Work allocating = [&] {
    Arena own;
    std::size_t bytes = scratch_of(baseline, theirs);
    must(baseline.function(own.take(bytes).address, bytes, theirs));
  };
  result.wait = pair(call_and_wait_us(both, stream));
  result.cub_allocating = call_and_wait_us({allocating}, stream)[0];
  const int captured = std::clamp(static_cast<int>(1000 / std::max(result.burst.cask, result.burst.cub)), 1, 20);
  result.replay = pair(replay_us(row.cub_captures ? both : std::vector<Work>{both[0]}, captured, stream));
  compare_outputs(row, ours, theirs);

  for (const Contender* other : contenders[Role::other])
    result.others[other->name] = burst_us({work_of(other)}, stream, 5)[0];
  return result;
}

double copy_speed(cudaStream_t stream) {
  constexpr std::size_t bytes = std::size_t{1} << 30;
  Arena arena;
  const Memory from = arena.take(bytes), to = arena.take(bytes);
  const Work copy = [&] { must(cudaMemcpyAsync(to.address, from.address, bytes, cudaMemcpyDeviceToDevice, stream)); };
  return 2.0 * bytes / burst_us({copy}, stream)[0];
}

double overhead_ns(cudaStream_t stream) {
  Arena arena;
  Problem problem;
  problem.n = 1 << 16;
  problem.items = arena.take(problem.n * sizeof(float));
  problem.first_out = arena.take(sizeof(float));
  problem.stream = stream;
  return cask_overhead_ns(problem);
}

}  // namespace bench
