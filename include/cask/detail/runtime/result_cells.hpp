// The pinned memory behind HostResult. Cells are recycled and never freed: cudaFreeHost waits for the whole device, and
// the last owner to let go may be a destructor, which must not call CUDA.
#pragma once

#include <cask/detail/runtime/graph_memory.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Whether a write on that stream would come after the cell's last one.
inline bool follows_last_write(const ResultCell& cell, unsigned long long stream_id) {
  return stream_id != Slot::vacant && cell.stream_id == stream_id;
}

inline bool is_idle(const ResultCell& cell) { return claim(cudaEventQuery(cell.written)) == cudaSuccess; }

/// Empties the list of spare cells, and returns them oldest first.
inline ResultCell* take_all_spare_cells(Context& context) {
  ResultCell* oldest = nullptr;
  for (ResultCell* cell = context.spare_cells.exchange(nullptr); cell != nullptr;) {
    ResultCell* const next = cell->next;
    cell->next = oldest;
    oldest = cell;
    cell = next;
  }
  return oldest;
}

/// Takes a spare cell that suits the call. Asking the GPU is slow, so only the oldest few are asked after. Those that
/// are busy go to the back, so that a stalled stream hides no other cells.
inline ResultCell* take_spare_cell(Context& context, std::size_t bytes, unsigned long long stream_id) {
  constexpr int most_queries = 8;
  ResultCell *found = nullptr, *busy[most_queries];
  int busy_count = 0;
  const std::lock_guard<std::mutex> lock(context.mutex);  // or another thread would find the list empty, and add to it
  for (ResultCell* cell = take_all_spare_cells(context); cell != nullptr;) {
    ResultCell* const next = cell->next;
    const bool suits = found == nullptr && cell->buffer.bytes >= bytes && cell->timed == (stream_id == Slot::vacant);
    const bool may_ask = suits && busy_count < most_queries;
    if ((suits && follows_last_write(*cell, stream_id)) || (may_ask && is_idle(*cell))) {
      found = cell;
    } else if (may_ask) {
      busy[busy_count++] = cell;
    } else {
      push(context.spare_cells, cell);
    }
    cell = next;
  }
  for (int i = 0; i < busy_count; ++i) push(context.spare_cells, busy[i]);
  return found;
}

/// Gives `cell` an event that has never been recorded.
inline cudaError_t renew_event(ResultCell& cell) {
  cudaEvent_t event = nullptr;
  CASK_TRY_CUDA(cudaEventCreateWithFlags(&event, cell.timed ? cudaEventDefault : cudaEventDisableTiming));
  if (cell.written != nullptr) claim(cudaEventDestroy(cell.written));
  cell.written = event;
  return cudaSuccess;
}

inline cudaError_t make_cell(Context& context, std::size_t bytes, bool timed, ResultCell** result) {
  std::unique_ptr<ResultCell> cell(new (std::nothrow) ResultCell);
  if (!cell) return cudaErrorMemoryAllocation;
  cell->context = &context;
  cell->buffer.bytes = bytes;
  cell->timed = timed;
  CASK_TRY(renew_event(*cell));
  const cudaError_t status = claim(cudaHostAlloc(&cell->buffer.pointer, bytes, cudaHostAllocMapped));
  if (status != cudaSuccess) {
    claim(cudaEventDestroy(cell->written));
    return status;
  }
  *result = cell.release();
  return cudaSuccess;
}

inline cudaError_t replace_cell(Context& context, ResultState& state, std::size_t bytes, unsigned long long stream_id) {
  const bool for_graph = stream_id == Slot::vacant;
  ResultCell* cell = take_spare_cell(context, bytes, stream_id);
  const bool is_spare = cell != nullptr;
  if (!is_spare) CASK_TRY(make_cell(context, bytes, for_graph, &cell));
  cell->owners = 1;
  ResultState::drop(state.cell);
  state.cell = cell;
  return is_spare && for_graph ? renew_event(*cell) : cudaSuccess;
}

/// Gives `state` a cell that a call on `stream` may write.
inline cudaError_t open_result(Context& context, ResultState& state, std::size_t bytes, cudaStream_t stream,
                               bool capturing) {
  const RelaxedCapture relaxed;
  unsigned long long stream_id = Slot::vacant;
  if (!capturing) CASK_TRY_CUDA(cudaStreamGetId(stream, &stream_id));

  // An earlier call on another stream may still write the old cell. One that a graph writes has to stay.
  const ResultCell* const old = state.cell;
  const bool stays = old != nullptr && old->context == &context &&
                     (old->owners > 1 || (!capturing && (follows_last_write(*old, stream_id) || is_idle(*old))));
  if (!stays) CASK_TRY(replace_cell(context, state, bytes, stream_id));
  state.cell->stream_id = state.cell->owners > 1 ? Slot::vacant : stream_id;
  if (!capturing) return cudaSuccess;
  ++state.cell->owners;
  return tie_to_graph(stream, state.cell, [](void* cell) { ResultState::drop(static_cast<ResultCell*>(cell)); });
}

/// Marks the point on `stream` at which the result is written. In a graph that is a node, which every replay records.
inline cudaError_t close_result(ResultState& state, cudaStream_t stream, bool capturing) {
  const unsigned flags = capturing ? cudaEventRecordExternal : cudaEventRecordDefault;
  return claim(cudaEventRecordWithFlags(state.cell->written, stream, flags));
}

/// Waits until the last call that was given `state` has written it.
inline cudaError_t await_result(const ResultState& state) {
  if (!state.valid) {
    return report(cudaErrorInvalidValue, "HostResult", "no call has written it; check what the call returned");
  }
  const RelaxedCapture relaxed;
  cudaEvent_t written = state.cell->written;
  cudaError_t status = claim(cudaEventSynchronize(written));
  if (status == cudaSuccess && state.cell->timed) {
    float milliseconds = 0;
    if (claim(cudaEventElapsedTime(&milliseconds, written, written)) == cudaErrorInvalidResourceHandle) {
      return report(cudaErrorInvalidValue, "HostResult", "its call was captured; launch the graph before reading it");
    }
  }
  return report_cuda(status, "HostResult");
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
