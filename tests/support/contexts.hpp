// Contexts beside the device's primary one. On a GPU this needs CUDA 12.5 or later.
#pragma once

#include "device.hpp"

#if !defined(CASK_SIMULATOR)
#include <cuda.h>
#endif

namespace test {

enum class ContextKind : std::uint8_t { ordinary, green };

#if defined(CASK_SIMULATOR)

/// A new context, which is current until it is left or destroyed.
class OtherContext {
 public:
  explicit OtherContext(ContextKind kind) : id_(simulator::create_context(kind == ContextKind::green)) { enter(); }
  ~OtherContext() {
    leave();
    simulator::destroy_context(id_);
  }
  OtherContext(const OtherContext&) = delete;
  OtherContext& operator=(const OtherContext&) = delete;

  void enter() const { simulator::set_context(id_); }
  void leave() const { simulator::set_context(0); }

 private:
  unsigned long long id_;
};

#elif CUDART_VERSION >= 12050

/// Calls a function of the driver as CUDA `version` declared it. Were the tests linked to the driver, they could not
/// even start, and report themselves skipped, on a machine without one.
template <class... Arguments>
void call_driver(const char* name, unsigned version, Arguments... arguments) {
  void* function = nullptr;
  must(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, nullptr));
  const CUresult result =
      function == nullptr ? CUDA_ERROR_NOT_FOUND : reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
  EXPECT_EQ(result, CUDA_SUCCESS) << name;
}

/// A new context on device 0, which is current until it is left or destroyed.
class OtherContext {
 public:
  explicit OtherContext(ContextKind kind) {
    must(cudaSetDevice(0));
    call_driver("cuCtxGetCurrent", 11000, &primary_);
    if (kind == ContextKind::green) {
      create_green();
    } else {
      call_driver("cuCtxCreate", 11000, &context_, 0U, CUdevice{0});
      CUcontext pushed = nullptr;
      call_driver("cuCtxPopCurrent", 11000, &pushed);
    }
    if (context_ == nullptr) throw std::runtime_error("there is no new context");
    enter();
  }
  ~OtherContext() {
    leave();
    if (green_ != nullptr) {
      call_driver("cuGreenCtxDestroy", CUDA_VERSION, green_);
    } else {
      call_driver("cuCtxDestroy", 11000, context_);
    }
  }
  OtherContext(const OtherContext&) = delete;
  OtherContext& operator=(const OtherContext&) = delete;

  void enter() const { call_driver("cuCtxSetCurrent", 11000, context_); }
  void leave() const { call_driver("cuCtxSetCurrent", 11000, primary_); }

 private:
  void create_green() {
    CUdevResource all{}, part{}, rest{};
    CUdevResourceDesc description = nullptr;
    unsigned parts = 1;
    constexpr unsigned multiprocessors = 8;
    call_driver("cuDeviceGetDevResource", CUDA_VERSION, CUdevice{0}, &all, CU_DEV_RESOURCE_TYPE_SM);
    call_driver("cuDevSmResourceSplitByCount", CUDA_VERSION, &part, &parts, &all, &rest, 0U, multiprocessors);
    call_driver("cuDevResourceGenerateDesc", CUDA_VERSION, &description, &part, 1U);
    call_driver("cuGreenCtxCreate", CUDA_VERSION, &green_, description, CUdevice{0},
                unsigned{CU_GREEN_CTX_DEFAULT_STREAM});
    call_driver("cuCtxFromGreenCtx", CUDA_VERSION, &context_, green_);
  }

  CUcontext primary_ = nullptr, context_ = nullptr;
  CUgreenCtx green_ = nullptr;
};

#endif

}  // namespace test
