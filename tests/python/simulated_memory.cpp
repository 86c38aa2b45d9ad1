// For the Python tests on the simulator: device memory, DLPack views of it that claim to be on a GPU, and the driver's
// view of a thread's context.
#include <cuda_runtime_api.h>
#include <dlpack/dlpack.h>
#include <nanobind/nanobind.h>

#include <cstdint>

#include "../simulator/runtime.hpp"

namespace cask::python {

namespace nb = nanobind;

namespace {

char contexts[8];  // the address of each stands for the context of that device

}  // namespace

/// Does what cuCtxGetCurrent does.
int get_simulated_context(void** context) {
  const simulator::HostThread& thread = simulator::host_thread();
  *context = thread.has_context ? &contexts[thread.device] : nullptr;
  return 0;
}

/// Does what cuCtxSetCurrent does. Without a context the runtime remembers the device that it was last told.
int set_simulated_context(void* context) {
  if (context != nullptr) return cudaSetDevice(static_cast<int>(static_cast<char*>(context) - contexts));
  simulator::host_thread().has_context = false;
  return 0;
}

/// The names are private, so that the stub is the same with and without the simulator.
void add_simulated_memory(nb::module_& module) {
  simulator::hardware().reads_pageable_memory = true;  // PyTorch's and JAX's arrays are in the host's memory
  module.def("_simulated_allocate", [](std::size_t bytes) {
    void* memory = nullptr;
    if (cudaMallocManaged(&memory, bytes) != cudaSuccess) throw std::bad_alloc();
    return reinterpret_cast<std::uintptr_t>(memory);
  });
  module.def("_simulated_relabel", [](const nb::capsule& exported, int device) {
    static_cast<DLTensor*>(exported.data())->device = {kDLCUDA, device};
    return exported;
  });
  module.def("_simulated_current_context", []() -> nb::object {
    const simulator::HostThread& thread = simulator::host_thread();
    return thread.has_context ? nb::object(nb::int_(thread.device)) : nb::none();
  });
  module.def("_simulated_operations", [] { return simulator::counts().launches + simulator::counts().memsets; });
}

}  // namespace cask::python
