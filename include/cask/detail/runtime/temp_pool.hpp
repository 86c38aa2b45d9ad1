// The one owner of scratch. It comes from the stream's slot, from the graph under capture, or from the caller.
#pragma once

#include <cask/detail/runtime/graph_memory.hpp>
#include <cask/detail/runtime/slots.hpp>
#include <cask/options.hpp>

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
  if (!context.pool_ready.load(std::memory_order_acquire)) return cudaSuccess;
  const RelaxedCapture relaxed;
  CASK_TRY(free_orphans(context));
  CASK_TRY(empty_idle_slots(context, 0));
  return shrink_pool(context, keep_bytes);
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
    if (settings.source == ScratchSource::allocator) return from_allocator(settings.allocator, size);

    if (context.orphans.load(std::memory_order_relaxed) != nullptr) {
      const RelaxedCapture relaxed;
      CASK_TRY(free_orphans(context));
    }
    return capturing ? from_graph(size) : from_stream(size);
  }

  [[nodiscard]] const Scratch& scratch() const { return scratch_; }

  /// Gives the scratch back, in stream order.
  cudaError_t release() {
    cudaError_t status = cudaSuccess;
    if (single_use_.pointer != nullptr) {
      const RelaxedCapture relaxed;
      status = allocator_.object != nullptr
                   ? claim(allocator_.deallocate(allocator_.object, single_use_.pointer, single_use_.bytes, stream_))
                   : deallocate(*context_, &single_use_, stream_);
      if (status != cudaSuccess && allocator_.object == nullptr)
        deallocate(*context_, &single_use_, stream_);  // once more
      single_use_ = {};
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

  cudaError_t allocate_or_trim(std::size_t bytes, cudaStream_t stream, Buffer* buffer) {
    const cudaError_t status = allocate(*context_, bytes, stream, buffer);
    if (status != cudaErrorMemoryAllocation) return status;
    trim_pool(*context_, 0);
    return allocate(*context_, bytes, stream, buffer);
  }

  cudaError_t from_allocator(const AllocatorRef& allocator, ScratchSize size) {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    cudaError_t status = claim(allocator.allocate(allocator.object, &memory, size.padded(), stream_));
    if (status == cudaErrorMemoryAllocation) {
      trim_pool(*context_, 0);
      status = claim(allocator.allocate(allocator.object, &memory, size.padded(), stream_));
    }
    CASK_TRY(status);
    if (memory == nullptr) return cudaErrorMemoryAllocation;
    allocator_ = allocator;
    single_use_ = {memory, size.padded()};
    return use_raw(memory, size);
  }

  cudaError_t allocate_now(std::size_t bytes, Buffer* buffer) {
    CASK_TRY(prepare_pool(*context_));
    CASK_TRY(allocate_or_trim(bytes, context_->allocation_stream, buffer));
    const cudaError_t status = claim(cudaStreamSynchronize(context_->allocation_stream));
    if (status != cudaSuccess) deallocate(*context_, buffer, context_->allocation_stream);
    return status;
  }

  // Never the slot: a graph replays on any stream, beside eager calls on the one that captured it.
  cudaError_t from_graph(ScratchSize size) {
    const RelaxedCapture relaxed;
    Buffer buffer;
    CASK_TRY(allocate_now(size.total(), &buffer));
    if (size.state == 0 || clear_now(*context_, buffer, size.state)) {
      scratch_.carve(buffer.pointer, size);
      return give_to_graph(*context_, buffer, stream_);
    }
    CASK_TRY(deallocate(*context_, &buffer, context_->clearing_stream));
    CASK_TRY(allocate_now(size.total(), &buffer));
    CASK_TRY(give_to_graph(*context_, buffer, stream_));
    return use_raw(buffer.pointer, size);
  }

  cudaError_t from_stream(ScratchSize size) {
    if (context_->slot_bytes.load(std::memory_order_relaxed) > slot_budget(*context_)) {  // the limit was lowered
      CASK_TRY(trim_pool(*context_, context_->limit_bytes));
    }
    if (slot_budget(*context_) != 0 && (size.state != 0 || size.data <= largest_kept_data)) CASK_TRY(from_slot(&size));
    if (size.empty()) return cudaSuccess;

    const RelaxedCapture relaxed;
    CASK_TRY(allocate_or_trim(size.total(), stream_, &single_use_));
    return use_raw(single_use_.pointer, size);
  }

  /// Takes what it can from the stream's slot, and leaves the rest in `*size`.
  cudaError_t from_slot(ScratchSize* size) {
    unsigned long long stream_id = 0;
    CASK_TRY_CUDA(cudaStreamGetId(stream_, &stream_id));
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
    if (size->data <= slot_->data.bytes) {
      scratch_.data = slot_->data.pointer;
      size->data = 0;
    }
    return cudaSuccess;
  }

  Context* context_ = nullptr;
  cudaStream_t stream_ = nullptr;
  Scratch scratch_;
  Slot* slot_ = nullptr;
  Buffer single_use_;
  AllocatorRef allocator_;  // the owner of single_use_, if that is the caller
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
