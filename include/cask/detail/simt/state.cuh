// The layout of the scratch that lives from call to call, and counts that live on the device.
#pragma once

#include <cask/count.hpp>
#include <cask/detail/simt/intrinsics.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// The start of a call's state; the look-back's tile words follow it. Every kernel sees this one layout, and none
/// needs it cleared: the counters end each launch at 0, and tile words carry the epoch that wrote them.
struct Control {
  static constexpr int meetings = 96;  // that one launch may hold

  alignas(128) Word ticket;  // the epoch above, the number of tickets taken below
  unsigned grid_arrivals;    // apart, so that a caller's kernel which misuses GridReduce spoils no other call
  alignas(128) unsigned arrivals[meetings];
};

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

/// True in the one block that calls this last, which then sees what thread 0 of each other block wrote before its call.
CASK_DEVICE bool is_last_block(Control* control, unsigned blocks, int meeting = 0) {
  return __syncthreads_count(thread_index() == 0 && arrive(control->arrivals + meeting, blocks)) != 0;
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
