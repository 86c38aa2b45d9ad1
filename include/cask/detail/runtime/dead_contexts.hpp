// A memory pool belongs to its device, and outlives the context that made it. CUDA does not announce a context's end,
// so other contexts of the device look for dead ones whenever they start, trim or run out of memory.
#pragma once

#include <cask/detail/runtime/graph_memory.hpp>
#include <cask/detail/runtime/slots.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// No handle of a dead context may be touched, so this asks for its witness. That of a green context belongs to the
/// primary one and stays; but so do its streams, which then answer with an error.
inline bool is_dead(const Context& context) {
  if (allocation_id(context.witness) != context.witness_id) return true;
  unsigned long long id = 0;
  return context.is_green && claim(cudaStreamGetId(context.allocation_stream, &id)) == cudaErrorContextIsDestroyed;
}

/// Frees all that `dead` holds, except what live graphs own.
inline cudaError_t clear_up_after(Context& dead, cudaStream_t stream) {
  CASK_TRY(free_orphans(dead, stream));
  for (Slot& slot : dead.slots) {
    const std::lock_guard<std::mutex> lock(slot.mutex);
    CASK_TRY(drop_kept(dead, &slot.state, stream));
    CASK_TRY(drop_kept(dead, &slot.data, stream));
  }
  CASK_TRY_CUDA(cudaStreamSynchronize(stream));
  CASK_TRY_CUDA(cudaMemPoolTrimTo(dead.pool, 0));
  if (dead.allocated_bytes != 0) return cudaSuccess;
  CASK_TRY_CUDA(cudaMemPoolDestroy(dead.pool));
  dead.pool_ready = false;
  return cudaSuccess;
}

/// Needs a RelaxedCapture. Without memory pools there is nothing to do: plain allocations go with their context.
inline cudaError_t clear_up_dead_contexts(Context& current) {
  if (!current.device.has_memory_pools) return cudaSuccess;
  const std::lock_guard<std::mutex> lock(registry().mutex);
  for (Context* other = registry().contexts; other != nullptr; other = other->next) {
    if (other == &current || other->device.ordinal != current.device.ordinal || !other->pool_ready) continue;
    if (!other->device.has_memory_pools || !is_dead(*other)) continue;
    CASK_TRY(prepare_pool(current));
    CASK_TRY(clear_up_after(*other, current.allocation_stream));
  }
  return cudaSuccess;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
