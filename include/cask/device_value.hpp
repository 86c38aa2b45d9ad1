#pragma once

#include <cask/detail/base/config.hpp>

namespace cask {
inline namespace CASK_LAYOUT {

/// An `init` that is read from `*pointer` on the device when the call runs.
template <class T>
struct DeviceValue {
  CASK_HOST_DEVICE explicit DeviceValue(const T* value) : pointer(value) {}

  const T* pointer;
};

}  // namespace CASK_LAYOUT
}  // namespace cask
