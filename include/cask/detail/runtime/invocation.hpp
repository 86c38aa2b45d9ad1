// One call from start to finish: its checks, its scratch and its results. Nothing is enqueued before begin().
#pragma once

#include <cask/detail/runtime/arguments.hpp>
#include <cask/detail/runtime/profiler_range.hpp>
#include <cask/detail/runtime/temp_pool.hpp>
#include <cask/host_result.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Spells out stream 0, so that it means the same in shared state as it did to the caller.
inline cudaStream_t named_stream(cudaStream_t stream) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  return stream == nullptr ? cudaStreamPerThread : stream;
#else
  return stream == nullptr ? cudaStreamLegacy : stream;
#endif
}

class Invocation : public Arguments {
 public:
  Invocation(const char* call, const Options& options)
      : Arguments(call), range_(call), settings_(settings_of(options)) {
    settings_.stream = named_stream(settings_.stream);
    if (measuring()) {
      if (settings_.measured_bytes == nullptr) refuse("measure was given null; pass the address of a size_t");
      return;
    }
    // Asked first: most other questions about a capturing stream would end its capture.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (check(current_context(&context_))) check(claim(driver().is_capturing(stream(), &capture)));
    if (capture == cudaStreamCaptureStatusInvalidated) check(cudaErrorStreamCaptureInvalidated);
    capturing_ = capture != cudaStreamCaptureStatusNone;
  }

  [[nodiscard]] cudaStream_t stream() const { return settings_.stream; }
  [[nodiscard]] bool invariant() const { return settings_.invariant; }
  [[nodiscard]] bool measuring() const { return settings_.measuring; }
  [[nodiscard]] bool capturing() const { return capturing_; }
  [[nodiscard]] bool has_workspace() const { return settings_.source == ScratchSource::workspace; }
  [[nodiscard]] bool uses_pool() const { return settings_.source == ScratchSource::pool; }
  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] const Scratch& scratch() const { return pool_.scratch(); }

  /// Whether kernels may be launched to start while the one before them drains. If their stream, or their executable
  /// graph, is destroyed while they are queued, the driver can stop the GPU for good. The legacy stream never is.
  [[nodiscard]] bool may_overlap() const { return settings_.overlaps || stream() == cudaStreamLegacy; }

  /// Whether CASK_DEBUG asks for checks on the device, and this call can wait for them.
  [[nodiscard]] bool debugging() const {
    return ok() && !measuring() && !capturing_ && registry().debug.load(std::memory_order_relaxed);
  }

  /// Where this call writes a HostResult of `bytes`; null if it will not.
  void* open(ResultState& state, std::size_t bytes) {
    if (measuring() || ignores_pointers_) return nullptr;
    state.valid = false;
    if (!ok() || !check(open_result(*context_, state, bytes, stream(), capturing_))) return nullptr;
    return check(results_.add(&state) ? cudaSuccess : cudaErrorUnknown) ? state.cell->buffer.pointer : nullptr;
  }

  /// The same for an output of one item that may be one. Returns what a kernel writes it through.
  template <class Out>
  Out open(const Out& out) {
    if constexpr (is_typed_at_run_time<Out>) {
      return out.opened(*this);
    } else {
      return out;
    }
  }
  template <class T>
  T* open(const HostResult<T>& result) {
    return static_cast<T*>(open(Access::state_of(result), sizeof(T)));
  }

  /// Ends the checks and takes scratch. False if the call has failed, or only measures.
  bool begin(ScratchSize size) {
    if (!ok()) return false;
    if (measuring()) {
      *settings_.measured_bytes = larger(*settings_.measured_bytes, size.padded());
      return false;
    }
    if (size.empty()) return true;
    if (settings_.source == ScratchSource::workspace) {
      if (settings_.workspace_bytes < size.padded()) {
        refuse("workspace has %zu bytes, but the call needs %zu; Options().measure(&bytes) gives the size",
               settings_.workspace_bytes, size.padded());
      }
      writes("workspace", static_cast<char*>(settings_.workspace), static_cast<Index>(size.padded()));
    }
    return ok() && check(pool_.acquire(*context_, settings_, capturing_, size));
  }

  cudaError_t finish() {
    check(pool_.release());
    for (ResultState* result : results_) {
      if (ok()) check(close_result(*result, stream(), capturing_));
    }
    if (debugging()) {
      const RelaxedCapture relaxed;
      check(claim(cudaStreamSynchronize(stream())));
    }
    for (ResultState* result : results_) result->valid = ok();
    if (!ok() && registry().debug) std::fprintf(stderr, "%s\n", error_text().characters);
    return status_;
  }

 private:
  ProfilerRange range_;
  Settings settings_;

  TempPool pool_;
  Bounded<ResultState*, 2> results_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
