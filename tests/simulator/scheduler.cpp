// A block's turn gives each warp a turn, and a warp runs on until it meets a barrier or pauses. So without a barrier
// one warp, or one lane, gets as far ahead of the others as it can.
#include "scheduler.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <numeric>
#include <utility>

#include "fiber.hpp"

namespace simulator {
namespace {

enum class State : std::uint8_t { ready, paused, in_warp_operation, at_barrier, ended };

struct Thread {
  Fiber* fiber = nullptr;
  dim3 index;
  State state = State::ready;
  WarpOperation operation = WarpOperation::barrier;
  unsigned mask = 0, value = 0;
  unsigned received = 0;
  int source = 0;
};

using Bytes = std::unique_ptr<void, decltype(&std::free)>;

/// Shared memory starts as garbage, in a heap block of its exact size so that AddressSanitizer guards it.
Bytes garbage(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 128, bytes) != 0) stop("out of host memory");
  std::memset(memory, 0xcd, bytes);
  return {memory, std::free};
}

struct Block {
  const Grid* grid = nullptr;
  const Schedule* schedule = nullptr;
  unsigned index = 0;
  std::vector<Thread> threads;
  Bytes shared{nullptr, std::free};
  std::map<const void*, Bytes> static_shared;
  int votes = 0, barrier_result = 0;
  int turns_until_stall = -1;
  bool spinning = false;  // it has waited for another block, and passed no barrier since
};

Block* current_block = nullptr;
Thread* current_thread = nullptr;
std::function<void()> interruption;

std::vector<Fiber*>& spare_fibers() {
  static auto* const fibers = new std::vector<Fiber*>;
  return *fibers;
}

/// Calls `visit` with 0 to count - 1 in the given order.
template <class Visit>
void in_order(Order order, int count, Visit visit) {
  int first = order == Order::reverse ? count - 1 : 0, step = order == Order::reverse ? count - 1 : 1;
  if (order == Order::random && count > 1) {
    first = static_cast<int>(random_bits()() % count);
    do step = 1 + static_cast<int>(random_bits()() % count);
    while (std::gcd(step, count) != 1);
  }
  for (int i = 0, at = first; i < count; ++i, at = at + step >= count ? at + step - count : at + step) visit(at);
}

void wait_as(State state) {
  Thread& thread = *current_thread;
  thread.state = state;
  thread.fiber->step_aside();
}

/// Completes the operation of the first waiting lane whose partners have all arrived.
bool complete_warp_operation(Thread* lanes, int count) {
  for (int lane = 0; lane < count; ++lane) {
    if (lanes[lane].state != State::in_warp_operation) continue;
    const unsigned mask = lanes[lane].mask;
    if ((mask >> lane & 1) == 0) stop("a lane is missing from its own mask");
    unsigned values[32] = {}, votes = 0;
    bool complete = true;
    for (int other = 0; other < 32 && complete; ++other) {
      if ((mask >> other & 1) == 0) continue;
      if (other >= count || lanes[other].state == State::ended) stop("a warp operation names a lane that has ended");
      complete = lanes[other].state == State::in_warp_operation && lanes[other].mask == mask;
      if (complete && lanes[other].operation != lanes[lane].operation) stop("lanes meet in different warp operations");
      values[other] = lanes[other].value;
      votes |= (values[other] & 1) << other;
    }
    if (!complete) continue;
    for (int other = 0; other < count; ++other) {
      if ((mask >> other & 1) == 0) continue;
      lanes[other].received = lanes[lane].operation == WarpOperation::ballot ? votes : values[lanes[other].source & 31];
      lanes[other].state = State::ready;
    }
    return true;
  }
  return false;
}

/// Returns whether any lane ran.
bool run_warp(Block& block, Thread* lanes, int count) {
  bool ran = false;
  for (int lane = 0; lane < count; ++lane) {
    if (lanes[lane].state == State::paused) lanes[lane].state = State::ready;
  }
  do {
    in_order(block.schedule->lanes, count, [&](int lane) {
      Thread& thread = lanes[lane];
      if (thread.state != State::ready) return;
      if (interruption) interruption();
      current_thread = &thread;
      threadIdx = thread.index;
      thread.fiber->resume();
      if (thread.fiber->finished()) thread.state = State::ended;
      ran = true;
    });
  } while (complete_warp_operation(lanes, count));
  return ran;
}

/// Returns whether the block has ended.
bool run_turn(Block& block) {
  current_block = &block;
  blockIdx = dim3(block.index, 0, 0);
  blockDim = block.grid->threads;
  gridDim = block.grid->blocks;
  const int threads = static_cast<int>(block.threads.size());
  bool ran = false;
  in_order(block.schedule->warps, (threads + 31) / 32,
           [&](int warp) { ran |= run_warp(block, &block.threads[warp * 32L], std::min(32, threads - warp * 32)); });

  const auto in_state = [&](State state) {
    return std::count_if(block.threads.begin(), block.threads.end(), [=](const Thread& t) { return t.state == state; });
  };
  const auto ended = in_state(State::ended), waiting = in_state(State::at_barrier);
  if (waiting > 0 && waiting + ended == threads) {
    if (ended > 0) stop("threads wait at a barrier that others have left behind");
    for (Thread& thread : block.threads) thread.state = State::ready;
    block.spinning = false;
    block.barrier_result = std::exchange(block.votes, 0);
  } else if (!ran) {
    stop("deadlock: the threads of a block wait for different things");
  }
  return ended == threads;
}

std::unique_ptr<Block> start_block(const Grid& grid, const Schedule& schedule, unsigned index) {
  auto block = std::make_unique<Block>();
  block->grid = &grid;
  block->schedule = &schedule;
  block->index = index;
  block->shared = garbage(grid.shared_bytes);
  const dim3 size = grid.threads;
  block->threads.resize(std::size_t{size.x} * size.y * size.z);
  unsigned i = 0;
  for (Thread& thread : block->threads) {
    if (spare_fibers().empty()) spare_fibers().push_back(new Fiber);
    thread.fiber = spare_fibers().back();
    spare_fibers().pop_back();
    thread.fiber->assign(&grid.thread);
    thread.index = dim3(i % size.x, i / size.x % size.y, i / size.x / size.y);
    ++i;
  }
  return block;
}

/// One grid's blocks: those to come, in the order of their starting, and those that are resident.
class Launch {
 public:
  explicit Launch(const Grid& grid) : grid_(grid), schedule_(schedule()) {
    if (schedule_.varies) {
      for (Order* order : {&schedule_.blocks, &schedule_.warps, &schedule_.lanes}) {
        *order = static_cast<Order>(random_bits()() % 3);
      }
      schedule_.resident_blocks = 1 + static_cast<int>(random_bits()() % 6);
    }
    in_order(schedule_.blocks, static_cast<int>(grid.blocks.x), [&](int index) { to_start_.push_back(index); });
  }

  /// Returns whether blocks are left.
  bool run_round() {
    while (static_cast<int>(resident_.size()) < schedule_.resident_blocks && started_ < to_start_.size()) {
      resident_.push_back(start_block(grid_, schedule_, to_start_[started_]));
      if (static_cast<int>(started_++) == schedule_.stalled_block)
        resident_.back()->turns_until_stall = schedule_.stalled_after;
    }
    bool progress = false;
    in_order(schedule_.blocks, static_cast<int>(resident_.size()), [&](int i) {
      std::unique_ptr<Block>& block = resident_[i];
      if (block->turns_until_stall == 0 && idle_rounds_ < 20) return;
      --block->turns_until_stall;
      const bool ended = run_turn(*block);
      progress |= ended || !block->spinning;
      if (!ended) return;
      for (const Thread& thread : block->threads) spare_fibers().push_back(thread.fiber);
      block.reset();
    });
    resident_.erase(std::remove(resident_.begin(), resident_.end(), nullptr), resident_.end());
    idle_rounds_ = progress ? 0 : idle_rounds_ + 1;
    if (idle_rounds_ > 20000) stop("deadlock: every resident block waits for another");
    return !resident_.empty() || started_ < to_start_.size();
  }

 private:
  const Grid& grid_;
  Schedule schedule_;
  std::vector<unsigned> to_start_;
  std::size_t started_ = 0;
  std::vector<std::unique_ptr<Block>> resident_;
  int idle_rounds_ = 0;
};

}  // namespace

void run_grids(const std::vector<const Grid*>& grids) {
  std::vector<std::unique_ptr<Launch>> launches;
  launches.reserve(grids.size());
  for (const Grid* grid : grids) launches.push_back(std::make_unique<Launch>(*grid));
  while (!launches.empty()) {
    for (auto& launch : launches) {
      if (!launch->run_round()) launch.reset();
    }
    launches.erase(std::remove(launches.begin(), launches.end(), nullptr), launches.end());
  }
}

unsigned exchange(WarpOperation operation, unsigned mask, unsigned value, int source) {
  Thread& thread = *current_thread;
  thread.operation = operation;
  thread.mask = mask;
  thread.value = value;
  thread.source = source;
  wait_as(State::in_warp_operation);
  return thread.received;
}

int barrier(bool vote) {
  current_block->votes += vote ? 1 : 0;
  wait_as(State::at_barrier);
  return current_block->barrier_result;
}

void pause(bool spinning) {
  current_block->spinning |= spinning;
  if (spinning || random_bits()() % 16 == 0) wait_as(State::paused);
}

void* dynamic_shared_memory() { return current_block->shared.get(); }

void* static_shared_memory(const void* key, std::size_t bytes) {
  auto& all = current_block->static_shared;
  auto found = all.find(key);
  if (found == all.end()) found = all.emplace(key, garbage(bytes)).first;
  return found->second.get();
}

int lane() { return static_cast<int>((current_thread - current_block->threads.data()) % 32); }

Schedule& schedule() {
  static Schedule instance;
  return instance;
}

std::function<void()>& between_threads() { return interruption; }

std::mt19937_64& random_bits() {
  static std::mt19937_64 engine(1);
  return engine;
}

void seed(std::uint64_t value) { random_bits().seed(value); }

void stop(const char* why) {
  std::fprintf(stderr, "simulator: %s\n", why);
  std::abort();
}

}  // namespace simulator
