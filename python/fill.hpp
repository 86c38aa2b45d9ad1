// Fills what a call has left unwritten at the two ends of an output.
#pragma once

#include <cask/detail/compiled/request.hpp>

namespace cask::python {

/// One item of an array of integers on the device. Without an array it stands for 0.
struct DeviceInteger {
  detail::AnyArray array{};
  std::int64_t index = 0;
};

/// Sets each byte of the items at `out` outside [begin, end) to `byte`. The bounds are read on the device and cut to
/// [0, items]. Unlike a memset ahead of the call, it costs no bandwidth for the items that the call writes.
cudaError_t fill_outside(void* out, std::int64_t items, std::int64_t item_bytes, unsigned char byte,
                         const DeviceInteger& begin, const DeviceInteger& end, cudaStream_t stream);

}  // namespace cask::python
