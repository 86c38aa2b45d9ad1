// A checked call, ready for its stream.
#pragma once

#include <string>
#include <string_view>

#include "unwritten.hpp"

namespace cask::python {

struct Work {
  cudaError_t (*run)(const detail::Request&) = nullptr;
  detail::Request request;
  FreshItems fresh{};

  /// Needs the call's device to be current, and not the GIL.
  [[nodiscard]] cudaError_t enqueue() const;
};

/// What stands for the address of an array that does not exist yet, in work that is only planned.
inline void* placeholder_address(std::uintptr_t number) {
  return reinterpret_cast<void*>((number + 1) << 48);  // NOLINT(performance-no-int-to-ptr)
}

/// Work on placeholders, as bytes that depend on nothing else in this process, so that a compiler may cache them.
std::string plan_of(Work work);

/// False if this release did not make `plan`, or made it for other arrays than these.
[[nodiscard]] bool read_plan(std::string_view plan, const std::vector<void*>& arrays, Work* work);

}  // namespace cask::python
