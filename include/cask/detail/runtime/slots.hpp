// The scratch that streams keep between calls. A slot is keyed by its stream's id, which unlike the handle is never
// reused. Streams die without notice, so a slot changes hands only when its event shows that its work is done.
#pragma once

#include <cask/detail/runtime/device_memory.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Plain scratch above this size is allocated for one call, without rounding up.
constexpr std::size_t largest_kept_data = 16 * mebibyte;

/// Buffers that serve many calls grow in powers of two.
inline std::size_t rounded_for_keeping(std::size_t bytes) {
  std::size_t rounded = 4096;
  while (rounded < bytes) rounded *= 2;
  return rounded;
}

/// The most that all slots together may keep. One byte in use pins 32 MiB of the pool, so below that they keep nothing.
inline std::size_t slot_budget(const Context& context) {
  const std::size_t limit = context.limit_bytes.load(std::memory_order_relaxed);
  if (limit < 32 * mebibyte) return 0;
  return limit < 128 * mebibyte ? limit / 2 : 64 * mebibyte;
}

/// Locks `slot` if no call holds it and the GPU has finished with it. Needs a RelaxedCapture.
inline bool lock_if_idle(Slot& slot) {
  if (&slot == thread_state().held_slot || !slot.mutex.try_lock()) return false;
  if (slot.last_use_known && (slot.last_use == nullptr || claim(cudaEventQuery(slot.last_use)) == cudaSuccess)) {
    return true;
  }
  slot.mutex.unlock();
  return false;
}

inline bool lock_if_owned(Slot& slot, unsigned long long stream_id) {
  if (slot.stream_id.load(std::memory_order_relaxed) != stream_id) return false;
  slot.mutex.lock();
  if (slot.stream_id.load(std::memory_order_relaxed) == stream_id) return true;
  slot.mutex.unlock();
  return false;
}

/// Locks a slot for a stream that has none: a vacant one, or else an idle one with the buffers that it has.
inline Slot* adopt_slot(Context& context, unsigned long long stream_id) {
  const RelaxedCapture relaxed;
  Slot* found = nullptr;
  for (Slot& slot : context.slots) {
    if (found == nullptr && slot.stream_id == Slot::vacant && lock_if_idle(slot)) found = &slot;
  }
  // A few tries only: when most slots are busy, allocating for this one call is cheaper than searching on.
  for (int tries = 0; found == nullptr && tries < 4; ++tries) {
    Slot& slot = context.slots[context.eviction_hand++ % Context::slot_count];
    if (lock_if_idle(slot)) found = &slot;
  }
  if (found == nullptr) return nullptr;

  if (found->last_use == nullptr &&
      claim(cudaEventCreateWithFlags(&found->last_use, cudaEventDisableTiming)) != cudaSuccess) {
    found->mutex.unlock();
    return nullptr;
  }
  found->stream_id = stream_id;
  return found;
}

/// Returns the stream's slot, locked, or null if there is none to be had.
inline Slot* lock_slot(Context& context, unsigned long long stream_id) {
  ThreadState& thread = thread_state();
  if (thread.held_slot != nullptr) return nullptr;

  Slot* found = nullptr;
  if (thread.last_slot_context == &context && lock_if_owned(*thread.last_slot, stream_id)) found = thread.last_slot;
  for (int i = 0; found == nullptr && i < Context::slot_count; ++i) {
    if (lock_if_owned(context.slots[i], stream_id)) found = &context.slots[i];
  }
  if (found == nullptr) found = adopt_slot(context, stream_id);
  if (found != nullptr) thread = {&context, found, &context, found};
  return found;
}

/// Marks the end of the call's work on `stream`, and lets the next call in.
inline cudaError_t unlock_slot(Slot& slot, cudaStream_t stream) {
  const cudaError_t status = claim(driver().record_event(slot.last_use, stream));
  slot.last_use_known = status == cudaSuccess;
  thread_state().held_slot = nullptr;
  slot.mutex.unlock();
  return status;
}

inline cudaError_t drop_kept(Context& context, Buffer* buffer, cudaStream_t stream) {
  const std::size_t bytes = buffer->bytes;
  CASK_TRY(deallocate(context, buffer, stream));
  context.slot_bytes -= bytes;
  return cudaSuccess;
}

/// Frees the buffers of idle slots until all slots together keep at most `keep_bytes`. Needs a RelaxedCapture.
inline cudaError_t empty_idle_slots(Context& context, std::size_t keep_bytes) {
  for (Slot& slot : context.slots) {
    if (context.slot_bytes <= keep_bytes) break;
    if (slot.stream_id == Slot::vacant || !lock_if_idle(slot)) continue;
    const std::lock_guard<std::mutex> lock(slot.mutex, std::adopt_lock);
    CASK_TRY(drop_kept(context, &slot.state, context.allocation_stream));
    CASK_TRY(drop_kept(context, &slot.data, context.allocation_stream));
    slot.stream_id = Slot::vacant;
  }
  return cudaSuccess;
}

/// Replaces a buffer of a locked slot by one of at least `bytes`. False if the budget or the device has no room.
inline bool grow_kept(Context& context, Buffer* buffer, std::size_t bytes, cudaStream_t stream) {
  const std::size_t budget = slot_budget(context);
  if (bytes > budget) return false;
  const std::size_t rounded = rounded_for_keeping(bytes);
  if (rounded > budget) return false;

  const RelaxedCapture relaxed;
  if (drop_kept(context, buffer, stream) != cudaSuccess) return false;
  if (empty_idle_slots(context, budget - rounded) != cudaSuccess) return false;
  const std::size_t kept = context.slot_bytes += rounded;
  if (kept <= budget && allocate(context, rounded, stream, buffer) == cudaSuccess) return true;
  context.slot_bytes -= rounded;
  return false;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
