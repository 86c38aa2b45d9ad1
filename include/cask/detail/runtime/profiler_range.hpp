// Names each call in a profiler, through NVTX in the domain "cask". With no tool attached that costs a test of a
// pointer.
#pragma once

#include <cask/detail/base/config.hpp>

// A file cannot have both NVTX 3 and the NVTX 2 that toolkits before 12.9 also carry, and a caller may yet include
// that.
#if !defined(CASK_NO_NVTX) && __has_include(<nvtx3/nvToolsExt.h>) && (!__has_include(<nvToolsExt.h>) || defined(NVTX_VERSION))
#if !defined(NVTX_VERSION)
#include <nvtx3/nvToolsExt.h>
#endif
#define CASK_HAS_NVTX (NVTX_VERSION >= 3)
#else
#define CASK_HAS_NVTX 0
#endif

namespace cask::detail {
inline namespace CASK_BUILD {

class ProfilerRange {
 public:
#if CASK_HAS_NVTX
  explicit ProfilerRange(const char* name) {
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = sizeof attributes;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = name;
    nvtxDomainRangePushEx(domain(), &attributes);
  }
  ~ProfilerRange() { nvtxDomainRangePop(domain()); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;

 private:
  static nvtxDomainHandle_t domain() {
    static auto* const handle = nvtxDomainCreateA("cask");
    return handle;
  }
#else
  explicit ProfilerRange(const char*) {}
#endif
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
