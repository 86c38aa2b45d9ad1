#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cuda_runtime_api.h>

#include <cask/detail/base/config.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace cask {
namespace detail {
inline namespace CASK_LAYOUT {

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
  bool allocator_knows_graphs = false;
  bool overlaps = false;
  bool measuring = false;
  bool invariant = false;
  bool allocator_for_bulk = false;  // the pool still serves state, and the data that a stream keeps
  std::size_t* measured_bytes = nullptr;
};

static_assert(sizeof(Settings) == 72 && offsetof(Settings, measuring) == 58, CASK_LAYOUT_CHANGED);

/// The stream inside a wrapper: what it converts to, or else what its get() returns, as for cuda::stream_ref.
CASK_EITHER_SIDE
template <class Wrapper, std::enable_if_t<std::is_convertible_v<Wrapper&, cudaStream_t>, int> = 0>
CASK_HOST_DEVICE cudaStream_t unwrap_stream(Wrapper& wrapper, int) {
  return wrapper;
}
CASK_EITHER_SIDE
template <class Wrapper>
CASK_HOST_DEVICE auto unwrap_stream(Wrapper& wrapper, long) -> decltype(cudaStream_t{wrapper.get()}) {
  return wrapper.get();
}

/// A class that converts to `Target` by itself is left to do so: a second way would be ambiguous.
template <class Wrapper, class Target, class = void>
constexpr bool has_conversion = false;
template <class Wrapper, class Target>
constexpr bool has_conversion<Wrapper, Target, std::void_t<decltype(std::declval<Wrapper&>().operator Target())>> =
    true;

template <class Wrapper, class Target>
using if_wraps_stream_t = std::enable_if_t<std::is_class_v<Wrapper> && !has_conversion<Wrapper, Target>,
                                           decltype(detail::unwrap_stream(std::declval<Wrapper&>(), 0))>;

}  // namespace CASK_LAYOUT
}  // namespace detail

inline namespace CASK_LAYOUT {

/// The last argument of every call: its stream, and where its scratch comes from. A stream converts to it.
class Options {
 public:
  Options() = default;
  CASK_HOST_DEVICE Options(cudaStream_t stream) { settings_.stream = stream; }

  /// Takes any object that converts to a stream, or whose get() returns one.
  CASK_EITHER_SIDE
  template <class Wrapper, class = detail::if_wraps_stream_t<std::remove_reference_t<Wrapper>, Options>>
  CASK_HOST_DEVICE Options(Wrapper&& stream) {  // NOLINT(bugprone-forwarding-reference-overload): no Options wraps one
    settings_.stream = detail::unwrap_stream(stream, 0);
  }

  /// Lets the call's kernels start while the work before them drains, which saves about a microsecond each on sm_90 and
  /// later. The stream, or the executable graph, must then not be destroyed until that work is done: that can hang the
  /// GPU. Calls on the legacy default stream, which is never destroyed, always overlap.
  CASK_HOST_DEVICE Options& overlap(bool allowed = true) {
    settings_.overlaps = allowed;
    return *this;
  }

  /// Makes a float sum or running sum of an array or a segment depend on its own items alone: not on its place, its
  /// neighbours, the form of the offsets or the GPU.
  CASK_HOST_DEVICE Options& invariant(bool wanted = true) {
    settings_.invariant = wanted;
    return *this;
  }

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
  /// A captured call takes memory that its graph owns instead, unless the allocator `knows_graphs`: that is, unless it
  /// keeps what is freed during a capture for that graph alone, as PyTorch's does.
  template <class Allocator>
  Options& allocator(Allocator&& source, bool knows_graphs = false) {
    using Pointer = std::remove_reference_t<Allocator>*;
    settings_.allocator_knows_graphs = knows_graphs;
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
  friend CASK_HOST_DEVICE detail::Settings& settings_of(Options& options) { return options.settings_; }

  detail::Settings settings_;
};

}  // namespace CASK_LAYOUT
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
