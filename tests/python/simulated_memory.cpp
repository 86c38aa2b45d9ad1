// For the Python tests on the simulator: device memory, and DLPack views of it that claim to be on a GPU.
#include <cuda_runtime_api.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>

namespace cask::python {

namespace nb = nanobind;

void add_simulated_memory(nb::module_& module) {
  module.def("simulated_allocate", [](std::size_t bytes) {
    void* memory = nullptr;
    if (cudaMallocManaged(&memory, bytes) != cudaSuccess) throw std::bad_alloc();
    return reinterpret_cast<std::uintptr_t>(memory);
  });
  module.def("simulated_relabel", [](const nb::capsule& exported) {
    static_cast<nb::dlpack::dltensor*>(exported.data("dltensor"))->device.device_type = nb::device::cuda::value;
    return exported;
  });
}

}  // namespace cask::python
