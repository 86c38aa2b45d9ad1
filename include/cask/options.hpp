#pragma once

#include <cuda_runtime_api.h>

#include <cask/detail/config.hpp>
#include <cstddef>

namespace cask {
namespace detail {
inline namespace v1 {

/// The caller's allocator with its type erased.
struct AllocatorRef {
  void* object = nullptr;
  cudaError_t (*allocate)(void* object, void** pointer, std::size_t bytes, cudaStream_t stream) = nullptr;
  cudaError_t (*deallocate)(void* object, void* pointer, std::size_t bytes, cudaStream_t stream) = nullptr;
};

enum class ScratchSource : unsigned char { pool, workspace, allocator };

struct Settings {
  cudaStream_t stream = nullptr;
  ScratchSource source = ScratchSource::pool;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  AllocatorRef allocator;
  bool measuring = false;
  std::size_t* measured_bytes = nullptr;
};

}  // namespace v1
}  // namespace detail

inline namespace v1 {

/// The last argument of every call: its stream, and where its scratch comes from. A stream converts to it.
class Options {
 public:
  Options() = default;
  CASK_HOST_DEVICE Options(cudaStream_t stream) { settings_.stream = stream; }

  /// Takes scratch from `bytes` bytes of device memory, in any state and alignment. The call allocates nothing.
  CASK_HOST_DEVICE Options& workspace(void* pointer, std::size_t bytes) {
    settings_.source = detail::ScratchSource::workspace;
    settings_.workspace = pointer;
    settings_.workspace_bytes = bytes;
    return *this;
  }

  /// Makes the call launch nothing and read no pointer, but raise `*bytes` to the workspace that it needs.
  /// That size also serves every smaller count.
  CASK_HOST_DEVICE Options& measure(std::size_t* bytes) {
    settings_.measuring = true;
    settings_.measured_bytes = bytes;
    return *this;
  }

  /// Takes scratch from a stream-ordered allocator, which must outlive the call. It needs the members
  /// `cudaError_t allocate(void**, size_t, cudaStream_t)` and `cudaError_t deallocate(void*, size_t, cudaStream_t)`.
  template <class Allocator>
  Options& allocator(Allocator&& source) {
    using Pointer = decltype(&source);
    settings_.source = detail::ScratchSource::allocator;
    settings_.allocator.object = const_cast<void*>(static_cast<const void*>(&source));
    settings_.allocator.allocate = [](void* object, void** pointer, std::size_t bytes, cudaStream_t stream) {
      return static_cast<Pointer>(object)->allocate(pointer, bytes, stream);
    };
    settings_.allocator.deallocate = [](void* object, void* pointer, std::size_t bytes, cudaStream_t stream) {
      return static_cast<Pointer>(object)->deallocate(pointer, bytes, stream);
    };
    return *this;
  }

  [[nodiscard]] CASK_HOST_DEVICE cudaStream_t stream() const { return settings_.stream; }

 private:
  friend CASK_HOST_DEVICE const detail::Settings& settings_of(const Options& options) { return options.settings_; }

  detail::Settings settings_;
};

}  // namespace v1
}  // namespace cask
