// What Invocation is to a call from the host, for a call from a kernel. Its scratch is the caller's workspace, and
// since a kernel has no LastError(), it prints why it refuses.
#pragma once

#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/kernels/each.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

class NestedCall {
 public:
  CASK_DEVICE NestedCall(const char* call, const Options& options) : call_(call), settings_(settings_of(options)) {
#if CASK_ARCH > 0
    if (settings_.stream == cudaStreamFireAndForget)
      refuse("cudaStreamFireAndForget keeps no order; pass another stream");
#endif
    if (settings_.invariant) refuse("a call from a kernel cannot be invariant()");
    if (settings_.measuring && settings_.measured_bytes == nullptr)
      refuse("measure was given null; pass the address of a size_t");
  }

  [[nodiscard]] CASK_DEVICE bool ok() const { return status_ == cudaSuccess; }
  [[nodiscard]] CASK_DEVICE const Scratch& scratch() const { return scratch_; }
  [[nodiscard]] CASK_DEVICE cudaError_t finish() const { return status_; }

  template <class... Values>
  CASK_DEVICE void refuse(const char* format, Values... values) {
    if (!ok()) return;
    status_ = cudaErrorInvalidValue;
    printf("cask::%s: ", call_);
    printf(format, values..., 0);  // the 0 tells compilers that the format is meant as one
    printf("\n");
  }

  CASK_DEVICE void check(cudaError_t status) {
    if (ok()) status_ = status;
  }

  CASK_DEVICE Extent count(const char* name, const Extent& n) {
    if (n.capacity < 0) refuse("%s is %lld; it must not be negative", name, static_cast<long long>(n.capacity));
    reads(name, n.on_device, n.device_bytes);
    return ok() ? n : Extent{};
  }

  /// A kernel cannot ask where a pointer leads.
  template <class Array>
  CASK_DEVICE void reads([[maybe_unused]] const char* name, [[maybe_unused]] const Array& array,
                         [[maybe_unused]] Index items) {
    if constexpr (std::is_pointer_v<Array>) {
      if (items > 0 && array == nullptr && !settings_.measuring) refuse("%s is null; pass a device pointer", name);
    }
  }
  CASK_DEVICE void reads_late(const char*, const Extent&) {}

  template <class Out>
  CASK_DEVICE void writes(const char* name, const Out& out, Index items, const char*) {
    reads(name, out, items);
  }
  template <class Out>
  CASK_DEVICE void holds(const char* name, const Out&, Index largest) {
    constexpr auto limit = static_cast<Word>(highest_number<number_t<output_t<Out, Index>>>);
    if (largest > 0 && static_cast<Word>(largest) > limit)
      refuse("%s has a type too narrow for n; use a wider one", name);
  }
  template <class Out>
  CASK_DEVICE Out open(const Out& out) const {
    return out;
  }

  CASK_DEVICE bool begin(ScratchSize size) {
    if (ok() && settings_.measuring) *settings_.measured_bytes = larger(*settings_.measured_bytes, size.padded());
    if (!ok() || settings_.measuring) return false;
    if (settings_.workspace_bytes < size.padded()) {
      refuse("workspace has %llu bytes, but the call needs %llu; a call from a kernel has no other scratch",
             Word{settings_.workspace_bytes}, Word{size.padded()});
    }
    reads("workspace", settings_.workspace, static_cast<Index>(size.padded()));
    scratch_.carve(settings_.workspace, size);
    if (ok() && size.state != 0) {
      const auto words = static_cast<Index>(size.state / sizeof(Word));
      using Clear = EachKernel<ZeroItem<Word>>;
      enqueue(Clear{{static_cast<Word*>(scratch_.state.pointer)}, {words}, 1}, divide_up<Index>(words, Clear::threads));
    }
    return ok();
  }

  template <class Kernel>
  CASK_DEVICE void enqueue([[maybe_unused]] const Kernel& kernel, [[maybe_unused]] Index blocks) {
    if (!ok()) return;
    constexpr std::size_t shared_bytes = sizeof(typename Kernel::Shared);
    if (shared_bytes > 48 << 10) return refuse("its items are too large for a call from a kernel");
#if CASK_ARCH > 0
    const cudaError_t pending = cudaPeekAtLastError();
    kernel_entry<Kernel><<<static_cast<unsigned>(blocks), Kernel::threads, shared_bytes, settings_.stream>>>(kernel);
    if (cudaPeekAtLastError() != pending) status_ = cudaGetLastError();
#elif !defined(__CUDACC__)  // the simulator makes these calls from the host
    const cudaLaunchConfig_t config{static_cast<unsigned>(blocks), Kernel::threads, shared_bytes, settings_.stream};
    status_ = cudaLaunchKernelEx(&config, kernel_entry<Kernel>, kernel);
#endif
  }

 private:
  const char* call_;
  Settings settings_;
  cudaError_t status_ = cudaSuccess;
  Scratch scratch_;
};

/// What Steps is to a call from the host. A kernel cannot ask what device it is on, so this plans for any.
class NestedSteps : public ScratchLedger {
 public:
  CASK_DEVICE explicit NestedSteps(NestedCall& call) : call_(call) {}

  [[nodiscard]] CASK_DEVICE static int multiprocessors() { return 128; }
  [[nodiscard]] CASK_DEVICE static Thresholds thresholds() { return safe_thresholds(); }

  /// A call from a kernel has no scratch but a workspace, so its first run always sizes one.
  [[nodiscard]] CASK_DEVICE bool measuring() const { return scratch_ == nullptr; }

  CASK_DEVICE void refuse(const char* why) { call_.refuse("%s", why); }

  template <class Kernel>
  CASK_DEVICE void launch(const Kernel& kernel, Index blocks) {
    if (is_live() && blocks > 0) call_.enqueue(kernel, blocks);
  }

  template <class Kernel>
  CASK_DEVICE void launch_in_shifts(Kernel kernel, const Load& load) {
    const Grid grid = grid_for(load, 512, multiprocessors());
    kernel.shifts = grid.shifts;
    launch(kernel, grid.blocks);
  }

 private:
  NestedCall& call_;
};

template <class Call>
constexpr const char* name_of = Call::schema.name;

/// A call from the host names this too, so it must compile for whatever that takes.
CASK_EITHER_SIDE
template <class Call, class Engine, class... Arguments>
CASK_DEVICE cudaError_t invoke_from_kernel([[maybe_unused]] const Options& options,
                                           [[maybe_unused]] const Arguments&... arguments) {
  if constexpr ((std::is_same_v<single_output_t<Arguments>, Arguments> && ...) && fits_schema<Call, Arguments...>) {
    NestedCall call(name_of<Call>, options);
    return detail::check_and_run<Call, Engine, NestedSteps>(
        call, std::make_integer_sequence<int, sizeof...(Arguments)>{}, arguments...);
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
