// The pinned memory behind HostResult. Cells are recycled and never freed: cudaFreeHost waits for the whole device, and
// the last owner to let go may be a destructor, which must not call CUDA.
#pragma once

#include <cask/detail/runtime/graph_memory.hpp>

namespace cask::detail {
inline namespace v1 {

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

}  // namespace v1

inline namespace CASK_BUILD {

/// Takes a spare cell that is large enough and that the GPU has finished writing.
inline ResultCell* take_spare_cell(Context& context, std::size_t bytes) {
  ResultCell* found = nullptr;
  for (ResultCell* cell = context.spare_cells.exchange(nullptr); cell != nullptr;) {
    ResultCell* const next = cell->next;
    if (found == nullptr && cell->buffer.bytes >= bytes && claim(cudaEventQuery(cell->written)) == cudaSuccess) {
      found = cell;
    } else {
      push(context.spare_cells, cell);
    }
    cell = next;
  }
  return found;
}

inline cudaError_t make_cell(Context& context, std::size_t bytes, ResultCell** result) {
  std::unique_ptr<ResultCell> cell(new (std::nothrow) ResultCell);
  if (!cell) return cudaErrorMemoryAllocation;
  cell->context = &context;
  cell->buffer.bytes = bytes;
  CASK_TRY_CUDA(cudaEventCreateWithFlags(&cell->written, cudaEventDisableTiming));
  const cudaError_t status = claim(cudaHostAlloc(&cell->buffer.pointer, bytes, cudaHostAllocMapped));
  if (status != cudaSuccess) {
    claim(cudaEventDestroy(cell->written));
    return status;
  }
  *result = cell.release();
  return cudaSuccess;
}

/// Gives `state` a cell that a call on `stream` may write.
inline cudaError_t open_result(Context& context, ResultState& state, std::size_t bytes, cudaStream_t stream,
                               bool capturing) {
  const RelaxedCapture relaxed;
  // An earlier call, perhaps on another stream, may still write the old cell. One that a graph writes has to stay.
  ResultCell* const old = state.cell;
  if (old == nullptr || old->context != &context ||
      (old->owners == 1 && claim(cudaEventQuery(old->written)) != cudaSuccess)) {
    ResultCell* cell = take_spare_cell(context, bytes);
    if (cell == nullptr) CASK_TRY(make_cell(context, bytes, &cell));
    cell->owners = 1;
    state.cell = cell;
    ResultState::drop(old);
  }
  if (!capturing) return cudaSuccess;
  ++state.cell->owners;
  return tie_to_graph(stream, state.cell, [](void* cell) { ResultState::drop(static_cast<ResultCell*>(cell)); });
}

/// Marks the point on `stream` at which the result is written. In a graph that is a node, which every replay records.
inline cudaError_t close_result(ResultState& state, cudaStream_t stream, bool capturing) {
  const unsigned flags = capturing ? cudaEventRecordExternal : cudaEventRecordDefault;
  return claim(cudaEventRecordWithFlags(state.cell->written, stream, flags));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
