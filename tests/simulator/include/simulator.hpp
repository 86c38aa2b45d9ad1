// What tests can ask of the simulator, beyond CUDA's own calls.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>

namespace simulator {

enum class Order : std::uint8_t { forward, reverse, random };

/// How the threads of a kernel take turns.
struct Schedule {
  bool varies = true;  // each launch draws its own orders and resident blocks, in place of those below
  Order blocks = Order::forward, warps = Order::forward, lanes = Order::forward;
  int resident_blocks = 4;
  int stalled_block =
      -1;  // this one, in order of starting, stops after `stalled_after` turns for as long as others run
  int stalled_after = 1;
};

/// What devices look like. A context keeps the facts that it started with.
struct Hardware {
  bool reads_pageable_memory = false;
  int devices = 2;
  int multiprocessors = 3;
  int shared_bytes_per_block = 227 * 1024;
  bool has_memory_pools = true;
  bool has_code = true;  // for the kernels
  std::size_t memory_bytes = std::size_t{8} << 30;
  cudaError_t startup_error = cudaSuccess;  // as without a driver or a device
};

/// What this thread has asked for.
struct Counts {
  int calls = 0, launches = 0, allocations = 0, memsets = 0, waits_for_kernels = 0;
  int dependent_launches = 0;
  int enqueued = 0;  // operations of any kind, other than those that were captured
};

Schedule& schedule();

/// If set, it is called whenever a kernel's thread is about to run on.
std::function<void()>& between_threads();

Hardware& hardware();
Counts& counts();
void seed(std::uint64_t value);

/// Makes this thread's CUDA call number `call` from now fail with `error`; -1 for none.
void fail_call(int call, cudaError_t error);

/// A held stream makes no progress.
void hold(cudaStream_t stream, bool held);

/// A context beside the current device's primary one. A green one allocates on behalf of the primary one.
unsigned long long create_context(bool green);
void set_context(unsigned long long id);  // 0 for the primary one
void destroy_context(unsigned long long id);

/// The device memory that is allocated and not yet freed.
std::size_t allocated_bytes();

/// Enqueues work that the host does in place of a kernel.
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);

cudaError_t launch(const cudaLaunchConfig_t& config, const void* entry, std::function<void()> thread);

// What a kernel's thread can do.
enum class WarpOperation : std::uint8_t { barrier, ballot, shuffle };

/// Waits for the lanes in `mask`, and returns their votes, or the value of lane `source`.
unsigned exchange(WarpOperation operation, unsigned mask, unsigned value = 0, int source = 0);
int barrier(bool vote);
void pause(bool spinning);
void* dynamic_shared_memory();
void* static_shared_memory(const void* key, std::size_t bytes);
int lane();

}  // namespace simulator
