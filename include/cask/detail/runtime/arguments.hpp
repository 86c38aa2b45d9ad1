// The checks of one call's arguments. The first failure sticks, and makes all later checks do nothing.
#pragma once

#include <cask/count.hpp>
#include <cask/detail/base/traits.hpp>
#include <cask/detail/runtime/context.hpp>
#include <cask/detail/runtime/host_memory.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

/// As many items as the host knows a call to touch, when it may touch up to `capacity`: the first.
CASK_HOST_DEVICE constexpr Index first_item(Index capacity) { return smaller<Index>(capacity, 1); }

CASK_HOST_DEVICE constexpr Index known_items(const Extent& n) {
  return n.device_bytes != 0 ? first_item(n.capacity) : n.capacity;
}

/// What the checks can know of an array.
struct Storage {
  const void* start;
  std::size_t item_bytes, alignment;  // 0 for an iterator
};

template <class Array>
Storage storage_of([[maybe_unused]] const Array& array) {
  if constexpr (std::is_pointer_v<Array>) {
    return {const_cast<const item_t<Array>*>(array), sizeof(item_t<Array>), alignof(item_t<Array>)};
  } else if constexpr (is_typed_at_run_time<Array>) {
    return array.storage();
  } else {
    return {};
  }
}

template <class Out>
unsigned long long largest_integer([[maybe_unused]] const Out& out) {
  if constexpr (is_typed_at_run_time<Out>) {
    return out.highest();
  } else {
    return static_cast<unsigned long long>(std::numeric_limits<number_t<output_t<Out, Index>>>::max());
  }
}

class Arguments {
 public:
  static constexpr int most_regions = 12;  // arrays, counts and a workspace; each schema is checked against this
  [[nodiscard]] bool ok() const { return status_ == cudaSuccess; }

  void refuse(const char* format, ...) {
    if (!ok()) return;
    std::va_list arguments;
    va_start(arguments, format);
    write_error(call_, format, arguments);
    va_end(arguments);
    status_ = cudaErrorInvalidValue;
  }

  /// Records the result of CUDA work, and tells whether the call may go on.
  bool check(cudaError_t status) {
    if (ok()) status_ = report_cuda(status, call_);
    return ok();
  }

  /// A refused count comes back as 0, so that sizes made from it stay sane.
  Extent count(const char* name, const Extent& n) {
    if (n.capacity < 0) {
      refuse("%s is %lld; it must not be negative", name, static_cast<long long>(n.capacity));
      return {};
    }
    if (n.device_bytes != 0 && examines_pointers()) check_reach(name, n.on_device, n.device_bytes);
    return n;
  }

  /// An input of which `items` are known to be read. Inputs are named before outputs.
  template <class In>
  void reads(const char* name, const In& in, Index items) {
    add({detail::storage_of(in), name, items}, false, nullptr);
  }

  /// A count that is still read after outputs have been written, and so must lie outside them.
  void reads_late(const char* name, const Extent& n) {
    if (n.device_bytes != 0 && examines_pointers()) remember({{n.on_device, n.device_bytes, 1}, name, 1});
  }

  /// An output, which may be the very array that was named `in_place_of`, and must overlap no other.
  template <class Out>
  void writes(const char* name, const Out& out, Index items, const char* in_place_of = nullptr) {
    add({detail::storage_of(out), name, items}, true, in_place_of);
  }

  /// An output of counts or indices, which go up to `largest`.
  template <class Out>
  void holds(const char* name, const Out& out, Index largest) {
    const unsigned long long limit = detail::largest_integer(out);
    if (largest > 0 && static_cast<unsigned long long>(largest) > limit) {
      refuse("%s has a type that holds at most %llu, but may have to hold %lld; use a wider one", name, limit,
             static_cast<long long>(largest));
    }
  }

 protected:
  explicit Arguments(const char* call) : call_(call) {}

  const char* call_;
  Context* context_ = nullptr;  // null while measuring
  bool capturing_ = false;
  bool ignores_pointers_ = false;  // for a call that launches nothing
  cudaError_t status_ = cudaSuccess;

 private:
  struct Region : Storage {
    const char* name;
    Index items;

    [[nodiscard]] bool contains(const void* pointer) const {
      const auto from = reinterpret_cast<std::uintptr_t>(start), to = reinterpret_cast<std::uintptr_t>(pointer);
      std::size_t bytes = 0;
      const bool endless = __builtin_mul_overflow(static_cast<std::size_t>(items), item_bytes, &bytes);
      return to >= from && (endless || to - from < bytes);
    }
  };

  [[nodiscard]] bool examines_pointers() const { return ok() && context_ != nullptr && !ignores_pointers_; }

  void check_reach(const char* name, const void* pointer, std::size_t alignment) {
    if (pointer == nullptr) return refuse("%s is null; pass a device pointer", name);
    if ((reinterpret_cast<std::uintptr_t>(pointer) & (alignment - 1)) != 0) {
      return refuse("%s is not aligned for its type; its address must be a multiple of %zu", name, alignment);
    }
    constexpr int device_pointer = 3;  // CU_POINTER_ATTRIBUTE_DEVICE_POINTER
    const void* reached = nullptr;
    if (driver().get_pointer_attribute(static_cast<void*>(&reached), device_pointer, pointer) == cudaSuccess &&
        reached == pointer)
      return;

    cudaPointerAttributes attributes{};
    if (!check(claim(cudaPointerGetAttributes(&attributes, pointer)))) return;
    if (attributes.devicePointer == pointer) return;
    if (attributes.type == cudaMemoryTypeDevice) {
      refuse(
          "%s points to memory of device %d, which device %d cannot reach; call cudaSetDevice, or enable peer access",
          name, attributes.device, context_->device.ordinal);
    } else if (!context_->device.reads_pageable_memory && (!capturing_ || host_can_read(pointer))) {
      refuse("%s points to host memory; copy it to the device, or use pinned or managed memory", name);
    }
  }

  void add(const Region& added, bool written, const char* in_place_of) {
    if (added.items <= 0 || added.item_bytes == 0 || !examines_pointers()) return;
    bool in_place = false;
    for (const Region& other : regions_) {
      if (!written) break;
      if (!other.contains(added.start) && !added.contains(other.start)) continue;
      const bool may_share = in_place_of != nullptr && std::strcmp(other.name, in_place_of) == 0;
      in_place = may_share && other.start == added.start && other.item_bytes == added.item_bytes;
      if (!in_place) {
        return refuse("%s overlaps %s; pass %s", added.name, other.name,
                      may_share ? "the same array, with items of one size, or separate ones" : "separate arrays");
      }
    }
    if (!in_place) check_reach(added.name, added.start, added.alignment);
    remember(added);
  }

  void remember(const Region& region) {
    if (!regions_.add(region)) check(cudaErrorUnknown);
  }

  Bounded<Region, most_regions> regions_;
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
