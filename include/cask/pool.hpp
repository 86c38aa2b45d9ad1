// The scratch pool of the current device, which all threads share.
#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/detail/runtime/temp_pool.hpp>

namespace cask {
inline namespace CASK_LAYOUT {

struct PoolUsage {
  std::size_t reserved_bytes = 0;  ///< device memory that cask holds, in use or idle
  std::size_t kept_bytes = 0;      ///< the part that streams keep between calls
  std::size_t graph_bytes = 0;     ///< the part that graphs own
  std::size_t limit_bytes = 0;     ///< the most idle scratch that is kept
};

}  // namespace CASK_LAYOUT

namespace detail {
inline namespace CASK_BUILD {

inline cudaError_t read_pool_usage(PoolUsage* usage) {
  Context* context = nullptr;
  CASK_TRY(current_context(&context));
  usage->limit_bytes = context->limit_bytes;
  const RelaxedCapture relaxed;
  CASK_TRY(clear_up_dead_contexts(*context));
  if (!context->pool_ready.load(std::memory_order_acquire)) return cudaSuccess;

  CASK_TRY(free_orphans(*context, context->allocation_stream));
  CASK_TRY(read_reserved_bytes(*context, &usage->reserved_bytes));
  usage->kept_bytes = context->slot_bytes;
  usage->graph_bytes = context->graph_bytes;
  return cudaSuccess;
}

inline cudaError_t set_pool_limit(std::size_t bytes) {
  Context* context = nullptr;
  CASK_TRY(current_context(&context));
  const RelaxedCapture relaxed;
  {
    const std::lock_guard<std::mutex> lock(context->mutex);
    const bool lowered = context->limit_bytes.exchange(bytes) > bytes;
    if (context->pool != nullptr) CASK_TRY(apply_limit(*context));
    if (!lowered) return cudaSuccess;
  }
  return trim_pool(*context, bytes);
}

}  // namespace CASK_BUILD
}  // namespace detail

inline namespace CASK_BUILD {

/// How much device memory cask holds. If CUDA fails, the figures are 0 and LastError() says why.
inline PoolUsage PoolStats() {
  PoolUsage usage;
  return detail::report_cuda(detail::read_pool_usage(&usage), "PoolStats") == cudaSuccess ? usage : PoolUsage{};
}

/// Gives all idle scratch back to the driver, without waiting. Unfinished calls and live graphs keep theirs, and
/// CUDA counts a graph as live for a few milliseconds after it is destroyed.
inline cudaError_t TrimPool() {
  detail::Context* context = nullptr;
  cudaError_t status = detail::current_context(&context);
  if (status == cudaSuccess) status = detail::trim_pool(*context, 0);
  return detail::report_cuda(status, "TrimPool");
}

/// Sets the most idle scratch that is kept; an eighth of the device's memory by default. A call that needs more still
/// gets it.
inline cudaError_t SetPoolLimit(std::size_t bytes) {
  return detail::report_cuda(detail::set_pool_limit(bytes), "SetPoolLimit");
}

}  // namespace CASK_BUILD
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
