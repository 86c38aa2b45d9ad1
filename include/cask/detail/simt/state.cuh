// Counts that live on the device, and the meeting of a grid's blocks.
#pragma once

#include <cask/count.hpp>
#include <cask/detail/abi/control.hpp>
#include <cask/detail/simt/items.cuh>
#include <cask/detail/simt/warp.cuh>
#include <cask/sampling.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

CASK_DEVICE Index read_count(const Extent& n) {
  if (n.device_bytes == 0) return n.capacity;
  if (n.device_bytes == 4) {
    const unsigned bits = *static_cast<const unsigned*>(n.on_device);
    return clamped<Index>(n.device_signed ? Index{static_cast<int>(bits)} : Index{bits}, 0, n.capacity);
  }
  const Index count = *static_cast<const Index*>(n.on_device);
  if (count < 0) return n.device_signed ? 0 : n.capacity;
  return smaller(count, n.capacity);
}

CASK_DEVICE double read_setting(const Setting& setting, Index i) {
  const void* const array = setting.on_device;
  if (setting.device_bytes == 0) return setting.number;
  if (setting.device_bytes == 8)
    return setting.is_integer ? static_cast<double>(static_cast<const Index*>(array)[i])
                              : static_cast<const double*>(array)[i];
  return setting.is_integer ? static_cast<const int*>(array)[i] : resize_float(static_cast<const float*>(array)[i]);
}

/// What `read()` gives the block's first thread, by way of shared memory that is not in use yet. Threads that each read
/// something that is changing would go different ways, and meet at barriers that do not match.
template <class Read>
CASK_DEVICE auto read_for_block(void* shared, Read read) {
  using T = decltype(read());
  if (thread_index() == 0) *static_cast<T*>(shared) = read();
  __syncthreads();
  const T value = *static_cast<T*>(shared);
  __syncthreads();
  return value;
}

CASK_DEVICE Index read_count_for_block(const Extent& n, void* shared) {
  return n.device_bytes == 0 ? n.capacity : read_for_block(shared, [&] { return read_count(n); });
}

/// Likewise for lanes that meet in shuffles.
CASK_DEVICE Index read_count_for_warp(const Extent& n) {
  return n.device_bytes == 0 ? n.capacity : detail::shuffle_from(read_count(n), 0);
}

/// True in the one block that calls this last, which then sees what thread 0 of each other block wrote before its call.
CASK_DEVICE bool is_last_block(Control* control, unsigned blocks, int meeting = 0) {
  return __syncthreads_count(thread_index() == 0 && arrive(control->arrivals + meeting, blocks)) != 0;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
