// One call from start to finish. Every dispatch has the same shape:
//
//   Invocation call("Sum", options);
//   call.reads(...); call.writes(...);     // nothing is enqueued before all checks have passed
//   if (call.begin(scratch_size)) launch(call, kernel, blocks);
//   return call.finish();
#pragma once

#include <cask/detail/runtime/arguments.hpp>
#include <cask/detail/runtime/temp_pool.hpp>
#include <cask/host_result.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

class Invocation : public Arguments {
 public:
  Invocation(const char* call, const Options& options) : Arguments(call), settings_(settings_of(options)) {
    // Spelled out, so that stream 0 means the same in shared state as it did to the caller.
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
    if (settings_.stream == nullptr) settings_.stream = cudaStreamPerThread;
#else
    if (settings_.stream == nullptr) settings_.stream = cudaStreamLegacy;
#endif
    if (measuring()) {
      if (settings_.measured_bytes == nullptr) refuse("measure was given null; pass the address of a size_t");
      return;
    }
    // Asked first: most other questions about a capturing stream would end its capture.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (check(current_context(&context_))) check(claim(cudaStreamIsCapturing(stream(), &capture)));
    if (capture == cudaStreamCaptureStatusInvalidated) check(cudaErrorStreamCaptureInvalidated);
    capturing_ = capture != cudaStreamCaptureStatusNone;
  }

  [[nodiscard]] cudaStream_t stream() const { return settings_.stream; }
  [[nodiscard]] bool measuring() const { return settings_.measuring; }
  [[nodiscard]] bool has_workspace() const { return settings_.source == ScratchSource::workspace; }
  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] const Scratch& scratch() const { return pool_.scratch(); }

  /// Whether CASK_DEBUG asks for checks on the device, and this call can wait for them.
  [[nodiscard]] bool debugging() const {
    return ok() && !measuring() && !capturing_ && registry().debug.load(std::memory_order_relaxed);
  }

  /// An output of one item, and what a kernel writes it through.
  template <class Out>
  Out single(const char* name, const Out& out) {
    writes(name, out, 1);
    return out;
  }

  template <class T>
  T* single(const char* name, const HostResult<T>& result) {
    if (measuring()) return nullptr;
    ResultState& state = state_of(result);
    state.valid = false;
    if (!ok() || !check(open_result(*context_, state, sizeof(T), stream(), capturing_))) return nullptr;
    results_[result_count_++] = &state;
    return single(name, static_cast<T*>(state.cell->buffer.pointer));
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
    for (int i = 0; i < result_count_ && ok(); ++i) check(close_result(*results_[i], stream(), capturing_));
    if (debugging()) {
      const RelaxedCapture relaxed;
      check(claim(cudaStreamSynchronize(stream())));
    }
    for (int i = 0; i < result_count_; ++i) results_[i]->valid = ok();
    if (!ok() && registry().debug) std::fprintf(stderr, "%s\n", error_text().characters);
    return status_;
  }

 private:
  Settings settings_;
  bool capturing_ = false;
  TempPool pool_;
  ResultState* results_[2] = {};
  int result_count_ = 0;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
