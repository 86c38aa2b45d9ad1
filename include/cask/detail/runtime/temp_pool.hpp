// The one owner of scratch. It comes from the stream's slot, from the graph under capture, or from the caller.
#pragma once

#include <cask/detail/runtime/dead_contexts.hpp>
#include <cask/options.hpp>
#include <chrono>
#include <thread>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr std::size_t scratch_alignment = 256;

CASK_HOST_DEVICE constexpr std::size_t align_scratch(std::size_t bytes) {
  return (bytes + scratch_alignment - 1) / scratch_alignment * scratch_alignment;
}

/// The size of `count` items. One that would overflow comes out as far more than any device has, with room to add to
/// it.
template <class T>
CASK_HOST_DEVICE constexpr std::size_t bytes_of(std::int64_t count) {
  constexpr std::size_t too_much = std::size_t{1} << 56;
  return static_cast<std::size_t>(count) < too_much / sizeof(T) ? static_cast<std::size_t>(count) * sizeof(T)
                                                                : too_much;
}

/// What a call needs. State is zero when new, and every kernel leaves it fit for the next (see simt/state.cuh).
/// Data is plain scratch in any condition.
struct ScratchSize {
  std::size_t state = 0;
  std::size_t data = 0;

  [[nodiscard]] CASK_HOST_DEVICE bool empty() const { return state == 0 && data == 0; }
  [[nodiscard]] CASK_HOST_DEVICE std::size_t total() const { return align_scratch(state) + data; }
  /// With room to align memory that starts anywhere.
  [[nodiscard]] CASK_HOST_DEVICE std::size_t padded() const { return empty() ? 0 : total() + scratch_alignment - 1; }
};

struct Scratch {
  Buffer state;  // may be larger than asked for
  void* data = nullptr;
  unsigned* seed = nullptr;  // in memory that a graph owns: a word that lasts from one replay to the next

  /// Takes the parts that `size` has from `memory`, which holds `size.padded()` bytes, or `size.total()` if aligned.
  CASK_HOST_DEVICE void carve(void* memory, ScratchSize size) {
    char* start = static_cast<char*>(memory);
    start += (0 - reinterpret_cast<std::uintptr_t>(start)) % scratch_alignment;
    if (size.state != 0) state = {start, size.state};
    if (size.data != 0) data = start + align_scratch(size.state);
  }
};

/// Frees all idle scratch, and hands the driver what the pool then holds unused beyond `keep_bytes`.
inline cudaError_t trim_pool(Context& context, std::size_t keep_bytes) {
  const RelaxedCapture relaxed;
  CASK_TRY(clear_up_dead_contexts(context));
  if (!context.pool_ready.load(std::memory_order_acquire)) return cudaSuccess;
  CASK_TRY(free_orphans(context, context.allocation_stream));
  CASK_TRY(empty_idle_slots(context, 0));
  return shrink_pool(context, keep_bytes);
}

/// The pool cannot join what queued calls will free with memory that is free now, until those calls are done. If the
/// two together would make `bytes`, this waits for `stream`; but not for ever, since the stream may be waiting for this
/// thread.
inline bool await_queued_scratch(Context& context, std::size_t bytes, cudaStream_t stream) {
  std::size_t reserved = 0, free_bytes = 0, total_bytes = 0;
  if (!context.pool_ready || read_reserved_bytes(context, &reserved) != cudaSuccess) return false;
  if (claim(cudaMemGetInfo(&free_bytes, &total_bytes)) != cudaSuccess) return false;
  if (free_bytes + reserved < bytes + context.allocated_bytes) return false;

  // The stream itself may never be idle, if other threads feed it.
  cudaEvent_t done = nullptr;
  if (claim(cudaEventCreateWithFlags(&done, cudaEventDisableTiming)) != cudaSuccess) return false;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  cudaError_t status = claim(cudaEventRecord(done, stream));
  if (status == cudaSuccess) status = cudaErrorNotReady;
  while (status == cudaErrorNotReady && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
    status = claim(cudaEventQuery(done));
  }
  // This returns at once. CUDA promises to count memory as free only after the host has synchronized with its free.
  if (status == cudaSuccess) status = claim(cudaEventSynchronize(done));
  claim(cudaEventDestroy(done));
  return status == cudaSuccess;
}

/// One call's hold on scratch, from before its first launch until after its last.
class TempPool {
 public:
  TempPool() = default;
  ~TempPool() { release(); }
  TempPool(const TempPool&) = delete;
  TempPool& operator=(const TempPool&) = delete;

  /// A workspace in `settings` must hold `size.padded()` bytes.
  cudaError_t acquire(Context& context, const Settings& settings, bool capturing, ScratchSize size) {
    context_ = &context;
    stream_ = settings.stream;
    if (settings.source == ScratchSource::workspace) return use_raw(settings.workspace, size);
    // An allocator would hand the memory to others while the graph still writes it, unless it knows better.
    const bool lends = settings.source == ScratchSource::allocator && (!capturing || settings.allocator_knows_graphs);
    if (!lends) return from_pool(size, capturing);
    if (!settings.allocator_for_bulk) return from_allocator(settings.allocator, size);

    // The allocator is never called while a slot is held: it may have to wait for a lock of its own.
    const bool is_bulk = size.data > (capturing ? 0 : largest_kept_data);
    if (is_bulk) CASK_TRY(from_allocator(settings.allocator, {0, size.data}));
    const cudaError_t status = from_pool({size.state, is_bulk ? 0 : size.data}, capturing);
    if (status != cudaErrorMemoryAllocation) return status;
    CASK_TRY(release());
    scratch_ = {};
    return from_allocator(settings.allocator, size);
  }

  [[nodiscard]] const Scratch& scratch() const { return scratch_; }

  /// Gives the scratch back, in stream order.
  cudaError_t release() {
    cudaError_t status = cudaSuccess;
    if (lent_.pointer != nullptr) {
      const RelaxedCapture relaxed;
      status = claim(allocator_.deallocate(allocator_.object, lent_.pointer, lent_.bytes, stream_));
      lent_ = {};
    }
    if (single_use_.pointer != nullptr) {
      const RelaxedCapture relaxed;
      const cudaError_t freed = deallocate(*context_, &single_use_, stream_);
      if (freed != cudaSuccess) deallocate(*context_, &single_use_, stream_);  // once more
      if (status == cudaSuccess) status = freed;
      single_use_ = {};
    }
    for (GraphBuffer** held : {&graph_state_, &graph_data_}) {
      if (*held != nullptr) offer_graph_buffer(**held, stream_);
      *held = nullptr;
    }
    if (slot_ != nullptr) {
      const cudaError_t unlocked = unlock_slot(*slot_, stream_);
      slot_ = nullptr;
      if (status == cudaSuccess) status = unlocked;
    }
    return status;
  }

 private:
  cudaError_t clear(const Buffer& state) { return claim(cudaMemsetAsync(state.pointer, 0, state.bytes, stream_)); }

  cudaError_t use_raw(void* memory, ScratchSize size) {
    scratch_.carve(memory, size);
    return size.state != 0 ? clear(scratch_.state) : cudaSuccess;
  }

  /// Calls `allocate()`, and once more after a trim if that finds no memory.
  template <class Allocate>
  cudaError_t or_after_trim(Allocate allocate) {
    const cudaError_t status = allocate();
    if (status != cudaErrorMemoryAllocation) return status;
    trim_pool(*context_, 0);
    return allocate();
  }

  cudaError_t from_allocator(const AllocatorRef& allocator, ScratchSize size) {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    CASK_TRY(
        or_after_trim([&] { return claim(allocator.allocate(allocator.object, &memory, size.padded(), stream_)); }));
    if (memory == nullptr) return cudaErrorMemoryAllocation;
    allocator_ = allocator;
    lent_ = {memory, size.padded()};
    return use_raw(memory, size);
  }

  cudaError_t from_pool(ScratchSize size, bool capturing) {
    if (size.empty()) return cudaSuccess;
    if (!context_->pool_ready.load(std::memory_order_acquire)) {
      const RelaxedCapture relaxed;
      CASK_TRY(clear_up_dead_contexts(*context_));
    } else if (context_->orphans.load(std::memory_order_relaxed) != nullptr) {
      const RelaxedCapture relaxed;
      CASK_TRY(free_orphans(*context_, context_->allocation_stream));
    }
    return capturing ? from_graph(size) : from_stream(size);
  }

  /// The first use of new state in a capture clears it, in a node. Clearing it now would mean waiting for the GPU.
  cudaError_t take_graph_buffer(const CapturePoint& point, bool holds_state, std::size_t bytes, GraphBuffer** result) {
    std::size_t roomy = bytes;
    *result = reuse_graph_buffer(*context_, point, holds_state, &roomy);
    if (*result != nullptr) return cudaSuccess;

    Buffer buffer;
    if (roomy == bytes || allocate_now(*context_, align_scratch(roomy), &buffer) != cudaSuccess) {
      CASK_TRY(or_after_trim([&] { return allocate_now(*context_, bytes, &buffer); }));
    }
    GraphBuffer* entry = nullptr;
    CASK_TRY(give_to_graph(*context_, buffer, holds_state, point, stream_, &entry));
    if (holds_state) CASK_TRY(clear(buffer));
    *result = entry;
    return cudaSuccess;
  }

  // Never the slot: a graph replays on any stream, beside eager calls on the one that captured it.
  cudaError_t from_graph(ScratchSize size) {
    const RelaxedCapture relaxed;
    CapturePoint point;
    CASK_TRY(read_capture_point(stream_, &point));
    if (size.data != 0) {
      CASK_TRY(take_graph_buffer(point, false, scratch_alignment + size.data, &graph_data_));
      scratch_.seed = static_cast<unsigned*>(graph_data_->buffer.pointer);
      scratch_.data = static_cast<char*>(graph_data_->buffer.pointer) + scratch_alignment;
    }
    if (size.state != 0) {
      CASK_TRY(take_graph_buffer(point, true, rounded_for_keeping(size.state), &graph_state_));
      scratch_.state = graph_state_->buffer;
    }
    return cudaSuccess;
  }

  cudaError_t from_stream(ScratchSize size) {
    if (context_->slot_bytes.load(std::memory_order_relaxed) > slot_budget(*context_)) {  // the limit was lowered
      CASK_TRY(trim_pool(*context_, context_->limit_bytes));
    }
    if (slot_budget(*context_) != 0 && (size.state != 0 || size.data <= largest_kept_data)) CASK_TRY(from_slot(&size));
    if (size.empty()) return cudaSuccess;

    const RelaxedCapture relaxed;
    const auto allocate_all = [&] { return allocate(*context_, size.total(), stream_, &single_use_); };
    cudaError_t status = or_after_trim(allocate_all);
    if (status == cudaErrorMemoryAllocation && await_queued_scratch(*context_, size.total(), stream_)) {
      status = or_after_trim(allocate_all);
    }
    CASK_TRY(status);
    return use_raw(single_use_.pointer, size);
  }

  /// Takes what it can from the stream's slot, and leaves the rest in `*size`.
  cudaError_t from_slot(ScratchSize* size) {
    unsigned long long stream_id = 0;
    CASK_TRY_CUDA(driver().get_stream_id(stream_, &stream_id));
    slot_ = lock_slot(*context_, stream_id);
    if (slot_ == nullptr) return cudaSuccess;

    if (size->state > slot_->state.bytes && grow_kept(*context_, &slot_->state, size->state, stream_)) {
      const cudaError_t status = clear(slot_->state);
      if (status != cudaSuccess) {
        const RelaxedCapture relaxed;
        drop_kept(*context_, &slot_->state, stream_);
        return status;
      }
    }
    if (size->data > slot_->data.bytes && size->data <= largest_kept_data) {
      grow_kept(*context_, &slot_->data, size->data, stream_);
    }
    if (size->state <= slot_->state.bytes) {
      scratch_.state = slot_->state;
      size->state = 0;
    }
    if (size->data != 0 && size->data <= slot_->data.bytes) {  // else an allocator may have given it
      scratch_.data = slot_->data.pointer;
      size->data = 0;
    }
    return cudaSuccess;
  }

  Context* context_ = nullptr;
  cudaStream_t stream_ = nullptr;
  Scratch scratch_;
  Slot* slot_ = nullptr;
  GraphBuffer *graph_state_ = nullptr, *graph_data_ = nullptr;
  Buffer single_use_, lent_;
  AllocatorRef allocator_;  // the owner of lent_
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
