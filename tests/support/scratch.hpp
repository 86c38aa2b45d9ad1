// A call that does nothing but use its scratch, for tests of where that comes from.
#pragma once

#include <cask/call.hpp>

#include "device.hpp"

namespace test {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Fills `bytes` of scratch with `byte`, and then copies the last of it to `*out`. `*used` tells where the scratch was.
inline cudaError_t pass_through_scratch(std::size_t bytes, int byte, unsigned char* out, const cask::Options& options,
                                        void** used = nullptr) {
  return cask::Call(
      [&](void* temp, std::size_t& size) {
        size = bytes;
        if (temp == nullptr) return cudaSuccess;
        if (used != nullptr) *used = temp;
        must(cudaMemsetAsync(temp, byte, bytes, options.stream()));
        return cudaMemcpyAsync(out, static_cast<char*>(temp) + bytes - 1, 1, cudaMemcpyDeviceToDevice,
                               options.stream());
      },
      options);
}

}  // namespace test
