#pragma once

#include <cask/detail/base/config.hpp>
#include <cstddef>

namespace cask::detail {

#if defined(__linux__)
// The C library's functions, under other names: <unistd.h> would take `read`, `link` and many more from the caller.
struct MemoryRange {
  const void* start;
  std::size_t bytes;
};
extern "C" int cask_process_id() __asm__("getpid");
extern "C" long cask_read_process(int process, const MemoryRange* to, unsigned long to_count, const MemoryRange* from,
                                  unsigned long from_count, unsigned long flags) __asm__("process_vm_readv");
#endif

inline namespace CASK_BUILD {

/// Whether the host has memory of its own at `pointer`. To CUDA that looks just like the memory of a graph's allocation
/// node, which is mapped only once the graph runs.
inline bool host_can_read([[maybe_unused]] const void* pointer) {
#if defined(__linux__)
  char byte = 0;
  const MemoryRange to{&byte, 1}, from{pointer, 1};
  return cask_read_process(cask_process_id(), &to, 1, &from, 1, 0) == 1;
#else
  return false;
#endif
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
