#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/detail/base/access.hpp>
#include <cask/detail/runtime/result_cells.hpp>
#include <type_traits>

namespace cask {
inline namespace CASK_LAYOUT {

/// One value that a call writes straight to the host. Pass it for any single output; reading it waits for that call.
///
///     cask::HostResult<float> total;
///     cask::Sum(d_in, total, n, stream);
///     std::printf("%f\n", total.value());
///
/// Copies name the same value. It may be used again, and destroyed at any time, but by one thread at a time.
/// Given to a captured call, it holds the result of the graph's latest launch.
template <class T>
class HostResult {
  static_assert(std::is_trivially_copy_constructible_v<T>, "cask: a HostResult holds a trivially copyable type");

 public:
  HostResult() = default;
  HostResult(const HostResult&) = default;  // and no move, which would leave one without state
  HostResult& operator=(const HostResult&) = default;
  ~HostResult() = default;

  /// Waits until the value is written. Fails if no call was given this result, if the last one failed, or if it was
  /// captured and its graph has not been launched.
  [[nodiscard]] cudaError_t wait() const { return detail::await_result(*state_); }

  /// Waits and returns the value, or all zero bits where wait() fails. `*status`, if given, tells which.
  [[nodiscard]] T value(cudaError_t* status = nullptr) const {
    const cudaError_t waited = wait();
    if (status != nullptr) *status = waited;
    alignas(T) unsigned char bytes[sizeof(T)] = {};
    if (waited == cudaSuccess) std::memcpy(bytes, state_->cell->buffer.pointer, sizeof(T));
    return *std::launder(reinterpret_cast<T*>(bytes));
  }

 private:
  friend detail::Access;

  std::shared_ptr<detail::ResultState> state_ = std::make_shared<detail::ResultState>();
};

}  // namespace CASK_LAYOUT
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
