// The state that outlives a call. All libraries of a process share it, so a change of layout needs a new namespace.
// None of it is ever destroyed: at exit CUDA may be gone before us.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cask/detail/base/config.hpp>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace cask::detail {
inline namespace CASK_LAYOUT {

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

/// Scratch that belongs to a graph. The calls of one capture share it, if each comes after the one before.
struct GraphBuffer {
  Context* context = nullptr;
  Buffer buffer;
  bool holds_state = false;
  unsigned long long capture_id = 0;
  cudaGraphNode_t last_use = nullptr;  // null while a call has it; guarded by the context's mutex
  GraphBuffer* next_owned = nullptr;   // in the context's list, under that mutex too
  GraphBuffer* next = nullptr;         // among the orphans
};

/// The pinned memory behind a HostResult.
struct ResultCell {
  Context* context = nullptr;
  Buffer buffer;
  cudaEvent_t written = nullptr;
  bool timed = false;  // a graph's event is, since only then CUDA tells if it was ever recorded
  unsigned long long stream_id = Slot::vacant;  // of the last write, if that was not a graph's
  std::atomic<int> owners{0};
  ResultCell* next = nullptr;
};

struct DeviceFacts {
  int ordinal = 0;
  int architecture = 0;  // the major compute capability
  int multiprocessors = 0;
  int shared_bytes_per_block = 0;
  bool reads_pageable_memory = false;
  bool has_memory_pools = false;
  bool overlaps_launches = false;  // the driver can capture a programmatic dependent launch
};

/// All that cask keeps for one CUDA context. A reset device has a new context, so its stale state is never used again.
struct Context {
  static constexpr int slot_count = 64;

  unsigned long long id = 0;
  DeviceFacts device;
  Context* next = nullptr;

  std::mutex mutex;  // guards the set-up of the pool, changes of its limit, `graph_buffers`, and taking spare cells
  std::atomic<bool> pool_ready{false};
  cudaMemPool_t pool = nullptr;
  cudaStream_t allocation_stream = nullptr;  // allocates and frees alone, so waiting for it never waits for the GPU
  void* witness = nullptr;                   // a pinned word, which CUDA frees with the context
  unsigned long long witness_id = 0;
  bool is_green = false;
  std::atomic<std::size_t> limit_bytes{0}, allocated_bytes{0}, slot_bytes{0}, graph_bytes{0};

  Slot slots[slot_count];
  std::atomic<unsigned> eviction_hand{0};
  GraphBuffer* graph_buffers = nullptr;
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

  std::mutex mutex;  // for adding a context, and for clearing up after one
  std::atomic<Context*> contexts{nullptr};
  std::atomic<bool> debug{false};
};

CASK_ONE_PER_PROCESS inline Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

struct ThreadState {
  Context* last_context;  // a hint, checked by its id
  Slot* last_slot;        // a hint, checked under the slot's mutex
  Context* last_slot_context;
  Slot* held_slot;  // so that a call from inside cask::Call does not wait for its own thread
};

CASK_ONE_PER_PROCESS inline ThreadState& thread_state() {
  thread_local ThreadState state{};
  return state;
}

/// What the copies of one HostResult share.
struct ResultState {
  ResultCell* cell = nullptr;
  bool valid = false;  // the last call that was given this result succeeded

  ResultState() = default;
  ~ResultState() { drop(cell); }
  ResultState(const ResultState&) = delete;
  ResultState& operator=(const ResultState&) = delete;

  /// Takes no lock: CUDA calls this when a graph goes.
  static void drop(ResultCell* cell) {
    if (cell != nullptr && --cell->owners == 0) push(cell->context->spare_cells, cell);
  }
};

struct ErrorText {
  char characters[512];
};

CASK_ONE_PER_PROCESS inline ErrorText& error_text() {
  thread_local ErrorText text{};
  return text;
}

// The size of a mutex differs between processors, but not within a process.
static_assert(sizeof(Buffer) == 16 && sizeof(DeviceFacts) == 20 && sizeof(ThreadState) == 32 &&
                  sizeof(ErrorText) == 512,
              CASK_LAYOUT_CHANGED);
static_assert(sizeof(GraphBuffer) == 64 && offsetof(GraphBuffer, last_use) == 40, CASK_LAYOUT_CHANGED);
static_assert(sizeof(ResultCell) == 64 && offsetof(ResultCell, owners) == 48 && sizeof(ResultState) == 16,
              CASK_LAYOUT_CHANGED);
static_assert(sizeof(Slot) == 128 && offsetof(Slot, data) == sizeof(std::mutex) + 40, CASK_LAYOUT_CHANGED);
static_assert(offsetof(Context, limit_bytes) == sizeof(std::mutex) + 88 && sizeof(Context) == 8448,
              CASK_LAYOUT_CHANGED);
static_assert(sizeof(Registry) == sizeof(std::mutex) + 16, CASK_LAYOUT_CHANGED);

}  // namespace CASK_LAYOUT
}  // namespace cask::detail
