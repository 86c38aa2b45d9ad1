#include "xla.hpp"

#include <xla/ffi/api/ffi.h>

#include "work.hpp"

namespace cask::python {
namespace {

namespace ffi = xla::ffi;

ffi::Error run_plan(const Options& options, ffi::RemainingArgs arguments, ffi::RemainingRets results,
                    ffi::Span<const std::uint8_t> plan) {
  std::vector<void*> arrays;
  arrays.reserve(arguments.size() + results.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) arrays.push_back(arguments.get<ffi::AnyBuffer>(i)->untyped_data());
  for (std::size_t i = 0; i < results.size(); ++i) arrays.push_back((*results.get<ffi::AnyBuffer>(i))->untyped_data());
  Work work;
  work.request.options = options;
  if (!read_plan({reinterpret_cast<const char*>(plan.begin()), plan.size()}, arrays, &work))
    return ffi::Error::InvalidArgument("cask: this program was traced with another release of cask; trace it again");
  return work.enqueue() == cudaSuccess ? ffi::Error::Success() : ffi::Error::Internal(LastError());
}

#if defined(CASK_SIMULATOR)

/// The tests give XLA's processor the place of the GPU. It has no stream, and lends no memory.
ffi::Error handle(ffi::RemainingArgs arguments, ffi::RemainingRets results, ffi::Span<const std::uint8_t> plan) {
  ffi::Error result = run_plan({}, arguments, results, plan);
  cudaStreamSynchronize(nullptr);
  return result;
}

auto context() { return ffi::Ffi::Bind(); }

#else

/// XLA takes the memory back when the handler returns, and reuses it in the order of its stream.
struct XlaScratch {
  ffi::ScratchAllocator& source;

  cudaError_t allocate(void** pointer, std::size_t bytes, cudaStream_t) {
    *pointer = source.Allocate(bytes).value_or(nullptr);
    return *pointer != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
  }
  static cudaError_t deallocate(void*, std::size_t, cudaStream_t) { return cudaSuccess; }
};

ffi::Error handle(cudaStream_t stream, ffi::ScratchAllocator source, ffi::RemainingArgs arguments,
                  ffi::RemainingRets results, ffi::Span<const std::uint8_t> plan) {
  XlaScratch scratch{source};
  Options options = Options(stream).allocator(scratch);
  settings_of(options).allocator_for_bulk = true;
  return run_plan(options, arguments, results, plan);
}

auto context() { return ffi::Ffi::Bind().Ctx<ffi::PlatformStream<cudaStream_t>>().Ctx<ffi::ScratchAllocator>(); }

#endif

XLA_FFI_DEFINE_HANDLER(handler, handle,
                       context().RemainingArgs().RemainingRets().Attr<ffi::Span<const std::uint8_t>>("plan"));

}  // namespace

void* xla_handler() { return reinterpret_cast<void*>(handler); }

}  // namespace cask::python
