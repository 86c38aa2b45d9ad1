// The state that outlives a call. All libraries of a process share it, so a change of layout needs a new namespace.
// None of it is ever destroyed: at exit CUDA may be gone before us.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cask/detail/config.hpp>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace cask::detail {
inline namespace v1 {

struct Context;

struct Buffer {
  void* pointer = nullptr;
  std::size_t bytes = 0;
};

/// The scratch that one stream keeps between calls.
struct alignas(64) Slot {
  static constexpr unsigned long long vacant = ~0ULL;

  std::mutex mutex;                                   // held through a call's last launch
  std::atomic<unsigned long long> stream_id{vacant};  // written under the mutex, searched without it
  cudaEvent_t last_use = nullptr;
  bool last_use_known = true;  // false while work is enqueued that the event does not cover
  Buffer state, data;
};

/// Scratch that belongs to a graph.
struct GraphBuffer {
  Context* context = nullptr;
  Buffer buffer;
  GraphBuffer* next = nullptr;
};

/// The pinned memory behind a HostResult.
struct ResultCell {
  Context* context = nullptr;
  Buffer buffer;
  cudaEvent_t written = nullptr;
  std::atomic<int> owners{0};
  ResultCell* next = nullptr;
};

struct DeviceFacts {
  int ordinal = 0;
  int multiprocessors = 0;
  int shared_bytes_per_block = 0;
  bool reads_pageable_memory = false;
  bool has_memory_pools = false;
  bool overlaps_launches = false;  // the driver can capture a programmatic dependent launch
};

/// All that cask keeps for one CUDA context. A reset device has a new context, so its stale state is never found again.
struct Context {
  static constexpr int slot_count = 64;

  unsigned long long id = 0;
  DeviceFacts device;
  Context* next = nullptr;

  std::mutex mutex;  // guards the set-up of the pool and changes of its limit
  std::atomic<bool> pool_ready{false};
  cudaMemPool_t pool = nullptr;
  cudaStream_t allocation_stream = nullptr;  // allocates and frees alone, so waiting for it never waits for the GPU
  cudaStream_t clearing_stream = nullptr;
  std::atomic<std::size_t> limit_bytes{0}, allocated_bytes{0}, slot_bytes{0}, graph_bytes{0};

  Slot slots[slot_count];
  std::atomic<unsigned> eviction_hand{0};
  std::atomic<GraphBuffer*> orphans{nullptr};  // their graphs are gone
  std::atomic<ResultCell*> spare_cells{nullptr};
};

/// Adds to a list that needs no lock, since its readers take it whole.
template <class Node>
void push(std::atomic<Node*>& list, Node* node) {
  node->next = list.load();
  while (!list.compare_exchange_weak(node->next, node)) {
  }
}

struct Registry {
  Registry() {
    const char* setting = std::getenv("CASK_DEBUG");
    debug = setting != nullptr && *setting != '\0' && std::strcmp(setting, "0") != 0;
  }

  std::mutex mutex;  // for adding a context
  std::atomic<Context*> contexts{nullptr};
  std::atomic<bool> debug{false};
};

CASK_ONE_PER_PROCESS inline Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

struct ThreadState {
  Slot* last_slot;  // a hint, checked under the slot's mutex
  Context* last_slot_context;
  Slot* held_slot;  // so that a call from inside cask::Call does not wait for its own thread
};

CASK_ONE_PER_PROCESS inline ThreadState& thread_state() {
  thread_local ThreadState state{};
  return state;
}

}  // namespace v1
}  // namespace cask::detail
