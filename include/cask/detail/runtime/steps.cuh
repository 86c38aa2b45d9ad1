// A call of several launches and buffers, written once as straight code and run twice: first to size its scratch, with
// null pointers and no launches, and then for real.
#pragma once

#include <cask/detail/runtime/launch.cuh>
#include <cask/detail/runtime/two_phase.hpp>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

class Steps {
 public:
  template <class Body>
  static cudaError_t run(Invocation& call, Body body) {
    if (!call.ok()) return call.finish();
    Steps sizing(call, false);
    body(sizing);
    if (call.begin({sizing.needs_control_ ? sizeof(Control) : 0, sizing.most_bytes_})) {
      Steps real(call, true);
      real.most_bytes_ = sizing.most_bytes_;
      body(real);
    }
    return call.finish();
  }

  /// A measured workspace has to serve any pointers and any smaller count. One that is given is held to the same
  /// size, so that a refusal names the number that measuring gives.
  [[nodiscard]] bool measuring() const { return !live_ && (call_.measuring() || call_.has_workspace()); }

  template <class T>
  T* take(Index count) {
    const std::size_t start = bytes_;
    bytes_ = smaller(start + align_scratch(bytes_of<T>(count)), std::size_t{1} << 60);
    if (live_ && bytes_ > most_bytes_) call_.check(cudaErrorUnknown);  // a bug: the two runs differ
    most_bytes_ = larger(most_bytes_, bytes_);
    return live_ && count > 0 ? reinterpret_cast<T*>(static_cast<char*>(call_.scratch().data) + start) : nullptr;
  }

  /// The steps after `body` may use the scratch that it takes.
  template <class Body>
  void briefly(Body body) {
    const std::size_t start = bytes_;
    body();
    bytes_ = start;
  }

  /// While measuring, makes room for what `body` takes in place of what comes next.
  template <class Body>
  void measure_alternative(Body body) {
    if (measuring()) briefly(body);
  }

  /// Runs a function in CUB's style.
  template <class Function>
  void two_phase(Function function) {
    std::size_t bytes = ask_bytes(call_, function);
    void* const temp = take<char>(static_cast<Index>(bytes));
    if (live_ && call_.ok()) call_.check(claim(function(temp, bytes)));
  }

  [[nodiscard]] cudaStream_t stream() const { return call_.stream(); }

  Control* control() {
    needs_control_ = true;
    return static_cast<Control*>(call_.scratch().state.pointer);
  }

  template <class Kernel>
  void launch(const Kernel& kernel, Index blocks, std::size_t shared_bytes = sizeof(typename Kernel::Shared)) {
    if (live_ && blocks > 0) detail::launch(call_, kernel, blocks, shared_bytes);
  }

  /// For a kernel whose blocks loop over the work: launches as many as the device holds, or fewer.
  template <class Kernel>
  void launch_resident(const Kernel& kernel, Index most_blocks,
                       std::size_t shared_bytes = sizeof(typename Kernel::Shared)) {
    if (live_ && most_blocks > 0) launch(kernel, smaller(most_blocks, full_grid<Kernel>(call_)), shared_bytes);
  }

  [[nodiscard]] const DeviceFacts& device() const { return device_; }

  template <class... Kernels>
  [[nodiscard]] bool fit() const {
    return ((sizeof(typename Kernels::Shared) <= static_cast<std::size_t>(device_.shared_bytes_per_block)) && ...);
  }

 private:
  Steps(Invocation& call, bool live) : call_(call), live_(live) {
    Context* current = nullptr;
    if (!call.measuring()) {
      device_ = call.context().device;
    } else if (current_context(&current) == cudaSuccess) {
      device_ = current->device;
    }
  }

  Invocation& call_;
  bool live_;
  DeviceFacts device_{0, 1, 64 << 10};  // the least of any GPU, for measuring without one
  bool needs_control_ = false;
  std::size_t bytes_ = 0, most_bytes_ = 0;
};

/// Calls `body(i)` for each i below a count, in any order.
template <class Body>
struct EachKernel {
  static constexpr int threads = 256, blocks_per_multiprocessor = 6;
  using Shared = None;

  Body body;
  Extent count;
  Index scale;  // of the count

  CASK_DEVICE void operator()(Shared&) const {
    const Index n = read_count(count) * scale;
    for (Index i = Index{blockIdx.x} * threads + thread_index(); i < n; i += Index{gridDim.x} * threads) body(i);
  }
};

template <class Body>
void for_each(Steps& steps, const Extent& count, const Body& body, Index scale = 1) {
  using Kernel = EachKernel<Body>;
  steps.launch(Kernel{body, count, scale},
               smaller<Index>(divide_up<Index>(count.capacity * scale, Kernel::threads), 1 << 16));
}

template <class In, class Out>
struct CopyItem {
  In in;
  Out out;

  CASK_DEVICE void operator()(Index i) const { write(out, i, read(in, i)); }
};

template <class In>
item_t<In>* scratch_copy(Steps& steps, const In& in, const Extent& count, Index scale = 1) {
  auto* const copy = steps.take<item_t<In>>(count.capacity * scale);
  for_each(steps, count, CopyItem<In, item_t<In>*>{in, copy}, scale);
  return copy;
}

template <class T>
struct ZeroItem {
  T* items;

  CASK_DEVICE void operator()(Index i) const { items[i] = 0; }
};

/// A kernel and not a memset, so that the launch after it can start early.
template <class T>
void clear(Steps& steps, T* items, Index count) {
  for_each(steps, Extent{count}, ZeroItem<T>{items});
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
