// The one kernel entry and the one launch. A kernel is a struct of its arguments, with
//   threads, blocks_per_multiprocessor   its launch bounds
//   Shared                               its shared memory
//   operator()(Shared&) const            its body
#pragma once

#include <cuda_runtime.h>

#include <cask/detail/runtime/invocation.hpp>
#include <cask/detail/simt/shifts.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

// A minimum of blocks caps the registers, and the linker then refuses any function that was compiled apart for more.
#if CASK_RELOCATABLE
#define CASK_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads)
#else
#define CASK_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads, resident_blocks(threads, blocks))
#endif

template <class Kernel>
__global__ void CASK_LAUNCH_BOUNDS(Kernel::threads, Kernel::blocks_per_multiprocessor)
    kernel_entry(const Kernel kernel) {
  await_previous_kernel();
  kernel(*static_cast<typename Kernel::Shared*>(block_shared_memory()));
}

struct KernelFacts {
  int blocks_per_multiprocessor = 0;  // 0 if the kernel cannot run
  bool awaits_previous_kernel = false;
};

inline cudaError_t allow_shared_bytes(const void* entry, int bytes) {
  if (bytes <= 48 << 10) return cudaSuccess;
  if (cudaPeekAtLastError() == cudaSuccess)
    return claim(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));

  // The runtime's call would wipe out the error that the caller left pending. The driver's takes the same attribute.
  int (*set_attribute)(cudaFunction_t, int, int) = nullptr;
  cudaFunction_t function = nullptr;
  CASK_TRY(find_in_driver("cuFuncSetAttribute", &set_attribute));
  CASK_TRY_CUDA(cudaGetFuncBySymbol(&function, entry));
  return static_cast<cudaError_t>(set_attribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

inline cudaError_t read_kernel_facts(const void* entry, int threads, std::size_t shared_bytes, KernelFacts* facts) {
  const RelaxedCapture relaxed;
  cudaFuncAttributes attributes{};
  CASK_TRY_CUDA(cudaFuncGetAttributes(&attributes, entry));
  CASK_TRY(allow_shared_bytes(entry, static_cast<int>(shared_bytes)));
  CASK_TRY_CUDA(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&facts->blocks_per_multiprocessor, entry, threads, shared_bytes));
  // What counts is the architecture that the kernel was compiled for: older code on a newer GPU would not wait.
  facts->awaits_previous_kernel = attributes.ptxVersion >= 90;
  return facts->blocks_per_multiprocessor > 0 ? cudaSuccess : cudaErrorLaunchOutOfResources;
}

/// nvcc gives each file its own copy of a kernel, while the facts below are kept once for a program. So all files
/// launch the copy of whichever came first.
template <class Kernel>
auto entry_of() {
  static std::atomic<void (*)(Kernel)> chosen{nullptr};
  void (*entry)(Kernel) = chosen.load(std::memory_order_acquire);
  if (entry == nullptr) chosen.compare_exchange_strong(entry, kernel_entry<Kernel>);
  return chosen.load(std::memory_order_acquire);
}

template <class Kernel>
KernelFacts kernel_facts(Invocation& call) {
  // One word a device: its context, then the facts. A reset device has forgotten the kernel's attributes.
  static std::atomic<std::uint64_t> known[16];
  std::atomic<std::uint64_t>& entry = known[call.context().device.ordinal % 16];
  const std::uint64_t key = call.context().id << 8U;
  const std::uint64_t packed = entry.load(std::memory_order_acquire) ^ key;
  if (packed > 1 && packed < 256) return {static_cast<int>(packed / 2), packed % 2 != 0};

  KernelFacts facts;
  const auto* function = reinterpret_cast<const void*>(entry_of<Kernel>());
  const auto most_shared =
      smaller<std::size_t>(sizeof(typename Kernel::Shared), call.context().device.shared_bytes_per_block);
  if (!call.check(read_kernel_facts(function, Kernel::threads, most_shared, &facts))) return {};
  const int word = facts.blocks_per_multiprocessor * 2 + (facts.awaits_previous_kernel ? 1 : 0);
  entry.store(key | static_cast<std::uint64_t>(word), std::memory_order_release);
  return facts;
}

/// `shared_bytes` may leave out the end of `Shared`.
template <class Kernel>
void launch(Invocation& call, const Kernel& kernel, Index blocks,
            std::size_t shared_bytes = sizeof(typename Kernel::Shared)) {
  const KernelFacts facts = kernel_facts<Kernel>(call);
  if (!call.ok()) return;

  // Lets the blocks start while the kernel before them drains. They touch no memory until it has finished, and they
  // never release the next kernel early themselves: that one may be the caller's, and may not wait.
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;

  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(Kernel::threads);
  config.dynamicSmemBytes = shared_bytes;
  config.stream = call.stream();
  config.attrs = &overlap;
  config.numAttrs =
      call.may_overlap() && facts.awaits_previous_kernel && call.context().device.overlaps_launches ? 1 : 0;
  call.check(claim(::cudaLaunchKernelEx(&config, entry_of<Kernel>(), kernel)));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
