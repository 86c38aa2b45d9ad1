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

/// Spells out stream 0, so that it means the same in shared state as it did to the caller.
inline cudaStream_t named_stream(cudaStream_t stream) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  return stream == nullptr ? cudaStreamPerThread : stream;
#else
  return stream == nullptr ? cudaStreamLegacy : stream;
#endif
}

class Invocation;

template <class Out>
Out single_output(Invocation&, const Out& out) {
  return out;
}

class Invocation : public Arguments {
 public:
  Invocation(const char* call, const Options& options) : Arguments(call), settings_(settings_of(options)) {
    settings_.stream = named_stream(settings_.stream);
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
  single_output_t<Out> single(const char* name, const Out& out) {
    const single_output_t<Out> target = single_output(*this, out);
    writes(name, target, 1);
    return target;
  }

  /// Where this call writes a HostResult of `bytes`; null if it will not.
  void* open(ResultState& state, std::size_t bytes) {
    if (measuring()) return nullptr;
    state.valid = false;
    if (!ok() || !check(open_result(*context_, state, bytes, stream(), capturing_))) return nullptr;
    results_[result_count_++] = &state;
    return state.cell->buffer.pointer;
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

template <class T>
T* single_output(Invocation& call, const HostResult<T>& result) {
  return static_cast<T*>(call.open(state_of(result), sizeof(T)));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
