#pragma once

#include <cask/detail/base/hide_macros.hpp>

#include <cask/number_traits.hpp>
#include <cstdint>
#include <type_traits>

namespace cask {
namespace detail {
inline namespace CASK_LAYOUT {

/// A count as a kernel receives it.
struct Extent {
  std::int64_t capacity = 0;        // the count itself, unless it lives on the device
  const void* on_device = nullptr;  // where a DeviceCount is read
  std::uint8_t device_bytes = 0;    // 4 or 8 for a DeviceCount, else 0
  bool device_signed = false;
};

static_assert(sizeof(Extent) == 24, CASK_LAYOUT_CHANGED);

}  // namespace CASK_LAYOUT
}  // namespace detail

inline namespace CASK_LAYOUT {

/// A number of items or segments. Any integer converts to it, and so does a `DeviceCount`.
class Count {
 public:
  CASK_EITHER_SIDE
  template <class Integer, std::enable_if_t<std::is_convertible_v<Integer, std::int64_t>, int> = 0>
  CASK_HOST_DEVICE Count(Integer count) {
    static_assert(!std::is_floating_point_v<Integer>, "cask: a count must be an integer or a cask::DeviceCount");
    extent_.capacity = static_cast<std::int64_t>(count);
  }

 protected:
  detail::Extent extent_;

 private:
  friend CASK_HOST_DEVICE const detail::Extent& extent_of(const Count& count) { return count.extent_; }
};

/// A count that is read from `*count` on the device when the call runs, and clamped to [0, capacity].
class DeviceCount : public Count {
 public:
  CASK_EITHER_SIDE
  template <class Integer, class Capacity>
  CASK_HOST_DEVICE DeviceCount(const Integer* count, Capacity capacity) : Count(capacity) {
    using Number = typename NumberTraits<Integer>::type;
    static_assert(std::is_integral_v<Number> && (sizeof(Integer) == 4 || sizeof(Integer) == 8),
                  "cask: a DeviceCount must point to a 32- or 64-bit integer");
    static_assert(!std::is_base_of_v<Count, Capacity>, "cask: the capacity of a DeviceCount must be an integer");
    extent_.on_device = count;
    extent_.device_bytes = sizeof(Integer);
    extent_.device_signed = std::is_signed_v<Number>;
  }
};

}  // namespace CASK_LAYOUT
}  // namespace cask

#include <cask/detail/base/restore_macros.hpp>
