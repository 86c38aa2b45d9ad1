// The one protocol of the host. An engine is a step: a function of `Steps&` that takes scratch and launches kernels, as
// straight code, and that may call any other step. A call runs its steps twice: first to size its scratch, with null
// pointers and no launches, and then for real.
#pragma once

#include <cask/detail/runtime/launch.cuh>
#include <cask/detail/runtime/thresholds.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// An engine, and the largest count for which it is chosen.
template <class Enqueue>
struct Band {
  Index largest;
  Enqueue enqueue;  // takes the count
};

template <class Enqueue>
Band<Enqueue> up_to(Index largest, Enqueue enqueue) {
  return {largest, enqueue};
}
template <class Enqueue>
Band<Enqueue> beyond(Enqueue enqueue) {
  return {largest_index, enqueue};
}

/// Moves a sample from call to call, so that no input is always unlucky.
inline unsigned next_sample_seed() {
  thread_local unsigned calls = 0;
  return ++calls * 0x10001U;
}

/// The scratch of one run of the steps.
class ScratchLedger {
 public:
  template <class T>
  CASK_HOST_DEVICE T* take(Index count) {
    const std::size_t start = taken_;
    taken_ = smaller(start + align_scratch(bytes_of<T>(count)), std::size_t{1} << 60);
    needed_.data = larger(needed_.data, taken_);
    return count > 0 && is_live() ? reinterpret_cast<T*>(static_cast<char*>(scratch_->data) + start) : nullptr;
  }

  /// At least `bytes` of the state that lives from call to call. All steps get the same, and each leaves it fit for the
  /// next.
  CASK_HOST_DEVICE Buffer state(std::size_t bytes) {
    needed_.state = larger(needed_.state, bytes);
    return is_live() ? scratch_->state : Buffer{};
  }
  CASK_HOST_DEVICE Control* control() { return static_cast<Control*>(state(sizeof(Control)).pointer); }

  [[nodiscard]] CASK_HOST_DEVICE const ScratchSize& needed() const { return needed_; }

  /// Ends the first run.
  CASK_HOST_DEVICE void go_live(const Scratch& scratch) {
    scratch_ = &scratch;
    given_ = needed_;
    taken_ = 0;
  }

  /// True only after a bug: the second run took more than the first, and launched nothing from there on.
  [[nodiscard]] CASK_HOST_DEVICE bool overran() const {
    return scratch_ != nullptr && (needed_.data > given_.data || needed_.state > given_.state);
  }

 protected:
  [[nodiscard]] CASK_HOST_DEVICE bool is_live() const { return scratch_ != nullptr && !overran(); }

  const Scratch* scratch_ = nullptr;
  std::size_t taken_ = 0;

 private:
  ScratchSize needed_, given_;
};

class Steps : public ScratchLedger {
 public:
  explicit Steps(Invocation& call) : call_(call) {
    Context* current = nullptr;
    if (!call.measuring()) {
      device_ = call.context().device;
    } else if (current_context(&current) == cudaSuccess) {
      device_ = current->device;
    } else {  // the least of any GPU
      device_.multiprocessors = 1;
      device_.shared_bytes_per_block = 64 << 10;
    }
    const char* const bad_entry = threshold_tables().bad_entry;
    if (*bad_entry != '\0')
      call.refuse("CASK_TUNING has the bad entry \"%s\"; `make tune` prints a good setting", bad_entry);
  }

  [[nodiscard]] const DeviceFacts& device() const { return device_; }
  [[nodiscard]] int multiprocessors() const { return device_.multiprocessors; }
  [[nodiscard]] const Thresholds& thresholds() const { return threshold_tables().of(device_); }

  [[nodiscard]] bool invariant() const { return call_.invariant(); }

  /// Whether the device has the shared memory for each of these.
  template <class... Kernels>
  [[nodiscard]] bool fit() const {
    return ((sizeof(typename Kernels::Shared) <= static_cast<std::size_t>(device_.shared_bytes_per_block)) && ...);
  }

  /// A measured workspace has to serve any pointers and any smaller count. One that is given is held to the same
  /// size, so that a refusal names the number that measuring gives.
  [[nodiscard]] bool measuring() const { return scratch_ == nullptr && has_workspace(); }

  /// Whether the call is given a workspace, or measures one.
  [[nodiscard]] bool has_workspace() const { return call_.measuring() || call_.has_workspace(); }

  /// Whether state() lives from call to call, and so comes without a launch that clears it.
  [[nodiscard]] bool keeps_state() const { return !call_.measuring() && call_.uses_pool(); }

  /// Enqueues the first band that reaches `n`. Measuring also makes room for each band before it, at its largest count.
  template <class... Enqueue>
  void choose(const Extent& n, const Band<Enqueue>&... bands) {
    Index covered = 0;
    const auto is_chosen = [&](const auto& band) {
      if (band.largest <= covered) return false;
      covered = band.largest;
      const bool reaches = n.capacity <= band.largest;
      if (!reaches && !measuring()) return false;
      const std::size_t before = taken_;
      band.enqueue(Extent{smaller(n.capacity, band.largest), n.on_device, n.device_bytes, n.device_signed});
      if (measuring()) most_taken_ = larger(most_taken_, taken_);
      if (!reaches) taken_ = before;
      return reaches;
    };
    const std::size_t outer = std::exchange(most_taken_, 0);
    static_cast<void>((is_chosen(bands) || ...));
    taken_ = larger(taken_, most_taken_);  // later steps come on top of whichever band a smaller count gets
    most_taken_ = outer;
  }

  /// For a captured call, a word that is its own from one replay to the next, with any value; else null.
  unsigned* replay_seed() {
    unsigned* const in_scratch = take<unsigned>(1);
    if (!is_live() || !call_.capturing()) return nullptr;
    return scratch_->seed != nullptr ? scratch_->seed : in_scratch;
  }

  /// `shared_bytes` may leave out the end of the kernel's `Shared`.
  template <class Kernel>
  void launch(const Kernel& kernel, Index blocks, std::size_t shared_bytes = sizeof(typename Kernel::Shared)) {
    if (is_live() && launches_ && blocks > 0) detail::launch(call_, kernel, blocks, shared_bytes);
  }

  /// For a kernel whose blocks loop over `load`, by its member `shifts`.
  template <class Kernel>
  void launch_in_shifts(Kernel kernel, const Load& load, std::size_t shared_bytes = sizeof(typename Kernel::Shared)) {
    if (!is_live() || !launches_ || load.units == 0) return;
    const Index blocks_each = kernel_facts<Kernel>(call_).blocks_per_multiprocessor;
    const Grid grid = grid_for(load, blocks_each * device_.multiprocessors, device_.multiprocessors);
    kernel.shifts = grid.shifts;
    launch(kernel, grid.blocks, shared_bytes);
  }

 protected:
  bool launches_ = true;

 private:
  Invocation& call_;
  DeviceFacts device_;
  std::size_t most_taken_ = 0;  // by any band of the present choice
};

/// Runs `body(steps)` for a call whose arguments are checked, and ends the call.
CASK_EITHER_SIDE
template <class StepsType = Steps, class Call, class Body>
CASK_HOST_DEVICE cudaError_t run_steps(Call& call, const Body& body) {
  if (!call.ok()) return call.finish();
  StepsType steps(call);
  body(steps);
  if (call.begin(steps.needed())) {
    steps.go_live(call.scratch());
    body(steps);
    if (steps.overran()) call.check(cudaErrorUnknown);
  }
  return call.finish();
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
