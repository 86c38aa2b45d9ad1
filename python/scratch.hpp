// Scratch from an array's own library, which may hold all of the GPU's memory in its cache.
#pragma once

#include "array.hpp"

namespace cask::python {

/// An allocator for one call. The memory goes back when this does, which the library does in the order of its stream.
class LibraryScratch {
 public:
  /// `like` is any array on the call's GPU.
  Options options(const Framework* framework, nb::handle like, cudaStream_t stream) {
    framework_ = framework;
    like_ = like;
    Options options = Options(stream).allocator(*this, framework->knows_graphs);
    settings_of(options).allocator_for_bulk = true;  // small scratch would cost a call into Python, and a clearing
    return options;
  }

  cudaError_t allocate(void** pointer, std::size_t bytes, cudaStream_t) {
    const nb::gil_scoped_acquire locked;
    try {
      memory_.reset();
      const Tensor tensor = framework_->view(framework_->make(like_, nb::make_tuple(bytes), "uint8", false), &memory_);
      *pointer = static_cast<char*>(tensor.data) + tensor.byte_offset;
      return cudaSuccess;
    } catch (const nb::python_error&) {  // each library has an exception of its own for this
      return cudaErrorMemoryAllocation;
    }
  }
  static cudaError_t deallocate(void*, std::size_t, cudaStream_t) { return cudaSuccess; }

 private:
  const Framework* framework_ = nullptr;
  nb::handle like_;
  nb::object memory_;
};

}  // namespace cask::python
